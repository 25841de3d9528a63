# One reader for each kind of fitted model. Each asks the package's own predict method.

read_model <- function(model) {
  readers <- list(
    glm = read_glm,
    lda = read_discriminant,
    qda = read_discriminant,
    rpart = read_rpart,
    randomForest = read_random_forest,
    ranger = read_ranger,
    gbm = read_gbm,
    multinom = read_multinom,
    nnet = read_nnet,
    svm = read_svm,
    naiveBayes = read_naive_bayes,
    ksvm = read_kernlab,
    gausspr = read_kernlab,
    lssvm = read_kernlab,
    C5.0 = read_c50,
    glmnet = read_glmnet,
    cv.glmnet = read_glmnet,
    WrappedModel = read_mlr,
    train = read_caret
  )
  classes <- class(model)
  known <- intersect(classes, names(readers))[1L]
  # Other packages' models inherit from glm, and predict.glm would misread them.
  if (is.na(known) || (known == "glm" && classes[1L] != "glm")) {
    refuse("it holds an object of class ", classes[1L], ", which has no reader. ", use_script)
  }
  readers[[known]](model)
}

require_classifier <- function(is_classifier, kind) {
  if (!isTRUE(is_classifier)) {
    refuse("this ", kind, " model is not a classifier. ", use_script, ", if it gives probabilities")
  }
}

# Names the columns. A single one is the probability of the second class.
by_class <- function(probabilities, classes) {
  if (is.null(classes)) {
    classes <- c("0", "1")
  }
  if (NCOL(probabilities) == 1L) {
    probabilities <- c(1 - probabilities, probabilities)
  }
  matrix(probabilities, ncol = length(classes), dimnames = list(NULL, classes))
}

second_of_two <- function(classes) {
  if (length(classes) == 2L) classes[2L]
}

read_glm <- function(model) {
  require_classifier(model$family$family %in% c("binomial", "quasibinomial"), "glm")
  classes <- glm_classes(model)
  fitted_model(
    "glm",
    classes,
    function(data) list(probabilities = by_class(predict(model, data, type = "response"), classes)),
    formula = formula_of(model$terms, model$xlevels, model$data, model$call$offset),
    positive = classes[2L],
    coefficients = glm_coefficients(model),
    has_own_labels = FALSE
  )
}

# A factor's first level is the failure, and all its other levels are the success.
glm_classes <- function(model) {
  response <- model[["model"]][[1L]]
  if (is.null(response) && is.data.frame(model$data)) {
    response <- tryCatch(model.frame(model, data = model$data)[[1L]], error = function(e) NULL)
  }
  levels <- if (is.factor(response)) levels(droplevels(response))
  if (length(levels) > 2L) c(levels[1L], paste("not", levels[1L])) else levels
}

glm_coefficients <- function(model) {
  if (model$family$link == "logit") replace(coef(model), is.na(coef(model)), 0)
}

read_discriminant <- function(model) {
  use_packages("MASS")
  formula <- if (!is.null(model$terms)) formula_of(model$terms, model$xlevels)
  fitted_model(
    class(model)[1L],
    names(model$prior),
    function(data) list(probabilities = predict(model, data)$posterior),
    formula = formula,
    design = if (is.null(formula)) colnames(model$means),
    coefficients = if (inherits(model, "lda") && length(model$prior) == 2L) lda_coefficients(model)
  )
}

lda_coefficients <- function(model) {
  slopes <- drop(tcrossprod(model$scaling) %*% (model$means[2L, ] - model$means[1L, ]))
  intercept <- log(model$prior[[2L]] / model$prior[[1L]]) - sum(slopes * colMeans(model$means))
  c("(Intercept)" = intercept, setNames(slopes, colnames(model$means)))
}

read_rpart <- function(model) {
  use_packages("rpart")
  require_classifier(model$method == "class", "rpart")
  classes <- attr(model, "ylevels")
  fitted_model(
    "rpart",
    classes,
    function(data) {
      list(
        probabilities = predict(model, data, type = "prob"),
        labels = predict(model, data, type = "class")
      )
    },
    formula = formula_of(model$terms, attr(model, "xlevels")),
    takes_missing = TRUE
  )
}

read_random_forest <- function(model) {
  use_packages("randomForest")
  require_classifier(model$type == "classification", "randomForest")
  forest <- model$forest
  if (is.null(forest)) {
    refuse("it has no trees. Fit it with keep.forest = TRUE")
  }
  xlevels <- Filter(is.character, forest$xlevels)
  formula <- if (!is.null(model$terms)) formula_of(model$terms, xlevels)
  names <- rownames(model$importance)
  # A matrix with no names gets 1, 2 and so on.
  named <- is.null(formula) && !identical(names, as.character(seq_along(names)))
  fitted_model(
    "randomForest",
    model$classes,
    function(data) {
      votes <- unclass(predict(model, data, type = "prob"))
      # randomForest's own rule, but that it breaks ties at random.
      best <- max.col(sweep(votes, 2L, forest$cutoff, "/"), "first")
      list(probabilities = votes, labels = model$classes[best])
    },
    inputs = if (named && length(xlevels)) {
      inputs_from_levels(names, forest$xlevels, forest$ncat == 1L, "unknown")
    } else {
      formula$inputs
    },
    formula = formula,
    design = if (named && !length(xlevels)) names,
    codes_text = TRUE
  )
}

read_ranger <- function(model) {
  use_packages("ranger")
  require_classifier(model$treetype %in% c("Classification", "Probability estimation"), "ranger")
  forest <- model$forest
  if (is.null(forest)) {
    refuse("it has no trees. Fit it with write.forest = TRUE")
  }
  values <- sort(forest$class.values)
  classes <- if (is.null(forest$levels)) as.character(values) else forest$levels[values]
  names <- forest$independent.variable.names
  has_factors <- any(lengths(forest$covariate.levels) > 0L)
  probabilities <- function(data) {
    found <- predict(model, data, num.threads = 1L)$predictions
    if (is.null(colnames(found))) {
      colnames(found) <- forest$class.values
    }
    list(probabilities = found)
  }
  # The trees' votes are counted here, since ranger breaks ties at random.
  labels <- function(data) {
    votes <- predict(model, data, predict.all = TRUE, num.threads = 1L)$predictions
    counts <- vapply(values, function(value) rowSums(votes == value), double(nrow(data)))
    list(labels = classes[max.col(counts, "first")])
  }
  fitted_model(
    "ranger",
    classes,
    if (model$treetype == "Classification") labels else probabilities,
    inputs = if (has_factors) inputs_from_levels(names, forest$covariate.levels, other = "unknown"),
    design = if (!has_factors) names,
    takes_missing = TRUE,
    codes_text = TRUE
  )
}

read_gbm <- function(model) {
  use_packages("gbm")
  require_classifier(model$distribution$name %in% c("bernoulli", "adaboost", "multinomial"), "gbm")
  if (!is.null(attr(model$Terms, "offset"))) {
    refuse("predict.gbm leaves out the model's offset. ", use_script)
  }
  classes <- if (model$distribution$name == "multinomial") model$classes
  method <- if (model$train.fraction < 1) {
    "test"
  } else if (!is.null(model$cv.error)) {
    "cv"
  }
  n_trees <- if (is.null(method)) model$n.trees else gbm::gbm.perf(model, FALSE, method = method)
  inputs <- inputs_from_levels(model$var.names, model$var.levels, model$var.type == 0L)
  xlevels <- Filter(length, lapply(inputs, `[[`, "levels"))
  names(xlevels) <- gsub("^`|`$", "", names(xlevels))
  formula <- if (!is.null(model$Terms)) formula_of(model$Terms, xlevels)
  fitted_model(
    "gbm",
    classes,
    function(data) {
      list(probabilities = by_class(predict(model, data, n_trees, type = "response"), classes))
    },
    inputs = if (is.null(formula) && length(xlevels)) inputs else formula$inputs,
    formula = formula,
    design = if (is.null(formula) && !length(xlevels)) model$var.names,
    takes_missing = TRUE,
    has_own_labels = FALSE,
    notes = sprintf(
      "It predicts with %d of its %d trees, as predict.gbm does by default.",
      n_trees,
      model$n.trees
    )
  )
}

read_multinom <- function(model) {
  use_packages("nnet")
  classes <- if (length(model$lev)) model$lev else model$lab
  fitted_model(
    "multinom",
    classes,
    function(data) list(probabilities = by_class(predict(model, data, type = "probs"), classes)),
    formula = formula_of(model$terms, model$xlevels),
    positive = second_of_two(classes),
    coefficients = if (!is.matrix(coef(model))) coef(model)
  )
}

read_nnet <- function(model) {
  use_packages("nnet")
  classes <- model$lev
  one_logistic_output <- model$n[3L] == 1L && model$nunits == model$nsunits
  require_classifier(length(classes) || one_logistic_output || is.null(model$terms), "nnet")
  fitted_model(
    "nnet",
    classes,
    function(data) list(probabilities = by_class(predict(model, data), classes)),
    formula = if (!is.null(model$terms)) formula_of(model$terms, model$xlevels),
    positive = second_of_two(classes),
    has_own_labels = !is.null(classes)
  )
}

read_svm <- function(model) {
  use_packages("e1071")
  require_classifier(model$type %in% 0:1, "svm")
  formula <- if (!is.null(model$terms)) formula_of(model$terms, model$xlevels)
  fitted_model(
    "svm",
    model$levels[sort(model$labels)],
    function(data) {
      # With probabilities, its labels would be theirs, and no longer those of plain predict().
      scored <- if (model$compprob) predict(model, data, probability = TRUE)
      list(probabilities = attr(scored, "probabilities"), labels = predict(model, data))
    },
    formula = formula,
    design = colnames(model$SV)
  )
}

read_naive_bayes <- function(model) {
  use_packages("e1071")
  classes <- names(model$apriori)
  fitted_model(
    "naiveBayes",
    classes,
    function(data) list(probabilities = by_class(predict(model, data, type = "raw"), classes)),
    inputs = inputs_from_levels(names(model$tables), lapply(model$tables, colnames)),
    takes_missing = TRUE
  )
}

read_kernlab <- function(model) {
  use_packages("kernlab")
  kind <- class(model)[1L]
  require_classifier(grepl("svc$|^classification$", model@type), kind)
  rows <- if (is.list(model@xmatrix)) model@xmatrix[[1L]] else model@xmatrix
  formula <- if (!is.null(model@terms)) formula_of(model@terms)
  scores <- kind == "gausspr" || (kind == "ksvm" && !is.null(unlist(model@prob.model)))
  fitted_model(
    kind,
    model@lev,
    function(data) {
      if (is.null(formula)) {
        data <- as.matrix(data)
      } else if (!same_columns(model.matrix(formula$terms, data), rows)) {
        # kernlab stores no levels, and takes the columns by position.
        refuse("the table does not give the columns that it was fitted on. ", use_script)
      }
      list(
        probabilities = if (scores) {
          by_class(kernlab::predict(model, data, type = "probabilities"), model@lev)
        },
        labels = kernlab::predict(model, data)
      )
    },
    formula = formula,
    design = colnames(rows)
  )
}

same_columns <- function(one, other) {
  identical(make.names(colnames(one)), make.names(colnames(other)))
}

read_c50 <- function(model) {
  use_packages("C50")
  if (!nzchar(model$tree) && !nzchar(model$rules)) {
    refuse("it records a fit that failed")
  }
  formula <- if (!is.null(model$Terms)) formula_of(model$Terms, model$xlevels)
  fitted_model(
    "C5.0",
    model$levels,
    function(data) {
      list(
        # With costs, C5.0 gives no probabilities.
        probabilities = if (is.null(model$costMatrix)) predict(model, data, type = "prob"),
        labels = predict(model, data)
      )
    },
    inputs = if (is.null(formula)) c50_inputs(model) else formula$inputs,
    formula = formula,
    takes_missing = TRUE
  )
}

# The model keeps a names file, with a line such as `sex: F,M.` for the outcome and each input.
c50_inputs <- function(model) {
  # C50 escapes single bytes, also within a character.
  text <- iconv(
    gsub("\\\\(?=[\\x80-\\xff])", "", model$names, perl = TRUE, useBytes = TRUE),
    "UTF-8",
    "UTF-8",
    "?"
  )
  lines <- grep("^[^|].*(?<!\\\\): ", strsplit(text, "\n")[[1L]], value = TRUE, perl = TRUE)
  declared <- sub("^.*?(?<!\\\\): (\\[ordered\\])?(.*)\\.$", "\\2", lines, perl = TRUE)
  declared <- declared[1L + seq_along(model$predictors)]
  levels <- lapply(strsplit(declared, "(?<!\\\\),", perl = TRUE), function(own) {
    if (!identical(own, "continuous")) gsub("\\\\(.)", "\\1", own)
  })
  inputs_from_levels(model$predictors, levels)
}

read_glmnet <- function(model) {
  use_packages("glmnet")
  tuned <- inherits(model, "cv.glmnet")
  path <- if (tuned) model$glmnet.fit else model
  binomial <- inherits(path, "lognet") || identical(path$family$family, "binomial")
  require_classifier(binomial || inherits(path, "multnet"), "glmnet")
  if (!tuned && length(model$lambda) > 1L) {
    refuse(
      "it holds a model for each of ",
      length(model$lambda),
      " values of lambda, and does not ",
      "say which is meant. ",
      use_script,
      ", with predict(..., s = LAMBDA)"
    )
  }
  if (isTRUE(path$offset)) {
    refuse("it needs an offset, and does not say which. ", use_script)
  }
  classes <- path$classnames
  fitted_model(
    if (tuned) "cv.glmnet" else "glmnet",
    classes,
    function(data) {
      list(probabilities = by_class(predict(model, as.matrix(data), type = "response"), classes))
    },
    design = rownames(if (binomial) path$beta else path$beta[[1L]]),
    positive = if (binomial) classes[2L],
    coefficients = if (inherits(path, "lognet")) glmnet_coefficients(model),
    notes = if (tuned) "It predicts at lambda.1se, as predict.cv.glmnet does by default."
  )
}

# A design matrix that kept its column of ones gives a second intercept, which is 0.
glmnet_coefficients <- function(model) {
  coefficients <- as.matrix(coef(model))[, 1L]
  coefficients[!duplicated(names(coefficients))]
}

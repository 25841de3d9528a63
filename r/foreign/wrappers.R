# Readers for the models of mlr and caret, which wrap those of other packages.

read_mlr <- function(model) {
  if ("h2o" %in% model$learner$package) {
    # mlr would send the rows to whatever listens on H2O's port.
    refuse("an H2O model lives in its cluster, and not in this file. Give a CSV of its predictions")
  }
  use_packages(c("mlr", sub("^[_!]", "", model$learner$package)))
  task <- model$task.desc
  require_classifier(task$type == "classif", "mlr")
  if (mlr::isFailureModel(model)) {
    refuse("it records a fit that failed")
  }
  model <- taking_doubles(model)
  inner <- mlr::getLearnerModel(model, more.unwrap = TRUE)
  levels <- lapply(model$features, function(name) model$factor.levels[[name]])
  fitted_model(
    paste("mlr", model$learner$id),
    task$class.levels,
    function(data) {
      answer <- predict(model, newdata = data)
      if (model$learner$predict.type != "prob") {
        return(list(labels = answer$data$response))
      }
      scores <- as.matrix(mlr::getPredictionProbabilities(answer, task$class.levels))
      # mlr's own rule, but that it breaks ties at random.
      best <- max.col(sweep(scores, 2L, answer$threshold[task$class.levels], "/"), "first")
      list(probabilities = scores, labels = task$class.levels[best])
    },
    inputs = inputs_from_levels(model$features, levels, mlr_ordered(model, inner)),
    takes_missing = mlr::hasLearnerProperties(model$learner, "missings"),
    positive = if (length(task$class.levels) == 2L) task$positive,
    coefficients = if (class(model$learner)[1L] == "classif.logreg") glm_coefficients(inner)
  )
}

# mlr's imputation refuses a column that was of integers in training and is now of doubles.
taking_doubles <- function(model) {
  chain <- model$learner.model
  if (inherits(chain, "ChainModel")) {
    if (inherits(chain$control, "ImputationDesc")) {
      chain$control$classes[chain$control$classes == "integer"] <- "numeric"
    }
    chain$next.model <- taking_doubles(chain$next.model)
    model$learner.model <- chain
  }
  model
}

# mlr counts the ordered factors, and does not say which they are.
mlr_ordered <- function(model, inner) {
  counts <- model$task.desc$n.feat
  if (counts[["ordered"]] == 0L || counts[["factors"]] == 0L) {
    return(counts[["ordered"]] > 0L)
  }
  terms <- tryCatch(terms(inner), error = function(e) NULL)
  ordered <- attr(terms, "dataClasses")[model$features] %in% "ordered"
  if (sum(ordered) != counts[["ordered"]]) {
    refuse("it does not store which of its factors are ordered. ", use_script)
  }
  ordered
}

read_caret <- function(model) {
  use_packages(c("caret", model$modelInfo$library))
  require_classifier(model$modelType == "Classification", "caret")
  formula <- if (!is.null(model$terms)) formula_of(model$terms, model$xlevels, model$trainingData)
  sample <- if (is.null(formula)) caret_inputs(model)
  from_matrix <- length(sample) && all(vapply(sample, is.numeric, NA))
  # predict.train drops incomplete rows unless it is told otherwise, as train had to be.
  passes_missing <- grepl("na.pass", deparse1(model$call$na.action), fixed = TRUE)
  ask <- function(data, type) predict(model, data, type = type, na.action = na.pass)
  # These packages give probabilities only if they were asked to in training.
  must_be_asked <- model$modelInfo$library %in% c("kernlab", "e1071", "ranger")
  scores <- is.function(model$modelInfo$prob) && (model$control$classProbs || !any(must_be_asked))
  plain_glm <- model$method == "glm" && is.null(model$preProcess) && is.null(model$recipe)
  fitted_model(
    paste("caret", model$method),
    as.vector(model$levels),
    function(data) {
      list(probabilities = if (scores) as.matrix(ask(data, "prob")), labels = ask(data, "raw"))
    },
    inputs = if (length(sample) && !from_matrix) lapply(sample, input_like) else formula$inputs,
    formula = formula,
    design = if (from_matrix) names(sample),
    takes_missing = is.null(formula) || passes_missing,
    coefficients = if (plain_glm) glm_coefficients(model$finalModel),
    codes_text = any(vapply(sample, is.character, NA))
  )
}

caret_inputs <- function(model) {
  if (!is.null(model$recipe)) {
    roles <- model$recipe$var_info
    return(as.list(model$trainingData)[roles$variable[roles$role %in% "predictor"]])
  }
  sample <- as.list(as.data.frame(if (is.null(model$ptype)) model$trainingData else model$ptype))
  sample[names(sample) != ".outcome"]
}

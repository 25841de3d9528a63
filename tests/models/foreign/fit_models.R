# Fits each model as its users would, and writes it with its own predictions to the working folder.
# The table's last row has an unseen level and is left out, as are rows that a package cannot take.

suppressMessages(
  for (package in c(
    "splines",
    "MASS",
    "rpart",
    "randomForest",
    "ranger",
    "gbm",
    "nnet",
    "e1071",
    "kernlab",
    "C50",
    "glmnet"
  )) {
    library(package, character.only = TRUE)
  }
)
set.seed(1)
file <- commandArgs(TRUE)
all <- droplevels(head(read.csv(file, stringsAsFactors = TRUE), -1))
inputs <- c("age", "Hb.g.dL", "X2nd.dose", "sex", "smoker.", "stage", "größe")
numbers <- c("age", "Hb.g.dL", "X2nd.dose")
train <- all[1:200, c(inputs, "outcome")]
three <- na.omit(all[1:200, c(inputs, "grade")])
whole <- na.omit(train)
complete <- na.omit(all)
numbered <- all[!is.na(all$Hb.g.dL), ]
design <- function(rows) model.matrix(~ . + age:sex, rows[inputs])[, -1]

# `p` has a named column for each class, or is the probability of the second class.
keep <- function(name, model, rows, p = NULL, label = NULL) {
  saveRDS(model, paste0(name, ".rds"))
  answer <- data.frame(row = as.integer(rownames(rows)) - 1L)
  if (NCOL(p) > 1L) {
    for (class in colnames(p)) {
      answer[[paste0("p_", class)]] <- sprintf("%.17g", p[, class])
    }
  } else if (!is.null(p)) {
    answer$p <- sprintf("%.17g", p)
  }
  answer$label <- if (!is.null(label)) as.character(label)
  write.csv(answer, paste0(name, ".csv"), row.names = FALSE)
}
keep_glm <- function(name, model, rows = all) {
  keep(name, model, rows, predict(model, rows, type = "response"))
}
keep_typed <- function(name, model, rows, new = rows, p = "prob", label = "class") {
  keep(name, model, rows, predict(model, new, type = p), predict(model, new, type = label))
}

keep_glm("glm", glm(outcome ~ ., binomial, train))
keep_glm(
  "glm_terms",
  glm(
    outcome ~ ns(age, 3) +
      poly(größe, 2) +
      log(X2nd.dose) * sex +
      factor(stage) +
      insured +
      relevel(smoker., "never") +
      I(Hb.g.dL > 12) +
      offset(age / 100),
    binomial("probit"),
    all[1:200, ]
  )
)
keep_glm(
  "glm_relabelled",
  glm(
    outcome ~ as.numeric(factor(stage)) + factor(insured, labels = c("no", "yes")),
    binomial,
    all
  )
)
keep_glm("glm_logical", glm(outcome == "alive" ~ bs(age, 4) + smoker., binomial("cloglog"), train))
keep_glm("glm_01", glm(as.integer(outcome) - 1 ~ age + sex, quasibinomial, train))
recoded <- transform(
  all,
  outcome = relevel(outcome, "dead"),
  stage = ordered(stage),
  sex = relevel(sex, "M"),
  smoker. = addNA(smoker.)
)
keep_glm("glm_recoded", glm(outcome ~ stage + sex + smoker., binomial, recoded[1:200, ]), recoded)
as_written <- head(read.csv(file, check.names = FALSE), -1)
keep_glm(
  "glm_backticks",
  glm(factor(outcome) ~ . - grade, binomial, as_written[1:200, -1]),
  as_written
)
keep_glm(
  "glm_local",
  local({
    limit <- 62
    glm(outcome ~ I(age > limit) + ifelse(is.na(Hb.g.dL), 13, Hb.g.dL) + smoker., binomial, train)
  })
)

model <- lda(outcome ~ ., train)
keep("lda", model, complete, predict(model, complete)$posterior, predict(model, complete)$class)
model <- lda(design(three), three$grade)
keep("lda_matrix", model, complete, predict(model, design(complete))$posterior)
model <- qda(whole[numbers], whole$outcome)
keep("qda_frame", model, numbered, predict(model, numbered[numbers])$posterior)

loss <- list(loss = matrix(c(0, 4, 1, 0), 2))
keep_typed("rpart", rpart(outcome ~ ., train, parms = loss, cp = 0.001), all)

model <- randomForest(outcome ~ ., whole, ntree = 21, cutoff = c(0.7, 0.3))
keep_typed("randomForest", model, complete)
ranked <- transform(complete, stage = ordered(stage))
model <- randomForest(ranked[1:190, inputs], ranked$grade[1:190], ntree = 21)
keep("randomForest_frame", model, ranked, predict(model, ranked, type = "prob"))
text <- transform(numbered, sex = as.character(sex))
keep_typed("randomForest_text", randomForest(outcome ~ age + sex + Hb.g.dL, text, ntree = 21), text)

model <- ranger(outcome ~ ., train, num.trees = 21, probability = TRUE, num.threads = 1)
keep("ranger", model, all, predict(model, all)$predictions)
model <- ranger(
  x = whole[inputs],
  y = whole$outcome,
  num.trees = 21,
  respect.unordered.factors = "order"
)
keep("ranger_labels", model, all, label = predict(model, all)$predictions)
model <- ranger(
  x = text[c("age", "sex", "Hb.g.dL")],
  y = 2 - as.integer(text$outcome),
  num.trees = 21,
  probability = TRUE
)
text <- transform(all, sex = as.character(sex))
keep("ranger_01", model, text, predict(model, text)$predictions[, model$forest$class.values == 1])

coded <- transform(train, outcome = as.integer(outcome) - 1)
model <- gbm(outcome ~ ., "bernoulli", coded, n.trees = 200, shrinkage = 0.3, train.fraction = 0.7)
keep_glm("gbm", model)
model <- gbm.fit(coded[inputs], coded$outcome, n.trees = 30, shrinkage = 0.1, verbose = FALSE)
keep("gbm_frame", model, all, predict(model, all[inputs], type = "response"))
model <- gbm(grade ~ ., "multinomial", three, n.trees = 20)
keep("gbm_three", model, all, predict(model, all, type = "response")[,, 1])

model <- nnet(outcome ~ ., train, size = 2, decay = 0.1, trace = FALSE)
keep_typed("nnet", model, complete, p = "raw")
keep_typed(
  "nnet_three",
  nnet(grade ~ ., three, size = 2, decay = 1, trace = FALSE),
  complete,
  p = "raw"
)
keep_typed("multinom", multinom(grade ~ ., three, trace = FALSE), complete, p = "probs")

model <- svm(outcome ~ ., train, probability = TRUE)
scored <- predict(model, complete, probability = TRUE)
keep("svm", model, complete, attr(scored, "probabilities"), predict(model, complete))
model <- svm(design(three), three$grade)
keep("svm_matrix", model, complete, label = predict(model, design(complete)))
keep_typed(
  "naiveBayes",
  naiveBayes(outcome ~ ., all[1:200, c(inputs, "insured", "outcome")]),
  all,
  p = "raw"
)

flipped <- transform(complete, sex = relevel(sex, "M"), smoker. = relevel(smoker., "never"))
model <- ksvm(outcome ~ ., flipped[1:190, c(inputs, "outcome")], prob.model = TRUE)
keep_typed("ksvm", model, flipped, p = "probabilities", label = "response")
model <- ksvm(as.matrix(three[numbers]), three$grade)
keep("ksvm_matrix", model, numbered, label = predict(model, as.matrix(numbered[numbers])))

keep_typed("C50", C5.0(outcome ~ ., train, trials = 3), all)
keep_typed("C50_frame", C5.0(train[inputs], train$outcome, rules = TRUE), all)

model <- glmnet(design(whole), whole$outcome, "binomial", lambda = 0.01)
keep_typed("glmnet", model, complete, design(complete), "response")
model <- cv.glmnet(design(three), three$grade, family = "multinomial", nfolds = 3, nlambda = 10)
keep("cv_glmnet", model, complete, predict(model, design(complete), type = "response")[,, 1])

keep_mlr <- function(name, learner, training, rows) {
  training$größe <- NULL # mlr takes ASCII names only.
  model <- mlr::train(learner, mlr::makeClassifTask(data = training, target = "outcome"))
  answer <- predict(model, newdata = rows[model$features])
  p <- mlr::getPredictionProbabilities(answer, levels(training$outcome))
  keep(name, model, rows, p, answer$data$response)
}
suppressMessages(library(mlr))
keep_mlr("mlr_logreg", makeLearner("classif.logreg", predict.type = "prob"), whole, complete)
imputing <- makeImputeWrapper(
  makeLearner("classif.lda", predict.type = "prob", predict.threshold = 0.3),
  classes = list(numeric = imputeMedian(), factor = imputeMode())
)
keep_mlr("mlr_wrapped", imputing, train, all)

suppressMessages(library(caret))
once <- trainControl("none", classProbs = TRUE)
model <- caret::train(
  outcome ~ .,
  whole,
  "glm",
  preProcess = c("center", "scale"),
  trControl = once
)
keep_typed("caret", model, complete, label = "raw")
model <- caret::train(
  train[inputs],
  train$outcome,
  "rpart",
  trControl = once,
  tuneGrid = data.frame(cp = 0)
)
keep_typed("caret_frame", model, all, all[inputs], label = "raw")

# Models that must be refused, and one that needs a note.
saveRDS(glmnet(design(whole), whole$outcome, "binomial"), "path.rds")
saveRDS(glmnet(poly(whole$age, 2), whole$outcome, "binomial", lambda = 0.1), "unknown_matrix.rds")
saveRDS(nnet(whole[numbers], class.ind(whole$outcome), size = 1, trace = FALSE), "nameless.rds")
saveRDS(glm(age ~ sex, data = train), "regression.rds")
saveRDS(train, "table.rds")
squared <- function(x) x^2
saveRDS(glm(outcome ~ squared(age), binomial, train), "own_function.rds")
save(model, file = "saved.rds")
saveRDS(glm(outcome ~ . - id, binomial, cbind(train, id = all$id[1:200])), "without_id.rds")
saveRDS(glm(outcome ~ I(age - mean(age)), binomial, train), "pooled.rds")

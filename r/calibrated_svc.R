# LiblineaR's linear SVM gives labels only. This learner adds a logistic fit to its decision values
# (Platt 1999), made on the training rows, with one curve per class when there are more than two.

makeRLearner.classif.calibratedSVC <- function() {
  makeRLearnerClassif(
    cl = "classif.calibratedSVC",
    package = "LiblineaR",
    par.set = makeParamSet(
      makeNumericLearnerParam("cost", default = 1, lower = 0),
      makeNumericLearnerParam("epsilon", default = 0.01, lower = 0),
      makeNumericLearnerParam("bias", default = 1),
      makeNumericVectorLearnerParam("wi", len = NA_integer_)
    ),
    properties = c("twoclass", "multiclass", "numerics", "prob"),
    name = "L2-regularised linear SVM with Platt scaling",
    short.name = "calibratedSVC"
  )
}

svc_margins <- function(svm, data) {
  margins <- predict(svm, data.matrix(data), decisionValues = TRUE)$decisionValues
  if (ncol(margins) == 2L) margins[, 1L, drop = FALSE] else margins
}

# Platt's softened targets keep the slope finite when the classes separate.
platt_curve <- function(margin, member, weights) {
  target <- ifelse(member, (sum(member) + 1) / (sum(member) + 2), 1 / (sum(!member) + 2))
  curve <- glm.fit(cbind(1, margin), target, weights, family = quasibinomial())$coefficients
  replace(curve, is.na(curve), 0)
}

trainLearner.classif.calibratedSVC <- function(.learner, .task, .subset, .weights = NULL, ...) {
  task <- getTaskData(.task, .subset, target.extra = TRUE)
  svm <- LiblineaR::LiblineaR(data.matrix(task$data), task$target, type = 2L, ...)
  margins <- svc_margins(svm, task$data)
  # Unweighted curves would undo the class weights.
  weights <- unname(list(...)[["wi"]][as.character(task$target)])
  curves <- vapply(
    colnames(margins),
    function(class) platt_curve(margins[, class], task$target == class, weights),
    numeric(2L)
  )
  list(svm = svm, curves = curves)
}

predictLearner.classif.calibratedSVC <- function(.learner, .model, .newdata, ...) {
  model <- .model$learner.model
  classes <- .model$task.desc$class.levels
  margins <- svc_margins(model$svm, .newdata)
  scores <- plogis(t(t(margins) * model$curves[2L, ] + model$curves[1L, ]))
  if (length(classes) == 2L) {
    scores <- cbind(scores, 1 - scores)
    colnames(scores) <- union(colnames(margins), classes)
  }
  scores / rowSums(scores)
}

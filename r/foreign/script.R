# A user's script, which defines fit_model(data) and predict_model(model, data).

# A first prediction, of this many rows at most, shows the classes.
trial_rows <- 5000L

# `target` is the outcome's name among `names`, or empty if it is not known.
open_script <- function(path, seed, target, names, ...) {
  set.seed(seed)
  source(path, globalenv(), encoding = "UTF-8")
  for (name in c("fit_model", "predict_model")) {
    if (!exists(name, globalenv(), mode = "function", inherits = FALSE)) {
      refuse("it must define fit_model(data) and predict_model(model, data), and lacks ", name)
    }
  }
  data <- list2DF(setNames(lapply(list(...), `attr<-`, "n_levels", NULL), names))
  model <- globalenv()$fit_model(data)
  predict_model <- function(rows) {
    # A formula may need the outcome's column, so it is there, but tells nothing.
    for (name in target) {
      rows[[name]] <- data[[name]][which(!is.na(data[[name]]))[1L]]
    }
    globalenv()$predict_model(model, rows[names])
  }
  inputs <- lapply(data[setdiff(names, target)], function(x) {
    if (is.factor(x)) input("unknown", levels(x)) else input_like(x)
  })
  complete <- which(complete.cases(data[names(inputs)]))
  rows <- utils::head(if (length(complete) > 1L) complete else seq_len(nrow(data)), trial_rows)
  trial <- predict_model(data[rows, , drop = FALSE])
  classes <- script_classes(trial, if (length(target)) data[[target]])
  hold(fitted_model(
    "script",
    classes,
    function(rows) script_answer(predict_model(rows), classes),
    inputs = inputs,
    takes_missing = TRUE,
    has_own_labels = is_labels(trial),
    row_by_row = FALSE
  ))
}

is_labels <- function(answer) {
  is.factor(answer) || is.character(answer) || is.logical(answer)
}

script_classes <- function(answer, outcome) {
  if (is_labels(answer)) {
    own <- if (is.logical(answer)) c("FALSE", "TRUE") else levels(as.factor(answer))
    return(if (is.character(answer)) union(levels(as.factor(outcome)), own) else own)
  }
  classes <- if (NCOL(answer) > 1L) colnames(answer)
  if (NCOL(answer) > 1L && is.null(classes)) {
    refuse("the columns that predict_model returns must be named after the classes")
  }
  script_answer(answer, classes)
  classes
}

script_answer <- function(answer, classes) {
  if (is_labels(answer)) {
    return(list(labels = answer))
  }
  if (is.data.frame(answer)) {
    answer <- as.matrix(answer)
  }
  if (!is.numeric(answer) || any(answer < -1e-9 | answer > 1 + 1e-9, na.rm = TRUE)) {
    refuse("predict_model must return probabilities or labels. Is type = \"response\" missing?")
  }
  list(probabilities = by_class(answer, if (NCOL(answer) > 1L) colnames(answer) else classes))
}

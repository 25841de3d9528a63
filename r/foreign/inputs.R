# What a model's formula, or a sample of its training data, says about the columns that it needs.

input <- function(kind, levels = NULL, ordered = FALSE) {
  list(kind = kind, levels = levels, ordered = ordered)
}

input_like <- function(x) {
  if (is.factor(x)) {
    input("category", levels(x), is.ordered(x))
  } else if (is.character(x)) {
    input("text")
  } else if (is.logical(x)) {
    input("logical")
  } else {
    input(if (is.numeric(x)) "number" else "unknown")
  }
}

# For the packages that keep levels for a factor, and something else for any other column.
inputs_from_levels <- function(names, levels, ordered = FALSE, other = "number") {
  one <- function(own, ordered) {
    if (is.character(own)) input("category", own, ordered) else input(other)
  }
  setNames(Map(one, levels, ordered), names)
}

input_of_class <- function(class, levels) {
  kinds <- c(
    numeric = "number",
    logical = "logical",
    factor = "category",
    ordered = "category",
    character = "category"
  )
  kind <- if (length(levels)) {
    "category"
  } else if (any(class %in% names(kinds))) {
    kinds[[class]]
  }
  input(if (is.null(kind)) "unknown" else kind, levels, identical(class, "ordered"))
}

# With one of these in a term, a row's value depends on the other rows of the table.
pooling_functions <- c("mean", "median", "sd", "var", "min", "max", "quantile", "rank", "sum")

# `xlevels` are by term, and `data` is the training data if the model kept it.
formula_of <- function(terms, xlevels = NULL, data = NULL, offset = NULL) {
  classes <- attr(terms, "dataClasses")
  terms <- delete.response(terms)
  scope <- if (is.null(environment(terms))) globalenv() else environment(terms)
  variables <- as.list(attr(terms, "variables"))[-1L]
  labels <- vapply(variables, deparse1, "")
  evaluated <- if (is.null(attr(terms, "predvars"))) variables else attr(terms, "predvars")[-1L]
  # `y ~ . - id` still lists id as a variable.
  in_terms <- if (length(attr(terms, "factors"))) rowSums(attr(terms, "factors")) > 0L else FALSE
  used <- in_terms | seq_along(variables) %in% attr(terms, "offset")
  needed <- as.expression(c(as.list(evaluated)[used], offset))
  bare <- vapply(variables, is.name, NA)
  if (!is.data.frame(data)) {
    data <- NULL
  }

  one <- function(name) {
    if (name %in% labels[bare]) {
      return(input_of_class(unname(classes[name]), xlevels[[name]]))
    }
    uses <- which(vapply(variables, function(term) name %in% all.vars(term), NA))
    if (length(uses) == 1L && keeps_labels(variables[[uses]]) && labels[uses] %in% names(xlevels)) {
      return(input("category", xlevels[[labels[uses]]]))
    }
    if (name %in% names(data)) input_like(data[[name]]) else input("unknown")
  }
  is_column <- function(name) name %in% c(labels[bare], names(data)) || !is_constant(name, scope)
  names <- Filter(is_column, all.vars(needed))
  if (!length(names)) {
    refuse("its formula has no inputs")
  }
  require_functions(needed, scope)
  unused <- setdiff(labels[bare & !used], names)
  list(
    terms = terms,
    xlevels = xlevels,
    inputs = sapply(names, one, simplify = FALSE),
    unused = lapply(sapply(unused, one, simplify = FALSE), placeholder),
    recoded = intersect(names, recoded_variables(needed)),
    pools_rows = pools_rows(needed)
  )
}

keeps_labels <- function(term) {
  name <- deparse1(term[[1L]])
  plain <- name %in% c("factor", "as.factor") && length(term) == 2L
  (plain || name == "relevel") && is.name(term[[2L]])
}

# A cut-off or a few knots that were saved with the formula, as opposed to a training column.
is_constant <- function(name, scope) {
  value <- get0(name, scope)
  !is.null(value) && is.atomic(value) && length(value) < 20L
}

placeholder <- function(input) {
  levels <- if (is.null(input$levels)) c("a", "b") else input$levels
  switch(
    input$kind,
    category = factor(levels[1L], levels, ordered = input$ordered),
    logical = FALSE,
    0
  )
}

calls_in <- function(code) {
  inner <- unlist(lapply(Filter(is.call, as.list(code)), calls_in))
  c(if (is.call(code) && is.name(code[[1L]])) list(code), inner)
}

# R fixes the centre and scale of a term that is scale(x), but not of a scale() within a term.
pools_rows <- function(code) {
  any(vapply(
    calls_in(code),
    function(call) {
      name <- as.character(call[[1L]])
      equal_parts <- name == "cut" && length(call) > 2L && is.numeric(call[[3L]])
      name %in% pooling_functions || (name == "scale" && length(call) == 2L) || equal_parts
    },
    NA
  ))
}

recoded_variables <- function(code) {
  recoding <- c("factor", "as.factor", "ordered", "as.ordered", "droplevels", "interaction", "cut")
  calls <- Filter(function(call) as.character(call[[1L]]) %in% recoding, calls_in(code))
  unlist(lapply(calls, all.vars))
}

require_functions <- function(code, scope) {
  for (call in calls_in(code)) {
    if (!exists(as.character(call[[1L]]), scope, mode = "function")) {
      refuse("its formula calls ", deparse1(call[[1L]]), "(), which it does not hold. ", use_script)
    }
  }
}

# Whether each row's terms have levels that the model knows and, if need be, no missing value.
# A term that cannot be evaluated is left for the model to report.
suits_formula <- function(formula, data, takes_missing) {
  suits <- rep(TRUE, nrow(data))
  frame <- tryCatch(model.frame(formula$terms, data, na.action = na.pass), error = function(e) NULL)
  for (name in intersect(names(formula$xlevels), names(frame))) {
    suits <- suits & frame[[name]] %in% c(formula$xlevels[[name]], NA)
  }
  if (takes_missing || is.null(frame)) suits else suits & complete.cases(frame)
}

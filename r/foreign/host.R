# Holds one fitted model of the user's, and keeps each answer on the row that it belongs to.
#
# A reader (readers.R, wrappers.R, script.R) turns a model into the list that `fitted_model` makes.

held <- new.env()
use_script <- "Give an R script that loads it and defines fit_model and predict_model"

refuse <- function(...) {
  stop(paste0(...), call. = FALSE)
}

# Returns the message alone: the call that R would print with it can hold the data.
guarded <- function(name, ...) {
  failure <- function(text) structure(text, class = "clinbridge_failure")
  tryCatch(
    suppressWarnings(suppressMessages(get(name)(...))),
    packageNotFoundError = function(e) failure(package_advice(e$package)),
    error = function(e) failure(conditionMessage(e))
  )
}

package_advice <- function(package) {
  sprintf("it needs the R package %s. Add that with `clinbridge add r:%s`", package, package)
}

# Attached, since a formula may call a package's functions by their bare names.
use_packages <- function(packages) {
  for (package in packages) {
    library(package, character.only = TRUE)
  }
}

# `predict` takes a data frame, and returns a list with `probabilities`, `labels` or both.
# `inputs` is a named list of what `input` makes. Without it, `predict` is given the columns of
# `design`. `formula` is what `formula_of` makes. `codes_text` says that the model numbers the
# values of a text column afresh for each table.
fitted_model <- function(
  kind,
  classes,
  predict,
  inputs = formula$inputs,
  formula = NULL,
  design = NULL,
  takes_missing = FALSE,
  positive = NULL,
  coefficients = NULL,
  has_own_labels = TRUE,
  codes_text = FALSE,
  notes = NULL,
  row_by_row = !isTRUE(formula$pools_rows)
) {
  if (is.null(inputs) && is.null(design)) {
    refuse("this ", kind, " model does not store the names of its columns. ", use_script)
  }
  if (!is.null(classes)) {
    classes <- as.character(classes)
  }
  mget(names(formals()))
}

open_rds <- function(path) {
  model <- tryCatch(readRDS(path), error = function(e) {
    if (inherits(e, "packageNotFoundError")) {
      stop(e)
    }
    refuse("R cannot read it (", conditionMessage(e), "). Save the model with saveRDS, not save")
  })
  use_packages("splines")
  hold(read_model(model))
}

hold <- function(model) {
  held$model <- model
  held$has_answered <- FALSE
  packages <- setdiff(.packages(), c(getOption("defaultPackages"), "splines", "tools"))
  versions <- lapply(packages, function(name) as.character(utils::packageVersion(name)))
  description <- list(
    kind = model$kind,
    classes = as.list(model$classes),
    positive = model$positive,
    inputs = unname(Map(describe_input, names(model$inputs), model$inputs)),
    design = as.list(unname(model$design)),
    coefficients = as.list(model$coefficients),
    has_own_labels = model$has_own_labels,
    codes_text = model$codes_text,
    row_by_row = model$row_by_row,
    versions = setNames(versions, paste0("r-", tolower(packages))),
    notes = as.list(model$notes)
  )
  as.character(jsonlite::toJSON(description, auto_unbox = TRUE, null = "null", digits = I(17)))
}

describe_input <- function(name, input) {
  list(name = name, kind = input$kind, levels = as.list(unname(input$levels[!is.na(input$levels)])))
}

# The names that read.csv gives to these columns.
r_names <- function(names) {
  make.names(names, unique = TRUE)
}

# `labels` begin with the column's `n_levels` known levels, and `values` are positions among them.
column <- function(values, labels, n_levels, logical) {
  values[is.nan(values)] <- NA_real_
  if (logical) {
    return(values != 0)
  }
  if (is.null(labels)) {
    return(values)
  }
  structure(as.integer(values) + 1L, levels = labels, n_levels = n_levels, class = "factor")
}

is_unseen <- function(x) {
  if (is.factor(x)) !is.na(x) & as.integer(x) > attr(x, "n_levels") else logical(length(x))
}

# The rows of a column as the model takes them. Unseen levels that these rows lack are dropped.
prepared <- function(x, rows, input) {
  if (!is.factor(x)) {
    return(x[rows])
  }
  text <- levels(x)[as.integer(x)[rows]]
  if (identical(input$kind, "text") || (held$model$codes_text && is.null(input$levels))) {
    return(text)
  }
  known <- if (anyNA(input$levels)) input$levels else levels(x)[seq_len(attr(x, "n_levels"))]
  factor(text, union(known, text[!is.na(text)]), exclude = NULL, ordered = isTRUE(input$ordered))
}

# Several packages lose a dimension with one row, and some number a text column by the values that
# it has. So copies of the first row follow, which between them have every level.
padded_frame <- function(columns, rows) {
  model <- held$model
  n_levels <- if (model$codes_text) unlist(lapply(columns, attr, "n_levels"))
  extra <- max(0L, n_levels, if (length(rows) == 1L) 1L)
  inputs <- lapply(names(columns), function(name) model$inputs[[name]])
  data <- Map(prepared, columns, list(c(rows, rep(rows[1L], extra))), inputs)
  for (name in names(n_levels)) {
    each <- seq_len(n_levels[[name]])
    data[[name]][length(rows) + each] <- levels(columns[[name]])[each]
  }
  data <- list2DF(c(data, lapply(model$formula$unused, rep, length(rows) + extra)))
  if (is.null(held$spanning_rows)) data else list2DF(Map(c, data, held$spanning_rows[names(data)]))
}

# A term such as factor(stage) takes its levels from the rows at hand. Answered rows that span each
# such column are therefore added to every later table, so that a few rows are coded as many were.
keep_spanning_rows <- function(columns, rows) {
  spanning <- lapply(columns[held$model$formula$recoded], function(x) {
    x <- as.numeric(x)[rows]
    first <- which(!duplicated(x))
    if (length(first) <= 100L) first else c(which.min(x), which.max(x))
  })
  if (length(spanning)) held$spanning_rows <- padded_frame(columns, rows[unique(unlist(spanning))])
}

# The rows that the model is not known to refuse.
usable_rows <- function(columns) {
  model <- held$model
  usable <- rep(TRUE, length(columns[[1L]]))
  for (name in names(columns)) {
    input <- model$inputs[[name]]
    if (model$codes_text || identical(input$kind, "category")) {
      usable <- usable & !is_unseen(columns[[name]])
    }
    if (!model$takes_missing && is.null(model$formula) && !anyNA(input$levels)) {
      usable <- usable & !is.na(columns[[name]])
    }
  }
  rows <- which(usable)
  if (is.null(model$formula) || !length(rows)) {
    return(rows)
  }
  suits <- suits_formula(model$formula, padded_frame(columns, rows), model$takes_missing)
  rows[suits[seq_along(rows)]]
}

# The model's answer for these rows, or the error that it stops with.
attempt <- function(columns, rows) {
  data <- padded_frame(columns, rows)
  set.seed(1L)
  answer <- tryCatch(held$model$predict(data), error = identity)
  if (inherits(answer, "packageNotFoundError")) {
    stop(answer)
  }
  if (inherits(answer, "error")) {
    return(answer)
  }
  sizes <- c(nrow(answer$probabilities), if (!is.null(answer$labels)) length(answer$labels))
  if (!length(sizes) || any(sizes != nrow(data))) {
    return(simpleError("it does not give one answer for each row"))
  }
  kept <- seq_along(rows)
  list(
    rows = rows,
    probabilities = answer$probabilities[kept, , drop = FALSE],
    labels = if (!is.null(answer$labels)) as.character(answer$labels)[kept]
  )
}

fails <- function(columns, rows) {
  inherits(attempt(columns, rows), "error")
}

oddities <- list(is.na, is.infinite, is_unseen)

# Two rows of the column, with its first ordinary value, or else 1 or the first level.
ordinary_pair <- function(x) {
  values <- unclass(x)[!is.na(x) & !is.infinite(x) & !is_unseen(x)]
  pair <- rep(c(values, as.vector(1, typeof(values)))[1L], 2L)
  `attributes<-`(pair, attributes(x))
}

# The rows that have none of the missing, infinite or unseen values on which the model fails. Each
# is tried once, in a row that is otherwise ordinary, which is far quicker than a search for rows.
without_fatal_values <- function(columns, rows) {
  ordinary <- lapply(columns, ordinary_pair)
  if (fails(ordinary, 1:2)) {
    return(rows)
  }
  for (name in names(columns)) {
    for (is_odd in oddities) {
      odd <- rows[is_odd(columns[[name]])[rows]]
      if (!length(odd)) {
        next
      }
      trial <- ordinary
      trial[[name]][2L] <- columns[[name]][odd[1L]]
      if (fails(trial, 1:2)) rows <- setdiff(rows, odd)
    }
  }
  rows
}

# So many failures, and never an answer, mean that the model is broken.
max_failures <- 60L

# When the model fails, the rows are halved until those at fault stand alone.
answers <- function(columns, rows) {
  pending <- list(rows)
  found <- errors <- list()
  while (length(pending) && (held$has_answered || length(errors) < max_failures)) {
    rows <- pending[[1L]]
    pending <- pending[-1L]
    answer <- attempt(columns, rows)
    if (!inherits(answer, "error")) {
      found[[length(found) + 1L]] <- answer
      held$has_answered <- TRUE
      next
    }
    errors[[length(errors) + 1L]] <- answer
    kept <- if (length(errors) == 1L) without_fatal_values(columns, rows) else rows
    if (!length(kept)) {
      return(found)
    } else if (length(kept) < length(rows)) {
      pending <- list(kept)
    } else if (length(rows) > 1L) {
      pending <- c(unname(split(rows, seq_along(rows) > length(rows) / 2)), pending)
    }
  }
  if (!held$has_answered) {
    stop(errors[[length(errors)]])
  }
  found
}

# Returns the probabilities, row by row, and the class codes. Either is empty if there are none.
predict_rows <- function(names, ...) {
  columns <- setNames(list(...), names)
  classes <- if (is.null(held$model$classes)) c("0", "1") else held$model$classes
  probabilities <- matrix(NA_real_, length(classes), length(columns[[1L]]))
  codes <- rep(-1L, ncol(probabilities))
  rows <- usable_rows(columns)
  found <- if (length(rows)) answers(columns, rows)
  for (answer in found) {
    if (!is.null(answer$probabilities)) {
      probabilities[, answer$rows] <- t(answer$probabilities[, classes, drop = FALSE])
    }
    if (!is.null(answer$labels)) {
      if (!all(answer$labels %in% c(classes, NA))) {
        refuse("it gives a label that is not a class")
      }
      codes[answer$rows] <- match(answer$labels, classes, nomatch = 0L) - 1L
    }
  }
  if (length(found)) {
    held$gives <- lengths(found[[1L]][c("probabilities", "labels")]) > 0L
  }
  if (length(found) && is.null(held$spanning_rows)) {
    keep_spanning_rows(columns, unlist(lapply(found, `[[`, "rows")))
  }
  gives <- if (is.null(held$gives)) c(FALSE, FALSE) else held$gives
  list(as.double(probabilities)[gives[[1L]]], codes[gives[[2L]]])
}

# classif.saeDNNPort: a port of deepnet's stacked-autoencoder network, as an mlr learner.
# Source this file after library(mlr).
#
# A network is a list of layers. A layer has `weights` (inputs by units), `bias` and `activation`.

# The default network is the one that mlr's classif.saeDNN trains: a single hidden unit.
sae_parameters <- function() {
  makeParamSet(
    makeIntegerVectorLearnerParam("hidden", default = 1L, lower = 1L),
    makeDiscreteLearnerParam(
      "activationfun",
      default = "sigm",
      values = c("sigm", "linear", "tanh")
    ),
    makeNumericLearnerParam("learningrate", default = 0.8, lower = 0),
    makeNumericLearnerParam("momentum", default = 0.5, lower = 0),
    makeNumericLearnerParam("learningrate_scale", default = 1, lower = 0),
    makeIntegerLearnerParam("numepochs", default = 3L, lower = 1L),
    makeIntegerLearnerParam("batchsize", default = 100L, lower = 1L),
    makeDiscreteLearnerParam("output", default = "softmax", values = "softmax"),
    makeDiscreteLearnerParam("sae_output", default = "linear", values = c("linear", "sigm")),
    makeNumericLearnerParam("hidden_dropout", default = 0, lower = 0, upper = 1),
    makeNumericLearnerParam("visible_dropout", default = 0, lower = 0, upper = 1)
  )
}

sae_layer <- function(inputs, units, activation, bias = stats::runif(units, -0.1, 0.1)) {
  weights <- matrix(stats::runif(inputs * units, -0.1, 0.1), inputs, units)
  list(weights = weights, bias = rep_len(bias, units), activation = activation)
}

sae_softmax <- function(net) {
  largest <- net[cbind(seq_len(nrow(net)), max.col(net, ties.method = "first"))]
  odds <- exp(net - largest)
  odds / rowSums(odds)
}

sae_activate <- function(layer, x) {
  net <- x %*% layer$weights + rep(layer$bias, each = nrow(x))
  switch(
    layer$activation,
    sigm = 1 / (1 + exp(-net)),
    tanh = tanh(net),
    linear = net,
    softmax = sae_softmax(net)
  )
}

# The derivative of a layer's activation, from its output. Softmax is only ever paired with the
# cross-entropy, and the gradient of the two together is the plain error.
sae_slope <- function(layer, output) {
  switch(
    layer$activation,
    sigm = output * (1 - output),
    tanh = 1 - output^2,
    linear = ,
    softmax = 1
  )
}

# The proportion of each layer's inputs that training silences.
sae_dropout <- function(layers, settings) {
  c(settings$visible_dropout, rep(settings$hidden_dropout, length(layers) - 1))
}

# Each layer's gradient of the loss, averaged over the rows.
sae_gradients <- function(layers, x, target, dropout) {
  inputs <- outputs <- masks <- gradients <- vector("list", length(layers))
  for (i in seq_along(layers)) {
    masks[[i]] <- if (dropout[i] > 0) stats::runif(length(x)) >= dropout[i] else 1
    inputs[[i]] <- x * masks[[i]]
    x <- outputs[[i]] <- sae_activate(layers[[i]], inputs[[i]])
  }
  error <- (x - target) / nrow(x)
  for (i in rev(seq_along(layers))) {
    signal <- error * sae_slope(layers[[i]], outputs[[i]])
    gradients[[i]] <- list(weights = crossprod(inputs[[i]], signal), bias = colSums(signal))
    if (i > 1) {
      error <- tcrossprod(signal, layers[[i]]$weights) * masks[[i]]
    }
  }
  gradients
}

# Positions in an epoch's shuffled rows. As in deepnet, a short last batch starts one row early.
sae_batches <- function(rows, size) {
  full <- rows %/% size
  batches <- lapply(seq_len(full), function(i) (i - 1) * size + seq_len(size))
  if (rows %% size > 0) c(batches, list(max(full * size, 1):rows)) else batches
}

# Mini-batch gradient descent with momentum.
sae_descend <- function(layers, x, target, settings) {
  velocities <- rep(list(list(weights = 0, bias = 0)), length(layers))
  dropout <- sae_dropout(layers, settings)
  batches <- sae_batches(nrow(x), settings$batchsize)
  rate <- settings$learningrate
  for (epoch in seq_len(settings$numepochs)) {
    shuffled <- sample.int(nrow(x))
    for (batch in batches) {
      rows <- shuffled[batch]
      gradients <- sae_gradients(
        layers,
        x[rows, , drop = FALSE],
        target[rows, , drop = FALSE],
        dropout
      )
      for (i in seq_along(layers)) {
        for (part in c("weights", "bias")) {
          step <- settings$momentum * velocities[[i]][[part]] + rate * gradients[[i]][[part]]
          velocities[[i]][[part]] <- step
          layers[[i]][[part]] <- layers[[i]][[part]] - step
        }
      }
    }
    rate <- rate * settings$learningrate_scale
  }
  if (!all(is.finite(unlist(lapply(layers, `[`, c("weights", "bias")))))) {
    stop("The network's weights overflowed. Lower learningrate or scale the inputs.", call. = FALSE)
  }
  layers
}

# Trains each hidden layer to reproduce the output of the layer below it.
sae_pretrain <- function(x, settings) {
  encoders <- list()
  for (units in settings$hidden) {
    autoencoder <- list(
      sae_layer(ncol(x), units, settings$activationfun, bias = 0.1),
      sae_layer(units, ncol(x), settings$sae_output, bias = 0.1)
    )
    encoder <- sae_descend(autoencoder, x, x, settings)[[1]]
    encoders <- c(encoders, list(encoder))
    x <- sae_activate(encoder, x)
  }
  encoders
}

makeRLearner.classif.saeDNNPort <- function() {
  makeRLearnerClassif(
    cl = "classif.saeDNNPort",
    package = "stats",
    par.set = sae_parameters(),
    properties = c("twoclass", "multiclass", "numerics", "prob"),
    name = "Stacked-autoencoder network (port of deepnet)",
    short.name = "sae.dnn.port"
  )
}

trainLearner.classif.saeDNNPort <- function(.learner, .task, .subset, .weights = NULL, ...) {
  settings <- utils::modifyList(getDefaults(sae_parameters()), list(...))
  data <- getTaskData(.task, .subset, target.extra = TRUE)
  x <- unname(as.matrix(data$data))
  classes <- levels(data$target)
  indicators <- diag(length(classes))[as.integer(data$target), , drop = FALSE]
  layers <- sae_pretrain(x, settings)
  top <- sae_layer(utils::tail(settings$hidden, 1), length(classes), settings$output)
  layers <- sae_descend(c(layers, list(top)), x, indicators, settings)
  # With no input silenced any more, a unit must get the net input that it had on average.
  kept <- 1 - sae_dropout(layers, settings)
  for (i in seq_along(layers)) {
    layers[[i]]$weights <- layers[[i]]$weights * kept[i]
  }
  list(layers = layers, inputs = names(data$data), classes = classes)
}

predictLearner.classif.saeDNNPort <- function(.learner, .model, .newdata, ...) {
  network <- .model$learner.model
  x <- as.matrix(.newdata[network$inputs])
  for (layer in network$layers) {
    x <- sae_activate(layer, x)
  }
  colnames(x) <- network$classes
  if (.learner$predict.type == "prob") {
    return(x)
  }
  factor(network$classes[max.col(x, ties.method = "first")], levels = network$classes)
}

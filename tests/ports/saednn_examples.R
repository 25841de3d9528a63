# Prints, as `name value...` lines, what test_saednn.py checks of the network's parts.
suppressMessages(library(mlr))
source(commandArgs(trailingOnly = TRUE))
set.seed(1)
show <- function(name, values) cat(name, values, "\n")

for (rows in c(250, 200, 40)) {
  show(paste0("batches", rows), unlist(lapply(sae_batches(rows, 100), range)))
}

# The largest difference between the first layer's gradient and central differences of the loss.
gradient_gap <- function(activation, output) {
  x <- matrix(rnorm(15, sd = 5), 5)
  target <- diag(2)[c(1, 2, 2, 1, 2), ]
  layers <- list(
    sae_layer(3, 4, activation),
    sae_layer(4, 3, activation),
    sae_layer(3, 2, output)
  )
  loss <- function(position, shift) {
    layers[[1]]$weights[position] <- layers[[1]]$weights[position] + shift
    fitted <- Reduce(function(input, layer) sae_activate(layer, input), layers, x)
    if (output == "softmax") -sum(target * log(fitted)) / 5 else sum((fitted - target)^2) / 10
  }
  numeric <- vapply(1:12, function(i) (loss(i, 1e-4) - loss(i, -1e-4)) / 2e-4, 0)
  analytic <- sae_gradients(layers, x, target, c(0, 0, 0))[[1]]$weights
  max(abs(numeric - analytic)) / max(abs(numeric))
}
show(
  "gradients",
  outer(
    c("sigm", "tanh", "linear"),
    c("softmax", "linear", "sigm"),
    Vectorize(gradient_gap)
  )
)

settings <- utils::modifyList(getDefaults(sae_parameters()), list(numepochs = 2))
start <- list(list(weights = matrix(0), bias = 0, activation = "linear"))
show("momentum", sae_descend(start, matrix(0), matrix(1), settings)[[1]]$bias)
settings$learningrate_scale <- 0.5
show("decay", sae_descend(start, matrix(0), matrix(1), settings)[[1]]$bias)

model <- train(makeLearner("classif.saeDNNPort"), iris.task)$learner.model
show("shape", unlist(lapply(model$layers, function(layer) dim(layer$weights))))

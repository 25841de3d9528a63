# Fits the originals on the tables in the working folder, and writes out what a port is made from.

read <- function(name) read.csv(paste0(name, ".csv"), stringsAsFactors = TRUE)

export <- function(name, model, parameters) {
  saveRDS(model, paste0(name, ".rds"))
  write.csv(format(as.data.frame(parameters), digits = 17), paste0(name, "-parameters.csv"))
}

export_glm <- function(name, formula, table, link = "logit") {
  model <- glm(formula, binomial(link), read(table))
  export(name, model, list(value = coef(model)))
}

export_lda <- function(name, table) {
  model <- MASS::lda(outcome ~ ., read(table))
  centroids <- model$means %*% model$scaling
  intercept <- log(model$prior) - rowSums(centroids^2) / 2
  export(name, model, rbind("(Intercept)" = intercept, model$scaling %*% t(centroids)))
}

set.seed(1)
export_glm("glm", outcome ~ ., "birthwt")
export_glm("probit", outcome ~ ., "birthwt", link = "probit")
export_glm("terms", outcome ~ age * sex + log(bili) + albumin + I(protime >= 11), "pbc")
export_lda("lda", "colon")
export_lda("lda3", "penguins")

tree <- rpart::rpart(outcome ~ ., read("pima"), cp = 0.005, maxcompete = 0, maxsurrogate = 0)
nodes <- data.frame(column = tree$frame$var, risk = tree$frame$yval2[, 5], cut = 0, sense = 0)
nodes[nodes$column != "<leaf>", c("cut", "sense")] <- tree$splits[, c("index", "ncat")]
export("rpart", tree, `rownames<-`(nodes, rownames(tree$frame)))

forest <- randomForest::randomForest(outcome ~ ., read("pima"), ntree = 15, maxnodes = 12)
export(
  "forest",
  forest,
  do.call(
    rbind,
    lapply(1:15, function(k) {
      data.frame(tree = k, randomForest::getTree(forest, k))
    })
  )
)

network <- nnet::nnet(
  outcome ~ .,
  read("melanoma"),
  size = 2,
  decay = 0.1,
  rang = 0.05,
  trace = FALSE
)
export("nnet", network, list(value = network$wts))

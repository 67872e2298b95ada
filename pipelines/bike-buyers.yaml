# Who buys a bicycle? The data is synthetic. Export a tree with `--as if-then` or `--as svg`.
data:
  file: data/bike-buyers.csv
  target: buys

pipelines:
  bayesian: [bayesian-tree]
  c45: [c45, error-based]
  bayes: [naive-bayes]

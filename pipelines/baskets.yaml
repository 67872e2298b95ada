# Which items are bought together? Each item gets a model from all the others. The data is synthetic.
data:
  file: data/shop.baskets
  target: "*"

pipelines:
  tree: [bayesian-tree]

evaluate:
  split: none

# Who is a good credit risk? Models that fit on a page, and a black box, on the German credit data.
data:
  file: data/credit-g.csv
  target: class

pipelines:
  baseline: [baseline]
  formula: [small-formula]
  rules: [small-rules]
  tree: [small-tree]
  bayes: [mdl, naive-bayes]
  cart:
    - cart: {min-leaf: 5}
    - cost-complexity
  boosted: [boosted-trees]

evaluate:
  split: {cross-validation: {folds: 10}}
  metrics: [auc, accuracy, length]

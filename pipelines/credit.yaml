# Who is a good credit risk? Discretize, train and prune on the German credit data.
data:
  file: data/credit-g.csv
  target: class

pipelines:
  baseline: [baseline]
  bayes: [mdl, naive-bayes]
  cart:
    - cart: {min-leaf: 5}
    - cost-complexity
  binned-cart:
    - each: [equal-frequency, mdl]
    - cart: {min-leaf: 5}
    - cost-complexity

evaluate:
  split: {cross-validation: {folds: 10, repeats: 3}}
  metrics: [accuracy, auc, size]

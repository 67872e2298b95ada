# The same tree under each pruner.
data:
  file: data/credit-g.csv
  target: class

pipelines:
  cart:
    - cart: {min-leaf: 5}
    - each: [skip, cost-complexity, error-based, reduced-error, max-leaves, shrink]

evaluate:
  split: {cross-validation: {folds: 10, repeats: 3}}

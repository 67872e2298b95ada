# Does the way of binning matter to naive Bayes?
data:
  - {file: data/iris.csv, target: class}
  - {file: data/credit-g.csv, target: class}

pipelines:
  bayes:
    - each: [equal-width, equal-frequency, clusters, chi-merge, mdl]
    - naive-bayes

evaluate:
  split: {cross-validation: {folds: 10, repeats: 5}}
  metrics: [accuracy, log-loss, size]

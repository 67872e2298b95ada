# Which party does a member belong to, given four votes? `assay export` shows the models' tables.
data:
  file: data/congress.csv
  target: party

pipelines:
  bayes:
    - naive-bayes: {smoothing: {each: [0, 1]}}
  logistic: [logistic]

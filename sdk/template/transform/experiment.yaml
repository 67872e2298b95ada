data: {file: iris.csv, target: class}
pipelines:
  my-plugin: [my-plugin, naive-bayes]
  mdl: [mdl, naive-bayes]
  equal-width: [equal-width, naive-bayes]

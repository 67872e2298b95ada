data: {file: iris.csv, target: class}
pipelines:
  my-plugin: [my-plugin]
  cart: [cart, cost-complexity]
  bayes: [naive-bayes]
  baseline: [baseline]

data: {file: iris.csv, target: class}
pipelines:
  cart: [cart, cost-complexity]
  bayes: [naive-bayes]
evaluate:
  metrics: [my-plugin, accuracy, log-loss]

# Saves models to export.
data: {file: iris.csv, target: class}
pipelines:
  cart: [cart, cost-complexity]
  ripper: [ripper]

data: {file: iris.csv, target: class}
pipelines:
  my-plugin: [cart, my-plugin]
  cost-complexity: [cart, cost-complexity]
  unpruned: [cart]

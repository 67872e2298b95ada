data:
  - {file: iris.csv, target: class, name: with-my-plugin, reader: my-plugin}
  - {file: iris.csv, target: class, name: with-csv}
pipelines:
  cart: [cart, cost-complexity]

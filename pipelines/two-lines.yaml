# One line cannot follow y = |x - 3|, and a tree of means needs many steps. A model tree needs two leaves.
data:
  file: data/two-lines.csv
  target: y

pipelines:
  line: [linear-regression]
  steps: [cart, cost-complexity]
  lines: [model-tree, m5]

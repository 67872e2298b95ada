anchors: [&small {max-depth: 3}]
data:
  - {file: t.csv, target: [y], types: {"x*": nominal, g: [a, b]}, missing: {x: [-9]}, costs: balanced, reader: {csv: {delimiter: tab}}}
pipelines:
  grid:
    - cart: {<<: *small, min-leaf: {best-of: [2, 10]}, seed: 3}
    - each: [skip, cost-complexity]
evaluate: {split: {cross-validation: {folds: 5}}, metrics: [accuracy], timeout: 1e3}

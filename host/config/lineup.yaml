# What `assay compare` runs. To change it, copy this file and name the copy with --lineup.
#
# Each rule applies `when` its expression holds on the largest of the tables. The expression can use rows, columns,
# classes (1 for a numeric target), terms (of a linear model), conditions (that a rule search would combine), work (rows
# times columns times classes, over all tasks), and all_classes and all_numbers (whether every target is of that kind).
# A rule adds or replaces `pipelines`, and removes those that are null. It puts the steps of `before` in front of the
# pipelines that `of` names, sets `evaluate`, and gives its `notice`.
- pipelines:
    baseline: [baseline]
- when: all_classes
  pipelines:
    naive-bayes: [naive-bayes]
    logistic: [{impute: {indicators: true}}, logistic]
    c45: [{c45: {subsets: true}}, error-based]
- when: all_numbers
  pipelines:
    linear: [linear-regression]
    model-tree: [model-tree, m5]
- when: not all_classes and not all_numbers
  notice: with targets of both kinds, the algorithms that suit only one kind are left out
- pipelines:
    small-formula: [small-formula]
    small-rules: [small-rules]
    small-tree: [small-tree]
    additive: [additive]
    boosted-trees: [boosted-trees]

- when: all_classes and work * classes >= 3e7
  pipelines: {logistic: null, lda: [lda]}
  notice: logistic is left out, since it would be slow on this table; lda stands in for it
- when: terms > columns + 150
  before: [merge-rare]
  of: [logistic, lda, linear, model-tree]
- when: columns > min(200, rows / 2)
  before: [select]
  of: [naive-bayes, logistic, lda, linear, model-tree, small-formula, small-rules, small-tree, additive]
  notice: with so many columns, most pipelines first select the 20 most telling ones
# Selection drops the columns that matter only together.
- when: all_classes and columns > min(200, rows / 2) and conditions^2 * classes * (1 + rows / 1000) < 1e10
  pipelines:
    pairs: [{kora: {max-length: 2, max-rules: 6}}]

- when: work > 2e7
  pipelines:
    boosted-trees: [{boosted-trees: {rate: 0.2, max-rounds: 200}}]
  notice: on a table of this size, boosted-trees takes larger steps, and at most 200 of them
- when: work > 3e4
  evaluate: {split: {cross-validation: {folds: 5}}}
- when: work > 3e5
  evaluate: {split: holdout}

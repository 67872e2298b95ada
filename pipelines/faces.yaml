# Sixteen drawn faces in two classes: what tells them apart? A formula does, and teaches nothing; a few rules do too.
# With so few rows the models are only shown, not tested.
data:
  file: data/faces-in-words.csv
  target: class
  task: classification

pipelines:
  kora:
    - kora: {max-length: 4, min-completeness: 0.5, max-foreign: 0, max-correlation: 0.99}
  id3:
    - id3: {first: nasolabial fold}
  lda:
    - lda: {selection: backward}
  textbook:
    - given-rules:
        rules:
          - If round head = no and nasolabial fold = yes and glasses = yes and pipe = yes then 1
          - If round eyes = yes and forehead wrinkles = no and beard = yes and earring = yes then 1
          - If round nose = yes and hair = no and moustache = yes and raised eyebrows = yes then 2
          - If protruding ears = yes and thick lips = yes and mole = no and bow tie = yes then 2

evaluate:
  split: none
  metrics: [accuracy, size, conditions]

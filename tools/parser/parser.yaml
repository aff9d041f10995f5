encoder:
  name: lexical
  vectors: biomedical
  min_count: 6  # the restyled copies count too
  filters: 96
  word_dropout: 0.2
  dropout: 0.15
  width: 160
segmenter: {name: rules, words: symbols}
mixers:
  - {name: bilstm, hidden: 128, dropout: 0.15}
  - {name: bilstm, hidden: 128, dropout: 0.2}
  - {name: bilstm, hidden: 128, dropout: 0.2}
decoder: {name: softmax, dropout: 0}  # it has no labels to learn
heads: [{name: dependencies, arc_width: 96, relation_width: 24}]
training:
  epochs: 16
  precision: bf16  # on a CPU that lacks it, fp32 is faster
  learning_rate: 5e-3
  warmup: 0.04
  optimizer: {name: adamw, betas: [0.9, 0.95]}
  weight_decay: 0.06
  passes: {symbols: 0.15, compounds: 0.12, spaces: 0.02}
  checkpoint_minutes: 3

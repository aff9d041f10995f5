# What earns its place in `light`: one part taken out at a time, on the dev split.
base: light
vary:
  without:
    nothing: {}
    adversarial training: {training.adversarial: 0}
    swapped mentions: {training.swap_mentions: 0}
    static vectors: {encoder.vectors: null}
    word dropout: {encoder.word_dropout: 0}
set: {training.epochs: 6}
data: [bc5cdr-chem]
split: dev
seeds: [0]

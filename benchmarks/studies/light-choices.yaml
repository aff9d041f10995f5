# What earns its place in `light`: one change at a time, on the dev splits.
base: light
vary:
  change:
    none: {}
    swapped mentions: {training.swap_mentions: 1}
    no static vectors: {encoder.vectors: null}
    no word dropout: {encoder.word_dropout: 0}
data: [ncbi-disease, bc5cdr-chem]
split: dev
seeds: [0]

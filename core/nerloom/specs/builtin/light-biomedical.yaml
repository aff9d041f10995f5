# `light`, told which words are in the names of diseases, chemicals, genes and species.
extends: light
mixers: [terms, {name: bilstm, dropout: 0.2}]
refiners: [abbreviations]
training:
  epochs: 8
  swap_mentions: 0
  augment: {mentions: 0.45, terms: 0.25}

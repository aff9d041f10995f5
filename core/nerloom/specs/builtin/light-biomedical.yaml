# `light` with word vectors from PubMed, told which words are in the names of a terminology.
extends: light
encoder: {vectors: [sentence-transformers/all-MiniLM-L6-v2, biomedical]}
mixers: [{name: terms, kinds: true}, {name: bilstm, dropout: 0.2}]
refiners: [abbreviations]
training:
  epochs: 8
  swap_mentions: 0
  augment: {mentions: 0.45, terms: 0.25}

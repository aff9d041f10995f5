# `light`, on the bundled word vectors, and shown lists, lone names and capitals.
extends: light
encoder: {embedding: 32, vectors: biomedical}
refiners: [abbreviations]
training:
  epochs: 9
  swap_mentions: 0
  augment: {mentions: 0.45, notes: 0.15, capitals: 0.04}

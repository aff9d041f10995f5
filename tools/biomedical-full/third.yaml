# The second stage finishes on BioRED, with enough of the others not to forget them.
extends: first.yaml
linker: dictionary
qualifiers: [context]
training:
  epochs: 5
  learning_rate: 2e-3
  warmup: 0.1
  precision: auto
  adversarial: 6
  passes:
    biored: 1
    bc5cdr-pubtator: 0.12
    nlm-gene: 0.06
    gnormplus: 0.025
    ncbi-disease-pubtator: 0.025
    species-800-pubtator: 0.005
    bioid-cell-lines: 0.008
  augment: {mentions: 0.08, terms: 0.04, capitals: 0.08, title_case: 0.02, notes: 0.04}

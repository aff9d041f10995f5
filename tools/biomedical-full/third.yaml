# The third stage finishes on BioRED, with enough of the other text not to forget it.
extends: first.yaml
linker: dictionary
qualifiers: [context]
training:
  epochs: 4
  learning_rate: 1.5e-3
  warmup: 0.1
  precision: auto
  adversarial: 6
  average: 0.995
  teacher_epochs: 1
  passes:
    biored: 1.6
    bc5cdr-pubtator: 0.25
    nlm-gene: 0.15
    gnormplus: 0.025
    ncbi-disease-pubtator: 0.025
    species-800-pubtator: 0.005
    bioid-cell-lines: 0.008
    files: 0
  augment: {mentions: 0.08, terms: 0.04, capitals: 0.06, title_case: 0.02, notes: 0.04}

# The second stage goes on with a teacher's labels on plain text in every epoch.
extends: first.yaml
training:
  epochs: 8
  learning_rate: 4e-3
  teacher_epochs: 1
  passes:
    biored: 1
    bc5cdr-pubtator: 0.6
    nlm-gene: 0.5
    gnormplus: 0.2
    ncbi-disease-pubtator: 0.15
    species-800-pubtator: 0.04
    bioid-cell-lines: 0.02
    files: 0.4
  augment: {mentions: 0.1, terms: 0.15, capitals: 0.1, title_case: 0.03, notes: 0.08}

# The first stage learns from the seven corpora, and from the machine-labelled abstracts (`files`).
extends: light-biomedical
encoder: {embedding: 48, min_count: 3, word_dropout: 0.35, vector_width: 192, width: 160}
mixers:
  - {name: terms, kinds: true, width: 48}
  - {name: corpus, answer_as: biored}
  - {name: bilstm, hidden: 160, dropout: 0.2}
decoder: {dropout: 0.2}
labels: {FamilyName: Gene, Cell: null, ChromosomeLocation: null, DomainMotif: null}
training:
  epochs: 8
  precision: bf16  # on a CPU that lacks it, fp32 is faster
  batch_size: 48
  warmup: 0.05
  weight_decay: 0.07
  adversarial: 0
  passes:
    biored: 2
    nlm-gene: 0.7
    gnormplus: 0.4
    ncbi-disease-pubtator: 0.3
    species-800-pubtator: 0.1
    bioid-cell-lines: 0.03
  augment: {mentions: 0.15, terms: 0.12, capitals: 0.05, title_case: 0.02, notes: 0.06}
  checkpoint_minutes: 3

# The first stage learns from all seven corpora.
extends: light
encoder: {embedding: 48, min_count: 3, word_dropout: 0.3, width: 160}
mixers: [terms, {name: corpus, answer_as: biored}, {name: bilstm, hidden: 160, dropout: 0.2}]
decoder: {dropout: 0.2}
refiners: [abbreviations]
labels: {FamilyName: Gene, Cell: null, ChromosomeLocation: null, DomainMotif: null}
training:
  epochs: 17
  precision: bf16  # on a CPU that lacks it, fp32 is faster
  batch_size: 48
  warmup: 0.05
  weight_decay: 0.07
  swap_mentions: 0
  passes:
    biored: 2
    nlm-gene: 0.7
    gnormplus: 0.4
    ncbi-disease-pubtator: 0.3
    species-800-pubtator: 0.12
    bioid-cell-lines: 0.04
  augment: {mentions: 0.3, terms: 0.12, capitals: 0.1, title_case: 0.03, notes: 0.1}
  checkpoint_minutes: 3

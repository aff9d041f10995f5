# Does syntax help to find mentions? A small network, so that all its runs take minutes on a CPU.
# The corpora come as whole abstracts, so the intervals resample abstracts and not sentences.
base:
  encoder: {name: lexical, vectors: biomedical, embedding: 32, filters: 48, word_dropout: 0.4, width: 96}
  mixers: [&bilstm {name: bilstm, hidden: 48, dropout: 0.1}]
  decoder: {name: crf, scheme: bioes}
  training: {epochs: 4, learning_rate: 1e-2}
vary:
  syntax:
    none: {}
    GAT over a chain:  # the same layers with no syntax; it does not read the parse
      parser: biomedical
      mixers: [*bilstm, {name: gat, heads: 4, units: 24, residual: true, relations: true, graph: chain}]
    GAT over en_core_web_sm:
      parser: {name: spacy, model: en_core_web_sm}
      mixers: &gat [*bilstm, {name: gat, heads: 4, units: 24, residual: true, relations: true}]
    GAT over biomedical:
      parser: biomedical
      mixers: *gat
    joint head:
      parser: biomedical
      heads: [{name: dependencies, weight: 0.1, arc_width: 48, relation_width: 8}]
data: [bc5cdr-pubtator, ncbi-disease-pubtator]
seeds: [0, 1, 2]

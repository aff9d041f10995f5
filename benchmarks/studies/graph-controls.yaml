# Does syntax itself help? Real parses against graphs without any, at equal parameter count.
# No syntax features: they would hand the parse to the controls too.
base:
  encoder: {name: transformer, model: google/bert_uncased_L-2_H-128_A-2}
  parser: {name: spacy, model: en_core_web_sm}
  mixers: [{name: gat, layers: 2, heads: 4, units: 32}]
  training: {epochs: 5, learning_rate: 7e-4, pretrained_learning_rate: 7e-4}
vary:
  graph:
    parse: {mixers.0.graph: parse}
    chain: {mixers.0.graph: chain}
    random: {mixers.0.graph: random}
    self: {mixers.0.graph: self}
  residual:
    without: {mixers.0.residual: false}
    with: {mixers.0.residual: true}
data: [ncbi-disease]
seeds: [0, 1, 2]

# A cross: GRU-SCANET's encoder under BioByGANS's graph attention and softmax.
encoder: bigru
parser: {name: spacy, model: en_core_web_sm}
mixers:
  - syntax-features
  - {name: gat, layers: 2, heads: 4, units: 64, residual: true}
decoder: softmax
training: {epochs: 10, learning_rate: 1e-3}

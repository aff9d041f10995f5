# Every cross between the two papers' parts, at a size for a laptop's CPU.
base: {training: {epochs: 5}}
vary:
  encoder:
    BiGRU:
      encoder: {name: bigru, embedding: 128, hidden: 64}
      training.learning_rate: 5e-3
    tiny BERT:
      encoder: {name: transformer, model: google/bert_uncased_L-2_H-128_A-2}
      training.learning_rate: 7e-4
      training.pretrained_learning_rate: 7e-4
  mixer:
    none: {mixers: []}
    GAT:
      parser: {name: spacy, model: en_core_web_sm}
      mixers: [syntax-features, {name: gat, layers: 2, heads: 4, units: 32}]
    attention:
      mixers: [{name: attention, feed_forward: 256}]
  decoder: [softmax, crf]
data: [ncbi-disease]
seeds: [0, 1, 2]

# GRU-SCANET (Happi Happi et al. 2025): no pretraining; a BiGRU, one attention block and a CRF.
encoder: {name: bigru, embedding: 256, hidden: 256, dropout: 0.2}
mixers:
  - {name: attention, heads: 4, feed_forward: 512, dropout: 0.2}
decoder: {name: crf, dropout: 0}
# Plain Adam at a constant rate. The paper's two epochs are over eight corpora: one needs more.
training: {epochs: 2, batch_size: 32, learning_rate: 1e-3, warmup: 0, decay: none, weight_decay: 0}

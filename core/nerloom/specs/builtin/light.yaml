# No large model: spelling, static vectors, a BiLSTM and a CRF. It trains on a CPU in minutes.
encoder:
  name: lexical
  vectors: sentence-transformers/all-MiniLM-L6-v2
  vector_width: 256
  word_dropout: 0.4
  width: 128
mixers: [{name: bilstm, dropout: 0.2}]
decoder: {name: crf, scheme: bioes, dropout: 0.3}
training: {epochs: 12, learning_rate: 6e-3, weight_decay: 0.1, adversarial: 4, swap_mentions: 1}

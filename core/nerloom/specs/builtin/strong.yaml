# BioBERT beside `light`'s word features, then terminology features, a BiLSTM and a CRF.
encoder:
  name: stack
  encoders:
    - {name: transformer, model: dmis-lab/biobert-v1.1, window: 256}
    - name: lexical
      vectors: sentence-transformers/all-MiniLM-L6-v2
      vector_width: 256
      word_dropout: 0.4
      width: 128
mixers: [terms, {name: bilstm, dropout: 0.2}]
decoder: {name: crf, scheme: bioes}
refiners: [abbreviations]
training: {epochs: 10, learning_rate: 3e-3, pretrained_learning_rate: 8e-5}

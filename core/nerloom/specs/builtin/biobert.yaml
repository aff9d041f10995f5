# BioBERT under a softmax: the baseline that BioByGANS is measured against.
encoder: {name: transformer, model: dmis-lab/biobert-v1.1, window: 256}
decoder: softmax
training: {epochs: 50, batch_size: 32, learning_rate: 3e-5}

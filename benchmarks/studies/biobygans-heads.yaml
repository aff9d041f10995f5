# BioByGANS with one graph layer, 768 wide, shared among more and fewer heads. For a GPU.
base: biobygans
vary:
  heads:
    1: {mixers.1.heads: 1, mixers.1.units: 768}
    2: {mixers.1.heads: 2, mixers.1.units: 384}
    4: {mixers.1.heads: 4, mixers.1.units: 192}
    6: {mixers.1.heads: 6, mixers.1.units: 128}
    8: {mixers.1.heads: 8, mixers.1.units: 96}
    12: {mixers.1.heads: 12, mixers.1.units: 64}
set: {mixers.1.layers: 1, training.train_on_dev: true}
data:
  - bc5cdr-chem
  - {corpora: ncbi-disease, set: {training.learning_rate: 5e-5}}
seeds: [0, 1, 2]
published:
  - name: Zheng et al. 2022, at its best settings
    protocol: entity F1; 4 layers; trained on train and dev; no variance given
    scores: {bc5cdr-chem: 94.74, ncbi-disease: 91.57}

# BioByGANS with more and fewer graph layers, each of 12 heads of 64. For a GPU.
base: biobygans
vary: {mixers.1.layers: [1, 2, 4, 8, 12]}
set: {training.train_on_dev: true}
data:
  - {corpora: bc2gm, set: {training.learning_rate: 5e-5}}
  - bc5cdr-chem
  - bc5cdr-disease
  - {corpora: species-800, set: {training.learning_rate: 5e-5}}
seeds: [0, 1, 2]
published:
  - name: Zheng et al. 2022, at 2 layers
    protocol: &protocol entity F1; trained on train and dev; no variance given
    scores: {bc2gm: 85.15, species-800: 75.01}
  - name: Zheng et al. 2022, at 4 layers
    protocol: *protocol
    scores: {bc5cdr-chem: 94.74, bc5cdr-disease: 87.74}

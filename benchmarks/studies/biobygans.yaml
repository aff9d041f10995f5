# BioByGANS beside BioBERT alone, on the paper's eight corpora with its settings for each. For a GPU.
base: biobygans
vary:
  model:
    BioBERT alone: {parser: null, mixers: []}
    BioByGANS: {}
set: {training.train_on_dev: true}
data:
  - {corpora: bc2gm, set: {training.learning_rate: 5e-5, mixers.1.layers: 2}}
  - bc4chemd
  - bc5cdr-chem
  - bc5cdr-disease
  - corpora: ncbi-disease
    set: {training.learning_rate: 5e-5, mixers.1.heads: 8, mixers.1.units: 96}
  - corpora: jnlpba
    set: {training.learning_rate: 5e-5, mixers.1.layers: 2, mixers.1.heads: 8, mixers.1.units: 96}
  - {corpora: linnaeus, set: {training.learning_rate: 5e-5}}
  - {corpora: species-800, set: {training.learning_rate: 5e-5, mixers.1.layers: 2}}
seeds: [0, 1, 2]
published:
  - name: BioByGANS, Zheng et al. 2022
    protocol: entity F1; trained on train and dev; no variance given
    scores: {bc2gm: 85.15, bc4chemd: 92.97, bc5cdr-chem: 94.74, bc5cdr-disease: 87.74,
             ncbi-disease: 91.57, jnlpba: 78.16, linnaeus: 90.99, species-800: 75.01}
  - name: BioBERT alone, as listed by Zheng et al. 2022
    protocol: entity F1; from BioBERT's own paper
    scores: {bc2gm: 84.72, bc4chemd: 92.36, bc5cdr-chem: 93.47, bc5cdr-disease: 87.15,
             ncbi-disease: 89.71, jnlpba: 77.49, linnaeus: 88.24, species-800: 74.06}

# GRU-SCANET as published, on its corpora merged, but for BC4CHEMD.
base: gru-scanet
set: {training.merging: apart}
data:
  - name: seven merged
    corpora: [bc2gm, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus, ncbi-disease, species-800]
seeds: [0]
published:
  - name: GRU-SCANET, Happi Happi et al. 2025
    protocol: token accuracy, not entity F1; eight corpora merged
    scores: {bc2gm: 89.47, bc5cdr-chem: 94.37, bc5cdr-disease: 94.25, jnlpba: 83.52,
             linnaeus: 98.64, ncbi-disease: 91.64, species-800: 95.72}

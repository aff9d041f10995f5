# GRU-SCANET as its corpora are merged one by one. Each corpus is scored on its own.
base: gru-scanet
set: {training.merging: apart}
data:
  - {name: D1, corpora: [bc2gm]}
  - {name: D2, corpora: [bc2gm, bc4chemd]}
  - {name: D3, corpora: [bc2gm, bc4chemd, bc5cdr-chem]}
  - {name: D4, corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease]}
  - {name: D5, corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease, jnlpba]}
  - {name: D6, corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus]}
  - name: D7
    corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus, ncbi-disease]
  - name: D8
    corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus, ncbi-disease,
              species-800]
seeds: [0, 1, 2]
published:
  - name: GRU-SCANET on D1, Happi Happi et al. 2025
    protocol: token accuracy, not entity F1
    scores: {bc2gm: 90.21}
  - name: GRU-SCANET on D8, Happi Happi et al. 2025
    protocol: token accuracy, not entity F1
    scores: {bc2gm: 89.47, bc4chemd: 92.83, bc5cdr-chem: 94.37, bc5cdr-disease: 94.25,
             jnlpba: 83.52, linnaeus: 98.64, ncbi-disease: 91.64, species-800: 95.72}

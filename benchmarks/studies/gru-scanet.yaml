# GRU-SCANET on its eight corpora merged, with and without its attention block.
base: gru-scanet
vary:
  attention:
    with: {}
    without: {mixers: []}
set: {training.merging: apart}
data:
  - name: eight merged
    corpora: [bc2gm, bc4chemd, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus, ncbi-disease,
              species-800]
seeds: [0, 1, 2]
published:
  - name: GRU-SCANET, Happi Happi et al. 2025
    protocol: token accuracy, not entity F1
    scores: {bc2gm: 89.47, bc4chemd: 92.83, bc5cdr-chem: 94.37, bc5cdr-disease: 94.25,
             jnlpba: 83.52, linnaeus: 98.64, ncbi-disease: 91.64, species-800: 95.72}

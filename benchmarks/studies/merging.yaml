# Label-aware against plain merging of a chemical corpus with a disease corpus: one of other
# abstracts, and one of the very same.
base:
  encoder: {name: lexical, filters: 64}
  mixers: [{name: bilstm, hidden: 64}]
  decoder: {name: crf, scheme: bioes}
  training: {epochs: 4, learning_rate: 8e-3}
vary: {training.merging: [plain, aware]}
data:
  - [bc5cdr-chem, ncbi-disease]
  - [bc5cdr-chem, bc5cdr-disease]
seeds: [0, 1, 2]

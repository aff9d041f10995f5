# First: python benchmarks/spacy_ner.py runs/spacy CORPUS...
base: light
data: [bc2gm, bc5cdr-chem, bc5cdr-disease, jnlpba, linnaeus, ncbi-disease, species-800]
seeds: [0]
predictions:
  - {name: spaCy, corpus: bc2gm, files: [../../runs/spacy/bc2gm.jsonl]}
  - {name: spaCy, corpus: bc5cdr-chem, files: [../../runs/spacy/bc5cdr-chem.jsonl]}
  - {name: spaCy, corpus: bc5cdr-disease, files: [../../runs/spacy/bc5cdr-disease.jsonl]}
  - {name: spaCy, corpus: jnlpba, files: [../../runs/spacy/jnlpba.jsonl]}
  - {name: spaCy, corpus: linnaeus, files: [../../runs/spacy/linnaeus.jsonl]}
  - {name: spaCy, corpus: ncbi-disease, files: [../../runs/spacy/ncbi-disease.jsonl]}
  - {name: spaCy, corpus: species-800, files: [../../runs/spacy/species-800.jsonl]}

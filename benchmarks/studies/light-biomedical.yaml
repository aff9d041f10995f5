base: light-biomedical
data: [bc5cdr-chem, bc5cdr-disease, ncbi-disease]

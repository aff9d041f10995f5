base: light
data: [ncbi-disease, bc5cdr-chem]

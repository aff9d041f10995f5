# `light`, narrowed to fit in 8 MB.
extends: light
encoder: {embedding: 32, vector_width: 160}
refiners: [abbreviations]

"""The `bigru` encoder: word embeddings under a bidirectional GRU."""

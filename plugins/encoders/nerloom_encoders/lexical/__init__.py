"""The `lexical` encoder: each word on its own."""

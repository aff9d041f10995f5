"""The `softmax` decoder: each word's tag on its own."""

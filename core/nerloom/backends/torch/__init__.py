"""A network on torch, for training and tagging."""

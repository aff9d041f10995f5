"""A model behind HTTP. Nothing here imports torch, or logs or echoes a client's text."""

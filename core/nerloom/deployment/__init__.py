"""Tagging at scale: export for onnxruntime, and jobs over many files."""

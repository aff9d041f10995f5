"""A model: assembled from a spec, run over text, saved and loaded."""

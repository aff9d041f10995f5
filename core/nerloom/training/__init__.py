"""From a spec and corpora to a saved model."""

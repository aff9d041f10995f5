"""Hugging Face token classifiers, to nerloom's `transformer` under a `softmax` and back."""

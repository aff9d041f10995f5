"""The `corpus` mixer."""

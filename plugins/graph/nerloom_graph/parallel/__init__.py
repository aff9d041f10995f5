"""The `parallel` mixer: branches of other mixers, side by side."""

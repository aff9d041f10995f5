"""The `gat` mixer: graph attention over the dependency tree."""

"""The `span` decoder: a label, or none, for every span."""

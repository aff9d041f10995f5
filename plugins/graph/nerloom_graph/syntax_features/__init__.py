"""The `syntax-features` mixer: parts of speech and relations as values."""

"""The `crf` decoder: a linear-chain CRF."""

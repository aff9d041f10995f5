"""The `stack` encoder: any encoders side by side."""

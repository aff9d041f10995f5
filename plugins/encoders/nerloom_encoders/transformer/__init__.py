"""The `transformer` encoder: any Hugging Face encoder."""

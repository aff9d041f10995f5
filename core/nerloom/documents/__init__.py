"""Text with character offsets, and its views as words and tags."""

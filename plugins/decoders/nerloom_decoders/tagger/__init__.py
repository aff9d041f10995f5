"""What the decoders that give each word one tag have in common."""

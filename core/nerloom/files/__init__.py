"""Writes that are whole or absent, and the folders that commands fill."""

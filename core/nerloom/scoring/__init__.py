"""Exact-match scores and the protocol behind each."""

"""The `terms` mixer: what a terminology knows of each word."""

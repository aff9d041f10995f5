"""Work over many files and processes."""

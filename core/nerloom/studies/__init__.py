"""Studies: specs x corpora x seeds, run, compared and reported."""

"""Files and corpora, in and out."""

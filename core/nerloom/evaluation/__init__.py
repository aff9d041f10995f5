"""What a system is held against: the gold data, its labels, and their pairing."""

"""The `dependencies` head: a biaffine parser on the states of words."""

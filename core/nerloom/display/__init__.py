"""Documents and scores as people see them: on a terminal, in a notebook, on a page."""

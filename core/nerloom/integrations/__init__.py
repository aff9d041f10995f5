"""nerloom from outside: the HTTP server, spaCy, and other libraries' models."""

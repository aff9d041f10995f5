"""A terminology, compiled into one file that is mapped into memory."""

"""Specs: from layers of YAML to validated options."""

"""The `discontinuous` decoder: mentions with gaps, beside plain and nested ones."""

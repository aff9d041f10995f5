"""Processes that a launcher, such as `accelerate launch`, has started side by side."""

import os


def is_first_process() -> bool:
    """The first one writes and speaks for all."""
    return os.environ.get("RANK", "0") == "0"

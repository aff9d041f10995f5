"""Python's cycle collector, which rescans every new object many times over."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """For bounded work that leaves no cycles. It saves a tenth in loading and in tagging."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()

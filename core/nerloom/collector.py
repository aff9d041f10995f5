"""Python's cycle collector, which rescans every new object many times over."""

import atexit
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


def resume() -> None:
    """End a pause early, once start-up is over."""
    settle()
    gc.enable()


@contextmanager
def seldom() -> Iterator[None]:
    """For a stream of short-lived objects, such as XML's elements or the offsets of words."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def settle() -> None:
    """Count all that exists as old, without the scan that would show it to be. Not for loops,
    since any garbage among it is kept."""
    gc.freeze()
    gc.unfreeze()


def skip_at_exit() -> None:
    """Its last passes take a seventh of a short command, for memory that is freed anyway."""
    atexit.register(gc.freeze)

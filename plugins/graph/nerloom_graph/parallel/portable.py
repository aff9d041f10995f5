"""The half of `parallel` without torch."""

from collections.abc import Sequence

from nerloom.api import Choice, Holder
from nerloom_graph import ParallelOptions


class Branches(Holder):
    """Its members are the mixers of all its branches, in a row."""

    @classmethod
    def held(cls, options: ParallelOptions) -> Sequence[Choice]:
        return [choice for branch in options.branches for choice in branch]

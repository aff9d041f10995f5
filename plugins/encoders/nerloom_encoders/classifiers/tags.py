"""What a classifier's outputs mean, in whichever scheme and order they are named."""

import logging
import re
from collections.abc import Sequence

from nerloom.api import NerloomError, split_tag, usual_tag

log = logging.getLogger("nerloom")

FIX = "Name the outputs in order with --tags O,B-X,I-X"

_UNNAMED = re.compile(r"(LABEL_)?\d+")
_OUTSIDE = re.compile(r"0|out|outside", re.I)
# For padding, special tokens, and the later pieces of a word.
_NOT_FOR_WORDS = re.compile(r"X|_*PAD_*|IGNORE|-100|<.*>|\[.*\]|", re.I)
# For each prefix, those that can stand in for it in a scheme that lacks it, the best first.
_STAND_INS = {"O": "O", "B": "BISE", "I": "IEBS", "E": "EISB", "S": "SBEI"}


class Tagset:
    """The labels and scheme of some outputs, and the output that each of nerloom's tags takes."""

    def __init__(self, names: Sequence[str]) -> None:
        tags = ["O" if _OUTSIDE.fullmatch(name) else usual_tag(name) for name in names]
        if unnamed := next(filter(_UNNAMED.fullmatch, tags), None):
            raise NerloomError(f"its outputs have names such as {unnamed!r}, not tags. {FIX}")
        if "O" not in tags:
            raise NerloomError(f"it has no tag O, so it finds no mentions in a text. {FIX}")
        has_prefixes = any(tag and tag != "O" and not _is_bare(tag) for tag in tags)
        self.outputs: dict[tuple[str, str], int] = {}
        """By prefix and label."""
        left_out = []
        for output, (name, tag) in enumerate(zip(names, tags, strict=True)):
            if _NOT_FOR_WORDS.fullmatch(tag) and (has_prefixes or tag.upper() != "X"):
                left_out.append(repr(name))
            elif has_prefixes and _is_bare(tag):
                raise NerloomError(f"its tag {name!r} has no prefix, and others have one. {FIX}")
            elif (first := self.outputs.setdefault(split_tag(tag), output)) != output:
                raise NerloomError(f"its tags {names[first]!r} and {name!r} mean the same. {FIX}")
        self.labels = sorted({label for _, label in self.outputs if label})
        self.scheme = "bioes" if any(prefix in "ES" for prefix, _ in self.outputs) else "bio"
        if not self.labels:
            raise NerloomError(f"it has no tag but O. {FIX}")
        if left_out:
            log.warning(
                f"left out the outputs {', '.join(left_out)}, which are not for words. "
                "A word that would get one gets its next likeliest tag."
            )

    def has(self, tag: str) -> bool:
        return split_tag(tag) in self.outputs

    def output_for(self, tag: str) -> int:
        """Its own output, or else the most alike of its label."""
        prefix, label = split_tag(tag)
        choices = ((other, label) for other in _STAND_INS[prefix])
        return next(self.outputs[choice] for choice in choices if choice in self.outputs)


def _is_bare(tag: str) -> bool:
    return split_tag(tag)[1] == tag

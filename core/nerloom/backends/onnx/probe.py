"""A sentence that an export carries with its right scores, to show that it works on a machine."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from nerloom.documents.document import Document, join_words
from nerloom.documents.parse import Parse
from nerloom.documents.sentence import sentence_of
from nerloom.errors import NerloomError
from nerloom.model.runner import Runner

FILE = "probe.npz"
# Not a sentence of the user's, whose text may be private.
TEXT = "In 2019 , Anna Meyer of Berlin gave heparin and IL - 2 for BRCA1 breast cancer ."
# Another processor rounds otherwise, but by about as much. A GPU's TF32 needs the least gap.
LEEWAY = 3
LEAST_GAP = 0.02


@dataclass(frozen=True)
class Probe:
    """Some words, and the scores that a network which computes rightly gives them."""

    words: Sequence[str]
    scores: Sequence[NDArray[Any]]

    @classmethod
    def of(cls, network: Runner, words: Sequence[str] = tuple(TEXT.split())) -> Self:
        """What a network makes of the words. Their parse is invented, so no parser is needed."""
        text, offsets = join_words([words])
        parse = Parse(["NOUN"] * len(words), [0] * len(words), ["root", *["dep"] * len(words[1:])])
        sentence = sentence_of(Document("probe", text, words=offsets, parses=[parse]), 0)
        batch = network.arrays([network.prepare(sentence)])
        outputs = [network.run(batch), *([network.run_head(batch)] if network.parsing_head else [])]
        return cls(
            words, [a for own in outputs for a in (own if isinstance(own, tuple) else [own])]
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From what `save` wrote."""
        try:
            with np.load(folder / FILE, allow_pickle=False) as arrays:
                words, *scores = arrays.values()
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            message = f"{folder / FILE}: damaged or missing ({error}). Copy the model again."
            raise NerloomError(message) from None
        return cls(words.tolist(), scores)

    def save(self, folder: Path) -> None:
        """Write its one file in a folder."""
        np.savez(folder / FILE, self.words, *self.scores)

    def gap(self, network: Runner) -> float:
        """The mean distance of a network's scores from these, in the output where it is most."""
        pairs = zip(self.scores, self.of(network, self.words).scores, strict=True)
        return max(_distance(ours, theirs) for ours, theirs in pairs)

    def tolerance(self, network: Runner) -> float:
        """The gap to allow on other machines, for a network that is known to work on this one."""
        return max(LEEWAY * self.gap(network), LEAST_GAP)


def _distance(first: NDArray[Any], second: NDArray[Any]) -> float:
    differs = first != second  # equal infinities, which mark what is forbidden, are no distance
    total = np.abs(first[differs].astype(float) - second[differs]).sum()
    return np.inf if np.isnan(total) else float(total) / max(first.size, 1)

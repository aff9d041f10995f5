"""BioByGANS's syntax values: 14 parts of speech and 2 x 20 relations, given the paper's lists."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nerloom.api import NEXT, Features, Portable, Sentence, Setup
from nerloom_graph import SyntaxOptions

OTHERS = "others"
# The paper's vector has these places. They stay zero: encoders remove their special tokens, and
# a word's later pieces share its part of speech.
RESERVED_POS = ("CLS", "SEP", "X")


class SyntaxValues(Portable):
    """The values are: parts of speech, relations to the head, relations to dependents."""

    @classmethod
    def fit(cls, options: SyntaxOptions, sentences: Sequence[Sentence]) -> dict[str, list[str]]:
        def chosen(field: str) -> list[str]:
            if (given := getattr(options, field)) is not True:
                return given or []
            counts = Counter(
                getattr(sentence.parse, field)[word]
                for sentence in sentences
                for span in sentence.spans
                for word in range(span.start, span.end)
            )
            min_count = options.min_share * counts.total()
            return [label for label, count in counts.most_common() if count > min_count]

        return {"pos": chosen("pos"), "relations": chosen("relations")}

    def __init__(self, options: SyntaxOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        pos = [*setup.fitted["pos"], OTHERS] if options.pos else []
        relations = [*setup.fitted["relations"], OTHERS, NEXT] if options.relations else []
        self.pos, self.relations = _places(pos), _places(relations)
        self.n_pos = len(self.pos) + len(RESERVED_POS) if pos else 0
        self.n_values = self.n_pos + 2 * len(self.relations)

    def prepare(self, sentence: Sentence) -> Features:
        parse = sentence.piece_parse()
        values = np.zeros((len(parse.heads), self.n_values), bool)
        for piece, (pos, head, relation) in enumerate(zip(*parse, strict=True)):
            if self.pos:
                values[piece, self.pos.get(pos.lower(), self.pos[OTHERS])] = True
            if self.relations:
                place = self.n_pos + self.relations.get(relation.lower(), self.relations[OTHERS])
                values[piece, place] = True
                if head != piece:
                    values[head, place + len(self.relations)] = True
        return {"values": values}


def _places(labels: Sequence[str]) -> dict[str, int]:
    """Case is ignored, since parsers disagree on `ROOT` and `root`."""
    return {label: place for place, label in enumerate(dict.fromkeys(map(str.lower, labels)))}

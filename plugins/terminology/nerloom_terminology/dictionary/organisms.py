"""The organisms that a document names, as evidence for whose genes it speaks of."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from math import log

from nerloom.api import Entity
from nerloom_terminology.index.entry import HUMAN

TAXON = "NCBITaxon:"
MOUSE, RAT = "10090", "10116"
VIRUS = "virus"
"""Stands for any virus. A paper on one is mostly about its host's genes."""
TITLE_LENGTH = 160

# The linker looks for these itself, since a model or a corpus may not mark species.
_WORDS = {
    HUMAN: "humans?|patients?|wom[ae]n|men|children|infants|volunteers|participants"
    "|hela|hek-?293t?",
    MOUSE: "mouse|mice|murine|c57bl|balb|mefs?|raw ?264|3t3|mc3t3|c2c12|bv-?2",
    RAT: "rats?|wistar|sprague|pc-?12|h9c2",
    "7955": "zebra ?fish|danio",
    "7227": "drosophila|melanogaster|fruit fly|flies",
    "4932": "(?<!fission )yeasts?(?! (?:two|2|one)[- ]hybrid)|cerevisiae",
    "4896": "fission yeast|pombe",
    "6239": r"c(?:aenorhabditis|\.)? ?elegans",
    "3702": "arabidopsis|thaliana",
    "9031": "chickens?|chicks?|broilers?",
    "9913": "cattle|cows?|bovine(?! serum)",
    "9615": "dogs?|canine",
    "9544": "rhesus",
    "9823": "pigs?|piglets?|porcine|swine",
    "9986": "rabbits?",
    "9940": "sheep|ovine",
    "8355": "xenopus",
    "4530": "rice",
    "562": r"e(?:scherichia|\.)? ?coli",
}
_NAMED = re.compile(rf"\b(?:{'|'.join(f'(?P<t{t}>{w})' for t, w in _WORDS.items())})\b")
_ANY_NAME = re.compile(rf"(?<!\w)(?:{'|'.join(_WORDS.values())})\b")
_KNOCKOUT = re.compile(r"knock-?out|-/-|\u2212/\u2212|transgenic|Cre\b")
_CLINIC = re.compile(r"ancer|arcinoma|cell line")
_GRAFT = re.compile(r"enograft|nude mice|SCID")
_VIRAL = re.compile(r"vir(?:us|idae|oid)|phage|CoV|HIV")
# "Patients" and "mice" end a phrase, where "mouse" and "E. coli" lead on to their gene.
_PLURAL = re.compile(r"(?:men|mice|ren|(?:nt|at|an|er|ig|og|it|ow|ie|ef|en|et)s|patient)$", re.I)
_BETWEEN = re.compile(r"(?:'s)?[ -](?:(?:recombinant|wild-type|mutant|gene|protein) )?")
_SENTENCE_END = re.compile(r"[.?!]\s+(?=[A-Z])|\n")


class Organisms:
    """Where a text names which organism."""

    def __init__(self, text: str, species: Iterable[Entity], cell_lines: Mapping[int, str]) -> None:
        self.text = text
        lower = text.replace("\u0130", "I").lower()  # so that the offsets hold
        named = dict(cell_lines)
        self._cell_lines = cell_lines
        for mention in species:
            for concept in mention.concepts:
                if concept.id.startswith(TAXON):
                    taxon = concept.id.removeprefix(TAXON)
                    named[mention.end] = VIRUS if _VIRAL.search(concept.name or "") else taxon
        for word in _ANY_NAME.finditer(lower):  # Without groups it is several times as fast.
            if found := _NAMED.match(lower, word.start()):
                named[word.end()] = str(found.lastgroup)[1:]
        self._ends = sorted(named)
        self._taxa = [named[end] for end in self._ends]
        self._sentence_ends = [end.end() for end in _SENTENCE_END.finditer(text)] if named else []
        self.counts = Counter(taxon for taxon in self._taxa if taxon != VIRUS)

    def before(self, start: int) -> str | None:
        """The organism named just before a place, as in "mouse Trp53"."""
        place = bisect_right(self._ends, start) - 1
        if place < 0 or not _BETWEEN.fullmatch(self.text, end := self._ends[place], start):
            return None
        return (
            None
            if end in self._cell_lines or _PLURAL.search(self.text, max(end - 8, 0), end)
            else self._taxa[place]
        )

    def last(self, start: int) -> str | None:
        """The organism named last before a place, however far back."""
        place = bisect_right(self._ends, start)
        return self._taxa[place - 1] if place else None

    def share(self, taxon: str) -> float:
        """Of all the times that an organism is named."""
        return self.counts[taxon] / (self.counts.total() or 1)

    def in_sentence(self, start: int) -> frozenset[str]:
        """Those named in the sentence that holds a place."""
        ends, number = self._sentence_ends, bisect_right(self._sentence_ends, start)
        low = bisect_left(self._ends, ends[number - 1]) if number else 0
        high = bisect_left(self._ends, ends[number]) if number < len(ends) else None
        return frozenset(self._taxa[low:high])

    def evidence(self, taxon: str) -> dict[str, float]:
        """What the whole document says for an organism."""
        count, is_human = self.counts[taxon], taxon == HUMAN
        hinted = {
            "knockouts": taxon == MOUSE and bool(_KNOCKOUT.search(self.text)),
            "clinic": is_human and bool(_CLINIC.search(self.text)),
            "grafts": is_human and bool(_GRAFT.search(self.text)),
        }
        if not count:
            return hinted | {
                "unnamed: human": is_human,
                "unnamed: human, as all": is_human and not self.counts,
            }
        first = self._ends[self._taxa.index(taxon)] if taxon in self._taxa else len(self.text)
        return hinted | {
            "named": 1,
            "named: human": is_human,
            "named: by a cell line": taxon in self._cell_lines.values(),
            "named: as such": is_human and "uman" in self.text,
            "named: rat": taxon == RAT,
            "named: alone": len(self.counts) == 1,
            "named: how often": log(count),
            "named: share": self.share(taxon),
            "named: in the title": first <= TITLE_LENGTH,
        }

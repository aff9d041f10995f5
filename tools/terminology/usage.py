"""How abstracts use short names: what each abbreviation is defined as, and how often."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sources import opened

from nerloom.api import abbreviations_in
from nerloom_terminology.dictionary.abbreviations import is_short_form
from nerloom_terminology.dictionary.rewriting import chemical_keys, disease_keys
from nerloom_terminology.index.entry import HUMAN, Entry, NameType
from nerloom_terminology.index.keys import length_of, linking_key, symbol_key

# So many abstracts at a file's end are left for `benchmarks/audit.py` to judge.
HELD_OUT = {"pubmed21n1298": 6_000}
FEWEST_DEFINITIONS = 3
# A short form means a concept anywhere if this share of its definitions do.
USUAL = 0.85
# A listed short form is ambiguous if less than this share of its definitions agree.
DOUBTED = 0.5
_BINOMIAL = re.compile(r"\b[A-Z][a-z]+ [a-z]{3,}")
_SYMBOL = re.compile(r"\b[\w./-]*[A-Z][\w./-]*[A-Z\d]\w*|\b[A-Z][a-z]+(?= cell)")


class Usage:
    """Counts of documents."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.definitions: dict[str, Counter[str]] = defaultdict(Counter)
        self.binomials: Counter[str] = Counter()
        self.symbols: Counter[str] = Counter()
        for text in _abstracts(paths):
            defined = {short: text[start:end] for short, (start, end) in abbreviations_in(text)}
            for short, long_form in defined.items():
                self.definitions[short][linking_key(long_form)] += 1
            self.binomials.update(dict.fromkeys(_BINOMIAL.findall(text), 1))
            self.symbols.update(dict.fromkeys(_SYMBOL.findall(text), 1))

    def judged(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """The entries with their ambiguous short names marked, and then the usual abbreviations."""
        shares = self._shares(entries)
        described: dict[str, Entry] = {}
        for entry in entries:
            if not entry.id or entry.label == "Species":
                yield entry
                continue
            concept = _concept(described.setdefault(entry.id + entry.label, entry))
            type, synonym_type = entry.type, max(entry.type, NameType.SYNONYM)
            if _is_ambiguous(entry, entry.name, type, concept, shares):
                type = NameType.AMBIGUOUS
            doubted = [
                n for n in entry.synonyms if _is_ambiguous(entry, n, synonym_type, concept, shares)
            ]
            if type == entry.type and not doubted:
                yield entry
            else:
                yield entry._replace(type=type, synonyms=())
                others = [name for name in entry.synonyms if name not in doubted]
                yield entry._replace(name="", synonyms=others)
                yield entry._replace(name="", synonyms=doubted, type=NameType.AMBIGUOUS)
        for short, meanings in shares.items():
            for (label, _), (share, entry) in meanings.items():
                type = NameType.ABBREVIATION if share >= USUAL else NameType.AMBIGUOUS
                if label != "Gene" or share >= DOUBTED:
                    type = NameType.ABBREVIATION if label == "Gene" else type
                    yield Entry(entry.id, short, label=label, type=type, taxon=entry.taxon)

    def _shares(self, entries: Sequence[Entry]) -> "Shares":
        """For each short form, the share of its definitions that name each concept."""
        definitions = {
            short: counts
            for short, counts in self.definitions.items()
            if counts.total() >= FEWEST_DEFINITIONS and " " not in short
        }
        spellings = {
            key: [key, *disease_keys(key), *chemical_keys(key)]
            for counts in definitions.values()
            for key in counts
        }
        wanted = {key for keys in spellings.values() for key in keys}
        described: dict[str, Entry] = {}
        named: dict[str, dict[str, tuple[tuple[bool, int, bool], Entry]]] = defaultdict(dict)
        for entry in entries:
            if entry.id and entry.label != "CellLine" and entry.type <= NameType.RELATED:
                first = described.setdefault(entry.id + entry.label, entry)
                rank = (first.taxon not in ("", HUMAN), entry.type, first.rare)
                for key in wanted.intersection(map(linking_key, [entry.name, *entry.synonyms])):
                    if rank < named[key].setdefault(entry.label, (rank, first))[0]:
                        named[key][entry.label] = rank, first
        shares: Shares = {}
        for short, counts in definitions.items():
            shares[short] = {}
            for key, count in counts.items():
                found = next(filter(None, map(named.get, spellings[key])), {})
                for label, (_, entry) in found.items():
                    share, _ = shares[short].get((label, _concept(entry)), (0.0, entry))
                    shares[short][label, _concept(entry)] = share + count / counts.total(), entry
        return shares


Shares = dict[str, dict[tuple[str, str], tuple[float, Entry]]]


def _is_ambiguous(entry: Entry, name: str, type: NameType, concept: str, shares: Shares) -> bool:
    """By its definitions, if it has enough. Else by its length and its source."""
    if len(name) > 6 or not (is_short_form(name) or len(name) <= 3):
        return False
    is_symbol = bool(entry.taxon)
    if type == NameType.PREFERRED and not is_symbol:
        return False
    has_digit = any(map(str.isdecimal, name))
    if (meanings := shares.get(name) or shares.get(name.upper())) is not None or name in shares:
        share, _ = (meanings or {}).get((entry.label, concept), (0.0, None))
        # Genes have many more long forms than a terminology lists, so only rivals count.
        if is_symbol and (has_digit or len(name) > 3) and entry.label == "Gene":
            return (
                type > NameType.PREFERRED
                and share == 0
                and any(s >= DOUBTED for s, _ in (meanings or {}).values())
            )
        if not (is_symbol and has_digit) and not (entry.label == "Chemical" and not name.isupper()):
            return share < DOUBTED
    length = length_of(symbol_key(linking_key(name)))
    if entry.label == "CellLine":
        return length <= 2 or name.isdecimal()
    if is_symbol:
        return length <= (2 if type == NameType.PREFERRED or has_digit else 3) and not (
            type == NameType.PREFERRED and has_digit
        )
    return name.isupper() and not has_digit and (type > NameType.SYNONYM or length <= 3)


def _concept(entry: Entry) -> str:
    return entry.homologs or str(entry.id)


def _abstracts(paths: Iterable[Path]) -> Iterator[str]:
    seen = set()
    for path in paths:
        with opened(path) as file:
            lines = list(file)
        n_kept = len(lines) - HELD_OUT.get(path.name.partition(".")[0], 0)
        for record in map(json.loads, lines[:n_kept]):
            if record["title"] not in seen:
                seen.add(record["title"])
                yield f"{record['title']}\n{record['abstract']}"

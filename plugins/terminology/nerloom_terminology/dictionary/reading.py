"""The names of one label in one document, each read in the light of the others."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice

from nerloom_terminology.dictionary.abbreviations import (
    LongForms,
    initials,
    is_contraction,
    is_short_form,
    spelt_out,
)
from nerloom_terminology.dictionary.lexicon import SCORES, Concepts, Lexicon, rescored
from nerloom_terminology.dictionary.rewriting import VAGUE
from nerloom_terminology.index.keys import key_of

SUPPORTED = 0.85
GENUS_STEM = 7
LEAST_LIKENESS = 0.6
MOST_COMPARED = 200
_SHORT_BINOMIAL = re.compile(r"([A-Z][a-z]{0,2})(?:\. ?| )([a-z]{3,}.*)")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{3,}")


class Reading:
    """The document's definitions come first, then its other names, then the lexicon."""

    def __init__(self, lexicon: Lexicon, text: str, names: Collection[str], defined: LongForms):
        self.lexicon = lexicon
        self.text = text
        self.defined = defined
        self._alone = {name: self._as_defined(name) for name in names}

    def concepts(self, name: str) -> Concepts:
        """Of one of the names."""
        alone = self._alone[name]
        if name in self.defined:
            return alone
        if self.lexicon.names.label == "Species" and (whole := self._with_genus(name)):
            return whole
        if alone and (alone[0].match in ("name", "synonym") or not is_short_form(name)):
            return alone
        options = [*alone, *self.lexicon.meaning(name).options]
        supported: list[Concepts] = [
            (option,) for option in options if option.id in self._spelt_in_full
        ]
        if not supported and is_short_form(name):
            supported = self._by_initials.get(name.removesuffix("s"), [])
        if not supported and not alone:
            supported = self._contracted(name) if is_short_form(name) else self._fuller(name)
        if len(supported) != 1 or supported[0] == alone:
            return alone
        found = [c._replace(score=max(c.score or 0, SUPPORTED)) for c in supported[0]]
        return rescored(found, SUPPORTED, "abbreviation" if is_short_form(name) else None)

    def _as_defined(self, name: str) -> Concepts:
        alone = self.lexicon.meaning(name).concepts
        if forms := self.defined.get(name):
            return self._abbreviated(name, forms, alone)
        is_exact = alone and alone[0].match in ("name", "synonym")
        if not is_exact and (whole := spelt_out(name, self.defined)) != name:
            return self.lexicon.meaning(whole).concepts
        return alone

    def _abbreviated(self, name: str, forms: list[str], alone: Concepts) -> Concepts:
        """The long form's concepts. The short form's own count only if they resemble it."""
        found = [self.lexicon.meaning(spelt_out(form, self.defined)).concepts for form in forms]
        found = [
            self.lexicon.meaning(form).concepts or f for form, f in zip(forms, found, strict=True)
        ]
        best = found[0] or rescored(found[-1], SCORES["broader"], "broader")
        if not best or best[0].match == "broader":
            for concept in [*alone, *self.lexicon.meaning(name).options]:
                if concept.match == "name" or _resembles(forms[0], concept.name or ""):
                    return (concept._replace(score=SUPPORTED),)
        return rescored(best, SCORES["abbreviation"], "abbreviation")

    def _with_genus(self, name: str) -> Concepts:
        """The genus of "M. bovis" is one that the document names, even as "mycobacteria"."""
        if short := _SHORT_BINOMIAL.fullmatch(name):
            for genus in self._capitalised:
                whole = f"{genus} {short[2]}"
                if genus.startswith(short[1]) and (found := self.lexicon.meaning(whole).concepts):
                    return rescored(found, SCORES["abbreviation"], "abbreviation")
            for option in self.lexicon.meaning(name).options:
                if (option.name or "").partition(" ")[0][:GENUS_STEM].lower() in self.text.lower():
                    return (option._replace(score=SUPPORTED),)
        return ()

    def _contracted(self, short: str) -> list[Concepts]:
        """The concepts of the chemicals whose names have an undefined short form's letters."""
        if self.lexicon.names.label != "Chemical" or len(short) < 3:
            return []
        names = islice(self._full_names(), MOST_COMPARED)
        return list({c[0].id: c for name, c in names if is_contraction(short, name)}.values())

    def _fuller(self, name: str) -> list[Concepts]:
        """The concepts of the names that end in a word, as "muscle rigidity" does in "rigidity"."""
        if " " in name or key_of(name).strip() in VAGUE:
            return []
        ending = f" {name.lower()}"
        fuller = (
            c for other, c in islice(self._full_names(), MOST_COMPARED) if other.endswith(ending)
        )
        return list({concepts[0].id: concepts for concepts in fuller}.values())

    @cached_property
    def _capitalised(self) -> Collection[str]:
        return dict.fromkeys(_CAPITALISED.findall(self.text))

    @cached_property
    def _spelt_in_full(self) -> set[str]:
        return {concept.id for _, concepts in self._full_names() for concept in concepts}

    @cached_property
    def _by_initials(self) -> dict[str, list[Concepts]]:
        found: dict[str, dict[str, Concepts]] = {}
        for name, concepts in self._full_names():
            found.setdefault(initials(name), {})[concepts[0].id] = concepts
        return {letters: list(meanings.values()) for letters, meanings in found.items()}

    def _full_names(self) -> Iterator[tuple[str, Concepts]]:
        for name, concepts in self._alone.items():
            if concepts and concepts[0].match != "broader" and not is_short_form(name):
                yield name, concepts


def _resembles(long_form: str, name: str) -> bool:
    """Whether two names share most of their letters, in any order of their words."""
    first, second = (
        {token[n : n + 3] for token in key_of(each).split() for n in range(max(len(token) - 2, 1))}
        for each in (long_form, name)
    )
    return len(first & second) >= LEAST_LIKENESS * max(len(first), len(second), 1)

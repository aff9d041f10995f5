"""Corrects a teacher's labels, as a student would repeat its errors.

The teacher has seen little but abstracts full of entities. The evidence against it is how the gold
corpora and the whole text use a form, what the text says that a short form stands for, and what
the terminology knows.
"""

import re
from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nerloom import Document, Entity
from nerloom.documents.abbreviations import abbreviations_in
from nerloom_terminology.index import store
from nerloom_terminology.index.keys import key_of

SYMBOLS = ("Gene", "Variant", "CellLine")
GENE_KINDS = {"human gene", "other gene", "gene family"}
NAMED_KINDS = {"chemical", "disease", "taxon"}
LEAST_USES, MOST = 3, 0.8

WORD = re.compile(r"[^\W_]+")
UNITS = (
    r"[kmµμunp]?(?:g|l|L|M|m|mol|s|V|A|Da|b|bp|Hz|Pa|Gy|U|J|W)|cm|dL|dl|secs?|mins?|h|hrs?|IU|"
    r"rpm|ppm|mmHg|mEq|°\s?C|cal|kcal|Ci|mCi|µCi|μCi|cM|Mb|nt|aa"
)
FURNITURE = re.compile(
    r"\b(?:Fig(?:ure)?s?|Tables?|Videos?|Movies?|Protocol|Dataset|Text)\b\.?\s*"
    r"(?:S?\d+[A-Za-z]?\b(?:, | and |[-\u2013])?)*"
    rf"|(?<![\w-])\d+(?:[.,]\d+)?[ \u2009\xa0]?(?:{UNITS})(?![\w-])"
    r"|\b(?:NCT|CRD|ISRCTN|ACTRN|ChiCTR|UMIN|DRKS|GSE|[AN][A-Z]_?)\d{5,}\b"
    r"|\b(?:e\.g|i\.e|et al|vs)\b|\bE\d\d?\.5\b|\bhttps?://\S+"
    r"|\b(?:K|V|EC|IC|ED|LD|C|T)(?:[idm]|max|50)\b(?= ?[=(]| of \d| values?\b)"
)
# Such as "(Promega, Madison, WI)".
ADDRESS = re.compile(
    r"[(;] ?(?P<maker>[A-Z][\w &.-]+), (?:[A-Z][a-zA-Z .]+, ){1,3}"
    r"(?:[A-Z]{2,3}|Germany|Japan|China|France|Sweden|Switzerland|Canada|United \w+)(?=[);])"
)
FUNDING = re.compile(r"(?:supported|funded) (?:in part )?by\b(?=[^\n]*\b[Gg]rants?\b)[^\n]*")
VARIANT = re.compile(
    r"\brs ?\d|\b[cgmnpr]\. ?[-*(]?[A-Z\d]|[>\u2192]|del|ins|dup|fs|[\u0394]|IVS|repeat|codon|"
    r"substitut|transition|transversion|position|\b[ACGT] ?(?:/|to|-to-) ?[ACGT]\b|\d[ACGT]/[ACGT]|"
    r"[A-Z](?:[a-z]{2})?[ (-]*\d+[ )-]*(?:[A-Z](?:[a-z]{2})?\b|\*)|\d.*\bto\b|\bto\b.*\d"
)
ANIMALS_AFTER = re.compile(r"\)? (?:male |female )?(?:mice|mouse|rats?|strains?|background)\b")
BEFORE_CELLS = re.compile(r"(?<![\w/-])[A-Za-z\d][\w.-]{2,11}(?= cell(?:s| line)\b)")
TAXON = re.compile(r"\b[A-Z][a-z]+(?:aceae|idae)\b|\b[A-Z][a-z]{3,} [a-z]{4,}\b")
TRADEMARK = re.compile(r"\b[A-Z][a-z]{4,}(?=\(?[®™])|(?<=[a-z] \()[A-Z][a-z]{4,}(?=\))")
EXON_CHANGE = re.compile(r"\b[Ee]xon[ -]\d+ (?:deletion|insertion|duplication)s?\b")


class Corrector:
    def __init__(self, tagged: Sequence[Document], gold: Sequence[Document]) -> None:
        self.index = store.bundled()
        self.uses = Counter(word for d in tagged for word in WORD.findall(d.text))
        self.gold_uses = Counter(word for d in gold for word in WORD.findall(d.text))
        self.gold_labels: dict[str, Counter[str]] = defaultdict(Counter)
        for entity in (entity for document in gold for entity in document.entities):
            self.gold_labels[entity.text][entity.label] += 1
        self.in_gold_mentions = {word for text in self.gold_labels for word in WORD.findall(text)}
        makers = Counter(match["maker"] for d in tagged for match in ADDRESS.finditer(d.text))
        self.makers = {maker for maker, n in makers.items() if n >= LEAST_USES}
        self.strains = _strains(tagged)
        self.senses = _usual_senses(tagged)

    def corrected(self, document: Document) -> Document:
        text = document.text
        patterns = (FURNITURE, ADDRESS, FUNDING)
        furniture = {at for p in patterns for m in p.finditer(text) for at in range(*m.span())}
        # A long form that the teacher missed here says less than the short form's usual sense.
        own = {s: label for s, label in _definitions(document) if label or s not in self.senses}
        senses = ChainMap(own, self.senses)
        kept = [
            self._relabelled(_with_prefix(entity, text))
            for entity in document.entities
            if senses.get(entity.text, entity.label) == entity.label
            if furniture.isdisjoint((entity.start, entity.end - 1)) and not self._is_false(entity)
        ]
        for entity in [*self._named(text), *_short_forms(text, senses)]:
            rivals = [e for e in kept if e.start < entity.end and entity.start < e.end]
            is_widest = all(entity.start <= e.start and e.end <= entity.end for e in rivals)
            if is_widest and entity.start not in furniture:
                kept = [*(e for e in kept if e not in rivals), entity]
        return Document(document.id, text, sorted(kept, key=lambda entity: entity.start))

    def _is_false(self, entity: Entity) -> bool:
        form, label = entity.text, entity.label
        if form in self.makers or (label in SYMBOLS and form in self.strains):
            return True
        if self.gold_labels[form][label]:
            return False
        if label == "Variant":
            return not VARIANT.search(form)
        if label == "CellLine" and "cell line" not in self._kinds(form):
            return not any(map(str.isdigit, form))
        is_listed = label not in SYMBOLS and len(form) > 2 and self._kinds(form) & NAMED_KINDS
        if is_listed or form.isupper() or not form.isalpha():
            return False
        # The gold has the word often, and never marks it.
        is_unmarked = self.gold_uses[form] >= LEAST_USES and form not in self.in_gold_mentions
        return is_unmarked or (label in SYMBOLS and self._is_ordinary(form) and len(form) < 6)

    def _is_ordinary(self, word: str) -> bool:
        """A symbol is written in capitals more often than in small letters."""
        return self.uses[word.lower()] >= max(20, self.uses[word.upper()] / 2)

    def _relabelled(self, entity: Entity) -> Entity:
        """A protein that is sold as a drug, and that no gene is named after, is a chemical."""
        kinds = self._kinds(entity.text)
        is_drug = entity.text.endswith(("mab", "cept")) or (
            "brand" in kinds and entity.text.istitle()
        )
        if entity.label == "Gene" and is_drug and not kinds & GENE_KINDS:
            return replace(entity, label="Chemical")
        return entity

    def _named(self, text: str) -> Iterator[Entity]:
        """Brands, cell lines and taxa, which the gold corpora have too few of."""
        for match in TRADEMARK.finditer(text):
            if match[0] not in self.makers and "brand" in self._kinds(match[0]):
                yield Entity(*match.span(), "Chemical")
        for match in BEFORE_CELLS.finditer(text):
            kinds = self._kinds(match[0])
            if (
                "cell line" in kinds
                and not kinds & GENE_KINDS
                and re.search(r"\d|[a-z][A-Z]", match[0])
            ):
                yield Entity(*match.span(), "CellLine")
        for match in TAXON.finditer(text):
            is_latin = self.uses[match[0].split()[0].lower()] < 5
            if is_latin and self._kinds(match[0]) == {"taxon"}:
                yield Entity(*match.span(), "Species")
        yield from (Entity(*match.span(), "Variant") for match in EXON_CHANGE.finditer(text))

    def _kinds(self, name: str) -> set[str]:
        return set(self.index.kinds_of(key_of(name)))


def _definitions(document: Document) -> Iterator[tuple[str, str | None]]:
    """Each short form with its long form's label, or None if that holds no mention at its end."""
    for short, (start, end) in abbreviations_in(document.text):
        inside = [e for e in document.entities if e.start < end and start < e.end]
        if not inside:
            yield short, None
        elif inside[-1].start <= start and end <= inside[-1].end <= end + 1:
            yield short, inside[-1].label


def _usual_senses(documents: Sequence[Document]) -> dict[str, str | None]:
    """The short forms that texts nearly always define alike. Two letters can mean anything."""
    senses: dict[str, Counter[str | None]] = defaultdict(Counter)
    for document in documents:
        for short, label in dict(_definitions(document)).items():
            senses[short][label] += 1
    usual = {short: counts.most_common(1)[0] for short, counts in senses.items()}
    return {
        short: label
        for short, (label, n) in usual.items()
        if n >= max(LEAST_USES, MOST * senses[short].total()) and (len(short) > 2 or not label)
    }


def _short_forms(text: str, senses: Mapping[str, str | None]) -> Iterator[Entity]:
    for match in re.finditer(r"[^\W_]+(?:[-\u2010][^\W_]+)*", text):
        forms = [match] if match[0] in senses else WORD.finditer(text, *match.span())
        yield from (Entity(*form.span(), label) for form in forms if (label := senses.get(form[0])))


def _strains(documents: Sequence[Document]) -> set[str]:
    """Forms taken for cell lines or variants that stand before "mice" more than before "cells"."""
    leaning: Counter[str] = Counter()
    for document in documents:
        for entity in document.entities:
            if entity.label in ("CellLine", "Variant"):
                leaning[entity.text] += bool(ANIMALS_AFTER.match(document.text, entity.end))
                leaning[entity.text] -= document.text.startswith((" cell", " mut"), entity.end)
    return {form for form, lean in leaning.items() if lean > 1}


def _with_prefix(entity: Entity, text: str) -> Entity:
    """A mention of several words that has lost its "non-" means the opposite."""
    is_cut = text.endswith(("non-", "Non-"), 0, entity.start) and " " in entity.text
    if is_cut and entity.label == "Disease":
        return replace(entity, start=entity.start - len("non-"), text="")
    return entity

"""Ids for variants, from their spelling alone: dbSNP's number, or the change as HGVS writes it."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nerloom.api import Concept, Entity

_AMINO_ACIDS = """
A Ala alanine, R Arg arginine, N Asn asparagine, D Asp aspartate aspartic, C Cys cysteine,
Q Gln glutamine, E Glu glutamate glutamic, G Gly glycine, H His histidine, I Ile isoleucine,
L Leu leucine, K Lys lysine, M Met methionine, F Phe phenylalanine, P Pro proline, S Ser serine,
T Thr threonine, W Trp tryptophan, Y Tyr tyrosine, V Val valine, X Ter stop * term
"""
CODES = {
    name.lower(): names[1] for names in map(str.split, _AMINO_ACIDS.split(",")) for name in names
}
_WORD = "(?i:{})".format("|".join(sorted((c for c in CODES if len(c) > 1), key=len, reverse=True)))
_ACID = rf"(?:{_WORD}|[ACDEFGHIKLMNPQRSTVWXY*])"
_PLACE = r"[*+-]?\d+(?:[+-]\d+)?"
_ARROW = re.compile(r"-*>|-{2,}|\u2192|(?<=[ACGT\d])-?to-?(?=[ACGT])")

_SUBSTITUTIONS = [
    re.compile(rf"(?:p\.?)?(?P<old>{_ACID})-?(?P<place>\d+)>?(?P<new>{_ACID}|=)"),
    re.compile(rf"(?P<place>\d+)(?P<old>{_WORD})[>/](?P<new>{_WORD})"),
    re.compile(
        rf"(?P<old>{_WORD})(?:acid)?(?:>|-?to-?)(?P<new>{_WORD})(?:acid)?(?:substitution|change)?"
        r"at(?:codon|position|residue|aminoacid)+(?P<place>\d+)"
    ),
]
_FRAMESHIFT = re.compile(rf"(?:p\.?)?({_ACID})(\d+){_ACID}?fs(?:(?:X|\*|Ter)\d*)?")
_DELETION = re.compile(rf"(?:p\.?)?({_ACID})(\d+)(?:[_-]({_ACID})(\d+))?(del|dup)")
_DELTA = re.compile(rf"(?:[Δ\u2206]|[Dd]elta-?|del)({_ACID})(\d+)")
_BASE_CHANGE = re.compile(rf"(?:([cgmn])\.?)?({_PLACE})([ACGT])[>/]([ACGT])")
_BASES_AROUND = re.compile(rf"([cgmn])\.([ACGT])({_PLACE})([ACGT])")
_INDEL = re.compile(
    rf"(?:([cgmn])\.?)?({_PLACE})(?:_({_PLACE}))?(delins|del|dup|ins)([ACGT]*|\d+)(?:ins([ACGT]+))?"
)
# C677T may be bases or amino acids. These changes are usual in a protein, and rare in a gene.
_LIKELY_PROTEIN = ("GC", "AT")
_OF_BASES = re.compile(r"polymorphism|nucleotide|SNP")
_MITOCHONDRIAL = re.compile(r"[Mm]itochondri|mtDNA")
_SENTENCE_END = re.compile(r"[.?!]\s+[A-Z]|\n")
_TIES = re.compile(r"[\s(:,-]{0,3}(?:gene |mutation |variant )?\(?")
LONGEST = 80
EXACT, IMPLIED = 0.98, 0.8


def variant_concepts(name: str, text: str = "") -> tuple[Concept, ...]:
    """`text` is the document's, which may tell bases from amino acids."""
    id, doubt = _parsed(name) if len(name) <= LONGEST else (None, None)
    if not id or (doubt and doubt.search(text)):
        return ()
    spelling = id.partition(":")[2]
    return (
        Concept(
            id, spelling, IMPLIED if doubt else EXACT, "name" if spelling == name else "synonym"
        ),
    )


def with_genes(text: str, mentions: Sequence[Entity], genes: Sequence[Entity]) -> Iterator[Entity]:
    """A variant's gene is the one beside it anywhere, or its sentence's only one, or the text's."""
    genes = sorted((gene for gene in genes if len(gene.concepts) == 1), key=lambda gene: gene.end)
    ends, ids = [gene.end for gene in genes], [gene.concepts[0].id for gene in genes]
    breaks = [0, *(end.end() - 1 for end in _SENTENCE_END.finditer(text)), len(text) + 1]
    beside: dict[int, str] = {}
    tied: dict[str, set[str]] = {}
    for mention in mentions:
        place = bisect_left(ends, mention.start + 1) - 1
        if place >= 0 and _TIES.fullmatch(text, ends[place], mention.start):
            beside[mention.start] = ids[place]
            tied.setdefault(_identity(mention), set()).add(ids[place])
    everywhere = set(ids)
    for mention in mentions:
        sentence = bisect_left(breaks, mention.start + 1)
        low, high = (bisect_left(ends, breaks[n]) for n in (sentence - 1, sentence))
        found = tied.get(_identity(mention)) or set(ids[low:high]) or everywhere
        gene = beside.get(mention.start) or (min(found) if len(found) == 1 else None)
        yield mention.with_attributes(gene=gene) if gene else mention


def _identity(mention: Entity) -> str:
    return mention.concepts[0].id if mention.concepts else mention.text


@lru_cache(10_000)
def _parsed(name: str) -> tuple[str | None, re.Pattern[str] | None]:
    """The id, and the words that would make it doubtful."""
    name = _ARROW.sub(">", re.sub(r"[\s()]", "", name).replace("\u2212", "-"))
    if number := re.fullmatch(r"(?i:rs)#?(\d+)(?:[-:]?[ACGT]{1,2}(?:[>/][ACGT])?)?", name):
        return f"dbSNP:rs{number[1]}", None
    if bases := re.fullmatch(r"([ACGT])\d+([ACGT])", name):
        is_likely = bases[1] + bases[2] in _LIKELY_PROTEIN or int(name[1:-1]) < 20
        return (f"HGVS:p.{_protein_change(name)}", _OF_BASES) if is_likely else (None, None)
    if found := _gene_change(name):
        sequence, change = found
        return f"HGVS:{sequence or 'c'}.{change}", None if sequence else _MITOCHONDRIAL
    in_protein = _protein_change(name)
    return in_protein and f"HGVS:p.{in_protein}", None


def _protein_change(name: str) -> str | None:
    for pattern in _SUBSTITUTIONS:
        if found := pattern.fullmatch(name):
            old, new = _code(found["old"]), _code(found["new"])
            return f"{old}{found['place']}{'=' if new == old else new}"
    if found := _FRAMESHIFT.fullmatch(name):  # in HGVS's short form, which all spellings give
        return f"{_code(found[1])}{found[2]}fs"
    if found := _DELETION.fullmatch(name):
        last = f"_{_code(found[3])}{found[4]}" if found[3] else ""
        return f"{_code(found[1])}{found[2]}{last}{found[5]}"
    if found := _DELTA.fullmatch(name):
        return f"{_code(found[1])}{found[2]}del"
    return None


def _gene_change(name: str) -> tuple[str | None, str] | None:
    """The kind of sequence, if it is given, and the change."""
    if found := _BASE_CHANGE.fullmatch(name):
        return found[1], f"{found[2].lstrip('+')}{found[3]}>{found[4]}"
    if found := _BASES_AROUND.fullmatch(name):
        return found[1], f"{found[3]}{found[2]}>{found[4]}"
    if found := _INDEL.fullmatch(name):
        sequence, first, last, kind, bases, inserted = found.groups()
        places = f"{first}_{last}" if last else first
        if kind in ("ins", "delins") or inserted:
            is_whole = (last or kind != "ins") and (inserted or bases).isalpha()
            return (
                (sequence, f"{places}{'delins' if inserted else kind}{inserted or bases}")
                if is_whole
                else None
            )
        # HGVS leaves out the bases that go, so several need a last place.
        length = int(bases) if bases.isdecimal() else len(bases)
        if length > 1 and not last:
            if not first.isdecimal():
                return None
            places = f"{first}_{int(first) + length - 1}"
        return sequence, places + kind
    return None


def _code(amino_acid: str) -> str:
    return CODES.get(amino_acid.lower(), amino_acid)

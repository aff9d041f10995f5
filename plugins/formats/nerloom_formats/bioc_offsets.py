"""What a BioC file's offsets count. The spec says bytes of UTF-8, and most tools count characters.

The mentions' own texts settle it, for each document.
"""

import copy
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from typing import Any

Record = dict[str, Any]


def parts_of(frame: Record) -> Iterator[Record]:
    """The passages and sentences whose texts make up the document's."""
    for passage in frame["passages"]:
        sentences = [] if passage.get("text") else passage.get("sentences", [])
        yield from (passage, *sentences)


def holders_of(frame: Record) -> list[Record]:
    """Whatever may hold annotations: passages, sentences, and last the document."""
    parts = (part for p in frame["passages"] for part in (p, *p.get("sentences", ())))
    return [*parts, frame]


def in_characters(frame: Record, warn: Callable[[Record], None]) -> Record:
    """The document, with its offsets converted if they fit its text better as bytes.

    `warn` gets an annotation that is the only sign of bytes, since it may just be misplaced.
    """
    if all(_text(part).isascii() for part in parts_of(frame)):
        return frame
    as_given = _fit(frame)
    converted = _from_bytes(copy.deepcopy(frame))
    if (as_bytes := _fit(converted)) <= as_given:
        return frame
    if as_bytes == (as_given[0] + 1, as_given[1]):
        warn(next(annotation for annotation, matches in _checked(frame) if not matches))
    return converted


def is_folded(first: str, second: str) -> bool:
    """Whether one text is the other in ASCII, as `TNF-a` and `TNF-alpha` are for the Greek."""
    folded, full = (first, second) if first.isascii() else (second, first)
    if full.isascii() or not folded.isascii():
        return False
    folded, ends = folded.lower(), {0}
    for character in full:
        forms = _ascii_forms(character)
        named = {end + len(form) for end in ends for form in forms if folded.startswith(form, end)}
        ends = named | {end + 1 for end in ends} if _folds_freely(character) else named
    return len(folded) in ends


def _folds_freely(character: str) -> bool:
    """Tools differ in the one character that they give for these. Other scripts are not folded."""
    script = unicodedata.name(character, "").partition(" ")[0]
    is_foreign = character.isalpha() and script not in ("GREEK", "LATIN", "MICRO")
    return not character.isascii() and not is_foreign


def _ascii_forms(character: str) -> set[str]:
    if character.isascii():
        return {character.lower()}
    if unicodedata.combining(character):
        return {""}
    plain = unicodedata.normalize("NFKD", character.casefold()).encode("ascii", "ignore").decode()
    name = unicodedata.name(character, "").rpartition(" ")[2].lower().replace("lamda", "lambda")
    return {plain, name, {"±": "+/-", "≥": ">=", "≤": "<=", "→": "->"}.get(character, "")} - {""}


def _text(part: Record) -> str:
    return part.get("text") or ""


def _placed(frame: Record) -> Iterator[tuple[Record, Record]]:
    """Each sentence inside a passage's text and each location, after the part that it lies in."""
    parts = sorted(filter(_text, parts_of(frame)), key=lambda part: part["offset"])
    starts = [part["offset"] for part in parts]
    for holder in holders_of(frame):
        places = [place for a in holder.get("annotations", ()) for place in a.get("locations", ())]
        if _text(holder):
            yield from ((holder, place) for place in [*places, *holder.get("sentences", ())])
        elif parts:
            yield from ((parts[max(bisect_right(starts, p["offset"]) - 1, 0)], p) for p in places)


def _from_bytes(frame: Record) -> Record:
    edges: dict[int, list[int]] = {}
    for holder in holders_of(frame):
        sizes = (len(character.encode(errors="surrogatepass")) for character in _text(holder))
        edges[id(holder)] = list(accumulate(sizes, initial=0))
    relative = [(part, place, place["offset"] - part["offset"]) for part, place in _placed(frame)]
    parts, surplus = list(parts_of(frame)), 0
    distances = [after["offset"] - part["offset"] for part, after in pairwise(parts)]
    for part, after, distance in zip(parts, parts[1:], distances, strict=False):
        if distance > (size := edges[id(part)][-1]):  # or else passages were counted otherwise
            surplus += size - len(_text(part))
        after["offset"] = max(after["offset"] - surplus, 0)
    for part, place, start in relative:
        place["offset"] = part["offset"] + _characters(edges[id(part)], start)
        if "length" in place:
            end = part["offset"] + _characters(edges[id(part)], start + place["length"])
            place["length"] = end - place["offset"]
    return frame


def _characters(edges: list[int], size: int) -> int:
    """How many characters take so many bytes. Outside the text, each takes one."""
    inside = min(max(size, 0), edges[-1])
    return bisect_left(edges, inside) + size - inside


def _fit(frame: Record) -> tuple[int, int]:
    """How many mentions match their text, and how many gaps are as short as tools leave them."""
    gaps = [b["offset"] - a["offset"] - len(_text(a)) for a, b in pairwise(parts_of(frame))]
    return sum(matches for _, matches in _checked(frame)), sum(gap in (1, 2) for gap in gaps)


def _checked(frame: Record) -> Iterator[tuple[Record, bool]]:
    """Each annotation that has a text, and whether its locations select that text."""
    found = {}
    for part, place in _placed(frame):
        start = place["offset"] - part["offset"]
        found[id(place)] = _text(part)[max(start, 0) : max(start + place.get("length", 0), 0)]
    for annotation in (a for holder in holders_of(frame) for a in holder.get("annotations", ())):
        text = " ".join(found.get(id(place), "") for place in annotation.get("locations", ()))
        if stated := _text(annotation):
            yield annotation, text == stated or is_folded(text, stated)

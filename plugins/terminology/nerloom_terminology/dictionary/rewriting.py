"""Other ways to write a name: as a list of several, or as chemists also spell it."""

import re

MOST_PARTS = 5
SHORTEST_JOINED = 8
_CONJUNCTION = re.compile(r",? (?:and/or|and|or) ", re.IGNORECASE)
_SEPARATOR = re.compile(rf"{_CONJUNCTION.pattern}|, |/", re.IGNORECASE)
_LEAD = re.compile(r".* (?:of|in) ", re.IGNORECASE)
_SALT = re.compile(r"(?:(?:di)?sodium )?(.*\w{3})ate (?:(?:di)?sodium )?")


def as_lists(name: str) -> list[list[str]]:
    """The ways to read a name as a list: "renal and hepatic failure" shares its last word."""
    parts = [part for part in map(str.strip, _SEPARATOR.split(name)) if part]
    if not 2 <= len(parts) <= MOST_PARTS:
        return []
    *others, last = parts
    if lead := _LEAD.match(parts[0]):
        return [[parts[0], *(lead[0] + part for part in parts[1:])]]
    words = last.split()
    endings = [" ".join(words[start:]) for start in range(1, len(words))][-2:]
    return [[*(f"{part} {ending}" for part in others), last] for ending in endings] + [parts]


def has_conjunction(name: str) -> bool:
    """Commas and slashes also stand inside single names, which "and" seldom does."""
    return bool(_CONJUNCTION.search(name))


def other_keys(key: str) -> list[str]:
    """So that "sodium kainate" finds "kainic acid", and "tri-iodo-thyronine" is one word."""
    keys = []
    if salt := _SALT.fullmatch(key):
        keys.append(f"{salt[1]}ic acid ")
    joined = key.replace(" ", "")
    if key.count(" ") > 1 and len(joined) >= SHORTEST_JOINED and joined.isalpha():
        keys.append(f"{joined} ")
    return keys

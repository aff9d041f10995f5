"""A quick test that spares most sentences the rest of the work."""

from collections.abc import Iterable, Sequence

from nerloom_qualifiers.tokens import normalised

_FOLDED = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256)).lower()


class Screen:
    """Passes a text that has the two longest words of some cue, or a cue that has no word."""

    def __init__(self, cues: Iterable[Sequence[str]]) -> None:
        self._partners = {b"cannot": {b"cannot"}}
        self._signs: set[str] = set()
        for cue in sorted(cues, key=len):
            words = sorted(_words(" ".join(cue)), key=len)
            if not words:
                self._signs.add(signs if (signs := "".join(cue)).isascii() else max(cue, key=len))
            elif not any(word in self._partners.get(word, ()) for word in words):
                self._partners.setdefault(words[-1], set()).add(words[-2:][0])
        self._keys = frozenset(self._partners)

    def __call__(self, text: str) -> bool:
        if "'" in text or not text.isascii():
            text = normalised(text)
        words = _words(text)
        for key in self._keys.intersection(words):
            if not self._partners[key].isdisjoint(words):
                return True
        return any(map(text.__contains__, self._signs))


def _words(text: str) -> list[bytes]:
    """The runs of ASCII letters and digits, in lower case."""
    return text.encode(errors="replace").translate(_FOLDED).split()

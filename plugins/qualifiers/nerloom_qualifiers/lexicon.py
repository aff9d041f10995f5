"""The built-in cues and the user's, as one table from phrases to tokens."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, compress, count, filterfalse, pairwise, product
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from nerloom.api import Memo, NerloomError, suggest
from nerloom_qualifiers import Cues, Sides
from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.screen import Screen
from nerloom_qualifiers.tokens import Token

ATTRIBUTES = ("negated", "uncertain", "family")
Phrase = tuple[str, ...]

_INFIXES = ("be", "been", "yet")
_SLOT = re.compile(r"\[([^\]]+)\]|(\S+)")


class Lexicon:
    def __init__(self, added: Iterable[Cues] = ()) -> None:
        built_in = _built_in()
        self.lists = {
            name: frozenset(chain.from_iterable(line.split("|") for line in lines))
            for name, lines in built_in["words"].items()
        }
        self._lists_of: dict[str, frozenset[str]] = {}
        for name, listed in self.lists.items():
            for word in listed:
                self._lists_of[word] = self._lists_of.get(word, frozenset()) | {name}
        self.phrases: dict[Phrase, Token] = {}
        for role in t.LISTED:
            self._define(self._expanded(built_in["words"][role]), role)
        for role, words in t.FIXED.items():
            self._define(map(_phrase, words), role)
        self._add(built_in, self._expanded)
        for cues in added:
            self._switch_off(_literal(cues.ignore))
            self._add(cues.model_dump(), _literal)
        longer = [phrase for phrase in self.phrases if len(phrase) > 1]
        self.plain_words = {
            phrase[0]
            for phrase, token in self.phrases.items()
            if len(phrase) == 1 and token.role in (t.CUE, t.SUBJECT)
        }
        """The cues and subjects of one word, which a model may take for mentions."""
        self._phrase_words = set(chain.from_iterable(longer))
        self._prefixes = {phrase[:n] for phrase in longer for n in range(2, len(phrase))}
        self._openings = {(p[0], second) for p in longer for second in (p[1], *_INFIXES)}
        self.may_hold_cue = Screen(p for p, token in self.phrases.items() if token.attribute)
        self.token = Memo(self._token).__getitem__
        self._words_in = Memo(self._words_of_chunk).__getitem__

    def words_of(self, text: str) -> list[str]:
        """Without the adverbs, which change no scope."""
        return list(chain.from_iterable(map(self._words_in, t.chunks_of(text))))

    def _words_of_chunk(self, chunk: str) -> Phrase:
        return tuple(filterfalse(self._is_free_adverb, t.words_in(chunk)))

    def phrases_in(self, words: Sequence[str]) -> Iterator[tuple[int, int, Token]]:
        """The range and the token of each phrase of several words. The longest wins."""
        end = 0
        for start in compress(count(), map(self._openings.__contains__, pairwise(words))):
            if start >= end and (found := self._longest(words, start)):
                token, end = found
                yield start, end, token

    def _longest(self, words: Sequence[str], start: int) -> tuple[Token, int] | None:
        phrase: Phrase = (words[start],)
        found = None
        for end in range(start + 2, len(words) + 1):
            longer = (*phrase, words[end - 1])
            # "not seen" in "has not seen blood" is no cue for what came before it.
            token = self.phrases.get(longer)
            if token and (
                token.before or not token.after or self._ends_clause(words[end : end + 1])
            ):
                found = token, end
            if longer in self._prefixes:
                phrase = longer
            elif words[end - 1] not in _INFIXES:
                break
        return found

    def _ends_clause(self, following: Sequence[str]) -> bool:
        return all(word in "()[]" or t.closes(self.token(word)) for word in following)

    def _is_free_adverb(self, word: str) -> bool:
        return word not in self._phrase_words and self.token(word).role is t.ADVERB

    def _token(self, word: str) -> Token:
        if token := self.phrases.get((word,)):
            return token
        role = t.WORD
        if len(word) > 4 and word.isalpha():
            if word.endswith("ly") and not word.endswith(("aly", "mily", "pply")):
                role = t.ADVERB
            elif word.endswith("ed") and not word.endswith("eed"):
                role = t.PAST
            elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
                role = t.THIRD_PERSON
        return self._new((word,), role)

    def _add(
        self, cues: Mapping[str, Any], phrases_of: Callable[[list[str]], Iterable[Phrase]]
    ) -> None:
        self._define(phrases_of(cues["stops"]), t.STOP)
        for attribute, side in product(ATTRIBUTES, ("before", "after")):
            for phrase in phrases_of(cues[attribute][side]):
                cue = self.phrases.get(phrase)
                if not cue or cue.attribute != attribute:
                    cue = self.phrases[phrase] = self._new(phrase, t.CUE, attribute)
                setattr(cue, side, True)
        self._define(phrases_of(cues["ignore"]), t.IGNORED)

    def _define(self, phrases: Iterable[Phrase], role: str) -> None:
        self.phrases.update((phrase, self._new(phrase, role)) for phrase in phrases)

    def _new(self, phrase: Phrase, role: str, attribute: str = "") -> Token:
        return Token(role, " ".join(phrase), self._lists_of.get(phrase[0], frozenset()), attribute)

    def _switch_off(self, phrases: Iterable[Phrase]) -> None:
        """With `likely` go `likely to` and the other cues of its attribute that begin with it."""
        for phrase in phrases:
            if (cue := self.phrases.get(phrase)) and cue.attribute:
                self.phrases = {
                    other: token
                    for other, token in self.phrases.items()
                    if other[: len(phrase)] != phrase or token.attribute != cue.attribute
                }

    def _expanded(self, patterns: Iterable[str]) -> Iterator[Phrase]:
        for pattern in patterns:
            slots = []
            for optional, needed in _SLOT.findall(pattern):
                slot = optional or needed
                choices = self.lists[slot[1:-1]] if slot[0] == "<" else slot.split("|")
                slots.append([*map(_phrase, choices), *[()] * bool(optional)])
            yield from (sum(choice, ()) for choice in product(*slots))


def read_cues(path: Path | None) -> Cues:
    if path is None:
        return Cues()
    try:
        # With `base`, every value is text, `no` and `0` too.
        return Cues.model_validate(YAML(typ="base").load(path.read_bytes()) or {})
    except (OSError, YAMLError) as error:
        raise NerloomError(f"{path}: not readable as cues in YAML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where, problem = ".".join(map(str, first["loc"])) or "the file", first["msg"]
        if first["type"] == "extra_forbidden":
            known = Sides.model_fields if first["loc"][1:] else Cues.model_fields
            problem = f"unknown key. {suggest(str(first['loc'][-1]), known)}"
        elif first["type"] == "model_type":
            problem = "expected keys and lists, as in `negated: {before: [nil]}`."
        raise NerloomError(f"{path}: {where}: {problem}") from None


def _built_in() -> Any:
    return tomllib.loads(Path(__file__).with_name("cues.toml").read_text("utf-8"))


def _literal(texts: Iterable[str]) -> Iterator[Phrase]:
    return filter(None, map(_phrase, texts))


@cache
def _phrase(text: str) -> Phrase:
    """The words of a text, read as they are after a mention if a hyphen comes first."""
    chunks = t.chunks_of(f"{t.MASK}{text}" if text[0] == "-" else f"{t.MASK} {text}")
    return tuple(chain.from_iterable(map(t.words_in, chunks)))[1:]

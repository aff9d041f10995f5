"""Parses made elsewhere, for any parser and for machines that have none."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from nerloom.api import NerloomError, Parse, Parser, Setup
from nerloom_parsers import ConlluOptions


class ReadyParses(Parser):
    def __init__(self, options: ConlluOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        files = options.named_files()
        if not files:
            raise NerloomError("found no .conllu file. Name them with --set parser.files=PATH.")
        self.parses = {words: parse for file in files for words, parse in _read(file)}

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        try:
            return [self.parses[tuple(words)] for words in sentences]
        except KeyError as error:
            raise NerloomError(
                f"no ready-made parse has the words {' '.join(error.args[0])!r:.100}. Give its "
                "file with --set parser.files=PATH, or parse new text with --set parser=NAME."
            ) from None


def _read(path: Path) -> Iterator[tuple[tuple[str, ...], Parse]]:
    try:
        sentences = conllu.parse(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError, ParseException) as error:
        raise NerloomError(
            f"{path}: not readable as CoNLL-U in UTF-8: {error}. See --set parser.files=PATH."
        ) from None
    for number, sentence in enumerate(sentences, 1):
        # Multiword tokens and empty nodes have ranges and decimals as ids.
        words = [token for token in sentence if isinstance(token["id"], int)]
        if any(
            word.get("head") not in range(len(words) + 1) or "deprel" not in word for word in words
        ):
            raise NerloomError(f"{path}: sentence {number} has a word without a valid head.")
        heads = [word["head"] - 1 if word["head"] else index for index, word in enumerate(words)]
        parse = Parse([word["upos"] for word in words], heads, [word["deprel"] for word in words])
        yield tuple(word["form"] for word in words), parse

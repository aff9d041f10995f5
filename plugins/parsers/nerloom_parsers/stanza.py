"""Stanza as a parser of ready-split words."""

import hashlib
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import stanza

from nerloom.api import NerloomError, Parse, Parser, Setup
from nerloom_parsers import StanzaOptions

# Stanza's memory grows with the square of a sentence's length, so a longer one is several trees.
LONGEST = 250


class StanzaParser(Parser):
    def __init__(self, options: StanzaOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.nlp = _load(options, setup.device)
        digest = hashlib.sha256()
        for name in ("pos", "depparse"):
            digest.update(Path(self.nlp.processors[name].config["model_path"]).read_bytes())
        self.version = f"{options.language} {options.package} {digest.hexdigest()[:12]}"
        self.cache_key = f"{self.version} {stanza.__version__}"

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        starts = [range(0, len(words), LONGEST) for words in sentences]
        pieces = [
            list(words[start : start + LONGEST])
            for words, offsets in zip(sentences, starts, strict=True)
            for start in offsets
        ]
        trees = iter(self.nlp(pieces).sentences if pieces else ())
        return [_join(offsets, list(islice(trees, len(offsets)))) for offsets in starts]


def _join(offsets: Sequence[int], trees: Sequence[Any]) -> Parse:
    placed = zip(offsets, trees, strict=True)
    words = [(offset, word) for offset, tree in placed for word in tree.words]
    return Parse(
        [word.upos for _, word in words],
        # Stanza counts from 1, and gives a root the head 0.
        [offset + (word.head or word.id) - 1 for offset, word in words],
        [word.deprel for _, word in words],
    )


def _load(options: StanzaOptions, device: str) -> Any:
    settings: dict[str, Any] = {"download_method": "reuse_resources" if options.download else None}
    if device == "cpu" or device.startswith("cuda"):
        settings["device"] = device
    if options.folder:
        settings["dir"] = str(options.folder)
    if options.pos_model and options.depparse_model:
        settings |= {
            "pos_model_path": str(options.pos_model),
            "depparse_model_path": str(options.depparse_model),
            "lemma_use_identity": True,
            "allow_unknown_language": True,
        }
    try:
        return stanza.Pipeline(
            options.language,
            package=options.package,
            processors="tokenize,pos,lemma,depparse",
            tokenize_pretokenized=True,
            logging_level="ERROR",
            **settings,
        )
    except Exception as error:  # Stanza's have no common base
        reason = str(error).strip().partition("\n")[0]
        raise NerloomError(
            f"Stanza's {options.package!r} models for {options.language!r} cannot be loaded "
            f"({reason:.200}). Get them with stanza.download({options.language!r}, "
            f"package={options.package!r}), or name their folder with --set parser.folder=DIR."
        ) from error

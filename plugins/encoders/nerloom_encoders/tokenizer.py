"""A pretrained model's tokenizer, on single words. Once saved, it needs no transformers."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, cast

from tokenizers import Tokenizer

from nerloom.api import NerloomError

FILE = "tokenizer.json"
# How byte-level and SentencePiece tokenizers are told to put no space before a word.
_UNSPACED: dict[str, dict[str, Any]] = {
    "ByteLevel": {"add_prefix_space": False},
    "Metaspace": {"prepend_scheme": "never"},
}


class WordSplitter:
    """Splits a word into the numbers of its pieces, as if a space stood before it."""

    @classmethod
    def of(cls, model: str, lowercase: bool | None = None, revision: str | None = None) -> Self:
        """That of a Hugging Face model."""
        from nerloom_encoders import pretrained

        config = pretrained.load_config(model, revision=revision)
        return cls(pretrained.load_tokenizer(model, config, lowercase, revision).backend_tokenizer)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From what `save` wrote."""
        try:
            return cls(Tokenizer.from_file(str(folder / FILE)))
        except Exception as error:  # tokenizers raises nothing narrower
            message = f"{folder / FILE}: damaged or missing ({error}). Copy the model again."
            raise NerloomError(message) from None

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is just text
        self.tokenizer = tokenizer

    def __reduce__(self) -> tuple[Any, ...]:
        return WordSplitter, (self.tokenizer,)  # a pickled tokenizer forgets the setting above

    @property
    def size(self) -> int:
        return self.tokenizer.get_vocab_size()

    def split(self, word: str) -> list[int]:
        """Some characters, such as the zero-width space, give no piece at all."""
        return self.tokenizer.encode([word], is_pretokenized=True, add_special_tokens=False).ids

    def split_all(self, words: Sequence[str]) -> tuple[list[int], list[int]]:
        """The pieces of some words, and for each piece the place of its word."""
        encoded = self.tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False)
        return encoded.ids, cast(list[int], encoded.word_ids)  # only special tokens have no word

    def unspaced(self) -> "WordSplitter":
        """Its twin for words with no space before them. To WordPiece that is all the same."""
        settings = json.loads(self.tokenizer.to_str())
        first = settings["pre_tokenizer"] or {}
        for step in first.get("pretokenizers", [first]):
            step |= _UNSPACED.get(step.get("type"), {})
        return WordSplitter(Tokenizer.from_str(json.dumps(settings)))

    def frame(self) -> tuple[list[int], list[int]]:
        """The special tokens that go before and after a text."""
        probe = self.tokenizer.encode(["a"], is_pretokenized=True)
        inside = [place for place, word in enumerate(probe.word_ids) if word is not None]
        return probe.ids[: inside[0]], probe.ids[inside[-1] + 1 :]

    def save(self, folder: Path) -> None:
        self.tokenizer.save(str(folder / FILE), pretty=False)

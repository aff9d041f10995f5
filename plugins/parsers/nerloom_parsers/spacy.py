"""spaCy as a parser of ready-split words."""

import hashlib
import json
from collections.abc import Sequence

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from nerloom.api import NerloomError, Parse, Parser, Setup
from nerloom_parsers import SpacyOptions


class SpacyParser(Parser):
    def __init__(self, options: SpacyOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.nlp = load_pipeline(options.model)
        if not any("token.dep" in self.nlp.get_pipe_meta(n).assigns for n in self.nlp.pipe_names):
            raise NerloomError(f"the spaCy pipeline {options.model!r} has no dependency parser.")
        meta = self.nlp.meta
        self.version = f"{meta['lang']}_{meta['name']} {meta['version']}"
        # Pipelines that users train all share one name and version, but not their recorded scores.
        scores = hashlib.sha256(json.dumps(meta.get("performance"), sort_keys=True).encode())
        self.cache_key = f"{options.model} {self.version} {spacy.__version__} {scores.hexdigest()}"

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        # Given words and sentence starts, spaCy changes neither.
        docs = (
            Doc(self.nlp.vocab, list(words), sent_starts=[True] + [False] * (len(words) - 1))
            for words in sentences
        )
        return [
            Parse(
                [token.pos_ or token.tag_ for token in doc],
                [token.head.i for token in doc],
                [token.dep_.lower() for token in doc],
            )
            for doc in self.nlp.pipe(docs, batch_size=64)
        ]


def load_pipeline(model: str) -> Language:
    try:
        return spacy.load(model, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise NerloomError(
            f"the spaCy pipeline {model!r} is neither installed nor a pipeline's folder. "
            f"Get it with: python -m spacy download {model}"
        ) from error
    except ValueError as error:
        reason = str(error).partition("\n")[0]
        raise NerloomError(
            f"the spaCy pipeline {model!r} cannot be loaded: {reason:.200} "
            'Its components may need: pip install "nerloom[spacy]"'
        ) from error

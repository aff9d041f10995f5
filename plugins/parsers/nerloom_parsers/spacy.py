"""spaCy as a parser of ready-split words, and as a segmenter."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import spacy
from spacy import about
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import get_current_ops, prefer_gpu, set_current_ops
from thinc.compat import has_cupy_gpu

from nerloom.api import NerloomError, Offsets, Parse, Parser, Segmenter, Setup, how_to_install
from nerloom_parsers import SpacyOptions, SpacySegmenterOptions, check_spacy_pipeline

# spaCy's memory grows with a text's length, so it gets this much at a time, cut at a line's end,
# else at a sentence's, else at a space.
_BLOCK = re.compile(r"(?s).{1,50000}\Z|.{1,50000}\n|.{1,50000}[.。]\s|.{1,50000}\s|.{1,50000}")


class SpacyParser(Parser):
    def __init__(self, options: SpacyOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.device = setup.device
        with _on(self.device):
            self.nlp = load_pipeline(options.model)
        if not any("token.dep" in self.nlp.get_pipe_meta(n).assigns for n in self.nlp.pipe_names):
            raise NerloomError(f"the spaCy pipeline {options.model!r} has no dependency parser.")
        meta = self.nlp.meta
        self.version = f"{meta['lang']}_{meta['name']} {meta['version']}"
        # Pipelines that users train all share one name and version, but not their recorded scores.
        scores = hashlib.sha256(json.dumps(meta.get("performance"), sort_keys=True).encode())
        self.cache_key = f"{options.model} {self.version} {about.__version__} {scores.hexdigest()}"

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        # Given words and sentence starts, spaCy changes neither.
        docs = (
            Doc(
                self.nlp.vocab, list(words), sent_starts=[place == 0 for place in range(len(words))]
            )
            for words in sentences
        )
        with _on(self.device):
            return [
                Parse(
                    [token.pos_ or token.tag_ for token in doc],
                    [token.head.i for token in doc],
                    [token.dep_.lower() for token in doc],
                )
                for doc in self.nlp.pipe(docs, batch_size=64)
            ]


class SpacySegmenter(Segmenter):
    def __init__(self, options: SpacySegmenterOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.nlp = load_pipeline(options.model)
        assigned = (self.nlp.get_pipe_meta(name).assigns for name in self.nlp.pipe_names)
        if not any("token.is_sent_start" in attributes for attributes in assigned):
            self.nlp.add_pipe("sentencizer")

    def segment(self, text: str) -> list[list[Offsets]]:
        sentences = []
        for block in _BLOCK.finditer(text):
            for sentence in self.nlp(block[0].encode(errors="replace").decode()).sents:
                starts = ((block.start() + t.idx, len(t)) for t in sentence if not t.is_space)
                sentences.append([(start, start + length) for start, length in starts])
        return [words for words in sentences if words]


@contextmanager
def _on(device: str) -> Iterator[None]:
    """spaCy takes a CUDA device if it has CuPy. The program's other pipelines stay as they were."""
    kind, _, number = device.partition(":")
    before = get_current_ops()
    try:
        # Only an export's parser is told `auto`. spaCy would then take MPS, as training never does.
        if kind == "cuda" or (kind == "auto" and has_cupy_gpu):
            prefer_gpu(int(number or 0))
        yield
    finally:
        set_current_ops(before)


def load_pipeline(model: str) -> Language:
    check_spacy_pipeline(model)
    try:
        return spacy.load(model, exclude=["ner", "lemmatizer"])
    except (ImportError, OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise NerloomError(
            f"the spaCy pipeline {model!r} cannot be loaded: {reason:.200} "
            f"Its components may need more libraries. {how_to_install('spacy')}"
        ) from error

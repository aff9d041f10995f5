"""The public API for plugins. Importing it imports no torch until a stage is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nerloom.contracts.component import API_VERSION, Component, Options
from nerloom.contracts.formats import Format, Match, Target
from nerloom.contracts.hooks import Evaluation, Run, Step, hookimpl
from nerloom.contracts.parts import Logger, Parser, Refiner, Segmenter, Setup
from nerloom.contracts.source import Source
from nerloom.documents.alignment import align
from nerloom.documents.document import Document, highlight, join_words
from nerloom.documents.entity import UNTYPED, Entity, Offsets
from nerloom.documents.parse import NEXT, Parse
from nerloom.documents.sentence import Sentence, Span
from nerloom.documents.tags import Scheme, spans_to_tags, split_tag, tags_to_spans, without_overlaps
from nerloom.errors import NerloomError

if TYPE_CHECKING:
    from nerloom.contracts.portable import Arrays, Features, Portable, mask_of, pad
    from nerloom.contracts.stages import Decoder, Encoder, Inputs, Mixer

__all__ = [
    "API_VERSION", "NEXT", "UNTYPED",
    "Arrays", "Component", "Decoder", "Document", "Encoder", "Entity", "Evaluation", "Features",
    "Format", "Inputs", "Logger", "Match", "Mixer", "NerloomError", "Offsets", "Options", "Parse",
    "Parser", "Portable", "Refiner", "Run", "Scheme", "Segmenter", "Sentence", "Setup", "Source",
    "Span", "Step", "Target",
    "align", "highlight", "hookimpl", "join_words", "mask_of", "pad", "spans_to_tags", "split_tag",
    "tags_to_spans", "without_overlaps",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'nerloom.api' has no attribute {name!r}")
        needs_torch = name in ("Decoder", "Encoder", "Inputs", "Mixer")
        module = "stages" if needs_torch else "portable"
        return getattr(import_module(f"nerloom.contracts.{module}"), name)

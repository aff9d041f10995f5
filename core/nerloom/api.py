"""The public API for plugins. Importing it imports no torch until a stage is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nerloom.contracts.built_in import built_in
from nerloom.contracts.callback import Callback
from nerloom.contracts.component import Component, Options
from nerloom.contracts.converter import Converter, ForeignModel
from nerloom.contracts.formats import Format, Match, Target
from nerloom.contracts.hooks import Ending, Evaluation, Run, Step, hookimpl
from nerloom.contracts.parts import (
    Linker,
    Logger,
    Parser,
    Qualifier,
    Refiner,
    Segmenter,
    Setup,
    Vocabulary,
)
from nerloom.contracts.source import InputFiles, Source
from nerloom.display.pages import documents_page
from nerloom.documents.abbreviations import abbreviations_in
from nerloom.documents.alignment import align
from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document, join_words
from nerloom.documents.entity import UNTYPED, Entity, Offsets
from nerloom.documents.mentions import MENTION_COLUMNS, mention_rows
from nerloom.documents.metadata import columns_of, sections_of
from nerloom.documents.packed import PackedOffsets
from nerloom.documents.parse import NEXT, Parse
from nerloom.documents.sentence import Sentence, Span
from nerloom.documents.superscripts import superscript
from nerloom.documents.tags import (
    Scheme,
    spans_to_tags,
    split_tag,
    tags_to_spans,
    usual_tag,
    without_overlaps,
)
from nerloom.errors import NerloomError, how_to_install, suggest
from nerloom.files.storage import atomic, cache_folder
from nerloom.memo import BatchMemo, Memo
from nerloom.specs.choice import Choice

if TYPE_CHECKING:
    from nerloom.backends.parser import load_parser
    from nerloom.contracts.holder import Holder
    from nerloom.contracts.portable import Arrays, Features, Portable, mask_of, numbered, pad
    from nerloom.contracts.stages import Decoder, Encoder, Head, Inputs, Mixer

__all__ = [
    "MENTION_COLUMNS",
    "NEXT",
    "UNTYPED",
    "Arrays",
    "BatchMemo",
    "Callback",
    "Choice",
    "Component",
    "Concept",
    "Converter",
    "Decoder",
    "Document",
    "Encoder",
    "Ending",
    "Entity",
    "Evaluation",
    "Features",
    "ForeignModel",
    "Format",
    "Head",
    "Holder",
    "InputFiles",
    "Inputs",
    "Linker",
    "Logger",
    "Match",
    "Memo",
    "Mixer",
    "NerloomError",
    "Offsets",
    "Options",
    "PackedOffsets",
    "Parse",
    "Parser",
    "Portable",
    "Qualifier",
    "Refiner",
    "Run",
    "Scheme",
    "Segmenter",
    "Sentence",
    "Setup",
    "Source",
    "Span",
    "Step",
    "Target",
    "Vocabulary",
    "abbreviations_in",
    "align",
    "atomic",
    "built_in",
    "cache_folder",
    "columns_of",
    "documents_page",
    "hookimpl",
    "how_to_install",
    "join_words",
    "load_parser",
    "mask_of",
    "mention_rows",
    "numbered",
    "pad",
    "sections_of",
    "spans_to_tags",
    "split_tag",
    "suggest",
    "superscript",
    "tags_to_spans",
    "usual_tag",
    "without_overlaps",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'nerloom.api' has no attribute {name!r}")
        homes = dict.fromkeys(("Decoder", "Encoder", "Head", "Inputs", "Mixer"), "contracts.stages")
        homes |= {"Holder": "contracts.holder", "load_parser": "backends.parser"}
        return getattr(import_module(f"nerloom.{homes.get(name, 'contracts.portable')}"), name)

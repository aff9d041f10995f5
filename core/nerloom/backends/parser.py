"""A saved model that has learned to parse, under the contract of a parser."""

from collections.abc import Sequence
from pathlib import Path

from nerloom.backends.loading import load
from nerloom.contracts.parts import Parser
from nerloom.documents.document import Document, join_words
from nerloom.documents.parse import Parse
from nerloom.errors import NerloomError
from nerloom.model import pipeline
from nerloom.model.folder import SavedModel


def load_parser(folder: Path, device: str = "cpu") -> Parser:
    """A model or an export with a head that gives parses, as a parser of ready-split words."""
    return _ModelParser(SavedModel.open(folder), device)


class _ModelParser(Parser):
    def __init__(self, saved: SavedModel, device: str) -> None:
        if not saved.manifest["spec"].get("heads"):
            raise NerloomError(f"{saved.path} cannot parse: it has no head `dependencies`.")
        # An export's CUDA is another install than that of the model that it serves.
        model = load(saved.path, device="cpu" if saved.is_export else device)
        self.steps = model.with_parses().steps
        self.version = self.cache_key = f"nerloom {saved.checksum()[:12]}"

    def parse(self, sentences: Sequence[Sequence[str]]) -> Sequence[Parse]:
        # A document for each, since a stage that reads context must not take them for neighbours.
        located = (join_words([sentence]) for sentence in sentences)
        documents = [Document("", text, words=words) for text, words in located]
        return [parse for d in pipeline.run(self.steps, documents) for parse in d.parses or ()]

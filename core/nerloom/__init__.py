"""Named entity recognition from plugins composed in YAML.

The names here are the public API for users; `nerloom.api` has the one for plugins. Each is
imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nerloom.backends.export.export import export
    from nerloom.backends.internals import internals
    from nerloom.backends.loading import load
    from nerloom.data.frames import to_dataframe
    from nerloom.data.reading import Reader, read
    from nerloom.data.writing import write
    from nerloom.documents.concepts import Concept
    from nerloom.documents.document import Document
    from nerloom.documents.entity import Entity
    from nerloom.errors import NerloomError
    from nerloom.integrations.converting import export_to, import_from
    from nerloom.model.ensemble import ensemble
    from nerloom.model.model import Model
    from nerloom.registry import Registry
    from nerloom.scoring.pairing import score
    from nerloom.scoring.scores import Scores
    from nerloom.studies.compare import compare
    from nerloom.training.train import train

    __version__: str

__all__ = [
    "Concept", "Document", "Entity", "Model", "NerloomError", "Reader", "Registry", "Scores",
    "compare", "ensemble", "export", "export_to", "import_from", "internals", "load", "read",
    "score", "to_dataframe", "train", "write",
]  # fmt: skip

_HOMES = {
    "Concept": "documents.concepts",
    "Document": "documents.document",
    "Entity": "documents.entity",
    "Model": "model.model",
    "NerloomError": "errors",
    "Reader": "data.reading",
    "Registry": "registry",
    "Scores": "scoring.scores",
    "compare": "studies.compare",
    "ensemble": "model.ensemble",
    "export": "backends.export.export",
    "export_to": "integrations.converting",
    "import_from": "integrations.converting",
    "internals": "backends.internals",
    "load": "backends.loading",
    "read": "data.reading",
    "score": "scoring.pairing",
    "to_dataframe": "data.frames",
    "train": "training.train",
    "write": "data.writing",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("nerloom")
        if name not in _HOMES:
            raise AttributeError(f"module 'nerloom' has no attribute {name!r}")
        from nerloom.collector import paused
        from nerloom.errors import explaining_missing_libraries

        with explaining_missing_libraries(), paused():
            return getattr(import_module(f"nerloom.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

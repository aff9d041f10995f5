"""What the linker stores with a model: which indexes it has, and what it learned."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nerloom.api import Document, NerloomError, Setup
from nerloom_terminology import BUNDLED
from nerloom_terminology.dictionary.learning import learn
from nerloom_terminology.index import store
from nerloom_terminology.index.index import Index
from nerloom_terminology.terminology import VARIANT, Served, Sources, files_of, indexes_of
from nerloom_terminology.upgrade import FITTED_VERSION

log = logging.getLogger("nerloom")

Fitted = Mapping[str, Any]


def indexes_for(sources: Sources) -> Served:
    """Labels that the sources leave out keep the bundled terminology."""
    defaults = {label: [BUNDLED] for label in store.bundled().labels}
    named = {
        label: [p for p in ps if (label, p) != (VARIANT, BUNDLED)] for label, ps in sources.items()
    }
    return indexes_of(defaults | named)


def fitted_on(
    sources: Sources, documents: Sequence[Document], base: Fitted | None = None
) -> dict[str, Any]:
    """A base model's learned ids are added to, and its source files may be gone."""
    if base and base["sources"] == spelt(sources) and not _is_edited(sources, base):
        fitted = dict(base)
    else:
        fitted = {
            "version": FITTED_VERSION,
            "sources": spelt(sources),
            "content": store.content_of(files_of(sources)),
            "indexes": [
                {
                    "vocabulary": index.vocabulary,
                    "checksum": index.checksum,
                    "labels": labels,
                    "bundled": index is store.bundled(),
                }
                for index, labels in indexes_for(sources)
            ],
        }
    labels = {label for index in fitted["indexes"] for label in index["labels"]}
    return fitted | {"learned": learn(documents, labels, base["learned"] if base else {})}


def indexes_in_use(sources: Sources, fitted: Fitted, setup: Setup) -> Served:
    """A saved model links by its own copies, unless the user names sources as it loads."""
    if not (folder := setup.folder):
        return indexes_for(sources)
    if fitted["sources"] != spelt(sources) or "sources" in setup.overridden:
        copies = [_copy(folder, saved, sources) for saved in fitted["indexes"] if saved["bundled"]]
        return _with_bundled(indexes_for(sources), copies[0]) if copies else indexes_for(sources)
    if _is_edited(sources, fitted):
        paths = ", ".join(str(path) for paths in files_of(sources).values() for path in paths)
        log.warning(
            f"{paths}: changed since the model was built, which links by its own copy. "
            "To use the new content, name the file with --set linker.sources."
        )
    return [(_copy(folder, saved, sources), saved["labels"]) for saved in fitted["indexes"]]


def spelt(sources: Sources) -> dict[str, list[str]]:
    return {label: [path.as_posix() for path in paths] for label, paths in sources.items()}


def _copy(folder: Path, saved: Fitted, sources: Sources) -> Index:
    try:
        return store.saved(folder, saved["vocabulary"], saved["checksum"])
    except NerloomError:
        # A base model has no copy of a source that fine-tuning brings.
        if (
            _has_files(sources)
            and (index := store.compiled(files_of(sources))).checksum == saved["checksum"]
        ):
            return index
        raise


def _with_bundled(served: Served, copy: Index) -> Served:
    """The model's copy in place of the installed terminology, so that no other id changes."""
    return [
        (copy, [label for label in labels if label in copy.labels])
        if index is store.bundled()
        else (index, labels)
        for index, labels in served
    ]


def _has_files(sources: Sources) -> bool:
    paths = [path for paths in files_of(sources).values() for path in paths]
    return bool(paths) and all(map(Path.is_file, paths))


def _is_edited(sources: Sources, fitted: Fitted) -> bool:
    return _has_files(sources) and store.content_of(files_of(sources)) != fitted["content"]

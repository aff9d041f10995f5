"""The entry to training: every check that is quick, and only then the long work."""

from collections.abc import Iterable
from pathlib import Path

from nerloom.backends.loading import load
from nerloom.data.corpora import Split, documents_of
from nerloom.data.reading import PathName, Reader
from nerloom.errors import NerloomError
from nerloom.model.model import Model
from nerloom.registry import Registry
from nerloom.specs.layers import Overrides, SpecLike
from nerloom.specs.spec import load_spec
from nerloom.training.base_model import BaseModel
from nerloom.training.data import TrainingData
from nerloom.training.teacher import TEACHER, labelled
from nerloom.training.workspace import Workspace


def train(
    spec: SpecLike | None = None,
    data: PathName | Iterable[PathName] = (),
    *,
    out: PathName,
    train: Split | None = None,
    dev: Split | None = None,
    test: Split | None = None,
    overrides: Overrides = (),
    init: PathName | None = None,
    teacher: PathName | None = None,
    text: Split | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    reader: Reader | None = None,
    registry: Registry | None = None,
) -> Model:
    """Train a model, save it in `out`, and return it.

    `spec` is a YAML file, a built-in name or a mapping. `data` is one or more corpus names or
    folders; `train`, `dev` and `test` give files or documents, beside them or instead. `init` is
    a saved model to fine-tune, whose spec serves if none is given. `teacher` is a saved model
    that labels `text` for the first epochs to learn; without one, `text` must have been tagged.
    """
    registry = registry or (reader.registry if reader else Registry())
    base = None if init is None else BaseModel.open(init, Path(out), registry)
    if base:
        resolved = base.spec_of_run(spec, overrides, registry)
    elif spec is not None:
        resolved = load_spec(spec, registry, overrides)
    else:
        raise NerloomError("give a spec to train, or a model to fine-tune with --init.")
    if teacher is not None and text is None:
        raise NerloomError("--teacher needs plain text to label. Give --text FILE.")
    files = {"train": train, "dev": dev, "test": test}
    reader = reader or Reader(registry=registry)
    rule = base.label_rule(resolved) if base else None
    with Workspace.claimed(Path(out), resume=resume, overwrite=overwrite) as workspace:
        documents = TrainingData.read(data, files, resolved, reader, rule)
        if resolved.training.patience and not documents.held_out("dev"):
            raise NerloomError("training.patience needs a dev split that is not trained on.")
        if text is not None:
            model = None if teacher is None else load(teacher, device=device, registry=registry)
            taught = labelled(documents_of(text, reader), model, documents.labels)
            documents = documents.with_corpus(TEACHER, taught)

        from nerloom.training.trainer import Trainer  # torch, after all the quick checks

        return Trainer(resolved, documents, workspace, device, registry, base).run()

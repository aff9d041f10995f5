"""The entry to training: every check that is quick, and only then the long work."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from nerloom.data.corpora import Split
from nerloom.data.reading import PathName, Reader
from nerloom.errors import NerloomError
from nerloom.registry import Registry
from nerloom.specs.layers import Overrides, SpecLike
from nerloom.specs.spec import load_spec
from nerloom.training.data import TrainingData
from nerloom.training.origin import Origin
from nerloom.training.workspace import Workspace

if TYPE_CHECKING:
    from nerloom.model.model import Model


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
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    reader: Reader | None = None,
    registry: Registry | None = None,
) -> "Model":
    """Train a model, save it in `out`, and return it.

    `spec` is a YAML file, a built-in name or a mapping. `data` is one or more corpus names or
    folders; `train`, `dev` and `test` give files or documents, beside them or instead. `init` is
    a saved model to go on from, whose spec serves if none is given.
    """
    registry = registry or (reader.registry if reader else Registry())
    origin = None if init is None else Origin.at(init, registry)
    if spec is None:
        if origin is None:
            raise NerloomError("give a spec to train, or a model to go on from with --init.")
        spec = origin.spec
    resolved = load_spec(spec, registry, overrides)
    if origin:
        origin.check(resolved, Path(out))
    workspace = Workspace(Path(out), resume, overwrite)
    workspace.check()
    files = {"train": train, "dev": dev, "test": test}
    documents = TrainingData.read(data, files, resolved, reader or Reader(registry=registry))
    if resolved.training.patience and not documents.held_out("dev"):
        raise NerloomError("training.patience needs a dev split that is not trained on.")

    from nerloom.training.job import Job

    return Job(resolved, documents, workspace, device, registry, origin).run()

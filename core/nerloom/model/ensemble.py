"""`nerloom ensemble`: one model folder that holds several models, which vote."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from nerloom.data.reading import PathName
from nerloom.errors import NerloomError
from nerloom.files.output_folder import OutputFolder
from nerloom.files.storage import write_json
from nerloom.model.folder import COMPONENTS, MANIFEST, MEMBERS, SavedModel
from nerloom.model.saving import LAYOUT, copy_model


def ensemble(models: Iterable[PathName], out: PathName, *, overwrite: bool = False) -> None:
    """Save models as one, which keeps the mentions that they vote for.

    Its refiners, linker and qualifiers are those of the first model.
    """
    given = list(map(SavedModel.open, [models] if isinstance(models, str | Path) else models))
    members = [member for model in given for member in model.members or [model]]
    if len({member.checksum() for member in members}) < max(2, len(members)):
        raise NerloomError("an ensemble needs two or more models, and no model twice.")
    if Path(out).resolve() in (model.path.resolve() for model in given):
        raise NerloomError(f"{out}: this is one of the models. Choose another --out.")
    with OutputFolder(Path(out), LAYOUT).claimed() as output:
        if output.is_used and not overwrite:
            raise NerloomError(f"{out}: this holds a model. Replace it with --overwrite.")
        with output.replacing() as draft:
            copy_own_parts(given[0], draft)
            for number, member in enumerate(members):
                copy_model(member.path, draft / COMPONENTS / MEMBERS / str(number))
            write_json(draft / MANIFEST, _manifest(given[0], members), indent=2)


def copy_own_parts(model: SavedModel, draft: Path) -> None:
    """The files of the steps around the vote."""
    left_out = shutil.ignore_patterns(MEMBERS, "encoder", "mixers*", "decoder")
    source, copy = model.path / COMPONENTS, draft / COMPONENTS
    shutil.copytree(source, copy, ignore=left_out, copy_function=shutil.copyfile)


def _manifest(first: SavedModel, members: list[SavedModel]) -> dict[str, object]:
    spec, specs = first.manifest["spec"], [member.manifest["spec"] for member in members]
    on_dev = any(spec["training"]["train_on_dev"] for spec in specs)
    return {key: v for key, v in first.manifest.items() if key not in ("export", "bundled")} | {
        "labels": sorted({label for member in members for label in member.manifest["labels"]}),
        "spec": spec | {"training": spec["training"] | {"train_on_dev": on_dev}},
        "training": {
            "finished": True,
            "dev": None,
            "test": {},
            "members": [m.checksum() for m in members],
        },
    }

"""`nerloom import` and `export --to`: models from another library, and back, by a converter."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nerloom.backends.loading import load_on
from nerloom.data.reading import PathName
from nerloom.errors import NerloomError, log
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, write_json
from nerloom.model import folder
from nerloom.model.builder import Builder
from nerloom.model.folder import SavedModel
from nerloom.model.model import Model
from nerloom.model.saving import Recipe
from nerloom.model.steps import Recognising
from nerloom.registry import Registry
from nerloom.specs.spec import load_spec
from nerloom.versions import library_versions

# Marks a folder as ours, which the other library's own files cannot.
RECORD = "nerloom.json"


def import_from(
    library: str,
    source: PathName,
    out: PathName,
    *,
    revision: str | None = None,
    tags: Sequence[str] | None = None,
    overwrite: bool = False,
    registry: Registry | None = None,
) -> Model:
    """Make a model's folder of another library's model, and return the model, on the CPU.

    `source` is a name or a folder. `tags` name its outputs in order, if it does not do so itself.
    """
    registry = registry or Registry()
    with OutputFolder(Path(out), Layout(_is_import, folder.MODEL_FILES)).claimed() as output:
        if output.is_used and not overwrite:
            raise NerloomError(f"{out}: this holds a model. Replace it with --overwrite.")
        foreign = registry.converter(library).read(str(source), revision, tags)

        from nerloom.backends.torch.network import Network  # torch, after the quick checks
        from nerloom.backends.torch.weights import save_weights

        spec, builder = load_spec(foreign.spec, registry), Builder(foreign.labels)
        network = Network.of(spec, builder).eval()
        foreign.fill(network.stages)
        steps = builder.around(spec, Recognising(network, builder.labels))
        record = {
            "finished": True,
            "imported": {"library": library, "source": str(source), "revision": revision},
            "versions": library_versions(["nerloom"]),
            "dev": None,
            "test": {},
        }
        with output.replacing() as draft:
            folder.save_components(draft, builder)
            save_weights(network, draft)
            folder.save_manifest(draft, spec, builder, record)
    return Model(steps, spec.as_dict(), record, Recipe(Path(out).resolve(), spec, builder))


def export_to(
    library: str,
    model: PathName,
    out: PathName,
    *,
    overwrite: bool = False,
    registry: Registry | None = None,
) -> None:
    """Write a saved model's network as another library's model."""
    registry = registry or Registry()
    saved = SavedModel.trained(model)
    spec = saved.spec(registry)
    converter = registry.converter(library)
    converter.check(spec.as_dict())
    layout = Layout(
        lambda path: peek_json(path / RECORD).get("library") == library, (RECORD, *converter.files)
    )
    with OutputFolder(Path(out), layout).claimed() as output:
        if output.is_used and not overwrite:
            raise NerloomError(f"{out}: this holds an export. Replace it with --overwrite.")

        stages: Sequence[Any] = load_on("torch", saved, spec).network.tagging_stages
        for stage in stages:
            stage.before_export()
        with output.replacing() as draft:
            converter.write(stages, draft)
            write_json(draft / RECORD, {"library": library, "spec": spec.as_dict()}, indent=2)
            for file in draft.iterdir():  # safetensors makes its files private
                file.chmod((draft / RECORD).stat().st_mode)
    for choice in spec.of_kind("head", "refiner", "linker", "qualifier"):
        name = choice.entry.component.name
        log.warning(f"{library} gets the network alone, without the {choice.kind} {name!r}.")


def _is_import(path: Path) -> bool:
    manifest = peek_json(path / folder.MANIFEST)
    record = manifest.get("training")
    return isinstance(record, dict) and "imported" in record and "export" not in manifest

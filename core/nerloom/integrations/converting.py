"""`nerloom import` and `export --to`: models from another library, and back, by a converter."""

from collections.abc import Sequence
from pathlib import Path

from nerloom.data.reading import PathName
from nerloom.errors import NerloomError, log
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, write_json
from nerloom.model import folder
from nerloom.model.assembly import Assembly, assemble
from nerloom.model.model import Model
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

        spec, assembly = load_spec(foreign.spec, registry), Assembly(foreign.labels)
        network = Network.of(spec, assembly).eval()
        foreign.fill(network.stages)
        pipeline = assemble(spec, assembly, lambda sentences: network)
        record = {
            "finished": True,
            "imported": {"library": library, "source": str(source), "revision": revision},
            "versions": library_versions(["nerloom"]),
            "dev": None,
            "test": {},
        }
        with output.replacing() as draft:
            folder.save_components(draft, assembly)
            save_weights(network, draft)
            folder.save_manifest(draft, spec, assembly, record)
    return Model(pipeline, spec.as_dict(), foreign.labels, record)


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
    source = folder.find(model)
    manifest = folder.read_manifest(source)
    if "export" in manifest:
        raise NerloomError(f"{source}: this is an export already. Give the trained model.")
    spec = folder.respecify(source, manifest, (), registry)[0]
    converter = registry.converter(library)
    converter.check(spec.as_dict())
    layout = Layout(
        lambda path: peek_json(path / RECORD).get("library") == library, (RECORD, *converter.files)
    )
    with OutputFolder(Path(out), layout).claimed() as output:
        if output.is_used and not overwrite:
            raise NerloomError(f"{out}: this holds an export. Replace it with --overwrite.")

        from nerloom.backends.torch.weights import load_network

        assembly = Assembly(
            manifest["labels"], folder.read_fitted(source), source / folder.COMPONENTS
        )
        stages = load_network(assembly, spec, source, "cpu").stages
        for stage in stages:
            stage.before_export()
        with output.replacing() as draft:
            converter.write(stages, draft)
            write_json(draft / RECORD, {"library": library, "spec": spec.as_dict()}, indent=2)
            for file in draft.iterdir():  # safetensors makes its files private
                file.chmod((draft / RECORD).stat().st_mode)
    for choice in [*spec.of_kind("refiner"), *spec.of_kind("linker")]:
        name = choice.entry.component.name
        log.warning(f"{library} gets the network alone, without the {choice.kind} {name!r}.")


def _is_import(path: Path) -> bool:
    manifest = peek_json(path / folder.MANIFEST)
    record = manifest.get("training")
    return isinstance(record, dict) and "imported" in record and "export" not in manifest

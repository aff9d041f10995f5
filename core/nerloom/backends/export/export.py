"""`nerloom export`: a model's folder for onnxruntime, held against the original."""

import gc
import shutil
from collections.abc import Sequence
from pathlib import Path

from nerloom.backends.export.agreement import Agreement
from nerloom.backends.loading import load, load_on
from nerloom.backends.onnx.probe import Probe
from nerloom.contracts.portable import Portable
from nerloom.data.corpora import Split, read_test
from nerloom.data.reading import PathName, Reader
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, how_to_install, log
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, write_json
from nerloom.model import folder
from nerloom.model.ensemble import copy_own_parts
from nerloom.model.folder import SavedModel
from nerloom.model.model import Model
from nerloom.model.saving import copy_model
from nerloom.registry import Registry
from nerloom.specs.choice import Choice

LAYOUT = Layout(lambda path: "export" in peek_json(path / folder.MANIFEST), folder.MODEL_FILES)

# Less agreement than this is a wrong graph, not rounding.
LEAST_AGREEMENT = {False: 0.99, True: 0.8}


def export(
    model: PathName,
    out: PathName,
    *,
    int8: bool = False,
    check: Split = "sample",
    overwrite: bool = False,
    reader: Reader | None = None,
    registry: Registry | None = None,
) -> Agreement:
    """Write a folder that `load` runs without torch. Returns how far the two agree on `check`."""
    registry = registry or (reader.registry if reader else Registry())
    is_ensemble = SavedModel.open(model).members
    saved = SavedModel.open(model) if is_ensemble else SavedModel.trained(model)
    with OutputFolder(Path(out), LAYOUT).claimed() as output:
        if output.is_used and not overwrite:
            raise NerloomError(f"{out}: this holds an export. Replace it with --overwrite.")
        documents = read_test(check, reader or Reader(registry=registry))[0]
        if not any(document.text.strip() for document in documents):
            raise NerloomError("--check has no text to compare the two models on.")
        with output.replacing() as draft:
            write = _export_ensemble if is_ensemble else _export_network
            agreement = write(saved, draft, documents, int8, registry)
            gc.collect()  # Windows moves no file that the model just tried still has mapped
    if not agreement.mentions:
        log.warning("neither model finds a mention to compare. Give --check your own text.")
    return agreement


def _export_network(
    saved: SavedModel, draft: Path, documents: Sequence[Document], int8: bool, registry: Registry
) -> Agreement:
    spec = saved.spec(registry)
    for choice in (inner for stage in spec.stages() for inner in stage.with_inner()):
        if reason := unportable(choice):
            raise NerloomError(reason)
    original = load_on("torch", saved, spec)
    shutil.copytree(saved.path / folder.COMPONENTS, draft / folder.COMPONENTS)
    Probe.of(original.network).save(draft / folder.COMPONENTS)
    _write_graphs(original, documents, draft, int8)
    write_json(draft / folder.MANIFEST, {**saved.manifest, "export": {}})
    agreement, tolerance = try_out(draft, original, documents, registry)
    if agreement.share < LEAST_AGREEMENT[int8]:
        fix = "Export without --int8" if int8 else "Some `forward` cannot be traced"
        raise NerloomError(f"nothing was written, as {agreement} {fix}.")
    record = {"int8": int8, "agreement": agreement._asdict(), "tolerance": tolerance}
    write_json(draft / folder.MANIFEST, {**saved.manifest, "export": record}, indent=2)
    return agreement


def _export_ensemble(
    saved: SavedModel, draft: Path, documents: Sequence[Document], int8: bool, registry: Registry
) -> Agreement:
    copy_own_parts(saved, draft)
    for member in saved.members:
        place = draft / member.path.relative_to(saved.path)
        if member.is_export:
            copy_model(member.path, place)
        else:
            _export_network(member, place, documents, int8, registry)
    write_json(draft / folder.MANIFEST, {**saved.manifest, "export": {"int8": int8}}, indent=2)
    models = (load(path, device="cpu", registry=registry) for path in (saved.path, draft))
    return Agreement.between(*(model.tag(documents) for model in models))


def try_out(
    path: Path, original: Model, documents: Sequence[Document], registry: Registry
) -> tuple[Agreement, float]:
    """How far new graphs agree with the original, and the tolerance for their probe."""
    exported = load(path, device="cpu", min_score=0, only=(), sections=(), registry=registry)
    try:
        tagged = exported.tag(documents)
        tolerance = Probe.load(path / folder.COMPONENTS).tolerance(exported.network)
    except Exception as error:  # onnxruntime's errors share no narrower base
        message = f"nothing was written, as the graph fails on other batches: {error}"
        raise NerloomError(message) from error
    between = Agreement.between if original.labels else Agreement.between_parses
    return between(original.tag(documents), tagged), tolerance


def unportable(choice: Choice) -> str | None:
    """Why a stage cannot be exported, if it has a method that would need torch."""
    whole, component = choice.entry.load(), choice.entry.component
    half = choice.entry.load(portable=True)
    if choice.kind == "head" and not whole.gives_parses:
        return None  # it only trains
    for method in ("prepare", "collate", "decode", "annotate"):
        if getattr(whole, method) is not getattr(half, method, getattr(Portable, method)):
            return (
                f"the {component.kind} {component.name!r} of {choice.entry.origin} cannot be "
                f"exported: its `{method}` is not in a `portable` class."
            )
    return None


def _write_graphs(model: Model, documents: Sequence[Document], draft: Path, int8: bool) -> None:
    try:
        from nerloom.backends.export.graph import write_graphs
    except ImportError:
        raise NerloomError(f"export needs onnx. {how_to_install('onnx')}") from None
    write_graphs(model, documents, draft, int8=int8)

"""`nerloom export`: a model's folder for onnxruntime, held against the original."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nerloom.data.corpora import Split, read_test
from nerloom.data.reading import PathName, Reader
from nerloom.deployment.agreement import Agreement
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, log
from nerloom.model import folder
from nerloom.model.folder import GRAPH
from nerloom.model.model import Model
from nerloom.registry import Registry
from nerloom.specs.spec import Spec
from nerloom.storage import atomic, remove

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
) -> Agreement:
    """Write a folder that `load` runs without torch. Returns how far the two agree on `check`."""
    source, out, reader = folder.find(model), Path(out), reader or Reader()
    manifest = folder.read_manifest(source)
    if "export" in manifest:
        raise NerloomError(f"{source}: this is an export already. Give the trained model.")
    _check_out(out, overwrite)
    documents = read_test(check, reader)[0]
    if not any(document.text.strip() for document in documents):
        raise NerloomError("--check has no text to compare the two models on.")
    spec = folder.respecify(source, manifest, (), reader.registry)[0]
    _check_portable(spec)
    original = folder.load(source, device="cpu", registry=reader.registry)
    with atomic(out) as draft:
        shutil.copytree(source / folder.COMPONENTS, draft / folder.COMPONENTS)
        _write_graph(original, spec, documents, draft / GRAPH, int8)
        _write_manifest(draft, manifest, int8=int8)
        agreement = _compare(original, draft, documents, reader.registry)
        if agreement.share < LEAST_AGREEMENT[int8]:
            cure = "Export without --int8" if int8 else "Some `forward` cannot be traced"
            raise NerloomError(f"nothing was written, as {agreement} {cure}.")
        _write_manifest(draft, manifest, int8=int8, agreement=agreement._asdict())
        remove(out)
    if not agreement.mentions:
        log.warning("neither model finds a mention to compare. Give --check your own text.")
    return agreement


def _check_out(out: Path, overwrite: bool) -> None:
    if (out / GRAPH).is_file():
        if not overwrite:
            raise NerloomError(f"{out}: this holds an export. Replace it with --overwrite.")
    elif out.is_file() or any(out.glob("*")):
        raise NerloomError(f"{out}: this is in use. Name a new or empty folder.")


def _check_portable(spec: Spec) -> None:
    from nerloom.contracts.portable import Portable

    for choice in spec.stages():
        whole, component = choice.entry.load(), choice.entry.component
        half = choice.entry.load(portable=True)
        for method in ("prepare", "collate", "decode"):
            if getattr(whole, method) is not getattr(half, method, getattr(Portable, method)):
                raise NerloomError(
                    f"the {component.kind} {component.name!r} of {choice.entry.origin} cannot be "
                    f"exported: its `{method}` is not in a `portable` class."
                )


def _write_graph(
    model: Model, spec: Spec, documents: Sequence[Document], path: Path, int8: bool
) -> None:
    try:
        from nerloom.deployment.graph import Untraceable, write_graph
    except ImportError:
        raise NerloomError('export needs: pip install "nerloom[onnx]"') from None

    # Two sentences of unlike length, so that the trace sees padding.
    examples = sorted(model._pipeline.examples(documents), key=lambda example: example.n_pieces)
    network: Any = model._pipeline.network
    batch = network.collate([examples[len(examples) // 2], examples[0]])
    try:
        write_graph(network, batch, path, int8=int8)
    except Untraceable as error:
        component = spec.stages()[error.stage].entry.component
        message = f"the {component.kind} {component.name!r} cannot be exported: {error}"
        raise NerloomError(message) from error


def _write_manifest(draft: Path, manifest: dict[str, Any], **export: Any) -> None:
    text = json.dumps(manifest | {"export": export}, indent=2)
    (draft / folder.MANIFEST).write_text(text + "\n", "utf-8")


def _compare(
    original: Model, draft: Path, documents: Sequence[Document], registry: Registry
) -> Agreement:
    exported = folder.load(draft, device="cpu", registry=registry)
    try:
        tagged = exported.tag(documents)
    except Exception as error:  # onnxruntime's errors share no narrower base
        message = f"nothing was written, as the graph fails on other batches: {error}"
        raise NerloomError(message) from error
    return Agreement.between(original.tag(documents), tagged)

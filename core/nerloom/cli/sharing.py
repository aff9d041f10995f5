"""The commands that take a model in, and hand one on."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import nerloom
from nerloom.cli import options as o
from nerloom.errors import NerloomError, log

if TYPE_CHECKING:
    from nerloom import Reader


def import_(
    source: Annotated[
        str, Argument(metavar="NAME_OR_FOLDER", help="A name on the Hugging Face Hub, or a folder.")
    ],
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The model's folder.")],
    revision: Annotated[
        str | None, Option(metavar="NAME", help="A branch, tag or commit on the Hub.")
    ] = None,
    tags: Annotated[
        str | None, Option(metavar="O,B-X,I-X", help="The classifier's tags, in output order.")
    ] = None,
    library: Annotated[
        str, Option("--from", metavar="LIBRARY", help="A library that a plugin converts from.")
    ] = "transformers",
    overwrite: o.Overwrite = False,
) -> None:
    """Import a Hugging Face token classifier as a model."""
    names = None if tags is None else [name.strip() for name in tags.split(",")]
    model = nerloom.import_from(
        library, source, out, revision=revision, tags=names, overwrite=overwrite
    )
    log.info(f"saved {out}, with the labels {', '.join(model.labels)}")


def export(
    model: o.ModelName,
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The export's folder.")],
    reader: "Reader",
    to: Annotated[str, Option(metavar="LIBRARY", help="onnx, or transformers.")] = "onnx",
    int8: Annotated[bool, Option("--int8", help="Quantise the weight matrices to int8.")] = False,
    check: Annotated[
        str, Option(metavar="FILE_OR_DATA", help="Text to verify the export on.")
    ] = "sample",
    overwrite: o.Overwrite = False,
) -> None:
    """Export a model to ONNX, which tags without torch, or to another library."""
    if to != "onnx":
        if int8 or check != "sample" or reader != nerloom.Reader(registry=reader.registry):
            raise NerloomError("--int8, --check and the options for reading are only for ONNX.")
        nerloom.export_to(to, model, out, overwrite=overwrite)
        return log.info(f"saved {out}")
    print(nerloom.export(model, out, int8=int8, check=check, overwrite=overwrite, reader=reader))


def ensemble(
    models: Annotated[list[str], Argument(metavar="MODEL...", help="Folders, or bundled models.")],
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The ensemble's folder.")],
    overwrite: o.Overwrite = False,
) -> None:
    """Save several models as one, which keeps the mentions that they vote for."""
    nerloom.ensemble(models, out, overwrite=overwrite)
    log.info(f"saved {out}")

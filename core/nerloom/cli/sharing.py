"""The commands that hand a model on."""

from typing import Annotated

from typer import Option

import nerloom
from nerloom.cli import options as o


def export(
    model: o.ModelName,
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The export's folder.")],
    int8: Annotated[bool, Option("--int8", help="Keep the matrices as one byte a value.")] = False,
    check: Annotated[
        str, Option(metavar="FILE_OR_DATA", help="The text on which the two must agree.")
    ] = "sample",
    overwrite: o.Overwrite = False,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Write a model for onnxruntime, which tags without torch."""
    reader = o.reader(format, options, encoding, skip_invalid)
    print(nerloom.export(model, out, int8=int8, check=check, overwrite=overwrite, reader=reader))

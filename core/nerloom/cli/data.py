"""The commands that need only files."""

from typing import Annotated

from typer import Argument

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_scores


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file, or a corpus's test split.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="The same text, tagged.")],
    strict: o.Strict = False,
    as_json: o.AsJson = False,
    labels: o.Labels = None,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Score any system's output."""
    reader = o.reader(format, options, encoding, skip_invalid)
    scores = nerloom.score(gold, predicted, strict=strict, labels=o.renames(labels), reader=reader)
    print_scores(scores, as_json)

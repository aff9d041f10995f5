"""The commands that train and score."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_evaluation, print_scores
from nerloom.documents.terminal import visible
from nerloom.errors import log
from nerloom.jobs.launchers import is_first_process

if TYPE_CHECKING:
    from nerloom import Reader

File = Annotated[str | None, Option(metavar="FILE", help="This split's file or folder.")]


def train(
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The model's folder.")],
    reader: "Reader",
    spec: Annotated[
        str | None, Argument(metavar="SPEC", help="A YAML file, or a built-in spec's name.")
    ] = None,
    data: Annotated[
        list[str] | None,
        Option("--data", metavar="DATA", help="A corpus's name or folder. Repeat it to merge."),
    ] = None,
    train: File = None,
    dev: File = None,
    test: File = None,
    settings: o.Settings = None,
    labels: o.Labels = None,
    init: Annotated[
        str | None, Option(metavar="MODEL", help="Fine-tune this model; SPEC may be left out.")
    ] = None,
    teacher: Annotated[
        str | None,
        Option(metavar="MODEL", help="Label --text with this model, and learn that too."),
    ] = None,
    text: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Text for --teacher, or text that a model has tagged. Repeatable."
        ),
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Resume an interrupted run.")] = False,
    overwrite: o.Overwrite = False,
    device: o.Device = "auto",
) -> None:
    """Train a model, save it, and score it on the test split."""
    from nerloom.data.reading import read_inputs

    renames = [f"labels={json.dumps(o.renames(labels), ensure_ascii=False)}"] if labels else []
    try:
        model = nerloom.train(
            spec,
            data or (),
            out=out,
            train=train,
            dev=dev,
            test=test,
            overrides=[*(settings or ()), *renames],
            init=init,
            teacher=teacher,
            text=read_inputs(text, out, reader) if text else None,
            resume=resume,
            overwrite=overwrite,
            device=device,
            reader=reader,
        )
    except KeyboardInterrupt:
        log.warning(
            "interrupted. The same command with --resume continues from the last checkpoint."
        )
        raise
    log.info(f"saved {out}, with the weights of epoch {model.training['best_epoch']}")
    if is_first_process():
        for name, scores in model.training["test"].items():
            print(f"{visible(name)}, test split")
            print_scores(nerloom.Scores.from_dict(scores))


def evaluate(
    model: o.ModelName,
    data: Annotated[
        str, Argument(metavar="FILE_OR_DATA", help="A file, or a corpus's test split.")
    ],
    reader: "Reader",
    loading: dict[str, Any],
    strict: o.Strict = False,
    as_json: o.AsJson = False,
    errors: o.Errors = None,
    overwrite: o.Overwrite = False,
    labels: o.Labels = None,
    device: o.Device = "auto",
) -> None:
    """Score a model."""
    from nerloom.data.writing import check_output
    from nerloom.model import evaluating

    if errors:
        check_output(errors, overwrite, inputs=[data])
    loaded = nerloom.load(model, device=device, registry=reader.registry, **loading)
    evaluation = evaluating.evaluate(loaded, data, strict, o.renames(labels), reader)
    print_evaluation(evaluation, as_json, errors, overwrite, model, data)


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file, or a corpus's test split.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="The system's predictions.")],
    reader: "Reader",
    strict: o.Strict = False,
    as_json: o.AsJson = False,
    errors: o.Errors = None,
    overwrite: o.Overwrite = False,
    labels: o.Labels = None,
) -> None:
    """Score any system's output."""
    from nerloom.data.writing import check_output
    from nerloom.scoring.pairing import paired_evaluation

    if errors:
        check_output(errors, overwrite, inputs=[gold, predicted])
    evaluation = paired_evaluation(gold, predicted, strict, o.renames(labels), reader)
    print_evaluation(evaluation, as_json, errors, overwrite, predicted, gold)

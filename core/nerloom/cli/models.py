"""The commands that train and score."""

import json
from typing import Annotated

from typer import Argument, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_evaluation, print_scores
from nerloom.documents.terminal import visible
from nerloom.errors import log
from nerloom.jobs.launchers import is_first_process

File = Annotated[str | None, Option(metavar="FILE", help="This split's file or folder.")]


def train(
    out: Annotated[str, Option("--out", "-o", metavar="DIR", help="The model's folder.")],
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
        str | None, Option(metavar="MODEL", help="Go on from this model, and its spec if no SPEC.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on with an interrupted run.")] = False,
    overwrite: o.Overwrite = False,
    device: o.Device = "auto",
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Train a model, save it, and score it on the test split."""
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
            resume=resume,
            overwrite=overwrite,
            device=device,
            reader=o.reader(format, options, encoding, skip_invalid),
        )
    except KeyboardInterrupt:
        log.warning("interrupted. The same command with --resume goes on from the last checkpoint.")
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
    strict: o.Strict = False,
    as_json: o.AsJson = False,
    errors: o.Errors = None,
    overwrite: o.Overwrite = False,
    labels: o.Labels = None,
    settings: o.Settings = None,
    min_score: o.MinScore = 0,
    device: o.Device = "auto",
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Score a model."""
    from nerloom.data.corpora import read_test
    from nerloom.data.writing import check_output

    if errors:
        check_output(errors, overwrite)
    reader, renames = o.reader(format, options, encoding, skip_invalid), o.renames(labels)
    gold, corpus = read_test(data, reader)
    loaded = nerloom.load(
        model,
        device=device,
        overrides=settings or (),
        min_score=min_score,
        registry=reader.registry,
    )
    print_evaluation(
        loaded._evaluation(gold, corpus, reader, strict, renames), as_json, errors, overwrite
    )


def score(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file, or a corpus's test split.")],
    predicted: Annotated[str, Argument(metavar="PREDICTED", help="The same text, tagged.")],
    strict: o.Strict = False,
    as_json: o.AsJson = False,
    errors: o.Errors = None,
    overwrite: o.Overwrite = False,
    labels: o.Labels = None,
    format: o.From = None,
    options: o.FromOptions = None,
    encoding: o.Encoding = None,
    skip_invalid: o.SkipInvalid = False,
) -> None:
    """Score any system's output."""
    from nerloom.scoring.pairing import paired_evaluation

    reader = o.reader(format, options, encoding, skip_invalid)
    evaluation = paired_evaluation(gold, predicted, strict, o.renames(labels), reader)
    print_evaluation(evaluation, as_json, errors, overwrite)

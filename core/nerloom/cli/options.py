"""The options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from nerloom import collector
from nerloom.errors import NerloomError

if TYPE_CHECKING:
    from nerloom.data.reading import Reader
    from nerloom.data.writing import Output

Files = Annotated[list[str], Argument(metavar="FILE...", help="Files or folders; - is stdin.")]
SpecName = Annotated[str, Argument(metavar="SPEC", help="A YAML file, or a built-in spec's name.")]
ModelName = Annotated[str, Argument(metavar="MODEL", help="A folder, or a bundled model.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override one value of the spec.")
]
Labels = Annotated[
    list[str] | None,
    Option("--labels", metavar="OLD=NEW", help="Rename a label. OLD= drops it; * is every other."),
]
Vocabulary = Annotated[
    str | None,
    Option(metavar="FILE", help="Your own names to find, link or drop: a table, or an OBO file."),
]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or mps.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on this dask.distributed cluster.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Strict = Annotated[bool, Option("--strict", help="Ignore mentions whose tags break their scheme.")]
Errors = Annotated[
    str | None, Option(metavar="PAGE", help="Write an HTML page with every error in context.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace an earlier output.")]

From = Annotated[
    str | None, Option("--from", metavar="FORMAT", help="The input's format, if not detected.")
]
FromOptions = Annotated[
    list[str] | None, Option("--option", metavar="KEY=VALUE", help="An option of the input format.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8.")]
SkipInvalid = Annotated[bool, Option("--skip-invalid", help="Skip and count malformed records.")]

To = Annotated[str | None, Option("--to", metavar="FORMAT", help="The output's format.")]
Out = Annotated[
    str,
    Option("--out", "-o", metavar="PATH", show_default=False, help="Write here, not to stdout."),
]


def reader(
    format: From = None,
    options: FromOptions = None,
    encoding: Encoding = None,
    skip_invalid: SkipInvalid = False,
) -> "Reader":
    from nerloom.data.reading import Reader

    given = values(options, "--option")
    return Reader(format=format, options=given, encoding=encoding, skip_invalid=skip_invalid)


def output(
    to: To = None,
    out: Out = "-",
    overwrite: Overwrite = False,
    to_options: Annotated[
        list[str] | None,
        Option("--to-option", metavar="KEY=VALUE", help="An option of the output format."),
    ] = None,
) -> "Output":
    from nerloom.data.writing import Output

    return Output(out, to, values(to_options, "--to-option"), overwrite)


def loading(
    settings: Settings = None,
    vocabulary: Vocabulary = None,
    min_score: Annotated[
        float | None, Option(metavar="0..1", help="The minimum score of a mention.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Keep only this label. Repeat it for more.")
    ] = None,
    sections: Annotated[
        list[str] | None,
        Option(metavar="TYPE", help="Keep only this type of section. Repeat it for more."),
    ] = None,
) -> dict[str, Any]:
    """Arguments of `nerloom.load`."""
    filters = {"min_score": min_score, "only": only or None, "sections": sections or None}
    return {"overrides": settings or [], "vocabulary": vocabulary, **filters}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """A command's parameter `loading`, `output` or `reader` stands for that function's options."""
    own = signature(command).parameters
    groups = {g.__name__: g for g in (loading, output, reader) if g.__name__ in own}
    options = [option for name, option in own.items() if name not in groups]
    options += [option for g in groups.values() for option in signature(g).parameters.values()]

    @wraps(command, assigned=["__doc__"])
    def run(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*map(given.pop, signature(group).parameters))
        collector.resume()
        command(**given)

    by_name = [option.replace(kind=Parameter.KEYWORD_ONLY) for option in options]
    vars(run)["__signature__"] = Signature(by_name)
    return run


def values(settings: list[str] | None, flag: str) -> dict[str, Any]:
    from nerloom.specs.layers import parse_setting

    return dict(parse_setting(setting, flag) for setting in settings or ())


def renames(settings: list[str] | None) -> dict[str, str | None]:
    pairs = [setting.partition("=") for setting in settings or ()]
    for old, equals, new in pairs:
        if not (old and equals) or "=" in new:
            raise NerloomError(f"--labels {old}{equals}{new}: give one OLD=NEW to each --labels.")
    return {old: new or None for old, _, new in pairs}

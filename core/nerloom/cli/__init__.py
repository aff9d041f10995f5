"""The command line. Each command imports what it needs as it runs, so that help is quick."""

import logging
import sys

import typer

from nerloom import collector
from nerloom.cli import components, data, models, serving, sharing, studies, tagging
from nerloom.cli.output import Notices
from nerloom.errors import NerloomError, explaining_missing_libraries, log
from nerloom.jobs.launchers import is_first_process

app = typer.Typer(
    help="Named entity recognition from plugins composed in YAML.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    models.train,
    models.evaluate,
    tagging.tag,
    tagging.link,
    serving.serve,
    sharing.import_,
    sharing.export,
    models.score,
    data.inspect,
    data.convert,
    data.split,
    studies.compare,
    components.check,
    components.plugins,
    components.schema,
    components.new_plugin,
):
    app.command(command.__name__.rstrip("_").replace("_", "-"))(command)


def main(arguments: list[str] | None = None) -> None:
    collector.skip_at_exit()
    notices, level = Notices(), log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO if is_first_process() else logging.ERROR)
    try:
        with explaining_missing_libraries():
            app(arguments, prog_name="nerloom")
    except (NerloomError, OSError) as error:
        log.error(str(error))
        sys.exit(2)
    except MemoryError as error:
        log.error(f"out of memory ({error}). Free some, or use another --device.")
        sys.exit(2)
    finally:
        log.removeHandler(notices)
        log.setLevel(level)

"""The command line. Each command imports what it needs as it runs, so that help is quick."""

import io
import logging
import signal
import sys
import threading
from typing import Annotated

import typer

import nerloom
from nerloom import collector
from nerloom.cli import components, data, models, options, serving, sharing, studies, tagging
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
    tagging.lookup,
    serving.serve,
    sharing.import_,
    sharing.export,
    sharing.ensemble,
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
    app.command(command.__name__.rstrip("_").replace("_", "-"))(options.with_groups(command))


@app.callback(invoke_without_command=True)
def _start(
    version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False,
) -> None:
    if version:
        print(f"nerloom {nerloom.__version__}")
        raise typer.Exit


def main(arguments: list[str] | None = None) -> None:
    collector.skip_at_exit()
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a redirected one is not UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if threading.current_thread() is threading.main_thread():
        # Unwinding removes drafts and locks, and ends the workers.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    notices, level = Notices(), log.level
    log.addHandler(notices)
    log.setLevel(logging.INFO if is_first_process() else logging.ERROR)
    try:
        with explaining_missing_libraries(), collector.paused():  # until the command begins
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

"""Tables: CSV and TSV, workbooks, and Parquet."""

from importlib import import_module
from pathlib import Path
from typing import Any

from nerloom.api import NerloomError, Source, how_to_install


def library(name: str) -> Any:
    """Imported only when it is used, as every format is loaded to detect a file's."""
    try:
        return import_module(name)
    except ImportError as error:
        raise NerloomError(f"{error}. {how_to_install('tables')}") from None


def plain_file(source: Source) -> Path:
    if source.path is None or source.path.suffix.lower() == ".gz":
        raise NerloomError(f"{source.name}: this format is read from a file, and not compressed.")
    return source.path

"""Rebuilds the bundled parser `biomedical`, in about half an hour on one core.

    python tools/parser/build.py TRAIN WORK

TRAIN is CRAFT's train split in CoNLL-U. An interrupted run goes on from the folder WORK.
"""

import argparse
import logging
import sys
from contextlib import chdir
from pathlib import Path

from restyling import restyled

import nerloom
from nerloom_parsers import BUNDLED

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
from bundling import bundle, copy_for_bundling  # noqa: E402

STYLES = ("symbols", "compounds", "spaces")
# One article in so many chooses the epoch, which leaves CRAFT's dev split to be scored on.
HELD_OUT = 20


def write_corpora(treebank: Path, work: Path) -> None:
    articles = list(nerloom.read(treebank))
    held_out = articles[HELD_OUT - 1 :: HELD_OUT]
    train = [article for article in articles if article not in held_out]
    files = {"craft/train": train, "craft/dev": held_out}
    files |= {f"{style}/train": restyled(train, style) for style in STYLES}
    for name, documents in files.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        nerloom.write(documents, work / f"{name}.conllu", overwrite=True)


def train(work: Path) -> Path:
    with chdir(work):  # so that the corpora have the names that the spec gives them
        nerloom.train(HERE / "parser.yaml", ["craft", *STYLES], out="model", resume=True)
    return work / "model"


def install(model: Path, home: Path) -> None:
    copy_for_bundling(model, home)
    print(bundle(home))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the bundled parser.")
    parser.add_argument("treebank", type=Path, help="CRAFT's train split, in CoNLL-U")
    parser.add_argument("work", type=Path, help="a folder for the corpora and the run")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    given = parser.parse_args()
    write_corpora(given.treebank, given.work)
    install(train(given.work), BUNDLED)

"""Rebuilds the bundled model `biomedical-full`, in about 40 minutes on one core.

    python tools/biomedical-full/build.py WORK

Both stages train in the folder WORK, and go on from there if they were interrupted.
"""

import argparse
import logging
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

import nerloom
from nerloom.model.folder import BUNDLED, COMPONENTS, MANIFEST, WEIGHTS

HERE = Path(__file__).parent
CORPORA = [
    "biored",
    "bc5cdr-pubtator",
    "ncbi-disease-pubtator",
    "nlm-gene",
    "gnormplus",
    "species-800-pubtator",
    "bioid-cell-lines",
]


def train(work: Path) -> Path:
    """Each stage is given every corpus, so that each leaves out all the held-out documents."""
    first, second = work / "first", work / "second"
    nerloom.train(HERE / "first.yaml", CORPORA, out=first, resume=True, device="cpu")
    nerloom.train(HERE / "second.yaml", CORPORA, init=first, out=second, resume=True, device="cpu")
    return second


def install(model: Path, home: Path) -> None:
    """With weights of half the size, and without the terminology, which is bundled already."""
    shutil.rmtree(home / COMPONENTS, ignore_errors=True)
    shutil.copytree(model / COMPONENTS, home / COMPONENTS, ignore=shutil.ignore_patterns("shared"))
    shutil.copy(model / MANIFEST, home)
    halves = {name: w.astype(np.float16) for name, w in load_file(model / WEIGHTS).items()}
    (home / WEIGHTS).write_bytes(save(halves))
    subprocess.run([sys.executable, HERE.parent / "bundling.py", home], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the bundled model biomedical-full.")
    parser.add_argument("work", type=Path, help="a folder for the two stages")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    install(train(parser.parse_args().work), BUNDLED / "biomedical-full")

"""Rebuilds the bundled model `biomedical-full`, in about an hour on one core.

    python tools/biomedical-full/build.py TEXT WORK

TEXT is described in `tools/texts.py`, and also has the machine-labelled abstracts. Each stage is
kept in WORK, and resumes there if it was interrupted. The model that is being replaced is one of
the two teachers, so each build learns from the one before.
"""

import argparse
import json
import logging
import random
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from composing import composed
from corrections import Corrector

import nerloom
from nerloom import Document, Reader
from nerloom.data.corpora import Corpus
from nerloom.documents.labels import relabel
from nerloom.model.folder import BUNDLED, COMPONENTS, FITTED, MANIFEST
from nerloom.training.teacher import SURE

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent))
from bundling import bundle, copy_for_bundling  # noqa: E402
from texts import training_text  # noqa: E402

CORPORA = [
    "biored",
    "bc5cdr-pubtator",
    "ncbi-disease-pubtator",
    "nlm-gene",
    "gnormplus",
    "species-800-pubtator",
    "bioid-cell-lines",
]
MACHINE_LABELLED = "bc8-machine-labelled.pubtator.gz"
LONG_LABELS = {
    "ChemicalEntity": "Chemical",
    "DiseaseOrPhenotypicFeature": "Disease",
    "GeneOrGeneProduct": "Gene",
    "OrganismTaxon": "Species",
    "SequenceVariant": "Variant",
}
# How many documents the teacher labels, from the start of each file.
TAUGHT = {
    "pubmed21n1298": 12_000,
    "dismech-cache": 4000,
    "drug-reviews": 2500,
    "ohsumed": 2500,
    "pubmed20n0014": 1000,
    "alzheimer": 500,
    "craft-concepts": 60,
}
N_COMPOSED, N_HARD = 30_000, 4000
# The third stage sees this share of the teacher's text again.
REHEARSED = 0.03


def train(text: Path, work: Path) -> Path:
    """Each stage is given every corpus, so that each leaves out all the held-out documents."""
    machine_labelled = [
        replace(d, entities=[entity.linked_to(()) for entity in relabel(d, LONG_LABELS).entities])
        for d in nerloom.read(text / MACHINE_LABELLED)
    ]

    def stage(name: str, train: list[Document], **more: object) -> Path:
        spec, out = HERE / f"{name}.yaml", work / name
        if not (out / MANIFEST).exists() or (out / "checkpoint.pt").exists():
            nerloom.train(spec, CORPORA, train=train, out=out, resume=True, **more)
        return out

    first, rng = stage("first", machine_labelled), random.Random(0)
    tagged = tagged_by_teachers(text, first, work)
    gold = [d for name in CORPORA[:2] for d in Corpus.find(name).read("train", Reader())]
    corrector = Corrector(tagged, [*gold, *machine_labelled])
    taught = list(map(corrector.corrected, tagged))
    lines = without_watched(composed("templates.txt", taught, N_COMPOSED, rng))
    found = nerloom.load(work / "teacher").stream(machine_labelled)
    whole = list(map(completed, machine_labelled, map(corrector.corrected, found)))
    second = stage("second", whole, init=first, text=[*taught, *lines])
    again = rng.sample(taught, round(REHEARSED * len(taught)))
    hard = without_watched(composed("hard_templates.txt", taught, N_HARD, rng))
    return stage("third", whole, init=second, text=[*again, *lines[: N_COMPOSED // 6], *hard])


def tagged_by_teachers(text: Path, first: Path, work: Path) -> list[Document]:
    tagged, teacher = work / "tagged.jsonl", work / "teacher"
    if not tagged.exists():
        install(first, quick := work / "first-on-onnx")
        nerloom.ensemble([quick, "biomedical-full"], teacher, overwrite=True)
        documents = [d for name, own in training_text(text).items() for d in own[: TAUGHT[name]]]
        nerloom.write(nerloom.load(teacher).stream(documents), tagged)
    return list(nerloom.read(tagged))


def completed(document: Document, found: Document) -> Document:
    """The machine-labelled abstracts lack the mentions that their tagger had no id for."""
    taken = {at for entity in document.entities for at in range(entity.start, entity.end)}
    sure = [e for e in found.entities if e.score is None or e.score >= SURE]
    missed = [e for e in sure if taken.isdisjoint(range(e.start, e.end))]
    return replace(document, entities=[*document.entities, *missed])


def without_watched(lines: list[Document]) -> list[Document]:
    """A line that the model is checked on is not trained on."""
    checks = HERE.parent.parent / "benchmarks" / "biomedical-full"
    watched = {d.text.lower() for file in checks.glob("*.jsonl") for d in nerloom.read(file)}
    return [line for line in lines if line.text.lower() not in watched]


def install(model: Path, home: Path) -> None:
    copy_for_bundling(model, home)
    # Else a user's `--train FILE`, which has this name too, would be taken for that corpus.
    fitted = json.loads((home / COMPONENTS / FITTED).read_text("utf-8"))
    fitted["mixers.1"][fitted["mixers.1"].index("files")] = MACHINE_LABELLED
    (home / COMPONENTS / FITTED).write_text(json.dumps(fitted), "utf-8")
    print(bundle(home))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the bundled model biomedical-full.")
    parser.add_argument("text", type=Path, help="the folder of unlabelled text")
    parser.add_argument("work", type=Path, help="a folder for the stages")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    install(train(arguments.text, arguments.work), BUNDLED / "biomedical-full")
    fit_linker = HERE.parent / "terminology" / "fit_linker.py"
    subprocess.run([sys.executable, fit_linker, arguments.text / MACHINE_LABELLED], check=True)

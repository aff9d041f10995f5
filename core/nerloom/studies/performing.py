"""One run of a study, in a process of its own."""

import logging
import platform
import time
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from filelock import FileLock

from nerloom.backends.torch.network import Network
from nerloom.data.reading import Reader
from nerloom.data.writing import write
from nerloom.documents.document import unsegmented
from nerloom.documents.labels import relabel
from nerloom.errors import NerloomError, log
from nerloom.files.storage import peek_json, remove, write_json
from nerloom.model.evaluating import held_against
from nerloom.model.model import Model
from nerloom.specs.fingerprint import fingerprint
from nerloom.specs.spec import load_spec
from nerloom.studies import runs
from nerloom.studies.selection import Selection
from nerloom.training.base_model import BaseModel
from nerloom.training.data import TrainingData
from nerloom.training.trainer import Trainer
from nerloom.training.workspace import Workspace


def perform(folder: Path, device: str, keep_model: bool) -> None:
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    # A scheduler may hand a run out again while its first process still lives.
    with FileLock(folder / ".lock"):
        try:
            if not (folder / runs.RESULT).exists():
                write_json(folder / runs.RESULT, _result(folder, device))
        except NerloomError as error:
            log.error(error)
            remove(folder / runs.MODEL)
            raise
        if not keep_model:
            remove(folder / runs.MODEL)


def _result(folder: Path, device: str) -> dict[str, Any]:
    task, reader = peek_json(folder / runs.TASK), Reader()
    spec = load_spec(task.pop("spec"), reader.registry)
    del task["format_version"], task["fingerprint"]  # this worker's own are what counts
    base = None
    if "init" in task:
        base, given = (
            BaseModel.open(task.pop("init"), folder, reader.registry),
            task.pop("overridden"),
        )
        choices = [
            replace(choice, overridden=frozenset(given[choice.slot])) for choice in spec.choices
        ]
        spec = replace(spec, choices=choices)
    made_from = fingerprint(spec.decisive_choices())
    selection = Selection(**task)
    data = selection.held_out(selection.read(spec, reader, base))
    learned = selection.learned(data, spec.training.seed)
    with Workspace.claimed(folder / runs.MODEL, resume=True, overwrite=False) as workspace:
        model = Trainer(spec, learned, workspace, device, reader.registry, base).run()
    hardware = (
        f"{platform.machine()} {model.training['device']}, threads: {torch.get_num_threads()}"
    )
    network = cast(Network, model.network)
    return {
        "format_version": runs.FORMAT_VERSION,
        "fingerprint": made_from,
        "parameters": sum(weight.numel() for weight in network.parameters()),
        "training_seconds": model.training["seconds"],
        "peak_memory": model.training["peak_memory"],
        "dev_f1": model.training["dev_f1"],
        "hardware": torch.cuda.get_device_name() if network.anchor.is_cuda else hardware,
        "versions": model.training["versions"],
        **_tag(model, data, selection.split, folder),
    }


def _tag(model: Model, data: TrainingData, split: str, folder: Path) -> dict[str, Any]:
    predictions, concepts, words, seconds = [], [], 0, 0.0
    for number, (name, gold) in enumerate(data.gold(split, model.labels).items()):
        began = time.perf_counter()
        tagged = model.tag(gold.documents)  # with no cached parse, as new text would be
        seconds += time.perf_counter() - began
        words += sum(len(row) for document in tagged for row in document.words or ())
        prefix = f"{name}/" if model.spec["training"]["merging"] == "apart" else ""
        plain = {label: label.removeprefix(prefix) for label in model.labels}
        found = [relabel(unsegmented(document), plain) for document in gold.counted(tagged)]
        write(found, folder / runs.predictions_file(number), overwrite=True)
        predictions.append([[[e.ranges, e.label] for e in d.entities] for d in found])
        evaluation = held_against(gold, tagged, model.steps)
        concepts.append(evaluation.scores.as_dict().get("concepts"))
    speed = round(words / seconds)
    return {"words_per_second": speed, "predictions": predictions, "concepts": concepts}

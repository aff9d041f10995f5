"""One run of a study, in a process of its own: its memory is its own, and so is its crash."""

import json
import logging
import os
import platform
import sys
import threading
import time
from pathlib import Path
from typing import Any, cast

from filelock import FileLock

from nerloom.data.reading import Reader
from nerloom.errors import NerloomError
from nerloom.specs.spec import load_spec
from nerloom.storage import remove
from nerloom.studies import runs
from nerloom.training.data import TrainingData
from nerloom.training.workspace import Workspace


def perform(folder: Path, device: str) -> dict[str, Any]:
    import torch

    from nerloom.model.network import Network
    from nerloom.training.trainer import Trainer

    task, reader = json.loads((folder / runs.TASK).read_text("utf-8")), Reader()
    spec = load_spec(task["spec"], reader.registry)
    data = TrainingData.read(task["corpora"], {}, spec, reader).first(task["limit"])
    with Workspace.claimed(folder / runs.MODEL, resume=True, overwrite=False) as workspace:
        model = Trainer(spec, data, workspace, device, reader.registry).run()
    pipeline, predictions, words, seconds = model._pipeline, [], 0, 0.0
    for name, gold in data.gold(task["split"], model.labels).items():
        began = time.perf_counter()
        tagged = model.tag(gold.documents)  # with no cached parse, as new text would be
        seconds += time.perf_counter() - began
        words += sum(len(row) for document in tagged for row in document.words or ())
        prefix = f"{name}/" if spec.training.merging == "apart" else ""
        kept = (document.entities for document in gold.counted(tagged))
        predictions.append([[[e.ranges, e.label.removeprefix(prefix)] for e in d] for d in kept])
    on_gpu = model.training["device"] == "cuda"
    return {
        "format_version": runs.FORMAT_VERSION,
        "parameters": sum(
            weight.numel() for weight in cast(Network, pipeline.network).parameters()
        ),
        "training_seconds": model.training["seconds"],
        "words_per_second": round(words / seconds),
        "peak_memory": model.training["peak_memory"],
        "dev_f1": model.training["dev_f1"],
        "hardware": torch.cuda.get_device_name()
        if on_gpu
        else f"{platform.machine()} {model.training['device']}, threads: {torch.get_num_threads()}",
        "versions": model.training["versions"],
        "predictions": predictions,
    }


def _end_with_parent() -> None:
    """The parent holds our standard input open for as long as it lives."""
    os.read(0, 1)
    os._exit(1)


def main(folder: Path, device: str, keep_model: bool) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("nerloom").setLevel(logging.INFO)
    # A scheduler may hand a run out again while its first process still lives.
    with FileLock(folder / ".lock"):
        try:
            if not (folder / runs.RESULT).exists():
                runs.write_json(folder / runs.RESULT, perform(folder, device))
        except NerloomError as error:
            remove(folder / runs.MODEL)
            sys.exit(" ".join(str(error).split()))
        if not keep_model:
            remove(folder / runs.MODEL)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3] == "keep")

"""One JSON line for each step and each evaluation."""

import json
from typing import Any

from nerloom.api import Evaluation, Logger, Run, Step, hookimpl


class MetricsLog(Logger):
    """Appends to `metrics.jsonl` as the run goes."""

    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        self.file = (run.folder / "metrics.jsonl").open("ab+")
        self.file.seek(0)
        # A resumed run repeats the steps since its checkpoint, so their records go.
        kept = 0
        for line in self.file:
            if not (run.steps_done and line.endswith(b"\n")):
                break
            if json.loads(line)["step"] > run.steps_done:
                break
            kept += len(line)
        self.file.truncate(kept)

    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        if step.number % self.options.every == 0:
            losses = {"loss": step.loss, "losses": dict(step.losses)}
            self._write(
                step=step.number, epoch=step.epoch, **losses, learning_rate=step.learning_rate
            )

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        dev = evaluation.scores.as_dict()
        self._write(step=evaluation.step, epoch=evaluation.epoch, dev=dev, best=evaluation.best)

    @hookimpl
    def nerloom_run_end(self) -> None:
        self.file.close()

    def _write(self, **record: Any) -> None:
        self.file.write(json.dumps(record).encode() + b"\n")
        self.file.flush()

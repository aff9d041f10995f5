"""Event files for `tensorboard --logdir`."""

from torch.utils.tensorboard import SummaryWriter

from nerloom.api import Evaluation, Logger, Run, Step, hookimpl


class TensorBoard(Logger):
    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        # The purge hides the steps that a resumed or overwritten run takes again.
        self.writer = SummaryWriter(run.folder / self.options.folder, purge_step=run.steps_done + 1)

    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        self.writer.add_scalar("train/loss", step.loss, step.number)
        self.writer.add_scalar("train/learning_rate", step.learning_rate, step.number)

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        scores = evaluation.scores
        values = {f"dev/{name}": getattr(scores, name) for name in ("precision", "recall", "f1")}
        values |= {f"dev_f1/{label}": counts.f1 for label, counts in scores.labels.items()}
        for name, value in values.items():
            self.writer.add_scalar(name, value, evaluation.step)
        self.writer.flush()

    @hookimpl
    def nerloom_run_end(self) -> None:
        self.writer.close()

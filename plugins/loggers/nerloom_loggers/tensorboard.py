"""Event files for `tensorboard --logdir`."""

from torch.utils.tensorboard import SummaryWriter

from nerloom.api import Ending, Evaluation, Logger, Run, Step, hookimpl
from nerloom_loggers.scalars import of_ending, of_evaluation, of_step


class TensorBoard(Logger):
    """Writes each number at the step that it belongs to."""

    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        # The purge hides the steps that a resumed or overwritten run takes again.
        self.writer = SummaryWriter(run.folder / self.options.folder, purge_step=run.steps_done + 1)
        self.last_step = run.steps_done

    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        self.last_step = step.number
        self._write(of_step(step))

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        self._write(of_evaluation(evaluation))
        self.writer.flush()

    @hookimpl
    def nerloom_run_end(self, ending: Ending) -> None:
        self._write(of_ending(ending))
        self.writer.close()

    def _write(self, values: dict[str, float]) -> None:
        for name, value in values.items():
            self.writer.add_scalar(name, value, self.last_step)

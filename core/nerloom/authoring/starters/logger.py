from nerloom.api import Evaluation, Logger, Run, hookimpl


class StarterLogger(Logger):
    """Adds a line to its file after each epoch."""

    @hookimpl
    def nerloom_run_start(self, run: Run) -> None:
        self.path = run.folder / self.options.file
        if not run.steps_done:  # a resumed run adds to its file
            self.path.write_text("")

    @hookimpl
    def nerloom_evaluation(self, evaluation: Evaluation) -> None:
        with self.path.open("a") as file:
            print(evaluation.epoch, evaluation.scores.f1, file=file)

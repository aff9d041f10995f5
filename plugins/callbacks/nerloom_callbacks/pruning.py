"""Stops a run that falls behind."""

from nerloom.api import Callback, Evaluation


class Pruning(Callback):
    best_f1 = 0.0

    def after_evaluation(self, evaluation: Evaluation) -> None:
        self.best_f1 = max(self.best_f1, evaluation.scores.f1)
        if evaluation.epoch <= len(self.options.min_f1):
            self.should_stop = self.best_f1 < self.options.min_f1[evaluation.epoch - 1]

    def state_dict(self) -> float:
        return self.best_f1

    def load_state_dict(self, state: float) -> None:
        self.best_f1 = state

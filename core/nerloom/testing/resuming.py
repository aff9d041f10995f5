"""The check that a callback keeps its state through a checkpoint."""

from contextlib import suppress

from nerloom.contracts.component import Component
from nerloom.contracts.hooks import Step, hookimpl
from nerloom.contracts.parts import Logger
from nerloom.model.folder import SavedModel
from nerloom.testing.subject import Subject, require


class _Interrupter(Logger):
    @hookimpl
    def nerloom_step(self, step: Step) -> None:
        if step.number == 5:
            raise KeyboardInterrupt


def resuming(subject: Subject) -> None:
    subject.registry.add(Component("logger", "(interrupter)", _Interrupter))
    with suppress(KeyboardInterrupt):
        overrides = {"loggers": ["(interrupter)"], "training.checkpoint_minutes": 0}
        subject.train("resumed", overrides=overrides)
    subject.train("resumed", resume=True)
    resumed, unbroken = map(SavedModel.open, (subject.folder / "resumed", subject.saved))
    require(
        resumed.checksum() == unbroken.checksum(),
        "a resumed run ends with other weights. Keep state in `state_dict`",
    )

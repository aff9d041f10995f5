"""One training run, from assembling the model to scoring it on test."""

from functools import partial
from typing import Any

from nerloom.backends.loading import load
from nerloom.backends.torch.devices import peak_memory
from nerloom.backends.torch.weights import load_weights, save_weights
from nerloom.errors import log, plural
from nerloom.model import folder
from nerloom.model.assembly import Assembly
from nerloom.model.model import Model
from nerloom.model.pipeline import Pipeline
from nerloom.registry import Registry
from nerloom.scoring.calibration import Calibration
from nerloom.scoring.scores import NOTHING_LEARNED, Evaluation, Scores, compare, outcomes
from nerloom.specs.fingerprint import Fingerprint, fingerprint
from nerloom.specs.spec import Spec
from nerloom.training.data import TrainingData
from nerloom.training.learner import Learner, start_accelerator
from nerloom.training.loop import Loop, Progress
from nerloom.training.origin import Origin
from nerloom.training.preparation import Preparation
from nerloom.training.workspace import Workspace
from nerloom.versions import library_versions


class Trainer:
    def __init__(
        self,
        spec: Spec,
        data: TrainingData,
        workspace: Workspace,
        device: str,
        registry: Registry,
        origin: Origin | None = None,
    ) -> None:
        self.spec, self.data, self.workspace = spec, data, workspace
        self.device, self.registry, self.origin = device, registry, origin
        self.accelerator = start_accelerator(device, spec.training)
        self.assembly = origin.assembly(spec, data) if origin else Assembly(data.labels)
        self.options = origin.training(spec, self.assembly) if origin else spec.training.resolved()
        self.assembly.device = str(self.accelerator.device)
        self.init = origin and folder.checksum(origin.path)
        self.hashes = data.hashes()

    def run(self) -> Model:
        workspace, identity = self.workspace, self._fingerprint()
        workspace.check_same_run(identity, self.registry)
        model = None
        if workspace.finished():
            log.info(f"{workspace.out.path} has finished training already")
        else:
            model = self._train(identity)
        self.accelerator.wait_for_everyone()
        if self.accelerator.is_main_process:
            workspace.finish()
        self.accelerator.wait_for_everyone()
        return model or load(workspace.out.path, device=self.device, registry=self.registry)

    def _fingerprint(self) -> Fingerprint:
        """All that must be the same for a resumed run to end where an unbroken one would."""
        return fingerprint(
            self.spec.pipeline(),
            self.assembly.saved,
            **self.spec.decisive_settings(),
            data=list(self.hashes.values()),
            ids=self.data.ids_hash() if self.spec.of_kind("linker") else None,
            init=self.init,
            processes=self.accelerator.num_processes,
        )

    def _train(self, identity: Fingerprint) -> Model:
        spec, accelerator, path = self.spec, self.accelerator, self.workspace.path
        observers = self.registry.observers([choice.build() for choice in spec.of_kind("logger")])
        preparation = Preparation(spec, self.data, self.assembly, self.origin, accelerator.device)
        with accelerator.main_process_first():  # the others then find downloads and parses cached
            pipeline, network, epochs = preparation.run()
            examples = epochs.examples(1)
        self.data = preparation.data
        weights = sum(weight.numel() for weight in network.parameters() if weight.requires_grad)
        log.info(
            f"training {plural(weights, 'weight')} on {plural(len(examples), 'sentence')}, "
            f"on {accelerator.device.type}"
        )
        learner = Learner(network, examples, self.options, accelerator)
        if accelerator.is_main_process:
            self.workspace.begin(identity)
            if not self.workspace.checkpoint.exists():
                folder.save_components(path, self.assembly)
        accelerator.wait_for_everyone()

        def keep(progress: Progress) -> None:
            save_weights(network, path)
            folder.save_manifest(path, spec, self.assembly, self._record(progress))

        def finish(progress: Progress) -> Model:
            accelerator.wait_for_everyone()
            accelerator.unwrap_model(network, keep_fp32_wrapper=False)
            load_weights(network, path)
            return self._finish(pipeline, progress)

        observed = observers if accelerator.is_main_process else None
        score_dev = partial(self._score_dev, pipeline)
        loop = Loop(learner, epochs.examples, self.workspace, observed, score_dev, keep)
        return loop.run(spec.as_dict(), finish)

    def _evaluations(self, split: str, pipeline: Pipeline) -> dict[str, Evaluation]:
        documents, on_dev = self.data.held_out(split), self.data.train_on_dev
        return {
            name: gold.evaluate(
                pipeline.stream(documents[name]),
                trained_on_dev=on_dev,
                linked=pipeline.linked_gold(gold.documents),
            )
            for name, gold in self.data.gold(split, self.assembly.labels).items()
        }

    def _score_dev(self, pipeline: Pipeline) -> Scores | None:
        evaluations = list(self._evaluations("dev", pipeline).values())
        if len(evaluations) <= 1:
            return evaluations[0].scores if evaluations else None
        gold = [document for evaluation in evaluations for document in evaluation.gold]
        predicted = [document for evaluation in evaluations for document in evaluation.predicted]
        return compare(gold, predicted, trained_on_dev=False)

    def _finish(self, pipeline: Pipeline, progress: Progress) -> Model:
        dev = self._evaluations("dev", pipeline.up_to_network()).values()
        found = [
            o
            for evaluation in dev
            for o in outcomes(evaluation.gold, evaluation.predicted, strict=False)
        ]
        calibration = Calibration.fit(found) if found else None
        if calibration:
            pipeline = pipeline.calibrated(calibration)
        test = {name: t.scores.as_dict() for name, t in self._evaluations("test", pipeline).items()}
        record = self._record(progress) | {"finished": True, "test": test}
        record["calibration"] = calibration and calibration._asdict()
        scored = list(filter(None, [progress.dev, *test.values()]))
        if scored and not any(scores["f1"] for scores in scored):
            log.warning(
                f"the model's F1 is 0 after {plural(progress.step, 'step')}. {NOTHING_LEARNED}"
            )
        if self.accelerator.is_main_process:
            folder.save_manifest(self.workspace.path, self.spec, self.assembly, record)
        return Model(pipeline, self.spec.as_dict(), self.assembly.labels, record)

    def _record(self, progress: Progress) -> dict[str, Any]:
        plugins = {c.entry.distribution for c in self.spec.pipeline() if c.entry.distribution}
        return {
            "finished": False,
            "data_sha256": self.hashes,
            "init_sha256": self.init,
            "learning_rate": self.options.learning_rate,
            "seed": self.spec.training.seed,
            "device": self.accelerator.device.type,
            "versions": library_versions(sorted({"nerloom", *plugins})),
            "best_epoch": progress.best_epoch,
            "dev": progress.dev,
            "dev_f1": progress.dev_f1,
            "seconds": round(progress.seconds, 1),
            "peak_memory": peak_memory(self.accelerator.device),
            "test": {},
        }

"""One training run, from assembling the model to scoring it on test."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from accelerate.utils import set_seed

from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence
from nerloom.errors import log, plural
from nerloom.model import folder, stretches
from nerloom.model.assembly import Assembly
from nerloom.model.devices import peak_memory, tagging_precision
from nerloom.model.evaluation import report_inexpressible, run_trial
from nerloom.model.model import Model
from nerloom.model.network import Network
from nerloom.model.parsing import with_parses
from nerloom.model.pipeline import Pipeline, locate, words_of
from nerloom.model.runner import Example
from nerloom.registry import Registry
from nerloom.scoring.calibration import Calibration
from nerloom.scoring.scores import Scores, compare, outcomes
from nerloom.specs.spec import Spec
from nerloom.training.data import TrainingData
from nerloom.training.learner import Learner, start_accelerator
from nerloom.training.loop import Loop, Progress
from nerloom.training.origin import Origin
from nerloom.training.sentences import training_sentences
from nerloom.training.swapping import swapped_copies
from nerloom.training.workspace import Workspace

LIBRARIES = ("nerloom", "torch", "transformers", "torch-geometric", "accelerate")


class Job:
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
        self.assembly = origin.assembly(spec, data.labels) if origin else Assembly(data.labels)
        self.init = origin and folder.checksum(origin.path)
        self.hashes = data.hashes()

    def run(self) -> Model:
        accelerator, workspace = self.accelerator, self.workspace
        identity = self._identity()
        workspace.check_same_run(identity)
        if workspace.finished():
            log.info(f"{workspace.path} has finished training already")
            return folder.load(workspace.path, device=self.device, registry=self.registry)
        observers = self.registry.observers([choice.build() for choice in self.spec.loggers])
        with accelerator.main_process_first():  # the others then find downloads and parses cached
            pipeline, network, examples = self._assemble()
        learner = Learner(network, examples, self.spec.training, accelerator)
        if accelerator.is_main_process:
            workspace.begin(identity)
            if not workspace.checkpoint.exists():
                folder.save_components(workspace.path, self.assembly)
        accelerator.wait_for_everyone()

        def keep(progress: Progress) -> None:
            folder.save_weights(network, workspace.path)
            folder.save_manifest(workspace.path, self.spec, self.assembly, self._record(progress))

        observed = observers if accelerator.is_main_process else None
        loop = Loop(learner, workspace, observed, lambda: self._score_dev(pipeline), keep)
        progress = loop.run(self.spec.as_dict())
        accelerator.wait_for_everyone()
        accelerator.unwrap_model(network, keep_fp32_wrapper=False)
        folder.load_weights(network, workspace.path)
        return self._finish(pipeline, progress)

    def _identity(self) -> dict[str, Any]:
        """All that must be the same for a resumed run to end where an unbroken one would."""
        inputs = {"data": list(self.hashes.values()), "init": self.init}
        return self.spec.essence() | inputs | {"processes": self.accelerator.num_processes}

    def _assemble(self) -> tuple[Pipeline, Network, list[Example]]:
        spec, assembly, documents = self.spec, self.assembly, self.data.train
        # A missing extra or pretrained model must show before the parser's long work.
        for choice in spec.pipeline():
            if choice.slot not in assembly.saved:
                choice.entry.load().check(choice.options)
        set_seed(spec.training.seed)
        ready_split = [Sentence(words_of(d, row)) for d in documents for row in d.sentences or ()]
        segmenter = assembly.build(spec.segmenter, ready_split)
        aware = spec.training.merging == "aware"
        sentences: Sequence[Sentence]
        sentences = training_sentences(self.data, segmenter, assembly.labels, aware=aware)
        parser = assembly.build(spec.parser, sentences) if spec.parser else None
        sentences = with_parses(sentences, parser, cache=True)
        # Again, since a parser draws random numbers only when its cache is cold.
        set_seed(spec.training.seed)
        network = assembly.network(spec, sentences)
        network.precision = tagging_precision(self.accelerator.device, spec.training.precision)
        if self.origin:
            self.origin.load_weights(network, assembly)
        added = swapped_copies(sentences, spec.training.swap_mentions, spec.training.seed)
        copies = with_parses(added, parser, cache=True)
        refiners = [assembly.build(choice, sentences) for choice in spec.refiners]
        pipeline = Pipeline(segmenter, parser, network, refiners)

        report_inexpressible("train", documents, pipeline)
        for split in ("dev", "test"):
            held_out = [d for corpus in self.data.held_out(split).values() for d in corpus]
            report_inexpressible(split, held_out, pipeline)
            self._parse_ahead(held_out, pipeline)
        examples = [
            network.prepare(replace(stretch, spans=network.decoder.expressible(stretch.spans)))
            for sentence in [*sentences, *copies]
            for stretch in stretches.cut(sentence)
        ]
        weights = sum(weight.numel() for weight in network.parameters() if weight.requires_grad)
        log.info(
            f"training {plural(weights, 'weight')} on {plural(len(examples), 'sentence')}, "
            f"on {self.accelerator.device.type}"
        )
        return pipeline, network, examples

    @staticmethod
    def _parse_ahead(documents: Sequence[Document], pipeline: Pipeline) -> None:
        """A sentence that cannot be parsed must stop the run now, not after its last epoch."""
        if pipeline.parser:
            rows = ((d, row) for d in documents for row in locate(d, pipeline.segmenter))
            with_parses([Sentence(words_of(*row)) for row in rows], pipeline.parser, cache=True)

    def _score_dev(self, pipeline: Pipeline) -> Scores | None:
        gold, predicted = self._tag_dev(pipeline)
        return compare(gold, predicted, trained_on_dev=False) if gold else None

    def _tag_dev(self, pipeline: Pipeline) -> tuple[list[Document], list[Document]]:
        trials = [
            run_trial(pipeline, gold, self.data.annotated(name), False, False)
            for name, gold in self.data.held_out("dev").items()
        ]
        gold = [document for trial in trials for document in trial.gold]
        return gold, [document for trial in trials for document in trial.predicted]

    def _finish(self, pipeline: Pipeline, progress: Progress) -> Model:
        path = self.workspace.path
        dev = outcomes(*self._tag_dev(replace(pipeline, refiners=())), strict=False)
        calibration = Calibration.fit(dev) if dev else None
        pipeline, on_dev = replace(pipeline, calibration=calibration), self.data.train_on_dev
        test = {
            name: run_trial(
                pipeline, gold, self.data.annotated(name), False, on_dev
            ).scores.as_dict()
            for name, gold in self.data.held_out("test").items()
        }
        record = self._record(progress) | {"finished": True, "test": test}
        record["calibration"] = calibration and calibration._asdict()
        if self.accelerator.is_main_process:
            folder.save_manifest(path, self.spec, self.assembly, record)
            self.workspace.checkpoint.unlink()
        return Model(pipeline, self.spec.as_dict(), self.assembly.labels, record)

    def _record(self, progress: Progress) -> dict[str, Any]:
        plugins = sorted(
            {c.entry.distribution for c in self.spec.pipeline() if c.entry.distribution}
        )
        return {
            "finished": False,
            "data_sha256": self.hashes,
            "init_sha256": self.init,
            "seed": self.spec.training.seed,
            "device": self.accelerator.device.type,
            "versions": {name: version(name) for name in (*LIBRARIES, *plugins)},
            "best_epoch": progress.best_epoch,
            "dev": progress.dev,
            "dev_f1": progress.dev_f1,
            "seconds": round(progress.seconds, 1),
            "peak_memory": peak_memory(self.accelerator.device),
            "test": {},
        }

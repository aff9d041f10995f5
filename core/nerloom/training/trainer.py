"""One training run, from top to bottom: fit, build, loop, calibrate, score and save."""

from collections.abc import Mapping, Sequence
from typing import Any

from accelerate import Accelerator
from accelerate.utils import set_seed
from torch import Tensor

from nerloom.backends.loading import load
from nerloom.backends.torch.devices import peak_memory
from nerloom.backends.torch.network import Network
from nerloom.backends.torch.weights import load_weights, save_weights
from nerloom.contracts.parts import PipelineStep
from nerloom.documents.sentence import Sentence
from nerloom.errors import log, plural
from nerloom.model import folder, windows
from nerloom.model.builder import Builder
from nerloom.model.evaluating import report_inexpressible
from nerloom.model.model import Model
from nerloom.model.parsing import with_parses
from nerloom.model.saving import Recipe
from nerloom.model.steps import Recognising
from nerloom.registry import Registry
from nerloom.scoring.scores import NOTHING_LEARNED
from nerloom.specs.fingerprint import Fingerprint, digest, fingerprint
from nerloom.specs.spec import Spec
from nerloom.training import fine_tuning, held_out
from nerloom.training.base_model import BaseModel
from nerloom.training.data import TrainingData
from nerloom.training.epochs import Epochs
from nerloom.training.learner import Learner, room_for_weights, start_accelerator
from nerloom.training.loop import Loop
from nerloom.training.objective import Objective
from nerloom.training.rates import fine_tuning_factors
from nerloom.training.sentences import ready_split_sentences, training_sentences
from nerloom.training.swapping import swapped_copies
from nerloom.training.teacher import TEACHER, without_doubts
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
        base: BaseModel | None = None,
    ) -> None:
        self.spec, self.data, self.workspace = spec, data, workspace
        self.device, self.registry, self.base = device, registry, base
        self.accelerator: Accelerator = start_accelerator(device, spec.training)
        self.builder = base.builder(spec, data) if base else Builder(data.labels)
        self.builder.device = str(self.accelerator.device)
        self.base_checksum = base and base.saved.checksum()
        self.hashes = data.hashes()
        plugins = {c.entry.distribution for c in spec.decisive_choices() if c.entry.distribution}
        self.versions = library_versions(sorted({"nerloom", *plugins}))

    def run(self) -> Model:
        workspace, accelerator, identity = self.workspace, self.accelerator, self._fingerprint()
        workspace.check_same_run(identity, self.registry)
        model = None
        if workspace.finished():
            log.info(f"{workspace.out.path} has finished training already")
        else:
            model = self._train(identity)
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            workspace.finish()
        accelerator.wait_for_everyone()
        return model or load(workspace.out.path, device=self.device, registry=self.registry)

    def _train(self, identity: Fingerprint) -> Model:
        spec, builder, accelerator = self.spec, self.builder, self.accelerator
        path, is_main = self.workspace.path, accelerator.is_main_process
        observers = self.registry.observers([choice.build() for choice in spec.of_kind("logger")])

        with accelerator.main_process_first():  # the others then find downloads and parses cached
            self._check_components()
            early, data, sentences = self._segment_and_parse()
            network = self._build_network(sentences)
            late = builder.after_network(spec, [s for s in sentences if s.corpus != TEACHER])
            epochs = self._epochs(network, sentences)
            factors, priors = self._inherit(self.base, network, epochs) if self.base else ({}, {})
            examples = epochs.examples(1)
        recognising = Recognising(network, builder.labels)
        early = early[:1] if spec.parses_only_to_teach() else early
        steps = [*early, recognising, *late]
        self._describe(network, data, len(examples))
        objective = Objective(network, spec, self.registry, builder.labels)
        sizes = epochs.sizes(len(examples))
        learner = Learner(objective, examples, spec.training, accelerator, sizes, factors)
        if is_main:
            self.workspace.begin(identity)
            if not self.workspace.checkpoint.exists():
                folder.save_components(path, builder)
        accelerator.wait_for_everyone()

        loop = Loop(learner, self.workspace, observers if is_main else None)
        with loop.observed(spec.as_dict()) as test_scores:
            for epoch in loop.remaining_epochs():
                loop.train_epoch(epoch, examples if epoch == 1 else epochs.examples(epoch))
                with objective.evaluating():
                    is_best = loop.record_epoch(epoch, held_out.dev_scores(data, steps))
                    if is_best and is_main:
                        save_weights(network, path)
                        folder.save_manifest(path, spec, builder, self._record(loop))
                loop.checkpoint()

            accelerator.wait_for_everyone()
            load_weights(network, path)
            recognising.calibration = held_out.calibrate(data, [*early, recognising], priors)
            test = held_out.evaluations(data, "test", steps)
            test_scores |= {name: evaluation.scores for name, evaluation in test.items()}
            record = self._record(loop) | {
                "finished": True,
                "test": {name: scores.as_dict() for name, scores in test_scores.items()},
                "calibration": {k: line._asdict() for k, line in recognising.calibration.items()},
            }
            _warn_if_unlearned(record, loop.progress.step)
            if is_main:
                folder.save_manifest(path, spec, builder, record)
        return Model(
            steps, spec.as_dict(), record, Recipe(self.workspace.out.path.resolve(), spec, builder)
        )

    def _check_components(self) -> None:
        """A missing extra or pretrained model must show before the parser's long work."""
        for choice in self.spec.decisive_choices():
            if choice.slot not in self.builder.saved:
                choice.check_paths()
                choice.load().check(choice.options)

    def _segment_and_parse(self) -> tuple[list[PipelineStep], TrainingData, list[Sentence]]:
        """Dev and test too: a sentence that cannot be parsed must stop the run now."""
        spec, builder = self.spec, self.builder
        aware = spec.training.merging == "aware"
        set_seed(spec.training.seed)
        steps = builder.segmenting(spec, ready_split_sentences(self.data))
        data = self.data.prepared_by(steps)
        sentences = training_sentences(data, builder.labels, aware=aware)
        if parsing := builder.parsing(spec, sentences):
            steps += parsing
            data = data.prepared_by(steps)
            sentences = training_sentences(data, builder.labels, aware=aware, report=False)
        return steps, data, sentences

    def _build_network(self, sentences: Sequence[Sentence]) -> Network:
        seed = self.spec.training.seed
        # The base model's own seed would give new layers the weights that its old ones began with.
        set_seed(int(digest([seed, self.base_checksum])[:8], 16) if self.base else seed)
        network = Network.of(self.spec, self.builder, sentences)
        with room_for_weights():
            return network.placed(self.accelerator.device, self.spec.training.precision)

    def _epochs(self, network: Network, sentences: Sequence[Sentence]) -> Epochs:
        options, parser = self.spec.training, self.builder.parser
        gold = [sentence for sentence in sentences if sentence.corpus != TEACHER]
        taught = [without_doubts(sentence) for sentence in sentences if sentence.corpus == TEACHER]
        copies = swapped_copies(gold, options.swap_mentions, options.seed)
        gold += with_parses(copies, parser, cache=True)
        gold, taught = ([w for s in own for w in windows.cut(s)] for own in (gold, taught))
        return Epochs(gold, network, self.builder.segmenter, parser, options, taught)

    def _inherit(
        self, base: BaseModel, network: Network, epochs: Epochs
    ) -> tuple[dict[Tensor, float], Mapping[str, Any]]:
        """Start from the base model. Returns the factors of the rate, and the prior calibration."""
        labels, options = self.builder.labels, self.spec.training
        with room_for_weights():
            old = fine_tuning.network_of(base).placed(self.accelerator.device, "fp32")
        grown = fine_tuning.inherit(network, self.spec, labels, old, base)
        anew = list(network.decoder.parameters()) if grown is None else grown
        if anew and options.epochs == base.spec.training.epochs:
            epochs.repeats = fine_tuning.repeats_for_new_labels(len(epochs.sentences), options)
        if unannotated := set(labels) - set(self.data.labels):
            fine_tuning.rehearse_labels(unannotated, old, epochs, labels)
        only_new = set(self.data.labels).isdisjoint(base.saved.manifest["labels"])
        factors = fine_tuning_factors(network, anew, slow=bool(grown and unannotated) and only_new)
        return factors, {} if grown is None else base.saved.calibration

    def _describe(self, network: Network, data: TrainingData, n_examples: int) -> None:
        report_inexpressible("train", data.train, network.decoder)
        for split in ("dev", "test"):
            documents = [d for corpus in data.held_out(split).values() for d in corpus]
            report_inexpressible(split, documents, network.decoder)
        weights = sum(weight.numel() for weight in network.parameters() if weight.requires_grad)
        log.info(
            f"training {plural(weights, 'weight')} on {plural(n_examples, 'sentence')}, "
            f"on {self.accelerator.device.type}"
        )

    def _fingerprint(self) -> Fingerprint:
        """All that must be the same for a resumed run to end where an unbroken one would."""
        choices = self.spec.decisive_choices()
        return fingerprint(
            choices,
            [c.slot for c in choices if c.slot in self.builder.saved and not c.overridden],
            **self.spec.decisive_settings(),
            data=list(self.hashes.values()),
            ids=self.data.ids_hash() if self.spec.of_kind("linker") else None,
            init=self.base_checksum,
            processes=self.accelerator.num_processes,
        )

    def _record(self, loop: Loop) -> dict[str, Any]:
        return {
            "finished": False,
            "data_sha256": self.hashes,
            "init_sha256": self.base_checksum,
            "learning_rate": self.spec.training.learning_rate,
            "seed": self.spec.training.seed,
            "device": self.accelerator.device.type,
            "versions": self.versions,
            "best_epoch": loop.progress.best_epoch,
            "dev": loop.progress.dev,
            "dev_f1": loop.progress.dev_f1,
            "seconds": round(loop.progress.seconds, 1),
            "peak_memory": peak_memory(self.accelerator.device),
            "test": {},
        }


def _warn_if_unlearned(record: Mapping[str, Any], steps: int) -> None:
    scored = list(filter(None, [record["dev"], *record["test"].values()]))
    if scored and not any(scores["f1"] for scores in scored):
        log.warning(f"the model's F1 is 0 after {plural(steps, 'step')}. {NOTHING_LEARNED}")

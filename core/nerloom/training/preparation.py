"""A new model's pipeline, fitted on the training data, and the examples that it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from accelerate.utils import set_seed

from nerloom.backends.torch.devices import tagging_precision
from nerloom.backends.torch.network import Network
from nerloom.backends.torch.weights import load_weights
from nerloom.documents.sentence import Sentence
from nerloom.model import windows
from nerloom.model.assembly import Assembly, assemble
from nerloom.model.limits import report_inexpressible
from nerloom.model.parsing import with_parses
from nerloom.model.pipeline import Pipeline
from nerloom.model.segmenting import Segmenting
from nerloom.model.steps import Parsing, Step
from nerloom.specs.spec import Spec
from nerloom.training.data import TrainingData
from nerloom.training.epochs import Epochs
from nerloom.training.learner import room_for_weights
from nerloom.training.origin import Origin, with_own_mentions
from nerloom.training.sentences import ready_split_sentences, training_sentences
from nerloom.training.swapping import swapped_copies


@dataclass
class Preparation:
    spec: Spec
    data: TrainingData
    """Its documents gain their words and parses as the pipeline grows."""
    assembly: Assembly
    origin: Origin | None
    device: torch.device

    def run(self) -> tuple[Pipeline, Network, Epochs]:
        # A missing extra or pretrained model must show before the parser's long work.
        for choice in self.spec.pipeline():
            if choice.slot not in self.assembly.saved:
                choice.check_paths()
                choice.entry.load().check(choice.options)
        set_seed(self.spec.training.seed)
        pipeline = assemble(self.spec, self.assembly, self._network, self._sentences_after)
        report_inexpressible("train", self.data.train, self.network.decoder)
        for split in ("dev", "test"):
            held_out = [d for corpus in self.data.held_out(split).values() for d in corpus]
            report_inexpressible(split, held_out, self.network.decoder)
        return pipeline, self.network, self._epochs(pipeline)

    def _sentences_after(self, steps: Sequence[Step]) -> Sequence[Sentence]:
        if not steps:
            return ready_split_sentences(self.data)
        # Dev and test too: a sentence that cannot be parsed must stop the run now, not at its end.
        self.data = self.data.through(Pipeline(steps).prepared)
        aware = self.spec.training.merging == "aware"
        self.sentences = training_sentences(
            self.data, self.assembly.labels, aware=aware, report=len(steps) == 1
        )
        return self.sentences

    def _network(self, sentences: Sequence[Sentence]) -> Network:
        # Again, since a parser draws random numbers only when its cache is cold.
        set_seed(self.spec.training.seed)
        self.network = Network.of(self.spec, self.assembly, sentences)
        self.network.precision = tagging_precision(self.device, self.spec.training.precision)
        if self.origin:
            load_weights(self.network, self.origin.path, decoder="decoder" in self.assembly.saved)
        with room_for_weights():
            return self.network.to(self.device)

    def _epochs(self, pipeline: Pipeline) -> Epochs:
        options, network = self.spec.training, self.network
        parser = next((step.parser for step in pipeline.of_type(Parsing)), None)
        copies = swapped_copies(self.sentences, options.swap_mentions, options.seed)
        sentences = [*self.sentences, *with_parses(copies, parser, cache=True)]
        sentences = [stretch for sentence in sentences for stretch in windows.cut(sentence)]
        if unannotated := set(self.assembly.labels) - set(self.data.labels):
            sentences = with_own_mentions(sentences, network, unannotated)
        (segmenting,) = pipeline.of_type(Segmenting)
        return Epochs(sentences, network, segmenting.segmenter, parser, options)

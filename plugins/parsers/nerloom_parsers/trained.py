"""A nerloom model with the head `dependencies`, as the parser of another model."""

from collections.abc import Sequence

from nerloom.api import Parse, Parser, Setup, load_parser
from nerloom_parsers import BUNDLED, BiomedicalOptions


class TrainedParser(Parser):
    def __init__(self, options: BiomedicalOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        # The bundled one is quick on a CPU, where it needs no torch.
        device = setup.device if options.model else "cpu"
        self.loaded = load_parser(options.model or BUNDLED, device)
        self.version, self.cache_key = self.loaded.version, self.loaded.cache_key

    def parse(self, sentences: Sequence[Sequence[str]]) -> Sequence[Parse]:
        return self.loaded.parse(sentences)

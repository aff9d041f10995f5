"""The BiGRU's half without torch: words to numbers."""

from collections import Counter
from collections.abc import Sequence

from nerloom.api import Features, Portable, Sentence, Setup
from nerloom_encoders import BiGRUOptions

UNKNOWN = 0


class Vocabulary(Portable):
    """Numbers the words that training saw often enough."""

    @classmethod
    def fit(cls, options: BiGRUOptions, sentences: Sequence[Sentence]) -> list[str]:
        counts = Counter(form for sentence in sentences for form in _forms(sentence, options))
        return [form for form, count in counts.most_common() if count >= options.min_count]

    def __init__(self, options: BiGRUOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.vocabulary = {form: index for index, form in enumerate(setup.fitted, UNKNOWN + 1)}

    def prepare(self, sentence: Sentence) -> Features:
        return {"ids": [self.vocabulary.get(f, UNKNOWN) for f in _forms(sentence, self.options)]}


def _forms(sentence: Sentence, options: BiGRUOptions) -> Sequence[str]:
    return [word.lower() for word in sentence.words] if options.lowercase else sentence.words

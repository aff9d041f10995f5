from collections.abc import Sequence

from nerloom.api import Parse, Parser


class StarterParser(Parser):
    """Makes a chain of each sentence."""

    def parse(self, sentences: Sequence[Sequence[str]]) -> list[Parse]:
        return [
            Parse(
                pos=["X" if word.isalnum() else "PUNCT" for word in words],
                heads=[0, *range(len(words) - 1)],  # the root is its own head
                relations=["root"] + [self.options.relation] * (len(words) - 1),
            )
            for words in sentences
        ]

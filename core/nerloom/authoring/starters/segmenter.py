import re

from nerloom.api import Offsets, Segmenter


class StarterSegmenter(Segmenter):
    """Finds the words of each line."""

    def segment(self, text: str) -> list[list[Offsets]]:
        word = re.compile(self.options.word)
        lines = (word.finditer(text, *line.span()) for line in re.finditer(".+", text))
        sentences = ([found.span() for found in line] for line in lines)
        return [words for words in sentences if words]

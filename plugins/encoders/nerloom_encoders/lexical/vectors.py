"""Static word vectors from a transformer's table of wordpieces, kept as one byte a value."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nerloom.api import NerloomError
from nerloom_encoders.tokenizer import WordSplitter

TABLE = "vectors.npy"
# Each column has a standard deviation of 1, so a byte reaches four of them either way.
STEPS = 32


class StaticVectors:
    """A word's vector is the mean of its pieces'. Only a new model needs torch and transformers."""

    def __init__(self, model: str, width: int, saved: Path | None) -> None:
        self.splitter = WordSplitter.load(saved) if saved else WordSplitter.of(model)
        if saved:
            try:
                self.table = np.load(saved / TABLE)
            except (OSError, ValueError, EOFError) as error:
                message = f"{saved / TABLE}: damaged or missing ({error}). Copy the model again."
                raise NerloomError(message) from None
        else:
            self.table = _principal_components(model, self.splitter.size, width)

    def of(self, word: str) -> NDArray[np.int8]:
        pieces = self.splitter.split(word)
        if len(pieces) == 1:
            return self.table[pieces[0]]
        total = np.add.reduce(self.table.take(pieces, axis=0), dtype=np.float32)
        return np.rint(total / max(len(pieces), 1)).astype(np.int8)

    def save(self, folder: Path) -> None:
        self.splitter.save(folder)
        np.save(folder / TABLE, self.table)


def _principal_components(model: str, n_pieces: int, width: int) -> NDArray[np.int8]:
    from nerloom_encoders import pretrained

    network = pretrained.load_network(model, pretrained.load_config(model))
    table = network.get_input_embeddings().weight.detach().numpy()[:n_pieces]
    if width > min(table.shape):
        raise NerloomError(f"encoder.vector_width: {model} has at most {min(table.shape)}.")
    components = np.linalg.svd(table - table.mean(0), full_matrices=False)[0][:, :width]
    return np.rint(STEPS * components / components.std()).clip(-127, 127).astype(np.int8, order="C")

from typing import Any

from torch import Tensor

from nerloom.api import Callback, NerloomError


class RDrop(Callback):
    def loss(self, batch: Any, scores: Any) -> Tensor:
        """The second pass's own loss, plus alpha * (KL(p || q) + KL(q || p)) / 2."""
        losses, again = self.network.losses(batch)
        n_words = batch.word_mask.shape[1]
        p, q = (_log_probabilities(each)[:, :n_words] for each in (scores, again))
        divergence = ((p.exp() - q.exp()) * (p - q)).sum(-1) / 2
        return sum(losses.values()) + self.options.alpha * (divergence * batch.word_mask).sum()


def _log_probabilities(scores: Any) -> Tensor:
    """[B, W, tags]. A CRF gives its emissions first, with a position past the last word."""
    logits = scores if isinstance(scores, Tensor) else scores[0]
    if logits.ndim != 3:
        raise NerloomError("rdrop needs a decoder that scores each word's tags, such as softmax.")
    return logits.float().log_softmax(-1)

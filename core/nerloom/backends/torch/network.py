"""The trainable stages in a row: encoder, mixers, pooling to words, heads."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nerloom.backends.torch import onednn, recurrent
from nerloom.backends.torch.devices import is_out_of_memory, tagging_precision
from nerloom.contracts.stages import Decoder, Encoder, Head, Mixer, Stage
from nerloom.documents.sentence import Sentence
from nerloom.model.builder import Builder
from nerloom.model.runner import Batch, Example, Runner
from nerloom.specs.spec import Spec


class Network(nn.Module, Runner):
    """The stages on torch."""

    def __init__(
        self,
        encoder: Encoder,
        mixers: Sequence[Mixer],
        decoder: Decoder,
        heads: Sequence[Head] = (),
        pooling: str = "first",
    ) -> None:
        super().__init__()
        self.pool = {"first": _first_piece, "mean": _mean_of_pieces}[pooling]
        if encoder.context_free:  # so each word is one piece
            self.pool = _only_piece
        self.encoder = encoder
        self.mixers = nn.ModuleList(mixers)
        self.decoder: Decoder = decoder
        self.heads, self.auxiliary = heads, nn.ModuleList(heads)
        self.stages: Sequence[Stage] = [encoder, *mixers, decoder, *heads]
        self.precision: torch.dtype | None = None
        """The half precision to tag in, if any."""
        # Tells the device, even when no stage has weights.
        self.anchor = nn.Buffer(torch.empty(0), persistent=False)
        recurrent.keep_out_of_fp16(self)

    @classmethod
    def of(cls, spec: Spec, builder: Builder, sentences: Sequence[Sentence] = ()) -> "Network":
        """A spec's stages, fitted on these sentences unless the builder has them saved."""
        stages, place = builder.stages(spec, sentences), len(spec.of_kind("encoder", "mixer"))
        return cls(stages[0], stages[1:place], stages[place], stages[place + 1 :], spec.pooling)

    def collate(self, examples: Sequence[Example]) -> Batch[Tensor]:
        """Some examples as tensors on the network's device."""
        return self._tensors(self.arrays(examples))

    def placed(self, device: torch.device, precision: str) -> "Network":
        """On a device, where it tags in the precision that suits a spec's `training.precision`."""
        self.precision = tagging_precision(device, precision)
        return self.to(device)

    def states(self, batch: Batch[Tensor]) -> Iterator[Tensor]:
        """Of the encoder, then of each mixer: [B, P, width]"""
        yield (states := self.encoder(batch.piece_mask, batch.inputs[0]))
        for mixer, inputs in zip(self.mixers, batch.inputs[1:], strict=False):
            yield (states := mixer(states, batch.piece_mask, inputs))

    def words(self, batch: Batch[Tensor]) -> Tensor:
        """The states that the heads read: [B, W, width]"""
        *_, states = self.states(batch)
        return self.pool(states, batch)

    def scores(self, batch: Batch[Tensor]) -> Any:
        """What the decoder gives."""
        return self.decoder(self.words(batch), batch.word_mask, batch.inputs[1 + len(self.mixers)])

    def forward(self, batch: Batch[Tensor]) -> Tensor:
        """The whole loss, summed over the batch."""
        first, *others = self.losses(batch)[0].values()
        return sum(others, first)

    def losses(self, batch: Batch[Tensor]) -> tuple[dict[Stage, Tensor], Any]:
        """The weighted loss of each stage that has one, and the decoder's scores."""
        states, mask = list(self.states(batch)), batch.word_mask
        words = self.pool(states[-1], batch)
        losses: dict[Stage, Tensor] = {}
        scores = []
        heads: list[Head] = [self.decoder, *self.heads]
        for head, inputs in zip(heads, batch.inputs[len(states) :], strict=True):
            scores.append(head(words, mask, inputs))
            losses[head] = head.loss_weight * head.loss(scores[-1], mask, inputs)
        for stage, output, inputs in zip(self.stages, states, batch.inputs, strict=False):
            if hasattr(type(stage), "loss"):  # a method, and not a layer that has this name
                losses[stage] = cast(Any, stage).loss(output, batch.piece_mask, inputs)
        return losses, scores[0]

    def run(self, batch: Batch[NDArray[Any]]) -> Any:
        return self._infer(self.scores, batch)

    def run_head(self, batch: Batch[NDArray[Any]]) -> Any:
        return self._infer(lambda b: self.parsing_head(self.words(b), b.word_mask, {}), batch)

    @torch.no_grad()
    def _infer(self, compute: Callable[[Batch[Tensor]], Any], batch: Batch[NDArray[Any]]) -> Any:
        if self.training:
            self.eval()
        kind = self.anchor.device.type
        halved = torch.autocast(kind, self.precision, enabled=self.precision is not None)
        try:
            with halved, onednn.fastest_on(kind):
                scores = compute(self._tensors(batch))
        except RuntimeError as error:
            if is_out_of_memory(error):
                raise MemoryError(error) from None
            raise
        return self.as_arrays(scores)

    @staticmethod
    def as_arrays(scores: Any) -> Any:
        """A decoder's scores as its `decode` takes them."""
        return _array(scores) if isinstance(scores, Tensor) else tuple(map(_array, scores))

    def _tensors(self, batch: Batch[NDArray[Any]]) -> Batch[Tensor]:
        device = self.anchor.device

        def moved(array: NDArray[Any]) -> Tensor:
            return torch.as_tensor(array).to(device, non_blocking=device.type == "cuda")

        inputs = [{name: moved(a) for name, a in arrays.items()} for arrays in batch.inputs]
        masks = moved(batch.piece_mask), moved(batch.word_mask)
        return Batch(*masks, moved(batch.first_pieces), list(inputs))


def _only_piece(states: Tensor, batch: Batch[Tensor]) -> Tensor:
    return states


def _first_piece(states: Tensor, batch: Batch[Tensor]) -> Tensor:
    """[B, P, D] -> [B, W, D]"""
    return nn.functional.embedding(batch.first_pieces, states.flatten(0, 1))


def _mean_of_pieces(states: Tensor, batch: Batch[Tensor]) -> Tensor:
    """[B, P, D] -> [B, W, D]"""
    mask, firsts = batch.piece_mask, batch.first_pieces.flatten()
    begins = torch.zeros_like(mask, dtype=torch.int64).flatten()
    begins = begins.scatter(0, firsts, torch.ones_like(firsts)).view_as(mask)
    word_ids = begins.cumsum(1).unsqueeze(-1) - 1
    # A last column of ones sums to each word's number of pieces.
    values = torch.cat([states, torch.ones_like(states[..., :1])], dim=-1) * mask.unsqueeze(-1)
    sums = torch.zeros_like(values).scatter_add(1, word_ids.expand_as(values), values)
    sums = sums[:, : batch.word_mask.shape[1]]
    return sums[..., :-1] / sums[..., -1:].clamp(min=1)


def _array(tensor: Tensor) -> NDArray[Any]:
    return (tensor.float() if tensor.is_floating_point() else tensor).numpy(force=True)

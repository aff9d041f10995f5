"""The CRF against pytorch-crf, on 32 sentences of 40 words."""

import pytest
import torch
from torchcrf import CRF as Reference

from nerloom.api import Setup
from nerloom_decoders import CRFOptions
from nerloom_decoders.crf.lattice import viterbi
from nerloom_decoders.crf.network import CRF

pytestmark = pytest.mark.parametrize("n_tags", [3, 17])


@pytest.fixture
def batches(n_tags, device):
    torch.manual_seed(0)
    return [
        (
            torch.randn(32, 40, n_tags, device=device, requires_grad=True),
            torch.randint(n_tags, (32, 40), device=device),
            torch.ones(32, 40, dtype=torch.bool, device=device),
        )
        for _ in range(200)
    ]


@pytest.fixture
def ours(n_tags, device):
    return CRF(CRFOptions(), Setup(width=1, labels=list(map(str, range(n_tags // 2))))).to(device)


@pytest.fixture
def theirs(n_tags, device):
    return Reference(n_tags, batch_first=True).to(device)


@pytest.mark.parametrize("name", ["peer: pytorch-crf", "nerloom"])
def test_loss(race, name, n_tags, batches, ours, theirs):
    def own(batch):
        emissions, tags, mask = batch
        ours.loss(ours.lattice(emissions, mask), mask, {"tags": tags}).backward()

    work = own if name == "nerloom" else lambda batch: theirs(*batch).backward()
    race(f"CRF loss and backward, {n_tags} tags: batches a second", name, work, batches)


@pytest.mark.parametrize("name", ["peer: pytorch-crf", "nerloom", "nerloom, with scored spans"])
@torch.no_grad()
def test_decoding(race, name, n_tags, batches, ours, theirs):
    def lattice(batch):
        return [part.numpy(force=True) for part in ours.lattice(batch[0], batch[2])]

    work = {
        "peer: pytorch-crf": lambda batch: theirs.decode(batch[0], batch[2]),
        "nerloom": lambda batch: viterbi(*lattice(batch)).tolist(),
        "nerloom, with scored spans": lambda b: ours.decode(lattice(b), b[2].numpy(force=True)),
    }[name]
    race(f"CRF decoding, {n_tags} tags: batches a second", name, work, batches)

import pytest
import torch
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from helpers import build


@pytest.mark.parametrize(("name", "layer"), [("bilstm", torch.nn.LSTM), ("bigru", torch.nn.GRU)])
def test_it_equals_torchs_packed_bidirectional_layer(name, layer):
    mixer = build("mixer", name, {"hidden": 3}, width=4).eval()
    reference = layer(4, 3, batch_first=True, bidirectional=True)
    leftward = {f"{name}_reverse": w for name, w in mixer.leftward.state_dict().items()}
    reference.load_state_dict(mixer.rightward.state_dict() | leftward)
    states, lengths = torch.randn(3, 5, 4), torch.tensor([5, 3, 1])
    mask = torch.arange(5) < lengths.unsqueeze(1)
    expected, _ = pad_packed_sequence(
        reference(pack_padded_sequence(states, lengths, True))[0], True
    )
    torch.testing.assert_close(mixer(states, mask, {})[mask], expected[mask])

"""A torch network's weights, in a model's folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from nerloom.backends.torch.network import Network
from nerloom.errors import NerloomError
from nerloom.model.folder import COMPONENTS, FITTED, WEIGHTS, saving


def save_weights(network: Network, folder: Path) -> None:
    # Copies, because safetensors refuses views of shared memory, as a GRU's weights are on CUDA.
    weights = {
        name: w.to("cpu", copy=True).contiguous() for name, w in network.state_dict().items()
    }
    with saving(folder / WEIGHTS) as draft:
        save_file(weights, draft)
        # safetensors makes its files private, which would keep colleagues from loading the model.
        draft.chmod((folder / COMPONENTS / FITTED).stat().st_mode)


def load_weights(network: Network, folder: Path) -> None:
    try:
        network.load_state_dict(load_file(folder / WEIGHTS))
    except (OSError, RuntimeError, SafetensorError) as error:
        raise NerloomError(f"{folder / WEIGHTS}: damaged, or not this model's: {error}") from error

"""A torch network's weights, in a model's folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from nerloom.backends.torch.devices import choose_device, tagging_precision
from nerloom.backends.torch.network import Network
from nerloom.errors import NerloomError
from nerloom.model.assembly import Assembly
from nerloom.model.folder import COMPONENTS, FITTED, WEIGHTS, saving
from nerloom.specs.spec import Spec


def load_network(assembly: Assembly, spec: Spec, folder: Path, device: str) -> Network:
    where, network = choose_device(device), Network.of(spec, assembly)
    load_weights(network, folder)
    network.precision = tagging_precision(where, spec.training.precision)
    return network.to(where).eval()


def save_weights(network: Network, folder: Path) -> None:
    # Copies, because safetensors refuses views of shared memory, as a GRU's weights are on CUDA.
    weights = {
        name: w.to("cpu", copy=True).contiguous() for name, w in network.state_dict().items()
    }
    with saving(folder / WEIGHTS) as draft:
        save_file(weights, draft)
        # safetensors makes its files private, which would keep colleagues from loading the model.
        draft.chmod((folder / COMPONENTS / FITTED).stat().st_mode)


def load_weights(network: Network, folder: Path, *, decoder: bool = True) -> None:
    try:
        weights = load_file(folder / WEIGHTS)
        if not decoder:
            weights = {name: w for name, w in weights.items() if not name.startswith("decoder.")}
            weights |= network.decoder.state_dict(prefix="decoder.")
        network.load_state_dict(weights)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise NerloomError(f"{folder / WEIGHTS}: damaged, or not this model's: {error}") from error

"""LoRA (Hu et al. 2022) by peft. A model saves its adapters, and names the network under them."""

import hashlib
import json
from pathlib import Path
from typing import Any

from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn

from nerloom.api import NerloomError
from nerloom_encoders import TransformerOptions, pretrained

FILE = "base.json"


class Adapted:
    """A frozen pretrained network, with a trainable low-rank term beside each linear layer."""

    def __init__(self, options: TransformerOptions, saved: Path | None) -> None:
        expected = _read(saved / FILE) if saved else {}
        # A folder is sought where it was in training, and then as the spec names it.
        folders = [Path(name) for name in (expected.get("model"), options.model) if name]
        model = next((str(path.resolve()) for path in folders if path.is_dir()), options.model)
        try:
            config = pretrained.load_config(model, revision=options.revision)
        except NerloomError as error:
            if not saved:
                raise
            raise NerloomError(
                f"{saved} holds only LoRA adapters, and needs the model under them, "
                f"{expected['model']}, which cannot be loaded. An export of it needs none."
            ) from error
        self.network = pretrained.load_network(model, config, options.revision, whole=True)
        self.base = {"model": model, "sha256": _digest(self.network)}
        if saved and self.base["sha256"] != expected["sha256"]:
            raise NerloomError(
                f"{model} has other weights than the LoRA adapters in {saved} were trained on. "
                "Put those back, or train again with a `revision` that fixes them."
            )
        assert options.lora
        settings = LoraConfig(
            r=options.lora,
            lora_alpha=2 * options.lora,
            target_modules="all-linear",
            exclude_modules=r"pooler\..*" if getattr(self.network, "pooler", None) else None,
        )
        inject_adapter_in_model(settings, self.network)
        self.leaving_out = self.network.register_state_dict_post_hook(_leave_out_base)
        self.network.register_load_state_dict_pre_hook(_keep_base)

    def merge(self) -> None:
        """Add each adapter to its layer's weights, so that it costs no more time."""
        for name, layer in list(self.network.named_modules()):
            if isinstance(layer, LoraLayer):
                layer.merge()
                self.network.set_submodule(name, layer.get_base_layer())
        self.leaving_out.remove()

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(json.dumps(self.base), "utf-8")


def _is_adapter(name: str) -> bool:
    return ".lora_" in name


def _read(path: Path) -> dict[str, str]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise NerloomError(f"{path}: damaged or missing ({error}). Copy the model again.") from None


def _digest(network: nn.Module) -> str:
    digest = hashlib.sha256()
    for name, weight in sorted(network.named_parameters()):
        if not name.startswith("pooler"):  # which is unused, and may start random
            digest.update(weight.detach().contiguous().numpy().data)
    return digest.hexdigest()


def _leave_out_base(network: nn.Module, state: dict[str, Any], prefix: str, *_: Any) -> None:
    for name in list(state):
        if name.startswith(prefix) and not _is_adapter(name):
            del state[name]


def _keep_base(network: nn.Module, state: dict[str, Any], prefix: str, *_: Any) -> None:
    for child_name, child in network.named_children():
        for name, weight in child.state_dict(prefix=f"{prefix}{child_name}.").items():
            if not _is_adapter(name):
                state[name] = weight

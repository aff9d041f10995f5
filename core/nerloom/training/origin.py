"""The saved model that a run goes on from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerloom.data.reading import PathName
from nerloom.errors import NerloomError, log
from nerloom.model import folder
from nerloom.registry import Registry
from nerloom.specs.spec import Spec

if TYPE_CHECKING:
    from nerloom.model.assembly import Assembly
    from nerloom.model.network import Network


@dataclass(frozen=True)
class Origin:
    path: Path
    manifest: Mapping[str, Any]
    spec: Mapping[str, Any]
    """With the defaults of any options that are newer than the model."""

    @classmethod
    def at(cls, model: PathName, registry: Registry) -> "Origin":
        path = folder.find(model)
        manifest = folder.read_manifest(path)
        if "export" in manifest:
            raise NerloomError(f"{path}: an export cannot train. Give --init the trained model.")
        return cls(path, manifest, folder.respecify(path, manifest, (), registry)[0].essence())

    def check(self, spec: Spec, out: Path) -> None:
        if out.resolve() == self.path.resolve():
            raise NerloomError(f"{out}: --init reads this folder. Choose another --out.")
        for slot in ("encoder", "mixers"):
            if spec.as_dict()[slot] != self.spec[slot]:
                raise NerloomError(
                    f"the spec differs from {self.path} in its {slot}. "
                    "Leave the spec out to use the model's own."
                )

    def assembly(self, spec: Spec, labels: Collection[str]) -> "Assembly":
        """Takes over the encoder and mixers, and the decoder too if it fits."""
        from nerloom.model.assembly import Assembly

        known = self.manifest["labels"]
        stages = [spec.encoder, *spec.mixers]
        if spec.decoder.as_dict() == self.spec["decoder"] and set(labels) <= set(known):
            stages, labels = [*stages, spec.decoder], known
        else:
            log.warning(f"the decoder starts anew, as {self.path} has another, or other labels.")
        fitted = folder.read_fitted(self.path)
        saved = {choice.slot: fitted[choice.slot] for choice in stages}
        return Assembly(list(labels), saved, self.path / folder.COMPONENTS)

    def load_weights(self, network: "Network", assembly: "Assembly") -> None:
        folder.load_weights(network, self.path, decoder="decoder" in assembly.saved)

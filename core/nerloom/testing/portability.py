"""The checks that a model is the same elsewhere: in another process, and once exported."""

import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Any
from unittest.mock import Mock, patch

from nerloom.backends.export.export import export, unportable
from nerloom.backends.loading import load
from nerloom.errors import how_to_install, log
from nerloom.specs.spec import load_spec
from nerloom.testing.corpus import EXTREMES, tiny_corpus
from nerloom.testing.subject import Subject, mentions, require, same_tags


def hashing(subject: Subject) -> None:
    """Python salts `hash` anew in each process. Here it is salted anew for the plugin alone."""
    texts = [document.text for document in tiny_corpus()]
    expected = load(subject.saved, device="cpu", registry=subject.registry).tag(texts)
    packages = {cls.__module__.partition(".")[0] for cls in subject.entry.load().__mro__}
    packages -= {"abc", "builtins", "nerloom", "torch"}
    salted = Mock(side_effect=_salted)
    with ExitStack() as patches:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in packages and "hash" not in vars(module):
                patches.enter_context(patch.object(module, "hash", salted, create=True))
        tagged = load(subject.saved, device="cpu", registry=subject.registry).tag(texts)
    same = not salted.called or same_tags(expected, tagged)
    require(same, "`hash()` gives other numbers in each process. Use `zlib.crc32`")


def exporting(subject: Subject) -> None:
    """A stage with methods of its own and no `portable` class makes no claim to export."""
    (stage,) = load_spec(subject.spec, subject.registry).of_kind(subject.kind)
    if half := stage.entry.component.portable:
        require(not unportable(stage), str(unportable(stage)))
    if isinstance(half, str):
        _require_no_torch(half)
    if any(map(unportable, stage.with_inner())):
        return
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        log.warning(f"the export was not checked, as that needs onnx. {how_to_install('onnx')}")
        return
    out = subject.folder / "export"
    export(subject.saved, out, check=tiny_corpus(), registry=subject.registry)
    models = (load(path, device="cpu", registry=subject.registry) for path in (subject.saved, out))
    original, exported = (mentions(model.tag(EXTREMES[:-1])) for model in models)
    require(original == exported, "the export tags odd text differently")


def _require_no_torch(half: str) -> None:
    script = (
        f"import pkgutil, sys; sys.path[:] = {sys.path!r}; sys.modules['torch'] = None; "
        f"pkgutil.resolve_name({half!r})"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    reason = done.stderr.strip().rpartition("\n")[2]
    require(not done.returncode, f"{half} does not import without torch: {reason}")


def _salted(value: Any) -> int:
    return hash((value, "salt")) if _has_text(value) else hash(value)


def _has_text(value: Any) -> bool:
    if isinstance(value, tuple | frozenset):
        return any(map(_has_text, value))
    return isinstance(value, str | bytes)

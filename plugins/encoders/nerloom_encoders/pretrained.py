"""Loads Hugging Face encoders, old repositories such as BioBERT's included."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForTextEncoding,
    AutoTokenizer,
    BertConfig,
    PreTrainedConfig,
)

from nerloom.api import NerloomError

log = logging.getLogger("nerloom")

# Otherwise, loading a .bin file from the Hub asks the Hub to convert that repository.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")

# For every network's `from_pretrained`. With `use_kernels`, which is on by default, loading and
# each change of mode may fetch compiled code from the Hub and run it.
SAFE_LOADING: dict[str, Any] = {
    "dtype": torch.float32,
    "trust_remote_code": False,
    "use_kernels": False,
}
# A config may say how its author ran the model, such as with an attention kernel from the Hub.
PLAIN_RUNNING = {
    "_attn_implementation": None,
    "output_attentions": False,
    "output_hidden_states": False,
    "return_dict": True,
}
USUAL_LENGTH = 512


def load_config(name: str, option: str = "model", revision: str | None = None) -> Any:
    """A model's config. `option` is the one to blame if it cannot be had."""
    with _loading(name, option, revision):
        values, _ = PreTrainedConfig.get_config_dict(name, revision=revision)
        if not values:
            raise OSError("it has no config.json")
        if "model_type" not in values:  # only BERT predates that key
            config = BertConfig.from_dict(values)
        else:
            config = AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
    config.update(PLAIN_RUNNING)
    return config


def load_tokenizer(
    name: str, config: Any, lowercase: bool | None, revision: str | None = None
) -> Any:
    """A model's tokenizer, set to split a lone word as it would in running text."""
    settings = {
        "config": config,
        "revision": revision,
        "add_prefix_space": True,
        "trust_remote_code": False,
    }
    with _loading(name):
        tokenizer = AutoTokenizer.from_pretrained(name, **settings)
        if len(tokenizer) <= len(tokenizer.all_special_tokens):
            raise OSError("it has no tokenizer files")
        lowercases = getattr(tokenizer, "do_lower_case", None)
        # With no tokenizer config, transformers lowercases even for a cased model.
        if lowercase is None and lowercases:
            lowercase = not _is_cased(tokenizer.get_vocab())
        if lowercase not in (None, lowercases):
            tokenizer = AutoTokenizer.from_pretrained(name, do_lower_case=lowercase, **settings)
    # A tokenizer with no class of its own, such as ModernBERT's, ignores that setting.
    if isinstance(first_step := tokenizer.backend_tokenizer.pre_tokenizer, ByteLevel):
        first_step.add_prefix_space = True
    return tokenizer


def load_saved(folder: Path) -> Any:
    """A network yet without weights, from the config that `save_pretrained` left in a folder."""
    config = load_config(str(folder))
    with _loading(str(folder)):
        return _kind(config).from_config(config, dtype=torch.float32, trust_remote_code=False)


def load_network(
    name: str, config: Any, revision: str | None = None, *, whole: bool = False
) -> Any:
    """A model's pretrained network, in fp32 and without its heads. `whole` allows no gaps."""
    with _loading(name):
        network, report = _kind(config).from_pretrained(
            name, config=config, revision=revision, output_loading_info=True, **SAFE_LOADING
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            lack = f"{name} lacks {len(missing)} weights, such as {missing[0]}"
            if whole:
                raise OSError(lack)
            log.warning(f"{lack}: they start random.")
    return network


def longest_input(config: Any, tokenizer: Any) -> int:
    """How many pieces the model takes at once, special tokens included."""
    positions = getattr(config, "max_position_embeddings", -1)
    if positions < 0:  # relative positions, as in T5 and XLNet, have no limit
        positions = USUAL_LENGTH
    with torch.device("meta"):
        network = _kind(config).from_config(config, trust_remote_code=False)
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    # RoBERTa's positions start after its padding index.
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1
    return min(positions, tokenizer.model_max_length)


def _kind(config: Any) -> Any:
    """Of a model such as T5, only the encoder is wanted."""
    has_encoder = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    return AutoModelForTextEncoding if has_encoder else AutoModel


def _is_cased(vocabulary: dict[str, int]) -> bool:
    capitalised = sum(piece.isalpha() and piece != piece.lower() for piece in vocabulary)
    return capitalised > len(vocabulary) / 100


@contextmanager
def hushed() -> Iterator[None]:
    """Without progress bars, and the report on unused heads."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)


@contextmanager
def _loading(name: str, option: str = "model", revision: str | None = None) -> Iterator[None]:
    """Turn a failure into a message."""
    try:
        with hushed():
            yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        which = f"{name!r} at the revision {revision!r}" if revision else repr(name)
        raise NerloomError(
            f"the model {which} cannot be loaded ({reason}). Check the name and the connection, "
            f"or name another model or a folder with --set encoder.{option}=NAME."
        ) from error

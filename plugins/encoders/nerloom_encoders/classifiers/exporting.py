"""From a transformer under a softmax to a token classifier."""

import json
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from nerloom.api import NerloomError
from nerloom_encoders import pretrained
from nerloom_encoders.classifiers import heads


def write(stages: Sequence[Any], folder: Path) -> None:
    """Saves the classifier, then holds what transformers loads from the folder against ours."""
    try:
        with pretrained.hushed():
            _classifier(stages).save_pretrained(folder)
            _save_tokenizer(stages[0], folder)
            saved = AutoModelForTokenClassification.from_pretrained(
                folder, **pretrained.SAFE_LOADING
            )
            outputs = {row: row for row in range(saved.config.num_labels)}
            heads.check_agreement(stages, saved, AutoTokenizer.from_pretrained(folder), outputs)
    except Exception as error:  # each library reports a full disk its own way
        reason = str(error).strip().partition("\n")[0].removesuffix(".")
        raise NerloomError(f"nothing was written for transformers: {reason}.") from error


@torch.no_grad()
def _classifier(stages: Sequence[Any]) -> Any:
    encoder, *mixers, decoder = stages
    config = deepcopy(encoder.network.config)
    config.id2label = dict(enumerate(decoder.tags))
    config.label2id = dict(decoder.tag_ids)
    if heads.has_dense_head(config):
        config.classifier_bias = True
        config.classifier_activation = mixers[0].options.activation if mixers else "linear"
    elif mixers:
        raise NerloomError(
            f"a classifier on {config.model_type} has no place for the mixer 'dense'"
        )
    classifier = AutoModelForTokenClassification.from_config(config, dtype=torch.float32)
    base, ours = classifier.base_model, encoder.network.state_dict()
    base.load_state_dict({name: ours[name] for name in base.state_dict()})

    weight, bias = decoder.linear.weight, decoder.linear.bias
    if mixers:
        classifier.head.dense.load_state_dict(mixers[0].linear.state_dict())
    elif heads.has_dense_head(config):
        # The head cannot be left out. So its dense layer undoes the scale and shift of the
        # encoder's last norm, its own norm then changes nothing, and the last layer redoes them.
        norm = base.final_norm
        classifier.head.dense.weight.copy_(torch.diag(1 / norm.weight))
        classifier.head.dense.bias.copy_(-heads.bias_of(norm) / norm.weight)
        weight, bias = heads.absorbing(decoder.linear, norm)
    heads.last_layer(classifier).load_state_dict({"weight": weight, "bias": bias})
    return classifier


def _save_tokenizer(encoder: Any, folder: Path) -> None:
    """As the general class, since a model's own would rebuild it from its default settings."""
    is_exact = encoder.options.spacing == "exact"
    splitter = encoder.splitter.unspaced() if is_exact else encoder.splitter
    splitter.save(folder)
    added = splitter.tokenizer.get_added_tokens_decoder()
    roles = {
        "pad_token": [encoder.padding],
        "unk_token": [encoder.unknown],
        "cls_token": encoder.prefix[:1],
        "sep_token": encoder.suffix[:1],
    }
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "add_prefix_space": not is_exact,
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": encoder.room + len(encoder.prefix) + len(encoder.suffix),
        **{role: added[n].content for role, ids in roles.items() for n in ids if n in added},
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings, indent=2) + "\n", "utf-8")

"""From a token classifier to a spec and its weights."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, PreTrainedConfig

from nerloom.api import ForeignModel, NerloomError
from nerloom_encoders import pretrained
from nerloom_encoders.classifiers import heads
from nerloom_encoders.classifiers.tags import Tagset
from nerloom_encoders.tokenizer import WordSplitter

# A tag that the model's scheme lacks scores this far below its stand-in. It is then never chosen,
# and further training can still learn it.
HANDICAP = 10.0
# The beginnings of weights that checkpoints carry and no token classifier uses.
UNUSED = ("pooler", "cls", "lm_head", "position_ids")


def read(source: str, revision: str | None, tags: Sequence[str] | None) -> ForeignModel:
    model = str(Path(source).resolve()) if Path(source).is_dir() else source
    with _refusing(source):
        config = _config(model, revision)
        if tags is not None and len(tags) != config.num_labels:
            raise NerloomError(f"it has {config.num_labels} outputs, and --tags names {len(tags)}")
        tagset = Tagset(tags or [str(name) for _, name in sorted(config.id2label.items())])
        classifier = _classifier(model, config, revision)
        settings = {"config": config, "revision": revision, "trust_remote_code": False}
        tokenizer = AutoTokenizer.from_pretrained(model, **settings)
        encoder = {"name": "transformer", "model": model, "revision": revision}
        encoder |= _tokenizing(tokenizer, model, revision)
    mixers = []
    if heads.has_dense_head(config):
        activation = config.classifier_activation
        mixers = [{"name": "dense", "activation": activation, "epsilon": config.norm_eps}]
    decoder = {"name": "softmax", "scheme": tagset.scheme}
    return ForeignModel(
        spec={"encoder": encoder, "mixers": mixers, "decoder": decoder},
        labels=tagset.labels,
        fill=partial(_fill, source, classifier, tokenizer, tagset),
    )


def _config(model: str, revision: str | None) -> Any:
    values, _ = PreTrainedConfig.get_config_dict(model, revision=revision)
    if values.get("auto_map"):
        raise NerloomError("it comes with code of its own, which nerloom never runs")
    kinds = values.get("architectures")
    if kinds and not any(kind.endswith("TokenClassification") for kind in kinds):
        raise NerloomError(
            f"it is a {kinds[0]}, not a token classifier. To train a tagger on it, name it as "
            "`encoder.model` in a spec"
        )
    return pretrained.load_config(model, revision=revision)


def _classifier(model: str, config: Any, revision: str | None) -> Any:
    classifier, report = AutoModelForTokenClassification.from_pretrained(
        model, config=config, revision=revision, output_loading_info=True, **pretrained.SAFE_LOADING
    )
    if missing := sorted(report["missing_keys"]):
        raise NerloomError(f"it lacks weights that a token classifier has, such as {missing[0]}")
    extra = [key for key in report["unexpected_keys"] if set(key.split(".")).isdisjoint(UNUSED)]
    if extra:
        raise NerloomError(f"it has layers that a token classifier lacks, such as {min(extra)}")
    return classifier


def _tokenizing(tokenizer: Any, model: str, revision: str | None) -> dict[str, Any]:
    """The encoder's options that split text as this tokenizer does, and so as the model learned."""
    lowercase = getattr(tokenizer, "do_lower_case", None)
    word = heads.PROBE[0]
    spaced = WordSplitter.of(model, lowercase, revision).split(word)
    adds_space = tokenizer.encode(word, add_special_tokens=False) == spaced
    return {"lowercase": lowercase, "spacing": "text" if adds_space else "exact"}


@torch.no_grad()
def _fill(
    source: str, classifier: Any, tokenizer: Any, tagset: Tagset, stages: Sequence[Any]
) -> None:
    """The encoder has loaded its own weights."""
    _, *mixers, decoder = stages
    with _refusing(source):
        last = heads.last_layer(classifier)
        weight, bias = last.weight, heads.bias_of(last)
        for dense in mixers:
            dense.linear.weight.copy_(classifier.head.dense.weight)
            dense.linear.bias.copy_(heads.bias_of(classifier.head.dense))
            weight, bias = heads.absorbing(last, classifier.head.norm)
        own = {}
        for row, tag in enumerate(decoder.tags):
            output = tagset.output_for(tag)
            decoder.linear.weight[row] = weight[output]
            decoder.linear.bias[row] = bias[output]
            if tagset.has(tag):
                own[row] = output
            else:
                decoder.linear.bias[row] -= HANDICAP
        heads.check_agreement(stages, classifier, tokenizer, own)


@contextmanager
def _refusing(source: str) -> Iterator[None]:
    try:
        with pretrained.hushed():
            yield
    except Exception as error:  # each library that reads a damaged file raises its own kind
        # Advice on loading an encoder is no use here, so its cause is given instead.
        cause = error.__cause__ if isinstance(error, NerloomError) and error.__cause__ else error
        reason = str(cause).strip().partition("\n")[0].removesuffix(".")
        raise NerloomError(f"{source} cannot be imported: {reason}.") from error

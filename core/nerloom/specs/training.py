"""The `training` section of a spec."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
)

from nerloom.contracts.component import Options
from nerloom.errors import suggest
from nerloom.specs.choice import Choice

NEW_RATE, PRETRAINED_RATE = 1e-3, 3e-5
# Rates up to this suit pretrained weights, and only higher ones suit a new encoder.
FINE_TUNING_LIMIT = 1e-4

# All of `torch.optim` that takes plain steps on dense weights of any shape. Named here so that a
# spec is checked without importing torch.
OPTIMIZERS = (
    "adadelta", "adafactor", "adagrad", "adam", "adamax", "adamw", "asgd", "nadam", "radam",
    "rmsprop", "rprop", "sgd",
)  # fmt: skip

Augmentation = Literal["mentions", "terms", "capitals", "title_case", "notes"]


class TrainingOptions(Options):
    """How the model is trained."""

    epochs: PositiveInt = 10
    """Passes over the training data."""
    batch_size: PositiveInt = 32
    """Sentences in a batch. Several processes share each batch between them."""
    accumulate: PositiveInt = 1
    """Gradient accumulation: the batches in one optimiser step."""
    optimizer: str | dict[str, Any] = "adamw"
    """An optimiser of `torch.optim` by name, with any arguments: `{name: sgd, momentum: 0.9}`."""
    learning_rate: PositiveFloat = NEW_RATE
    """The peak learning rate of new weights."""
    pretrained_learning_rate: PositiveFloat | None = None
    """The peak learning rate of pretrained weights. Unset, it is `learning_rate` if that is at
    most 1e-4, and else 3e-5."""
    layer_decay: float = Field(1, gt=0, le=1)
    """Layer-wise learning rate decay: each pretrained layer's rate over that of the one above."""
    warmup: float = Field(0.1, ge=0, le=1)
    """The fraction of steps over which the learning rate warms up from zero."""
    decay: Literal["linear", "cosine", "none"] = "linear"
    """The schedule by which the learning rate falls to zero after the warm-up."""
    weight_decay: NonNegativeFloat = 0.01
    """The optimiser's weight decay, on matrices only."""
    clip: PositiveFloat | None = 1.0
    """Gradient clipping: the maximum norm, or null for none."""
    swap_mentions: NonNegativeInt = 0
    """Copies to add of each sentence with mentions, each swapped for another of its label."""
    augment: dict[Augmentation, NonNegativeFloat] = Field(default={})
    """Data augmentation: changed copies to add to each epoch, as a fraction of its sentences.
    `mentions` swaps mentions for others, and `terms` for names that the `terms` mixer knows.
    `capitals` and `title_case` change the case. `notes` makes short phrases and lists."""
    adversarial: NonNegativeFloat = 0
    """Adversarial training: learn each batch again, with its embeddings perturbed by this norm in
    the direction that raises the loss. A step then takes twice as long."""
    average: float = Field(0, ge=0, lt=1)
    """Score and save an exponential moving average of the weights, with this decay at each step,
    such as 0.999. With 0 there is none."""
    callbacks: Annotated[list[Choice], "callback"] = Field(default=[])
    """Plugins that change training: they may add to the loss, or stop the run."""
    patience: PositiveInt | None = None
    """Early stopping: stop after this many epochs without a better dev F1."""
    train_on_dev: bool = False
    """Train on train plus dev, and keep the last epoch instead of the best."""
    merging: Literal["aware", "plain", "apart"] = "aware"
    """How corpora with different labels merge. `aware` teaches nothing about a label where it is
    not annotated. `plain` teaches that it is absent there. `apart` is plain, with each corpus's
    labels kept apart as `CORPUS/LABEL`."""
    passes: dict[str, NonNegativeFloat] = Field(default={})
    """How often an epoch goes through each corpus, if not once. Part of a pass favours sentences
    with mentions. At 0 a corpus is only scored, and its dev and test documents stay held out."""
    teacher_epochs: float = Field(0.5, gt=0, le=1)
    """The fraction of the epochs, from the first, over which a teacher's text is spread."""
    teacher_passes: PositiveInt = 1
    """How often those epochs go through that text in all."""
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    """`auto` is bf16 on CUDA devices that have it, fp16 on other CUDA devices, else fp32."""
    compile: bool = False
    """Pass the encoder and mixers through `torch.compile`, which pays off in long runs on a GPU."""
    checkpoint_minutes: NonNegativeFloat = 10
    """The time between checkpoints inside an epoch. Each epoch also ends with one."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The random seed of the initial weights, the batches and dropout."""

    @field_validator("optimizer")
    @classmethod
    def _known_optimizer(cls, value: str | dict[str, Any]) -> str | dict[str, Any]:
        arguments = {"name": value} if isinstance(value, str) else dict(value)
        name = str(arguments.pop("name", "adamw")).lower()
        if name not in OPTIMIZERS:
            raise ValueError(f"unknown optimiser. {suggest(name, OPTIMIZERS).rstrip('.')}")
        if arguments.keys() & {"lr", "weight_decay"}:
            raise ValueError("set training.learning_rate and training.weight_decay instead")
        return {"name": name, **arguments} if arguments else name

    def resolved(self) -> "TrainingOptions":
        """With the rate of pretrained weights filled in."""
        rate = self.pretrained_learning_rate or self.implied_pretrained_rate()
        return self.model_copy(update={"pretrained_learning_rate": rate})

    def implied_pretrained_rate(self) -> float:
        return self.learning_rate if self.learning_rate <= FINE_TUNING_LIMIT else PRETRAINED_RATE

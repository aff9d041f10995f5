import json
import signal
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

import nerloom
from helpers import NERLOOM, TINY_SPEC, run, wait_until
from nerloom import Document, Entity, NerloomError, Registry
from nerloom.api import Component, Logger, Mixer, hookimpl
from nerloom.specs.training import TrainingOptions
from nerloom.training.schedule import epoch_steps, rate_factor

NO_DROPOUT = {"encoder.dropout": 0, "decoder.dropout": 0, "training.epochs": 1}


def train(out, overrides=(), **settings):
    return nerloom.train(
        TINY_SPEC, "sample", out=out, overrides=overrides, device="cpu", **settings
    )


def weights(folder):
    return torch.cat([w.flatten() for w in load_file(folder / "weights.safetensors").values()])


def records(folder):
    return list(map(json.loads, (folder / "metrics.jsonl").read_text().splitlines()))


@pytest.fixture
def spec(file):
    return file("spec.yaml", json.dumps(TINY_SPEC))


def test_a_seed_reproduces_a_run(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(tmp_path / name, {"training.seed": seed, "training.epochs": 1})
    assert torch.equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not torch.equal(weights(tmp_path / "a"), weights(tmp_path / "c"))


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_to_the_same_weights(cli, spec, tmp_path, how):
    command = ["train", spec, "--data", "sample", "--device", "cpu", "--set", "training.epochs=4"]
    command += ["--set", "training.checkpoint_minutes=0", "--out"]
    log = tmp_path / "broken/metrics.jsonl"
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    with subprocess.Popen(
        [*NERLOOM, *command, "broken"], preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: log.exists() and log.read_bytes().count(b"\n") >= 13)
        process.send_signal(how)
    assert process.returncode != 0

    assert "resuming after step" in cli(*command, "broken", "--resume").err
    cli(*command, "whole")
    assert torch.equal(weights(tmp_path / "broken"), weights(tmp_path / "whole"))
    assert records(tmp_path / "broken") == records(tmp_path / "whole")


# torch's store would listen on every interface. It shares this one instead, which is on loopback.
LAUNCH_ON_LOOPBACK = """
import os, socket, sys
from accelerate.commands.accelerate_cli import main
from torch.distributed import TCPStore

os.environ["GLOO_SOCKET_IFNAME"] = socket.if_indextoname(1)
server = socket.create_server(("127.0.0.1", 0))
host, port = server.getsockname()
store = TCPStore(host, port, is_master=True, multi_tenant=True, master_listen_fd=server.detach())
sys.argv[1:1] = ["launch", f"--main_process_ip={host}", f"--main_process_port={port}"]
main()
"""


@pytest.mark.slow
def test_two_processes_learn_what_one_does(spec, tmp_path):
    launch = [sys.executable, "-c", LAUNCH_ON_LOOPBACK, "--multi_gpu", "--num_processes=2"]
    command = ["train", spec, "--data", "sample", "--device", "cpu", "--out", tmp_path / "two"]
    command += [f"--set={key}={value}" for key, value in NO_DROPOUT.items()]
    out = run(*launch, "-m", "nerloom", *command, timeout=200)
    train(tmp_path / "one", NO_DROPOUT)

    assert json.loads((tmp_path / "two/run.json").read_text())["nerloom_run"]["processes"] == 2
    assert out.count("test split") == 1
    torch.testing.assert_close(
        weights(tmp_path / "two"), weights(tmp_path / "one"), atol=2e-3, rtol=0
    )


def test_accumulated_batches_equal_one_large_batch(tmp_path):
    once = NO_DROPOUT | {"training.epochs": 3}
    train(tmp_path / "large", once | {"training.batch_size": 280})
    train(tmp_path / "parts", once | {"training.batch_size": 70, "training.accumulate": 4})
    large, parts = (
        [r["loss"] for r in records(tmp_path / n) if "loss" in r] for n in ("large", "parts")
    )
    assert len(large) == 3 and parts == pytest.approx(large, rel=1e-4)


def test_an_epoch_has_each_sentence_once_in_batches_of_like_length():
    lengths = [number * 7 % 100 for number in range(1000)]
    batches = [batch for (batch,) in epoch_steps(lengths, TrainingOptions(batch_size=20), 1)]
    assert sorted(index for batch in batches for index in batch) == list(range(1000))
    assert all(lengths[batch[-1]] - lengths[batch[0]] <= 1 for batch in batches)


@pytest.mark.parametrize(
    ("decay", "after"),
    [("linear", [1, 2 / 3, 1 / 3]), ("cosine", [1, 0.75, 0.25]), ("none", [1] * 3)],
)
def test_the_rate_warms_up_and_decays(decay, after):
    options = TrainingOptions(warmup=0.4, decay=decay)
    assert [rate_factor(step, 5, options) for step in range(5)] == pytest.approx([0.5, 1, *after])


def test_pretrained_weights_have_their_own_rate(bert, tmp_path):
    encoder = {"name": "transformer", "model": str(bert)}
    train(tmp_path, {"encoder": encoder, "training.pretrained_learning_rate": 1e-9})
    key = "encoder.layer.0.output.dense.weight"
    after = load_file(tmp_path / "weights.safetensors")
    torch.testing.assert_close(
        after[f"encoder.network.{key}"], load_file(bert / "model.safetensors")[key]
    )
    assert after["decoder.linear.weight"].abs().max() > 32**-0.5  # the bound of its initial values


def test_the_best_epoch_is_kept_and_patience_ends_the_run(tmp_path):
    gout = Document("", "gout", [Entity(0, 4, "X")])
    never = Document("", "rest", [Entity(0, 2, "X")])
    overrides = {"training.warmup": 0, "training.decay": "none"}
    for name, more in {"long": {"epochs": 9, "patience": 2}, "one": {"epochs": 1}}.items():
        settings = overrides | {f"training.{key}": value for key, value in more.items()}
        nerloom.train(
            TINY_SPEC, train=[gout] * 4, dev=[never], out=tmp_path / name, overrides=settings
        )
    assert records(tmp_path / "long")[-1]["epoch"] == 3
    assert torch.equal(weights(tmp_path / "long"), weights(tmp_path / "one"))


def test_training_on_dev_shows_in_the_protocol(tmp_path):
    model = train(tmp_path, {"training.train_on_dev": True, "training.epochs": 1})
    assert records(tmp_path)[-1]["step"] == 11  # 280 + 42 sentences in batches of 32
    assert model.evaluate("sample").protocol["trained_on_dev"] is True


@pytest.mark.parametrize(("merging", "labels"), [("plain", ["X", "Y"]), ("apart", ["a/X", "b/Y"])])
def test_merged_corpora_are_each_scored_on_their_own_labels(cli, spec, file, merging, labels):
    for name, content in {"a": "gout\tB-X\n", "b": "rats\tB-Y\n"}.items():
        file(f"{name}/train.conll", f"{content}\n{content}too\tO\n\n" * 100)
        file(f"{name}/test.conll", f"{content}now\tO\n" + "\nrats\tO\nnow\tO\n" * (name == "a"))
    cli("train", spec, "--data=a", "--data=b", "--out=m", f"--set=training.merging={merging}")
    model = nerloom.load("m")
    assert model.labels == labels
    assert [scores["f1"] for scores in model.training["test"].values()] == [1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["crf", "softmax", "span"])
@pytest.mark.parametrize(("merging", "found"), [("aware", ["zinc", "gout"]), ("plain", ["gout"])])
def test_a_label_is_not_unlearned_where_it_is_not_annotated(
    file, tmp_path, decoder, merging, found
):
    file("diseases/train.conll", "zinc\tO\nfor\tO\ngout\tB-Disease\n\n" * 600)
    file("both/train.conll", "zinc\tB-Chemical\nfor\tO\ngout\tB-Disease\n\n" * 150)
    corpora = [tmp_path / "diseases", tmp_path / "both"]
    overrides = {"decoder": decoder, "training.merging": merging}
    model = nerloom.train(TINY_SPEC, corpora, out=tmp_path / "m", overrides=overrides)
    assert [entity.text for entity in model.tag("zinc for gout").entities] == found


def test_merging_trains_on_no_sentence_that_any_corpus_holds_out(cli, spec, file):
    file("a/train.conll", "gout\tB-X\n\nflu\tB-X\n-\tO\nlike\tO\n")
    file("b/train.conll", "pox\tB-X\n")
    file("b/test.jsonl", '{"text": "flu-like", "entities": [[0, 3, "X"]]}')
    err = cli("train", spec, "--data=a", "--data=b", "--out=m").err
    assert "left out 1 training sentence found" in err and "weights on 2 sentences" in err


def test_a_loss_that_is_not_finite_keeps_the_last_good_model(tmp_path):
    steps = []

    class Counter(Logger):
        @hookimpl
        def nerloom_step(self, step):
            steps.append(step.number)

    class Overflow(Mixer):
        width = 32

        def forward(self, states, mask, inputs):
            return states * (torch.inf if len(steps) == 12 and self.training else 1)

    registry = Registry()
    registry.add(Component("mixer", "overflow", Overflow))
    registry.add(Component("logger", "counter", Counter))
    with pytest.raises(NerloomError, match=r"not finite at step 13.* keeps the model of epoch 1"):
        train(tmp_path, {"mixers": ["overflow"], "loggers": ["counter"]}, registry=registry)
    assert weights(tmp_path).isfinite().all()
    assert nerloom.load(tmp_path, registry=registry).training["finished"] is False


@pytest.mark.slow
def test_out_is_never_overwritten_unasked(cli, spec, file, tmp_path):
    command = ["train", spec, "--data", "sample", "--set", "training.epochs=1", "--out"]
    file("papers/draft.txt", "precious")
    assert "holds other files" in cli(*command, "papers", "--overwrite").err
    assert cli(*command, "m").status == 0
    before = weights(tmp_path / "m")
    assert "--overwrite" in cli(*command, "m").err
    assert (
        "differs in training.seed" in cli(*command, "m", "--resume", "--set", "training.seed=1").err
    )
    assert "finished training already" in cli(*command, "m", "--resume").err
    assert torch.equal(weights(tmp_path / "m"), before)
    assert cli(*command, "m", "--overwrite", "--set", "training.seed=1").status == 0
    assert not torch.equal(weights(tmp_path / "m"), before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--train absent.conll", "absent.conll: no such file"),
        ("--data sample --labels Diseas=X", "Did you mean 'Disease'?"),
        ("--data sample --device cuda", "Give --device cpu"),
        (
            "--data sample --set encoder=transformer --set encoder.model=./absent",
            "cannot be loaded",
        ),
        ("--data sample --set parser=stanza", 'pip install ".[stanza]"'),
        ("", "no data to train on"),
    ],
)
def test_a_mistake_stops_the_run_before_it_writes(
    cli, spec, monkeypatch, tmp_path, arguments, message
):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    monkeypatch.setitem(sys.modules, "stanza", None)
    monkeypatch.delitem(sys.modules, "nerloom_parsers.stanza", raising=False)
    status, out, err = cli("train", spec, "--out", "m", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (tmp_path / "m").exists()

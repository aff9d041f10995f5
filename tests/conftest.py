import gc
import json
import os
import shutil
import subprocess
import sys
from typing import NamedTuple

import pytest
from filelock import FileLock
from hypothesis import settings

import nerloom
from helpers import ROOT, SHARED, TINY_PARSER, TINY_SPEC, write_parses
from nerloom.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")
# The models here are so small that more threads only slow them down.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
# A test that needs one of these takes seconds, whatever else it does.
SLOW_FIXTURES = {"browser", "mlflow_store", "shared", "stanza_options"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NERLOOM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.delenv("NERLOOM_DATA", raising=False)
        yield


@pytest.fixture(scope="module", autouse=True)
def frozen_libraries():
    """Else each full garbage collection walks all of torch, transformers and spaCy."""
    gc.freeze()


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives a copy of the folder that `make` fills. It runs in only one of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    common = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def copy(name, make):
        with FileLock(common / f"{name}.lock"):
            if not (common / name).exists():
                make(draft := tmp_path_factory.mktemp("draft"))
                draft.rename(common / name)
        return shutil.copytree(common / name, tmp_path_factory.mktemp(name), dirs_exist_ok=True)

    return copy


@pytest.fixture
def shared(monkeypatch):
    if not SHARED.is_dir():
        pytest.skip("needs the public corpora in ../shared")
    monkeypatch.setenv("NERLOOM_DATA", str(SHARED / "corpora"))
    return SHARED


@pytest.fixture(scope="session")
def spacy_model():
    import spacy

    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("needs `python -m spacy download en_core_web_sm`")
    return "en_core_web_sm"


@pytest.fixture(scope="module")
def browser():
    """Not for the session, since Playwright keeps an event loop running in this thread."""
    from browsing import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tab. The test fails if a script does, or if the page asks another host for anything."""
    faults, own = [], ("http://127.0.0.1:", "file:", "blob:", "data:")
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        tab.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        yield tab
    assert faults == []


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Copies what a release stored (see release/record.py) into the working folder."""
    monkeypatch.chdir(tmp_path)

    def copy(release):
        shutil.copytree(ROOT / "tests/release" / release, tmp_path, dirs_exist_ok=True)
        for path in [*tmp_path.glob("tagged/.*.json"), *tmp_path.glob("study/runs/*/task.json")]:
            path.write_text(path.read_text().replace("@HERE@", json.dumps(str(tmp_path))[1:-1]))
        return tmp_path

    return copy


@pytest.fixture(scope="session")
def model_folder(made_once):
    """A model of Chemical and Disease that knows the sample corpus by heart."""
    settings = {"overrides": {"training.epochs": 12}, "device": "cpu"}
    return made_once("model", lambda out: nerloom.train(TINY_SPEC, "sample", out=out, **settings))


@pytest.fixture(scope="session")
def model(model_folder):
    return nerloom.load(model_folder, device="cpu")


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    """A random, cased BERT that takes 32 pieces, and splits most words into several."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
    words = ["the", "aspirin", "Aspirin", "breast", "cancer", "gout", "he", "##parin", "acute"]
    words += ["fol", "##ic", "acid", "asth", "##ma", "renal", "fail", "##ure", "famo", "##tidine"]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *".,[]", *letters]
    pieces += [f"##{letter}" for letter in letters]
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=32,
    )
    folder = tmp_path_factory.mktemp("bert")
    BertModel(config).save_pretrained(folder)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    return write_parses(tmp_path_factory.mktemp("treebank") / "tiny.conllu")


@pytest.fixture(scope="session")
def parser_folder(made_once, tmp_path_factory):
    """A model that knows the invented trees of the tiny corpus by heart, and no mentions."""
    path = write_parses(tmp_path_factory.mktemp("trees") / "tiny.conllu", extremes=False)
    trees = list(nerloom.read(path))
    data = {"train": trees * 10, "dev": trees, "device": "cpu"}
    return made_once("parser", lambda out: nerloom.train(TINY_PARSER, out=out, **data))


@pytest.fixture(scope="session")
def stanza_options(made_once):
    """A real Stanza tagger and parser, trained small on invented trees."""
    folder = made_once("stanza", train_stanza)
    models = {"pos_model": str(folder / "pos.pt"), "depparse_model": str(folder / "dep.pt")}
    return {"folder": str(folder), "download": False, **models}


def train_stanza(folder):
    trees = write_parses(folder / "trees.conllu", extremes=False)
    common = (
        f"--train_file {trees.name} --eval_file {trees.name} --lang en --shorthand en_tiny --cpu "
        "--no_pretrain --no_char --hidden_dim 32 --num_layers 1 --deep_biaff_hidden_dim 32 "
        "--word_emb_dim 16 --tag_emb_dim 8 --word_cutoff 1 --max_steps 80 --eval_interval 80 "
        "--no_second_optim --save_dir . --lr 0.02 --optim adam --dropout 0 --word_dropout 0"
    )
    script = (
        "from stanza.models import parser, tagger\n"
        f"common = {common.split()}\n"
        "tagger.main(common + '--composite_deep_biaff_hidden_dim 8 --save_name pos.pt'.split())\n"
        "parser.main(common + '--no_checkpoint --save_name dep.pt'.split())"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    (folder / "resources.json").write_text("{}")

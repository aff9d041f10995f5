"""Has the installed nerloom write what a later one must still open, into the folder given.

Run it with the release, from this folder: python record.py ba059d9 && ruff format
Each earlier folder was written by this script as it stood in the commit that added the folder.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

# From this cache, an imported classifier is stored by its name, and not by an absolute path.
os.environ |= {"HF_HUB_CACHE": "hub", "HF_HUB_OFFLINE": "1"}

import nerloom
from nerloom.cli import main

SAMPLE = Path(nerloom.__file__).parent / "data/sample"
TEXTS = [
    "The patient was given heparin for renal failure.",
    "Wilson disease (WD) was treated with aspirin. WD returned.",
    "No gout was seen after metformin or Zorblax.",
    "Cisplatin caused renal and hepatic failure in mice with a TP53 mutation.",
]
USERS_FILES = {
    "drugs.csv": "id,name,synonyms\nOWN:1,Heparin,\nOWN:2,Acetylsalicylic acid,aspirin|ASA\n",
    "diseases.obo": "[Term]\nid: OWN:3\nname: Gout\n\n[Term]\nid: OWN:4\nname: Kidney failure\n",
    "brands.txt": "Zorblax\n",
    "vetoed.txt": "aspirin\n",
}
# The corpus has these ids, so a linker learns a name that its terminology lacks.
GOLD_IDS = {"heparin": "OWN:1", "gout": "OWN:3", "renal failure": "OWN:4"}
SOURCES = {"Chemical": "drugs.csv", "Disease": "diseases.obo"}
BASE = {
    "encoder": {"name": "bigru", "embedding": 12, "hidden": 8, "min_count": 1},
    "loggers": [],
    "training": {"epochs": 12, "batch_size": 8, "learning_rate": 0.02},
}
MODELS = {
    "terms": {
        "encoder": {"name": "lexical", "embedding": 8, "filters": 8},
        "mixers": [
            {"name": "terms", "sources": SOURCES, "width": 4},
            {"name": "bilstm", "hidden": 8},
        ],
        "decoder": {"name": "crf", "scheme": "bioes"},
        "linker": {"name": "dictionary", "sources": SOURCES},
    },
    "linker": {"linker": {"name": "dictionary", "sources": SOURCES}},
    "names": {
        "refiners": [
            "abbreviations",
            {"name": "names", "add": {"Brand": "brands.txt"}, "veto": "vetoed.txt"},
        ]
    },
}
STUDY = {"base": BASE, "data": ["corpus"], "folds": 2, "seeds": [0]}
# The other kinds differ only in docstrings from those in released_plugin.
PLUGINS = ["encoder", "decoder", "linker"]
# Stands for this folder in absolute paths. The fixture `stored` fills it in.
HERE = "@HERE@"


def command(line):
    try:
        main(line.split())
    except SystemExit as stop:
        assert not stop.code


def write_json(name, value):
    Path(name).write_text(json.dumps(value) + "\n")


def remove(*patterns):
    for path in [path for pattern in patterns for path in Path().glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def write_inputs():
    for name, content in USERS_FILES.items():
        Path(name).write_text(content)
    Path("texts").mkdir()
    for number, text in enumerate(TEXTS):
        Path(f"texts/{number}.txt").write_text(text)
    Path("corpus").mkdir()
    for split, size in {"train": 100, "dev": 20, "test": 20}.items():
        records = list(map(json.loads, (SAMPLE / f"{split}.jsonl").read_text().splitlines()[:size]))
        for record in records:
            for entity in record["entities"]:
                if concept := GOLD_IDS.get(record["text"][entity["start"] : entity["end"]].lower()):
                    entity["concept"] = concept
        Path(f"corpus/{split}.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in records))


def import_classifier():
    """A random BERT, which finds mentions all the same."""
    import torch
    from transformers import BertConfig, BertForTokenClassification, BertTokenizer

    home = Path("hub/models--someone--classifier")
    folder = home / "snapshots" / ("a" * 40)
    words = sorted({word for text in TEXTS for word in text.split() if word.isalpha()})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        intermediate_size=16,
        max_position_embeddings=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.5,
        id2label=dict(enumerate(["O", "B-Chemical", "I-Chemical"])),
    )
    torch.manual_seed(0)
    BertForTokenClassification(config).save_pretrained(folder)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    (home / "refs").mkdir()
    (home / "refs/main").write_text(folder.name)
    command("import someone/classifier --out imported")
    remove("hub")


def kill_a_training():
    """Returns the answers of the same training, unbroken."""
    training = BASE["training"] | {"checkpoint_minutes": 0}
    write_json("killed.yaml", BASE | {"training": training})
    line = "train killed.yaml --data corpus --device cpu --out"
    with subprocess.Popen([sys.executable, "-m", "nerloom", *line.split(), "killed"]) as process:
        while process.poll() is None and best_epoch("killed") < 4:
            time.sleep(0.002)
        process.kill()
    assert Path("killed/checkpoint.pt").exists()
    command(f"{line} unbroken")
    expected = answers("unbroken")
    remove("unbroken", "killed/.*.partial")
    return expected


def best_epoch(model):
    manifest = Path(model, "model.json")
    return json.loads(manifest.read_text())["training"]["best_epoch"] if manifest.exists() else 0


def answers(model):
    """Each text's mentions: start, end, label, score, and each concept's id, name and score."""
    return {
        document.text: [[e.start, e.end, e.label, e.score, e.concepts] for e in document.entities]
        for document in nerloom.load(model).tag(TEXTS)
    }


def record():
    write_inputs()
    for name, spec in MODELS.items():
        nerloom.train(BASE | spec, "corpus", out=name)
    import_classifier()
    command("export terms --out export")
    command("export terms --out export-int8 --int8")
    models = [*MODELS, "imported", "export", "export-int8", "biomedical", "biomedical-full"]
    write_json("mentions.json", {model: answers(model) for model in models})
    write_json("unbroken.json", kill_a_training())

    write_json("study.yaml", STUDY)
    command("compare study.yaml --out study")
    remove("study/report.html", "study/*.svg", "study/runs/*/log.txt", "study/runs/*/.lock")

    command("tag export texts -o tagged --jobs 1")
    remove("tagged/3.txt.jsonl")
    for suffix in ("jsonl", "csv", "parquet"):
        command(f"tag biomedical-full texts -o linked.{suffix}")
    Path("converted").mkdir()
    for source in Path("../annotated").iterdir():
        nerloom.write(nerloom.read(source), f"converted/{source.stem}.jsonl", overwrite=True)

    for kind in PLUGINS:
        command(f"new-plugin released-{kind} --kind {kind}")
        shutil.copytree(f"released-{kind}/src", "plugins", dirs_exist_ok=True)
    remove("released-*", "plugins/*/py.typed")

    for path in [Path("tagged/.nerloom-job.json"), *Path().glob("study/runs/*/task.json")]:
        path.write_text(path.read_text().replace(str(Path.cwd()), HERE))


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    record()

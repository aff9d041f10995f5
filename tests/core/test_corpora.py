import csv
import hashlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers import named
from nerloom import NerloomError, Reader
from nerloom.data.catalogue import Listing, catalogue
from nerloom.data.corpora import Corpus

CONTENT = b"gout\tB\n"
SHA256 = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"
GIT_BLOB = "git-blob-sha1:" + hashlib.sha1(b"blob 7\0" + CONTENT).hexdigest()


@pytest.fixture
def address(tmp_path, monkeypatch, file):
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    served = file("served/train.tsv", CONTENT).parent
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("checksum", [SHA256, GIT_BLOB])
def test_a_download_is_checked_cached_and_mended(address, checksum, tmp_path):
    listing = Listing("tiny", ["Disease"], address, {"train": ["train.tsv", checksum]})
    listing.path("train").write_bytes(b"damaged")
    assert listing.path("train").read_bytes() == CONTENT
    (tmp_path / "served/train.tsv").unlink()
    assert listing.path("train").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("remote", "message"), [("train.tsv", "does not match its checksum"), ("absent.tsv", "404")]
)
def test_a_failed_download_leaves_nothing(address, remote, message, tmp_path):
    with pytest.raises(NerloomError, match=f"{message}.*NERLOOM_DATA"):
        Listing("tiny", ["Disease"], address, {"train": [remote, "sha256:00"]}).path("train")
    assert not list((tmp_path / "cache/corpora/tiny").iterdir())


def test_a_download_that_fails_once_is_tried_again(address, file, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: file("served/late.tsv", CONTENT))
    listing = Listing("tiny", ["Disease"], address, {"train": ["late.tsv", SHA256]})
    assert listing.path("train").read_bytes() == CONTENT


def test_a_mirror_stands_in_for_the_published_address(address, file, monkeypatch):
    file("served/tiny/train.tsv", CONTENT)
    monkeypatch.setenv("NERLOOM_MIRROR", f"{address}/")
    listing = Listing("tiny", ["Disease"], f"{address}/gone", {"train": ["a/train.tsv", SHA256]})
    assert listing.path("train").read_bytes() == CONTENT


def test_the_catalogue_has_the_published_addresses_and_checksums(shared):
    with (shared / "corpora/manifest.tsv").open() as manifest:
        rows = [" ".join(row) for row in csv.reader(manifest, delimiter="\t")]
    published = [listing for listing in catalogue().values() if listing.url]
    files = [(listing, *file) for listing in published for file in listing.files.values()]
    assert len(files) == 40
    for listing, remote, checksum in files:
        (row,) = [row for row in rows if f"{listing.url}/{remote}" in row]
        assert checksum.partition(":")[2] in row


@pytest.mark.parametrize("name", ["ncbi-disease", "ncbi-disease-pubtator"])
def test_a_named_corpus_gives_its_label_to_every_mention(shared, name):
    mentions = named(*Corpus.find(name).read("test", Reader()))
    assert (len(mentions), {label for _, label in mentions}) == (960, {"Disease"})


@pytest.mark.parametrize(
    ("name", "documents", "mentions"),
    [
        ("biored", [400, 100, 100], [13_351 + 3_533, 3_535]),
        ("nlm-gene", [405, 45, 100], [13_797, 3_053]),
        ("gnormplus", [389, 43, 262], [5_793, 4_849]),
        ("species-800-pubtator", [576, 63, 160], [3_053, 739]),
        ("bioid-cell-lines", [8_734, 970, 3_993], [4_137, 1_453]),
    ],
)
def test_a_corpus_with_no_dev_file_takes_the_end_of_its_train_file(
    shared, name, documents, mentions
):
    corpus = Corpus.find(name)
    train, dev, test = (corpus.read(split, Reader()) for split in ("train", "dev", "test"))
    assert [len(train), len(dev), len(test)] == documents
    assert [len(named(*train, *dev)), len(named(*test))] == mentions
    assert {label for _, label in named(*train)} == corpus.labels(Reader())


@pytest.mark.parametrize(
    "names",
    [
        ["train.tsv", "devel.tsv", "test.tsv", "train_dev.tsv"],
        ["CDR_TrainingSet.txt", "CDR_DevelopmentSet.txt", "CDR_TestSet.txt", "README.md"],
        ["NCBItrainset.txt", "NCBIdevelopset.txt", "NCBItestset.txt", "latest.txt", "strain.txt"],
        ["en-train.jsonl.gz", "validation.jsonl", "test/a.ann"],
    ],
)
def test_a_folders_splits_are_told_by_name(file, tmp_path, names):
    for name in names:
        file(name, "")
    splits = Corpus.find(tmp_path).splits
    assert [path.name for path in splits.values()] == [name.split("/")[0] for name in names[:3]]


def test_an_unknown_corpus_gets_the_nearest_name():
    with pytest.raises(NerloomError, match="Did you mean 'ncbi-disease'"):
        Corpus.find("ncbi-desease")

import json
import os
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

import jsonschema
import pytest

import nerloom
from helpers import run, wait_until
from nerloom.api import Concept, Entity
from nerloom.integrations.serving import batching, guard
from nerloom.integrations.serving.batching import Batcher
from nerloom.integrations.serving.messages import TagRequest
from served import answer_of, in_process, in_thread, stand_in

SECRET = "Zebediah"
TEXTS = [
    "Tacrolimus caused thrombotic microangiopathy (TMA).\r\nThe TMA cleared on heparin.",
    "\U0001f48a \u200cNo codeine for \ud83d asthma,\u2028\x00 <b>or</b> \\n gout",
    "",
    "the " * 700 + "aspirin",
]


@pytest.fixture(scope="module")
def client():
    with in_thread(nerloom.load("biomedical", device="cpu")) as client:
        yield client


def mentions(answer):
    assert answer.status == 200, answer.body
    return [(e["text"], e["label"]) for d in answer.body["documents"] for e in d["entities"]]


@pytest.mark.parametrize("least", [0, 0.95])
def test_each_document_is_the_line_that_tag_writes(client, cli, least):
    texts = [part for text in TEXTS for part in ("--text", text)]
    lines = cli("tag", "biomedical", *texts, "--min-score", least).out.rstrip("\n").split("\n")
    answer = client.tag(*TEXTS, min_score=least)
    assert answer.body == {"documents": list(map(json.loads, lines))}
    assert mentions(answer)
    assert (mentions(answer) == mentions(client.tag(*TEXTS))) == (least == 0)


def test_clients_at_once_each_get_their_own_texts_and_options(client):
    def ask(number):
        text, label = (
            f"Patient {number} had heparin for asthma.",
            ["Chemical", "Disease"][number % 2],
        )
        answer = client.tag(text, labels=[label])
        return answer.body["documents"][0]["text"] == text and mentions(answer)

    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(ask, range(64)))
    assert answers == [[("heparin", "Chemical")], [("asthma", "Disease")]] * 32
    assert client.tag(min_score=None, labels=None).body == {"documents": []}


def test_a_label_that_only_a_list_of_names_gives_can_be_asked_for(file):
    refiner = {"name": "names", "add": {"Ward": str(file("wards.txt", "Ward 7\n"))}}
    with in_thread(nerloom.load("biomedical", overrides={"refiners": [refiner]})) as client:
        assert mentions(client.tag("Heparin on Ward 7.", labels=["Ward"])) == [("Ward 7", "Ward")]


def test_min_score_changes_no_id_of_the_mentions_that_it_keeps():
    def count(documents):
        found = [Entity(0, 1, "Chemical", score=0.9), Entity(2, 3, "Disease", score=0.1)]
        linked = [entity.linked_to([Concept(f"of:{len(found)}")]) for entity in found]
        return [replace(document, entities=linked) for document in documents]

    with in_thread(stand_in(count)) as client:
        [document] = client.tag("a b", min_score=0.5).body["documents"]
    assert [e["concept"] for e in document["entities"]] == ["of:2"]


@pytest.mark.parametrize(
    ("body", "place"),
    [
        (f'{{"texts": ["{SECRET}"', "not JSON"),
        (f'{{"texts": ["{SECRET} \xe9"]}}'.encode("latin-1"), "UTF-8"),
        ("[" * 50_000, "JSON"),
        ("", "not JSON"),
        (f'["{SECRET}"]', '{"texts": [...]}'),
        (f'{{"text": "{SECRET}"}}', '{"texts": [...]}'),
        (f'{{"texts": [], "{SECRET}": 1}}', "no other keys"),
        ('{"texts": [], "\\ud83d": 1}', "no other keys"),
        (f'{{"texts": "{SECRET}"}}', "texts:"),
        (f'{{"texts": ["a", ["{SECRET}"]]}}', "texts[1]:"),
        (f'{{"texts": [], "min_score": "{SECRET}"}}', "min_score:"),
        ('{"texts": [], "min_score": NaN}', "min_score:"),
        ('{"texts": [], "min_score": 50}', "min_score:"),
        ('{"texts": [], "labels": []}', "labels:"),
        (f'{{"texts": [], "labels": ["{SECRET}"]}}', "Valid: Chemical, Disease."),
    ],
    ids=lambda value: value[:40],
)
def test_a_malformed_request_is_explained_and_not_quoted(client, body, place):
    answer = client.ask("/tag", body)
    assert answer.status == 422
    assert place in answer.body["detail"]
    assert SECRET not in str(answer.body)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_on_windows_is_read(client, encoding):
    body = '{\r\n"texts": ["β: heparin"]}\r\n'.encode(encoding)
    assert client.ask("/tag", body).body == client.tag("β: heparin").body


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_gets_413(client, chunked):
    def send(size):
        body = b'{"texts": []}'.ljust(size)
        return client.ask("/tag", iter([body]) if chunked else body, Connection="close")

    assert [send(size).status for size in (100_000, 100_001, 20_000_000)] == [200, 413, 413]
    assert "100,000 bytes" in send(100_001).body["detail"]


@pytest.mark.parametrize(("declared", "status"), [(100, 408), (10**12, 413)])
def test_a_stalled_upload_is_not_waited_for(client, monkeypatch, declared, status):
    monkeypatch.setattr(guard, "UPLOAD_SECONDS", 0.3)
    monkeypatch.setattr(guard, "LINGER_SECONDS", 0.01)
    assert client.ask("/tag", "{", **{"Content-Length": declared}).status == status


def test_answers_match_the_openapi_description(client):
    api = client.ask("/openapi.json").body
    operation = api["paths"]["/tag"]["post"]

    def check(value, part):
        jsonschema.validate(value, part["content"]["application/json"]["schema"] | api)

    check({"texts": ["a"], "min_score": 0.5, "labels": ["Disease"]}, operation["requestBody"])
    check(client.tag(*TEXTS).body, operation["responses"]["200"])
    check(client.ask("/tag", "{").body, operation["responses"]["422"])
    with pytest.raises(jsonschema.ValidationError):
        check({"text": "a"}, operation["requestBody"])


class Gated:
    """A step that holds every batch until it is let go, and fails on the secret."""

    def __init__(self):
        self.batches, self.go = [], threading.Event()

    def __call__(self, documents):
        self.batches.append([document.text for document in documents])
        assert self.go.wait(60)
        if SECRET in self.batches[-1]:
            raise ValueError(f"cannot take {SECRET}")
        return documents


def test_waiting_requests_share_a_batch_and_one_that_fails_does_so_alone(caplog):
    step = Gated()
    with in_thread(stand_in(step), max_queue=3) as client, ThreadPoolExecutor(5) as pool:
        first = pool.submit(client.tag, "first")
        wait_until(lambda: step.batches)
        # Whichever comes last is refused, so there are two of each.
        texts = ["a", "b", SECRET, SECRET]
        asked = {pool.submit(client.tag, text): text for text in texts}
        refused = next(as_completed(asked))
        assert client.ask("/health").body["status"] == "ok"
        step.go.set()
    assert (refused.result().status, refused.result().headers["Retry-After"]) == (503, "1")
    del asked[refused]
    assert first.result().status == 200
    assert sorted(step.batches[1]) == sorted(asked.values())
    for answer, text in asked.items():
        assert answer.result().status == (500 if text == SECRET else 200)
        assert SECRET not in str(answer.result().body)
    assert "ValueError" in caplog.text
    assert SECRET not in caplog.text


def test_a_batch_is_bounded_and_a_cancelled_request_is_skipped():
    sizes, go = [], threading.Event()

    def tag(requests):
        sizes.append(len(requests))
        assert go.wait(60)
        return [b""] * len(requests)

    batcher = Batcher(tag, 10)
    batcher.submit(TagRequest(texts=[]))
    wait_until(lambda: sizes)
    answers = [batcher.submit(TagRequest(texts=["a" * 100_000])) for _ in range(6)]
    answers[0].cancel()
    go.set()
    answers[-1].result(60)
    assert sizes == [1, 2, 2, 1]


def test_clients_that_ask_again_join_those_that_waited(monkeypatch):
    monkeypatch.setattr(batching, "PAUSE_SHARE", 1e9)
    monkeypatch.setattr(batching, "PAUSE_SECONDS", 60)
    sizes, go = [], threading.Event()

    def tag(requests):
        sizes.append(len(requests))
        assert go.wait(60)
        return [b""] * len(requests)

    batcher, request = Batcher(tag, 10), TagRequest(texts=["a"])
    first = batcher.submit(request)
    wait_until(lambda: sizes)
    second = batcher.submit(request)
    go.set()
    first.result(60)
    with pytest.raises(TimeoutError):
        second.result(0.1)
    batcher.submit(request).result(30)
    assert sizes == [1, 2]


@pytest.mark.slow
def test_the_command_needs_its_token_logs_no_text_and_finishes_its_requests_on_sigterm():
    def refuses_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", client.port))

    body = json.dumps({"texts": [f"{SECRET} had heparin."]}).encode()
    token = {"Authorization": "Bearer open sesame"}
    environment = os.environ | {"NERLOOM_TOKEN": "open sesame\n"}
    with in_process("biomedical", env=environment) as (process, client):
        for wrong in ({}, {"Authorization": "Bearer op\xe9n"}, {"Authorization": "X open sesame"}):
            assert client.ask("/tag", body, **wrong).status == 401
        assert client.ask(f"/tag?text={SECRET}", SECRET, **token).status == 422
        with client.connect() as connection:
            connection.request("POST", "/tag", body[:9], token | {"Content-Length": len(body)})
            assert client.ask("/health").body["model"] == "biomedical"
            process.send_signal(signal.SIGTERM)
            wait_until(refuses_connections)
            connection.send(body[9:])
            assert ("heparin", "Chemical") in mentions(answer_of(connection))
        assert (process.wait(60), process.stdout.read()) == (0, "")


def test_an_empty_token_or_host_and_a_port_in_use_stop_the_command(cli, client, monkeypatch):
    assert "Change --host or --port" in cli("serve", "biomedical", "--port", client.port).err
    assert "the host is empty" in cli("serve", "biomedical", "--host", "").err
    monkeypatch.setenv("NERLOOM_TOKEN", "")
    assert "NERLOOM_TOKEN is empty" in cli("serve", "biomedical").err


def test_the_server_imports_no_torch():
    package = "nerloom.integrations.serving"
    script = f"import sys, {package}.app, {package}.server; print('torch' in sys.modules)"
    assert run(sys.executable, "-c", script) == "False\n"


def test_too_many_texts_are_refused_with_the_limit(client):
    answer = client.tag(*[""] * 10_001)
    assert answer.status == 422
    assert "over the limit of 10,000" in answer.body["detail"]

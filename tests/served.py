"""A real server on loopback, and a client for it."""

import http.client
import json
import re
import subprocess
import threading
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

import uvicorn

from helpers import NERLOOM, REGISTRY, wait_until
from nerloom.integrations.serving.app import make_app
from nerloom.integrations.serving.guard import Guard
from nerloom.integrations.serving.server import listen
from nerloom.integrations.serving.tagger import Tagger
from nerloom.model.model import Model


class Answer(NamedTuple):
    status: int
    body: Any
    headers: Any


class Client(NamedTuple):
    port: int

    def connect(self):
        return closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60))

    def ask(self, path, body=None, **headers):
        with self.connect() as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            return answer_of(connection)

    def tag(self, *texts, **options):
        return self.ask("/tag", json.dumps({"texts": texts, **options}))


def answer_of(connection):
    response = connection.getresponse()
    return Answer(response.status, json.loads(response.read().decode()), response.headers)


def stand_in(*steps, labels=("Chemical", "Disease")):
    """A model made of these steps, each a function of a list of documents."""
    steps = [partial(step) for step in steps]
    for step in steps:
        step.added_labels, step.added_attributes = labels, ()
    return Model(steps, {}, {})


@contextmanager
def in_thread(model, *, token=None, max_bytes=100_000, max_queue=64):
    app = make_app("demo", Tagger(model, REGISTRY), Guard(max_bytes, token), max_queue)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def in_process(*arguments, command=NERLOOM, **settings):
    """Yields the process, whose stdout has all that it logs after its address, and a client."""
    whole = [*command, "serve", *map(str, arguments), "--port", "0"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(whole, **output, **settings) as process:
        try:
            line = process.stdout.readline()
            address = re.fullmatch(r"serving on http://127\.0\.0\.1:(\d+)\n", line)
            assert address, line
            yield process, Client(int(address[1]))
        finally:
            process.kill()

"""`nerloom serve`: the socket, the token, and an orderly end."""

import ipaddress
import os
import signal
import socket

import uvicorn
from fastapi import FastAPI

from nerloom.errors import NerloomError, log

TOKEN = "NERLOOM_TOKEN"


def read_token() -> str | None:
    """An empty one is refused: a secret that failed to load must not open the server."""
    if (token := os.environ.get(TOKEN)) is None:
        return None
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise NerloomError(f"{TOKEN} is empty, or not printable ASCII. Change it, or unset it.")
    return token


def listen(host: str, port: int) -> socket.socket:
    """Call it before loading a model, so that a port in use shows at once."""
    try:
        if not host:  # which would mean every interface
            raise OSError("the host is empty")
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        message = f"cannot listen on {host!r}, port {port}: {error}. Change --host or --port."
        raise NerloomError(message) from None
    # Or else each answer on a kept connection waits 40 ms for the client's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(app: FastAPI, listener: socket.socket, *, has_token: bool) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the requests that have begun."""
    # An access log would show any text that a client put in a URL.
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has finished, which would end us as a failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    host, port = listener.getsockname()[:2]
    if not (has_token or ipaddress.ip_address(host).is_loopback):
        log.warning(f"anyone who can reach this machine can use the model. Set {TOKEN} to stop it.")
    log.info(f"serving on http://{f'[{host}]' if ':' in host else host}:{port}")
    server.run([listener])

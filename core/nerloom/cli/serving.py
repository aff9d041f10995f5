"""The command that serves a model."""

from typing import Annotated, Any

from typer import Option

import nerloom
from nerloom.cli import options as o
from nerloom.errors import NerloomError, how_to_install


def serve(
    model: o.ModelName,
    loading: dict[str, Any],
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 accepts other machines.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 picks a free port.")] = 8000,
    max_bytes: Annotated[
        int, Option(min=1, metavar="N", help="The maximum size of a request body.")
    ] = 2_000_000,
    max_queue: Annotated[
        int, Option(min=1, metavar="N", help="How many requests may wait for the model.")
    ] = 256,
    device: o.Device = "auto",
) -> None:
    """Tag over HTTP, and in a page for the browser.

    If NERLOOM_TOKEN is set, POST /tag needs it as a bearer token.
    """
    try:
        from nerloom.integrations.serving import server
    except ImportError as error:
        raise NerloomError(f"{error}. {how_to_install('serve')}") from None
    from nerloom.integrations.serving.app import make_app
    from nerloom.integrations.serving.guard import Guard
    from nerloom.integrations.serving.tagger import Tagger
    from nerloom.model.folder import find

    guard, registry = Guard(max_bytes, server.read_token()), nerloom.Registry()
    with server.listen(host, port) as listener:
        loaded = nerloom.load(model, device=device, registry=registry, **loading)
        app = make_app(find(model).resolve().name, Tagger(loaded, registry), guard, max_queue)
        server.run(app, listener, has_token=guard.token is not None)

"""The routes, and their OpenAPI description."""

import asyncio
import queue
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response, Security
from fastapi.security import HTTPBearer

from nerloom.display.pages import render
from nerloom.errors import NerloomError
from nerloom.integrations.serving.batching import Batcher
from nerloom.integrations.serving.guard import Guard
from nerloom.integrations.serving.messages import (
    MAX_TEXTS,
    Health,
    Refusal,
    TagRequest,
    TagResponse,
    parse,
)
from nerloom.integrations.serving.tagger import Tagger

MEDIA = {"json": "application/json", "csv": "text/csv"}
PAGE = {
    "text/html": ["serve.html"],
    "text/css": ["shared.css", "serve.css"],
    "text/javascript": ["shared.js", "mentions.js", "serve.js"],
}
# With this, the browser itself keeps the page from reaching any other host.
PAGE_POLICY = "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"


def make_app(name: str, tagger: Tagger, guard: Guard, max_queue: int) -> FastAPI:
    """FastAPI's pages of docs are left out, as they load their scripts from other hosts."""
    app = FastAPI(title="nerloom", version=version("nerloom"), docs_url=None, redoc_url=None)
    batcher = Batcher(tagger, max_queue)

    # FastAPI is not given the body to parse: it would quote it in errors, and keep all of it
    # before looking at the token.
    @app.post("/tag", **_description(guard, max_queue))
    async def tag(request: Request) -> Response:
        """Find the mentions in some texts."""
        try:
            asked = parse(await guard.body_of(request), tagger.labels)
            answer = batcher.submit(asked)
        except NerloomError as error:
            raise HTTPException(422, str(error)) from None
        except queue.Full:
            message = "the server's queue is full. Try again shortly."
            raise HTTPException(503, message, {"Retry-After": "1"}) from None
        try:
            return Response(await asyncio.wrap_future(answer), media_type=MEDIA[asked.format])
        except NerloomError as error:
            raise HTTPException(500, str(error)) from None

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers while the model is busy too, and needs no token."""
        return Health(model=name, labels=tagger.labels, needs_token=guard.token is not None)

    model = {"name": name, "labels": tagger.labels, "needs_token": guard.token is not None}
    for media_type, files in PAGE.items():
        for file in files:
            path = "/" if media_type == "text/html" else f"/{file}"
            app.add_route(path, _fixed(render(file, model=model), media_type), ["GET", "HEAD"])
    return app


def _description(guard: Guard, max_queue: int) -> dict[str, Any]:
    refusals = {
        401: "The server has a token, and the request lacks it.",
        408: "The body came too slowly.",
        413: f"The body is over {guard.max_bytes:,} bytes.",
        422: f"The request is malformed, or has over {MAX_TEXTS:,} texts.",
        500: "The model failed on these texts.",
        503: f"The queue of {max_queue:,} requests is full.",
    }
    content = {MEDIA["json"]: {"schema": TagRequest.model_json_schema()}}
    return {
        "operation_id": "tag",
        "response_model": TagResponse,
        "responses": {n: {"model": Refusal, "description": text} for n, text in refusals.items()},
        "dependencies": [Security(HTTPBearer(auto_error=False))] if guard.token else [],
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


def _fixed(text: str, media_type: str) -> Callable[[Request], Response]:
    content, headers = text.encode(errors="replace"), {"Content-Security-Policy": PAGE_POLICY}
    return lambda _: Response(content, headers=headers, media_type=media_type)

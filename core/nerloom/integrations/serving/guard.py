"""Admits a request's body: with the token, in time, and within the limit."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass, field

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

# Without a limit, one stalled upload would keep the server from ever stopping.
UPLOAD_SECONDS = 30.0
LINGER_SECONDS = 2.0


@dataclass(frozen=True)
class Guard:
    """Its refusals are `HTTPException`s."""

    max_bytes: int
    token: str | None = field(default=None, repr=False)

    async def body_of(self, request: Request) -> bytes:
        if not self._is_authorised(request):
            await _discard_rest(request)
            message = "this server needs its token, as the header `Authorization: Bearer TOKEN`."
            if "authorization" in request.headers:
                message = "the token is wrong, or is not given as `Authorization: Bearer TOKEN`."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        try:
            async with asyncio.timeout(UPLOAD_SECONDS):
                return await self._read(request)
        except (TimeoutError, ClientDisconnect):
            message = f"the body did not arrive within {UPLOAD_SECONDS:g} seconds."
            raise HTTPException(408, message, {"Connection": "close"}) from None

    def _is_authorised(self, request: Request) -> bool:
        if self.token is None:
            return True
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        is_same = secrets.compare_digest(given.strip().encode(), self.token.encode())
        return is_same and scheme.lower() == "bearer"

    async def _read(self, request: Request) -> bytes:
        body, more = bytearray(), True
        declared = int(request.headers.get("content-length", 0))
        while max(declared, len(body)) <= self.max_bytes:
            if not more:
                return bytes(body)
            part, more = await _next_part(request)
            body += part
        if more:
            await _discard_rest(request)
        message = f"the body is over the limit of {self.max_bytes:,} bytes. Send less at a time."
        raise HTTPException(413, message)


async def _next_part(request: Request) -> tuple[bytes, bool]:
    """Some of the body, and whether more is to come."""
    message = await request.receive()
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    return message.get("body", b""), message.get("more_body", False)


async def _discard_rest(request: Request) -> None:
    """A client that is still sending would see a broken connection in place of the refusal."""
    with suppress(TimeoutError, ClientDisconnect):
        async with asyncio.timeout(LINGER_SECONDS):
            more = True
            while more:
                _, more = await _next_part(request)

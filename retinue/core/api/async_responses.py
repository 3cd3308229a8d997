"""Lets a view finish its response on the event loop, where waiting needs no thread and no database connection."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpResponse
from rest_framework.response import Response

from retinue.core.api.formats import JSONRenderer


class AsyncResponse(HttpResponse):
    """A response whose status and body come from a coroutine, which `server/asgi.py` awaits after the view."""

    def __init__(self, view: Any, answer: Callable[["AsyncResponse"], Awaitable[Response]]) -> None:
        super().__init__(content_type=JSONRenderer.media_type)
        self._view, self._answer, self._is_connected = view, answer, True

    def is_connected(self) -> bool:
        return self._is_connected

    async def finish(self) -> None:
        try:
            response = await self._answer(self)
        except Exception as error:
            response = self._view.handle_exception(error)
        finally:
            self._is_connected = False  # Django cancels this when the client leaves.
        self.status_code, self.content = response.status_code, JSONRenderer().render(response.data)
        for name in ("WWW-Authenticate", "Retry-After", "Idempotent-Replayed"):
            if name in response:
                self[name] = response[name]

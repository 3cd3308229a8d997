"""The pages of a list. Iterating over a page goes on through all later pages."""

from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Fetched = tuple[list[Item], str | None]  # A page's items, and the cursor of the next page.


@dataclass(frozen=True)
class Page(Generic[Item]):
    data: list[Item]
    next_cursor: str | None
    _fetch: Callable[[str | None], Fetched[Item]] = field(repr=False)

    @classmethod
    def open(cls, fetch: Callable[[str | None], Fetched[Item]], cursor: str | None) -> "Page[Item]":
        return cls(*fetch(cursor), fetch)

    def __iter__(self) -> Iterator[Item]:
        yield from self.data
        cursor = self.next_cursor
        while cursor:
            items, cursor = self._fetch(cursor)
            yield from items

    def __bool__(self) -> bool:
        return bool(self.data)


@dataclass(frozen=True)
class AsyncPage(Generic[Item]):
    data: list[Item]
    next_cursor: str | None
    _fetch: Callable[[str | None], Awaitable[Fetched[Item]]] = field(repr=False)

    async def __aiter__(self) -> AsyncIterator[Item]:
        for item in self.data:
            yield item
        cursor = self.next_cursor
        while cursor:
            items, cursor = await self._fetch(cursor)
            for item in items:
                yield item

    def __bool__(self) -> bool:
        return bool(self.data)


@dataclass(frozen=True)
class AsyncPaginator(Generic[Item]):
    """Use `await` to get the first page, or `async for` to get every item."""

    _fetch: Callable[[str | None], Awaitable[Fetched[Item]]]
    _cursor: str | None

    @classmethod
    def open(
        cls, fetch: Callable[[str | None], Awaitable[Fetched[Item]]], cursor: str | None
    ) -> "AsyncPaginator[Item]":
        return cls(fetch, cursor)

    def __await__(self) -> Generator[Any, None, AsyncPage[Item]]:
        items, cursor = yield from self._fetch(self._cursor).__await__()
        return AsyncPage(items, cursor, self._fetch)

    async def __aiter__(self) -> AsyncIterator[Item]:
        async for item in await self:
            yield item

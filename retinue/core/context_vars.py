"""`override` sets a context variable for the length of a block, and then restores its earlier value."""

from contextvars import ContextVar
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


# This is a class, because a generator would take several times as long and each step enters a dozen of these.
class override(Generic[_Value]):
    def __init__(self, variable: ContextVar[_Value], value: _Value) -> None:
        self._variable, self._value = variable, value

    def __enter__(self) -> None:
        self._token = self._variable.set(self._value)

    def __exit__(self, *_: object) -> None:
        self._variable.reset(self._token)

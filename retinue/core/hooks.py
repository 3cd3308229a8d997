"""Lets a lower package call a higher package without importing it."""

from collections.abc import Callable
from typing import Generic, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Hook(Generic[_Arguments, _Result]):
    """A function whose implementation `server/apps.py` connects at start-up."""

    def connect(self, target: Callable[_Arguments, _Result]) -> None:
        self._target = target

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        return self._target(*args, **kwargs)

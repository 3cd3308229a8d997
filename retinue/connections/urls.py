"""The routes of this package."""

from typing import Any

urlpatterns: list[Any] = []

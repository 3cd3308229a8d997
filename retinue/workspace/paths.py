"""Validates and compares file paths. Each path has one spelling, so no other spelling can bypass a prefix or a rule."""

import unicodedata

from django.db.models import Q

MAX_PATH_BYTES = 1000
MAX_NAME_BYTES = 255


def normalize(path: str) -> str:
    """Return the path with its accents composed (macOS decomposes them). Raises ValueError if it is not valid."""
    path = unicodedata.normalize("NFC", path)
    if any(char == "\\" or unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in path):
        raise ValueError("A path cannot hold a backslash or a control character. Put / between its parts.")
    if any(unicodedata.bidirectional(char) in _BIDI_CONTROLS for char in path):
        raise ValueError("A path cannot hold a character that changes the direction of text.")
    names = path.split("/")
    if {"", ".", ".."} & set(names):
        raise ValueError("A path must look like reports/may.csv: no / at either end, and no empty, '.' or '..' part.")
    if len(path.encode()) > MAX_PATH_BYTES or any(len(name.encode()) > MAX_NAME_BYTES for name in names):
        raise ValueError(f"A path is limited to {MAX_PATH_BYTES:,} bytes, and each of its parts to {MAX_NAME_BYTES}.")
    return path


_BIDI_CONTROLS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def normalize_prefix(prefix: str) -> str:
    """Normalize a prefix, which names a folder or a file. An empty prefix covers everything."""
    return normalize(prefix.removesuffix("/")) if prefix not in ("", "/") else ""


def is_under(path: str, prefix: str) -> bool:
    """Say whether the prefix covers the path, by whole parts: `reports` does not cover `reports-secret`."""
    return not prefix or path == prefix or path.startswith(f"{prefix}/")


def match_prefix(prefix: str) -> Q:
    return Q(path=prefix) | match_inside(prefix) if prefix else Q()


def match_inside(folder: str) -> Q:
    # "0" follows "/". Under row-level security a range can use the index, and LIKE cannot.
    return Q(path__gt=f"{folder}/", path__lt=f"{folder}0")


def get_name(path: str) -> str:
    return path.rpartition("/")[2]


def list_parents(path: str) -> list[str]:
    return [path[:index] for index, char in enumerate(path) if char == "/"]

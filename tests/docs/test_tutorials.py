"""Follows the clients' tutorials, each of which builds its package and installs it outside the checkout."""

import os
import shutil
import sys

import pytest

from tests.docs.pages import Block, read_blocks


def follow(terminal, page):
    for block in read_blocks(page):
        if block.mode != "background":  # The server is already running.
            terminal.run(block)


def test_the_python_tutorial_works_with_none_of_the_servers_packages(open_terminal):
    with open_terminal() as terminal:
        follow(terminal, "docs/tutorial-python.md")
        terminal.run(Block(None, "pip list 2> /dev/null | grep -ciE 'django|celery|psycopg|redis' || true", "0"))
        check = f"{sys.executable} -m mypy --config-file= --strict --python-executable .venv/bin/python refunds.py"
        terminal.run(Block(None, check, "Success: no issues found in 1 source file"))


def test_the_typescript_tutorial_works(open_terminal):
    if not (shutil.which("npm") or os.environ.get("CI_REQUIRES_CLIENTS")):
        pytest.skip("`.ci/run` installs npm.")
    with open_terminal() as terminal:
        follow(terminal, "docs/tutorial-typescript.md")
        check = "npx tsc --noEmit --strict --module nodenext --target es2023 --types node refunds.ts"
        terminal.run(Block(None, f"npm install --silent typescript @types/node@20 && {check}", ""))

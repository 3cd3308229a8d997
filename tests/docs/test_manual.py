"""Runs the commands of the tutorial and the guides against real servers, and compares what they print with the page."""

import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from docgen import ROOT
from retinue.server.local import embedded
from retinue.server.local.binaries import install_binaries
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Supervisor
from retinue.server.ports import find_free_port
from tests.docs.pages import TUTORIAL, Block, Terminal, read_blocks
from tests.support.data_folders import copy_migrated

OPERATING = ["docs/guides/deploy.md", "docs/guides/back-up-and-upgrade.md"]
GUIDES = sorted({str(page.relative_to(ROOT)) for page in ROOT.glob("docs/guides/*.md")} - {*OPERATING})


def test_the_tutorial_works_and_shows_every_response(open_terminal):
    definition, *steps = [block for block in read_blocks(TUTORIAL) if block.mode != "background"]
    assert definition.commands in (ROOT / "examples/setup.sh").read_text()
    with open_terminal() as terminal:
        terminal.run(definition)
        for block in steps:
            assert block.output, block.commands
            terminal.run(block)


def test_the_readmes_example_works(open_terminal):
    [example] = [block for block in read_blocks("README.md") if block.mode == "setup"]
    with open_terminal() as terminal:
        terminal.run(example)


@pytest.mark.parametrize("page", GUIDES)
def test_a_guide_works(open_terminal, page):
    blocks = read_blocks(page)
    assert any(block.output for block in blocks)
    with open_terminal() as terminal:
        for block in blocks:
            terminal.run(block)


def test_an_operator_deploys_backs_up_upgrades_and_restores(tmp_path):
    servers, port = DataFolder(copy_migrated(tmp_path / "servers")), find_free_port()
    (tmp_path / "retinue").symlink_to(ROOT / "retinue")
    with servers.held(), Supervisor() as supervisor:
        urls = embedded.start_both(servers, supervisor)
        superuser = embedded.make_superuser_url(servers, urls["DATABASE_URL"]).removesuffix("retinue") + "postgres"
        emptying = ["--command=DROP DATABASE retinue", "--command=DROP ROLE retinue_app, retinue_owner"]
        subprocess.run([install_binaries() / "psql", superuser, *emptying], check=True)
        replacements = {
            "5432": str(urlsplit(superuser).port),
            "redis://127.0.0.1:6379/0": urls["REDIS_URL"],
            "8000": str(port),
        }
        path = f"{Path(sys.executable).parent}:{install_binaries()}:/usr/bin:/bin"
        with Terminal(tmp_path, replacements, PATH=path, PGPASSWORD=servers.load_secret("postgres")) as terminal:
            for page in OPERATING:
                for block in read_blocks(page):
                    terminal.run(block)


@pytest.mark.parametrize(
    "block",
    [
        Block(None, "echo 40", "41"),
        Block(None, "echo 40; echo more", "40"),
        Block(None, "false; echo 40", "40"),
        Block(None, "ID=$(false | cat)", None),
        Block("fails", "echo 40", "40"),
    ],
)
def test_a_wrong_page_is_noticed(tmp_path, block):
    with Terminal(tmp_path, {":8000": ":1"}) as terminal, pytest.raises(AssertionError, match="printed"):
        terminal.run(block)

import re
import shlex
import shutil

import pytest

from docgen import ROOT
from retinue.server.local.stack import RETINUE
from retinue.server.ports import find_free_port
from tests.docs.pages import TUTORIAL, Terminal, localise, read_blocks
from tests.support.data_folders import copy_migrated


@pytest.fixture(scope="module")
def open_terminal(tmp_path_factory):
    """Starts the tutorial's two servers on free ports, in a folder that stands for the reader's checkout."""
    outside, port, shop_port = tmp_path_factory.mktemp("reader"), find_free_port(), find_free_port()
    replacements = {":8000": f":{port}", ":8001": f":{shop_port}", ", 8001)": f", {shop_port})", "/tmp/": f"{outside}/"}
    (folder := outside / "checkout").mkdir()
    (folder / "examples").mkdir()
    for name in ("setup.sh", "shop.py", "shop.openapi.yaml", "notes_server.py"):
        text = localise((ROOT / "examples" / name).read_text(), replacements)
        assert not re.search(r"\b800[01]\b", text), "The test would use a port that is not its own."
        (folder / "examples" / name).write_text(text)
    shutil.copytree(ROOT / "clients", folder / "clients", ignore=shutil.ignore_patterns("node_modules", "dist"))
    dev = f'#!/bin/sh\n[ "$1" = serve ] && shift && set -- serve --port {port} "$@"\nexec {shlex.join(RETINUE)} "$@"\n'
    (folder / "dev").write_text(dev)
    (folder / "dev").chmod(0o755)
    copy_migrated(folder / ".retinue")
    with Terminal(folder, replacements) as servers:
        for block in read_blocks(TUTORIAL):
            if block.mode == "background":
                servers.run(block)
        yield lambda: Terminal(folder, replacements, ANTHROPIC_API_KEY="not-a-real-key")

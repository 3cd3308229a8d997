"""Reads the shell blocks of a Markdown page, and runs them as a reader would.

A `json` or `text` block right after an `sh` block is that block's output, in which `...` matches any text.
A comment before an `sh` block changes how the block is run:

    <!-- test: fails -->                   The block ends with an error.
    <!-- test: background -->              The block starts a server.
    <!-- test: setup -->                   The block needs examples/setup.sh.
    <!-- test: skip, because REASON -->    The block cannot be run here.

A `python` or `ts` block after `<!-- test: file NAME -->` is added to that file, in the shell's current folder.
"""

import os
import re
import signal
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from docgen import ROOT
from tests.support.waiting import eventually

TUTORIAL = "docs/tutorial.md"

_BLOCK = re.compile(
    r"^(?:<!-- test: (?P<mode>[^\n]*) -->\n)?```(?(mode)(?:sh|python|ts)|sh)\n(?P<commands>.*?)^```\n"
    r"(?:\n```(?:json|text)\n(?P<output>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)


@dataclass(frozen=True)
class Block:
    mode: str | None
    commands: str
    output: str | None


def read_blocks(page):
    blocks = [Block(**found.groupdict()) for found in _BLOCK.finditer((ROOT / page).read_text())]
    for block in blocks:
        assert re.fullmatch("|fails|background|setup|file [\\w.]+|skip, because .+", block.mode or ""), block.mode
    return [block for block in blocks if not (block.mode or "").startswith("skip")]


def matches(shown, printed):
    pattern = ".*".join(re.escape("".join(part.split())) for part in shown.split("..."))
    return bool(re.fullmatch(pattern, "".join(printed.split())))


class Terminal:
    """One bash process, which keeps its variables from block to block. `replacements` swap ports and paths."""

    def __init__(self, folder, replacements, **env):
        self.replacements = replacements
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self._shell = subprocess.Popen(
            ["bash", "-o", "pipefail"],
            cwd=folder,
            env=os.environ | env,
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        # The trap notes a failure of any command, and not only of a block's last command.
        self._type("set -E; trap 'echo \"<failed>\" >&2' ERR")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self._read())  # pytest shows it if the test fails.
        with suppress(ProcessLookupError):
            os.killpg(self._shell.pid, signal.SIGTERM)
        self._shell.communicate(timeout=120)
        eventually(lambda: not _has_processes(self._shell.pid), 120)

    def run(self, block):
        if block.mode == "setup":
            self.run(Block(None, "source examples/setup.sh", None))
        start, shown = len(self._read()), block.output and localise(block.output, self.replacements)
        commands = localise(block.commands, self.replacements)
        if (block.mode or "").startswith("file "):
            commands = f"cat >> {block.mode.removeprefix('file ')} << 'END_OF_FILE'\n{commands}END_OF_FILE"
        if block.mode == "background":
            self._type(f"{{ {commands.strip()}; echo '<done>'; }} &")
            eventually(lambda: matches(shown, self._read()[start:]) or "<done>" in self._read(), 180)
            assert "<done>" not in self._read()
            return
        self._type(f"{{ {commands}\n}} < /dev/null; echo '<done>'")
        eventually(lambda: "<done>" in self._read()[start:] or self._shell.poll() is not None, 180)
        printed = self._read()[start:]
        report = f"\n{commands}\nprinted:\n{printed}"
        assert ("<done>" in printed, "<failed>" in printed) == (True, block.mode == "fails"), report
        printed = re.sub("<(done|failed)>\n", "", printed)
        assert shown is None or matches(shown, printed), f"{report}\nThe page shows:\n{shown}"

    def _type(self, text):
        with suppress(BrokenPipeError):
            self._shell.stdin.write(f"{text}\n")
            self._shell.stdin.flush()

    def _read(self):
        return Path(self._output.name).read_text()


def localise(text, replacements):
    return re.sub("|".join(map(re.escape, replacements)), lambda found: replacements[found[0]], text)


def _has_processes(group):
    with suppress(ProcessLookupError):
        os.killpg(group, 0)
        return True
    return False

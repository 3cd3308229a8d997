import os
import shutil
from pathlib import Path

import pytest

from retinue.sandbox import commands
from retinue.sandbox.datatypes import Unavailable


def needs_sandbox(*programs):
    """With this machine's /usr as the toolchain. CI may not skip."""
    give_up = pytest.fail if os.environ.get("CI_REQUIRES_SANDBOX") else pytest.skip
    for program in programs:
        if not shutil.which(program, path="/usr/bin:/bin"):
            give_up(f"{program} is not installed.")
    try:
        commands.check(Path("/"))
    except Unavailable as error:
        give_up(str(error))

"""Data folders whose database is migrated already. Copying one takes a fraction of a second, and making one ten."""

import hashlib
import shutil
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

from retinue.server.local import embedded
from retinue.server.local.folder import DataFolder
from retinue.server.local.processes import Supervisor
from retinue.server.local.stack import RETINUE

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".database_cache"

# The template is made again when any of these changes.
SOURCES = [
    "requirements.txt",
    "retinue/*/migrations/*.py",
    "retinue/*/models.py",
    "retinue/*/models/*.py",
    "retinue/**/*.sql",
    "retinue/core/*.py",
    "retinue/records/purging.py",
    "retinue/server/apps.py",
    "retinue/server/local/*.py",
    "tests/support/data_folders.py",
]


def copy_migrated(path):
    """Fill `path` as a first `retinue serve` would, and return it."""
    CACHE.mkdir(exist_ok=True)
    with FileLock(CACHE / "lock"):
        if not (template := CACHE / _digest_of_sources()).exists():
            _make_template(template)
        path.mkdir(parents=True, exist_ok=True)
        # Unlike shutil, `cp` keeps the owner, which is not root even when the tests run as root.
        subprocess.run(["cp", "-Rp", f"{template}/.", path], check=True)
    return path


@cache
def _digest_of_sources():
    files = sorted(file for pattern in SOURCES for file in ROOT.glob(pattern))
    return hashlib.sha256(b"".join(bytes(file) + file.read_bytes() for file in files)).hexdigest()[:16]


def _make_template(template):
    for outdated in filter(Path.is_dir, CACHE.iterdir()):
        shutil.rmtree(outdated)
    draft = DataFolder(CACHE / "draft")
    with draft.held(), Supervisor() as supervisor:
        subprocess.run([*RETINUE, "migrate"], env=embedded.start_postgres(draft, supervisor), check=True)
    # Tests kill PostgreSQL but never the machine, so a commit that has reached the kernel is safe.
    (draft.path / "postgres/postgresql.auto.conf").write_text("fsync = off\nfull_page_writes = off\n")
    draft.path.rename(template)

"""Installs conda-forge's PostgreSQL and Valkey, once for each user of the machine."""

import asyncio
import os
from pathlib import Path

import click
import platformdirs
from filelock import FileLock

PACKAGES = ["postgresql=18", "pgvector", "valkey-server=9"]


def install_binaries() -> Path:
    # PostgreSQL refuses to run as root, and the user who runs it instead cannot enter root's home.
    cache = platformdirs.site_cache_path("retinue") if os.geteuid() == 0 else platformdirs.user_cache_path("retinue")
    prefix = cache / "postgresql-18-pgvector-valkey-9"
    if not (prefix / "installed").exists():
        umask = os.umask(0o022)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "lock"):
                _install_once(prefix, cache / "downloads")
        except Exception as error:
            raise click.ClickException(
                f"Could not install PostgreSQL and Valkey ({' '.join(str(error).split())[:300]}). "
                "Try again, or set DATABASE_URL and REDIS_URL to servers of your own."
            ) from error
        finally:
            os.umask(umask)
    return prefix / "bin"


def _install_once(prefix: Path, downloads: Path) -> None:
    import rattler

    async def install() -> None:
        records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

    if not (prefix / "installed").exists():
        click.echo(f"Installing PostgreSQL and Valkey into {prefix} (about 55 MB, once) ...", err=True)
        asyncio.run(install())
        (prefix / "installed").touch()

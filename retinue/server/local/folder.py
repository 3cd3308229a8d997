"""The data folder of a local installation."""

import json
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from click import ClickException
from filelock import FileLock, Timeout


class FolderInUse(ClickException):
    pass


class DataFolder:
    """The folder in which one installation keeps its database, keys and logs."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._urls = self.path / "urls.json"
        self._stamp, self._stamped_at = self.path / "stamp", self.path / "stamped-at"

    @contextmanager
    def held(self) -> Iterator[None]:
        lock = FileLock(self.path / "lock", blocking=False)
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise FolderInUse(f"Another Retinue is using {self.path}. Stop it, or choose another --data.") from None
        except OSError as error:
            raise ClickException(f"Cannot use {self.path} ({error.strerror}). Choose another --data.") from error
        try:
            self._urls.unlink(missing_ok=True)
            yield
        finally:
            self._urls.unlink(missing_ok=True)
            lock.release()

    def is_copy(self) -> bool:
        """Say whether the folder was restored from a backup since `stamp`. No tool can restore a file's ctime."""
        if not self._stamped_at.exists():
            return False
        return not self._stamp.exists() or self._stamped_at.read_text() != str(self._stamp.stat().st_ctime_ns)

    def stamp(self) -> None:
        self.write_private(self._stamp, secrets.token_hex(8))
        self.write_private(self._stamped_at, str(self._stamp.stat().st_ctime_ns))

    def get_secret_path(self, secret: str) -> Path:
        return self.path / f"{secret}.key"

    def load_settings(self, env: Mapping[str, str]) -> dict[str, str]:
        """Return the settings for the keys and the file storage in this folder. Values in `env` take precedence."""
        names = {"RETINUE_SECRET_KEY": "secret", "RETINUE_OPERATOR_KEY": "operator"}
        keys = {variable: env.get(variable) or self.load_secret(name) for variable, name in names.items()}
        return keys | {"RETINUE_FILE_STORAGE": env.get("RETINUE_FILE_STORAGE") or str(self.path / "files")}

    def load_secret(self, name: str) -> str:
        """Return the named secret, which is generated and saved on first use."""
        if not (file := self.get_secret_path(name)).exists():
            self.write_private(file, secrets.token_hex(32))
        return file.read_text().strip()

    def publish_urls(self, urls: dict[str, str]) -> None:
        """Save the servers' URLs, so that other commands can reach the servers while they run."""
        self.write_private(self._urls, json.dumps(urls))

    def read_urls(self) -> dict[str, str] | None:
        return json.loads(self._urls.read_text()) if self._urls.exists() else None

    def write_private(self, file: Path, text: str) -> None:
        # The write is atomic, because half a secret key would make every credential unreadable.
        draft = file.with_name(f"{file.name}.draft")
        with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
            stream.write(text)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)

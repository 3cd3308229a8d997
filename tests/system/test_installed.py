import subprocess
import sys
from pathlib import Path

from tests.system.test_demo import PAID

ROOT = Path(__file__).parents[2]


def test_the_wheel_works_outside_the_checkout_with_only_its_own_dependencies(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout

    uv = Path(sys.executable).with_name("uv")
    run(uv, "build", "--wheel", "--out-dir=.", ROOT)
    run(uv, "venv", "--python", sys.executable, "venv")
    pinned = ["--constraints", ROOT / "requirements.txt"]
    run(uv, "pip", "install", "--python=venv", "--compile-bytecode", *pinned, *tmp_path.glob("*.whl"))
    assert PAID in run(tmp_path / "venv/bin/retinue", "demo", "--yes")

#!/usr/bin/env python3
"""Django's commands, on the embedded servers unless DATABASE_URL is set. Short for `./dev manage`."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    dev = Path(__file__).resolve().with_name("dev")
    os.execv(sys.executable, [sys.executable, str(dev), "manage", *sys.argv[1:]])

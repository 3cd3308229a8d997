"""Imported once by the process from which doomed workers are forked, so that none of them sets Django up again."""

import gc
import importlib

from retinue.server import startup

startup.set_up_django()
importlib.import_module("tests.support.worker")
gc.freeze()

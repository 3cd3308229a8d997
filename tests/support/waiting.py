import time


def eventually(look, seconds=60):
    """The first truthy thing that `look` gives. The limit only keeps a broken test from hanging."""
    started_at = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - started_at
        assert waited < seconds, "It never happened."
        # Most looks are requests, which take CPU from the work that the test waits for.
        time.sleep(min(0.02 + waited / 10, 0.25))
    return found

import time


def eventually(look, seconds=60):
    """The first truthy thing that `look` gives. The limit only keeps a broken test from hanging."""
    give_up_at = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < give_up_at, "It never happened."
        time.sleep(0.02)
    return found

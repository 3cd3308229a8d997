"""Shows the progress of long work: a bar in a terminal, and otherwise a line for each tenth."""

import sys
import time
from collections.abc import Callable
from typing import Any

import click

POLL_SECONDS = 0.5


def follow(
    work: Any,
    read: Callable[[], Any],
    count_done: Callable[[Any], int],
    noun: str,
    get_remark: Callable[[Any], str | None] = lambda _: None,
) -> Any:
    """Poll an eval run or a batch until it is no longer running, and return it. Each remark is printed once."""
    total, done, remarks = work["total"], 0, set()
    label = f"{work['id']}: {total} {noun.removesuffix('s') if total == 1 else noun}"
    with click.progressbar(length=total, label=label, show_pos=True, file=sys.stderr) as bar:
        while work["status"] == "running":
            time.sleep(POLL_SECONDS)
            work = read()
            before, done = done, count_done(work)
            bar.update(done - before)
            if not sys.stderr.isatty() and 10 * done // total > 10 * before // total:
                click.echo(f"{done} of {total}", err=True)
            if (remark := get_remark(work)) and remark not in remarks:
                remarks.add(remark)
                click.echo(f"\n{remark}", err=True)
    return work

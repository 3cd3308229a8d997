# `./dev docs` generates this file from _async/helpers.py. Do not edit it.
"""The methods that are more than one request: waiting for a run or a batch, and following a run."""

from collections.abc import Callable, Iterator
from time import sleep

from retinue_client._generated.models import Batch, ModelDeltaEvent, Run, TypedEvent
from retinue_client._generated.sync.resources import BatchesResource, RunsResource
from retinue_client._parsing import parse_stream_event
from retinue_client._requests import MAX_WAIT_SECONDS, OUTAGE_SECONDS, Call, Deadline, encode_segment
from retinue_client.errors import WaitTimeoutError

_ACTIVE = ("queued", "running")
_POLL_SECONDS = 1


class Runs(RunsResource):
    def wait(self, id: str, *, until_ended: bool = False, timeout: float | None = None) -> Run:
        """Return the run once it has ended, is paused or waits for a person. Raises WaitTimeoutError.

        With `until_ended`, wait through approvals, questions and pauses too.
        """
        deadline = Deadline(timeout)
        while True:
            runs = RunsResource(self._transport.retrying_for(deadline.limit(OUTAGE_SECONDS)))
            run = runs.get(id, wait=deadline.limit(MAX_WAIT_SECONDS))
            if run.ended_at or not (until_ended or run.status in _ACTIVE):
                return run
            if deadline.has_passed:
                raise WaitTimeoutError(f"{id} is still {run.status} after {timeout} seconds.")
            if run.status not in _ACTIVE:
                sleep(deadline.limit(_POLL_SECONDS))

    def stream(self, id: str, *, after: int = 0) -> Iterator[TypedEvent | ModelDeltaEvent]:
        """Yield the run's events, and the model's live text, until the run ends. A broken stream resumes by itself.

        To continue from an earlier stream, pass its last event's `sequence` as `after`.
        """
        call, has_ended = Call("GET", f"/v1/runs/{encode_segment(id)}/events"), False
        for event in self._transport.follow(call, after):
            if event:
                yield parse_stream_event(event)
            elif has_ended:  # `after` is past the run's last event.
                return
            else:
                runs = RunsResource(self._transport.retrying_for(OUTAGE_SECONDS))
                has_ended = (runs.get(id)).ended_at is not None


class Batches(BatchesResource):
    def wait(
        self, id: str, *, timeout: float | None = None, on_progress: Callable[[Batch], object] | None = None
    ) -> Batch:
        """Return the batch once it is completed, paused or cancelled. Raises WaitTimeoutError."""
        deadline = Deadline(timeout)
        while True:
            batch = BatchesResource(self._transport.retrying_for(deadline.limit(OUTAGE_SECONDS))).get(id)
            if on_progress:
                on_progress(batch)
            if batch.status != "running":
                return batch
            if deadline.has_passed:
                raise WaitTimeoutError(f"{id} is still running after {timeout} seconds.")
            sleep(deadline.limit(_POLL_SECONDS))

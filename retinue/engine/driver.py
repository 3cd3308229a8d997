"""A driver decides what one kind of run does next. The engine calls a driver's methods under the run's lock."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import partial

from retinue.agents.models import OnFailure
from retinue.calls.context import Backend, CallContext, Caller, Check
from retinue.core.hooks import Hook
from retinue.engine.leases import Lease
from retinue.runs import history, run_tree, store
from retinue.runs.models import Run, ToolCall


class Action(ABC):
    """Slow work that a run has committed to, such as a model call or a tool call."""

    may_yield_after: bool  # Whether a busy worker may put the run back in the queue after this action.

    @abstractmethod
    def perform(self, lease: Lease) -> None:
        """Do the work, with no transaction open."""

    def list_called_versions(self) -> Collection[str]:
        """Return the ids of the tool versions that `record` will call. The snapshot will hold their rules."""
        return ()

    @abstractmethod
    def record(self, run: Run, lease: Lease) -> None:
        """Store the result, under the run's lock. The lease may have been lost meanwhile."""


class Driver(Caller, ABC):
    """The base class of drivers. A worker keeps one driver for a whole lease, so a driver may cache what is fixed."""

    def __init__(self, backend: Backend, checks: Sequence[Check]) -> None:
        self.backend, self.checks = backend, checks

    @abstractmethod
    def choose_action(self, run: Run, just_answered: Collection[str]) -> Action | None:
        """Commit to the run's next action. To return None, first make the run wait or end through `lifecycle`.

        `just_answered` holds the ids of the calls that the last action sent. Pass it to `call_steps.advance_calls`.
        A driver may release the lease itself. Its action is then the worker's last for this run.
        """

    def make_context(self, run: Run) -> CallContext:
        return CallContext(
            run=run,
            backend=self.backend,
            caller=self,
            agents=run.agents,
            cap_agent=run_tree.find_root_agent(run),
            find_history=partial(history.find_identical_calls, run),
            # A stored result has passed only one agent's filters.
            uses_cache=self.backend.uses_cache and not run.delegator_ids,
            checks=self.checks,
        )

    def read_open_calls(self, run: Run) -> list[ToolCall]:
        """Return the calls that the driver is not finished with."""
        return store.read_calls_of_step(run) if run.has_open_calls else []

    def ends_on_failure(self, run: Run) -> bool:
        """Say whether a run that cannot deliver ends as `failed`, or waits for a person."""
        return run.agent_version.on_failure == OnFailure.END

    def on_work(self, run: Run, seconds: float) -> None:
        """Called with the duration of each action."""

    def on_stop(self, run: Run) -> None:
        """Called when the run ends or needs a person."""

    def on_calls_cancelled(self, run: Run, calls: list[ToolCall]) -> None:
        """Called when the run has ended in the middle of a step, with that step's calls."""

    def on_resume(self, run: Run) -> None:
        """Called when a run that needed a person goes on."""

    def on_takeover(self, run: Run) -> None:
        """Called when a worker takes over from a worker that was lost."""


# Returns a new driver for the run, with the run's backend. Drivers live above the engine, in `server/drivers.py`.
make_driver: Hook[[Run], Driver] = Hook()


def make_context(run: Run) -> CallContext:
    return make_driver(run).make_context(run)

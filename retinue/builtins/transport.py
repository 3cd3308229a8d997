"""Carries a call to a file, memory or shell operation, in the worker's own process."""

from dataclasses import replace

from django.conf import settings

from retinue.builtins import catalog
from retinue.builtins.operations import OperationCall
from retinue.calls.transports import Attempt, Outcome, Transport
from retinue.core.errors import DomainError
from retinue.runs.models import ToolCall
from retinue.tools import executor
from retinue.tools.dispatch import Delivery, Result
from retinue.tools.models import ToolVersion


class BuiltinTransport(Transport):
    def serves(self, version: ToolVersion) -> bool:
        return catalog.find_operation(version) is not None

    def list_paths(self, call: ToolCall) -> list[tuple[str, bool]]:
        operation = catalog.find_operation(call.tool_version)
        assert operation
        return [(call.arguments[name], is_written) for name, is_written in operation.paths.items()]

    def get_time_limit(self, version: ToolVersion) -> float:
        # A shell command may first wait for other commands to free a sandbox.
        return super().get_time_limit(version) + 3 * float(settings.RETINUE_SANDBOX_LIMITS.seconds)

    def send(self, attempt: Attempt) -> Outcome:
        dispatch, operation = attempt.dispatch, catalog.find_operation(attempt.dispatch.version)
        assert operation
        assert attempt.run_files
        call = OperationCall(attempt.run, attempt.run_files, dispatch, attempt.max_tokens, attempt.is_abandoned)
        try:
            outcome = operation.perform(call)
        except DomainError as error:
            return Outcome(Result(Delivery.REFUSED, error.detail))
        if outcome.shown and dispatch.response_filter.is_set:
            return Outcome(Result(Delivery.REFUSED, "The file is withheld, since it cannot be filtered."))
        return replace(outcome, result=executor.filter_result(outcome.result, dispatch))

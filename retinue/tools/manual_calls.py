"""Lets an admin try out a read-only tool, with no agent and no run."""

from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, as_field_error
from retinue.core.ids import new_id
from retinue.platform.credentials import CredentialUnusable
from retinue.platform.tenants import current_tenant, require_released
from retinue.tools import executor
from retinue.tools.arguments import check_arguments
from retinue.tools.dispatch import Dispatch
from retinue.tools.models import Tool


def prepare(tool: Tool, *, actor: Actor, arguments: dict[str, Any], user: str | None = None) -> Dispatch:
    """Check that the tool may be tried, record the audit event, and return what is needed to send the call."""
    tenant, version = current_tenant(), tool.current_version()
    if tool.archived_at or tool.builtin or tool.file_arguments or version.reports_later:
        raise Conflict(
            "cannot_try",
            "A tool cannot be tried if it is deleted, is built in, takes files, is a `client` tool or answers later.",
        )
    if tool.effects.writes:
        hint = (
            "" if tool.declares_effects else " This tool counts as a write until it is accepted or has `side_effects`."
        )
        raise Conflict("not_a_read", f"Only a read can be tried, because the call skips the gate.{hint}")
    if tool.paused_at or tenant.paused_at:
        raise Conflict("paused", "The tool or the tenant is paused.")
    require_released(tenant)
    with as_field_error("arguments"):
        check_arguments(version, arguments)
    try:
        login = executor.load_login(version, tenant.networks, user)
    except CredentialUnusable as error:
        raise Conflict("credential_unusable", str(error)) from None
    login.record_use_by(actor)
    audit.record("tool.tried", {"tool": tool.id, "tool_version": version.version, "arguments": arguments}, actor=actor)
    return Dispatch(
        version=version,
        effects=tool.effects,
        arguments=arguments,
        headers={"Idempotency-Key": new_id("try")},
        facts={"args": arguments},
        networks=tenant.networks,
        login=login,
        actor=actor,
        signer=tenant.request_signer,
    )

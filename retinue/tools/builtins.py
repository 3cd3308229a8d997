"""Installs the tools of a built-in as ordinary `Tool` rows, so that grants, policies, caps and pauses apply to them."""

from typing import Any

from retinue.audit import services as audit
from retinue.core.actors import SYSTEM
from retinue.core.models import LIVE
from retinue.core.scope import system_scope, tenant_scope
from retinue.tools import hooks, services
from retinue.tools.models import Tool


def install(builtin: str) -> list[Tool]:
    """Create, update and delete this tenant's tools for a built-in, to match this release's definitions."""
    services.lock_names()
    earlier = {tool.name: tool for tool in Tool.objects.filter(LIVE, builtin__name=builtin)}
    tools = []
    for definition in hooks.list_builtin_definitions(builtin):
        # Most tools have not changed, and `update_tool` would lock each one to find that out.
        if (tool := earlier.pop(definition["name"], None)) and audit.find_differences(tool, definition):
            services.update_tool(tool, actor=SYSTEM, **definition)
        tools.append(tool or services.create_tool(actor=SYSTEM, **definition))
    for tool in earlier.values():
        services.delete_tool(tool, actor=SYSTEM)
    return tools


def bring_up_to_date(**_: Any) -> None:
    """Update every tenant's built-in tools after a migration. A tool that is new is granted to nobody."""
    with system_scope():
        rows = Tool.objects.filter(LIVE, builtin__isnull=False).values_list("tenant_id", "builtin__name")
        installed = list(rows.distinct())
    for tenant_id, builtin in installed:
        with tenant_scope(tenant_id):
            install(builtin)

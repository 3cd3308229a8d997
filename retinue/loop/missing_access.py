"""Resumes a run that escalated for lack of access, once an admin has granted that access."""

import re
from functools import partial

from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from retinue.agents.grants import find_granted_versions
from retinue.agents.models import Grant
from retinue.core import jsontext
from retinue.core.actors import SYSTEM
from retinue.core.ids import strip_prefix
from retinue.core.listing import join_names
from retinue.core.scope import system_scope, tenant_scope
from retinue.engine import lifecycle
from retinue.loop.context import segments
from retinue.runs.models import Run, RunStatus
from retinue.runs.store import lock_run
from retinue.tools.services import find_current_versions

MAX_CHARACTERS = 2000
RESUMED_AT_ONCE = 100


def wait_for(run: Run, request: str) -> None:
    """Record what the agent lacks. If it names tools that it lacks, only a grant for a named tool resumes the run."""
    if run.status == RunStatus.NEEDS_HUMAN and (request := jsontext.clean_text(request.strip())[:MAX_CHARACTERS]):
        names = [word.rstrip(".") for word in re.findall(r"[\w.-]+", request)]
        named = find_current_versions().filter(Q(name__in=names) | Q(model_name__in=names))
        lacks_one = named.exclude(pk__in=find_granted_versions(*run.agents)).exists()
        also = ", ".join(delegator.name for delegator in run.agents[1:])
        run.loop.missing_access = f"{request} (This run has only what is also granted to {also}.)" if also else request
        run.loop.wanted_tools = [strip_prefix(tool.tool_id) for tool in named.only("tool_id")] if lacks_one else []


def resume_granted() -> None:
    with system_scope():
        found = list(_find_newly_granted_runs().values_list("tenant_id", "id")[:RESUMED_AT_ONCE])
    for tenant_id, run_id in found:
        with tenant_scope(tenant_id), lock_run(run_id) as run:
            if _find_newly_granted_runs().filter(pk=run_id).exists():
                added = segments.offer_granted_tools(run)
                change = f"has granted you: {join_names(added)}" if added else "has changed your grants"
                run.add_notice(f"An admin {change}. Continue the work, or escalate again if you still lack access.")
                lifecycle.resume(run, actor=SYSTEM, granted=added)


def _find_newly_granted_runs() -> QuerySet[Run]:
    position_in = partial(Func, function="array_position", output_field=IntegerField())
    grantee = Func("user__agents__id", template="'agt_' || replace(%(expressions)s::text, '-', '')")
    delegator = position_in(OuterRef("delegator_ids"), grantee)
    grants = Grant.objects.alias(given_at=Coalesce("changed_at", "created_at"), delegator=delegator).filter(
        Q(user_id=OuterRef("agent__identity_id")) | Q(delegator__isnull=False),
        content_object__archived_at=None,
        given_at__gt=Coalesce(OuterRef("loop__grants_seen_at"), OuterRef("created_at")),
    )
    position = position_in(OuterRef("loop__wanted_tools"), "content_object_id")
    wanted = grants.alias(position=position).filter(position__isnull=False)
    waiting = Run.objects.filter(loop__missing_access__isnull=False, agent__archived_at=None)
    return waiting.filter(Exists(wanted) | (Q(loop__wanted_tools=[]) & Exists(grants)))

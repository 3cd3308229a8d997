"""Brings one tenant to a version of its template, in the caller's transaction and the tenant's scope."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from retinue.agents import services as agents
from retinue.agents import versions
from retinue.agents.models import Agent, PlainRule
from retinue.agents.plain_rules import readings
from retinue.agents.plain_rules import services as plain_rules
from retinue.audit import services as audit
from retinue.connections.models import OAuthApp
from retinue.core import bulk, deferred
from retinue.core.actors import OPERATOR
from retinue.core.errors import DomainError, Invalid, Throttled
from retinue.core.models import LIVE
from retinue.hosting import manifests, removing
from retinue.hosting.errors import CannotApply, Refused
from retinue.hosting.merge.bypasses import refuse_bypasses
from retinue.hosting.merge.plans import Key, get_place, make_plan
from retinue.hosting.merge.trees import list_texts
from retinue.hosting.models import Following, TemplateVersion
from retinue.manifest import applying, exporting
from retinue.manifest.applying import Applied, Entry
from retinue.manifest.exporting import Export
from retinue.manifest.kinds import AGENTS, KINDS, OAUTH_APPS, RULES, TOOLS
from retinue.platform.models import Credential, ModelProvider
from retinue.triggers.models import Trigger

_KINDS = {kind.section: kind for kind in KINDS}
_HINTS = {
    "in_use": "The tenant's own configuration depends on something that this version changes.",
    "does_not_exist": "This refers to a resource that the tenant has deleted or renamed.",
    "users_connected": "The tenant's users would have to connect again. Add `disconnect_users: true` to the app.",
    "unique": "The tenant has a resource of its own with such a name.",
    "invalid": "This value does not fit the tenant's variables, credentials' origins, networks or own changes.",
}


@dataclass(frozen=True)
class Upgraded:
    before: Export
    after: Export
    kept: list[str]
    drafted: list[str]  # The agents whose new behaviour is only a draft.
    state: dict[str, Any]  # The new values of the `Following`.


def upgrade(following: Following, version: TemplateVersion, **about: str) -> Upgraded:
    """Merge the version into the tenant's configuration, or raise CannotApply and change nothing.

    The caller must have locked `following`, and be inside `bulk.large_change`.
    """
    done = bulk.run_restartable(lambda: _upgrade_once(following, version))
    change = {"from_version": following.version, "version": version.version, "kept": done.kept, "drafted": done.drafted}
    audit.record("template.applied", describe(following) | change | about, actor=OPERATOR)
    following.update(version=version.version, **done.state)
    return done


def describe(following: Following) -> dict[str, Any]:
    """Return the fields that every event about a template has."""
    return {"template": following.template_id, "name": following.template_name}


def _upgrade_once(following: Following, version: TemplateVersion) -> Upgraded:
    new, credential_names, provider_names = manifests.render(version, following.variables)
    disconnecting = {app["name"] for app in new.get(OAUTH_APPS.section, ()) if app.pop(manifests.DISCONNECT, False)}
    named = {(section, one["name"]) for side in (following.applied, new) for section in side for one in side[section]}
    named |= {(section, name) for section, names in following.deviations.items() for name in names}
    rows = applying.lock_rows(named)
    before, adopts = exporting.export(), following.version is None
    renamed = _find_renamed(following, rows)
    plan = make_plan(following.applied, following.deviations, before, new, renamed=renamed, adopts=adopts)
    refuse_bypasses(plan, _find_paused())
    writes = plan.list_writes()
    entries = [Entry(kind, key[1], writes[key]) for kind in KINDS for key in writes if key[0] == kind.section]
    for entry in entries:
        if entry.kind is OAUTH_APPS and entry.name in disconnecting:
            entry.given[manifests.DISCONNECT] = True
    used = set(list_texts(list(writes.values())))
    _require(Credential, used.intersection(credential_names), "credentials")
    _require(ModelProvider, used.intersection(provider_names), "model_providers")
    applied = Applied()
    with (
        _hiding_content(named, new),
        _guarding_credentials(used.intersection(credential_names)),
        _guarding_oauth_apps(),
        _guarding_rules(writes, rows),
        deferred.checks_at_end(),
    ):
        if version.version < (following.version or 0):
            _restore_behaviour(entries, rows)
        applying.write(entries, OPERATOR, applied)
        still_used = removing.remove(plan)
    after = exporting.export()
    ids = {key: row_id for key, row_id in applying.lock_rows(named).items() if key in plan.new}
    resource_ids = {get_place(key): following.resource_ids[get_place(key)] for key in renamed}
    state = {
        "applied": new,
        "deviations": plan.list_deviations(after),
        "resource_ids": resource_ids | {get_place(key): row_id for key, row_id in ids.items()},
    }
    drafted = [name for _, name in writes if any(note.startswith(f"{name}: ") for note in applied.notes)]
    return Upgraded(before, after, [*plan.kept, *map(get_place, still_used)], drafted, state)


def _find_renamed(following: Following, rows: dict[Key, str]) -> set[Key]:
    applied = {(section, one["name"]) for section, some in following.applied.items() for one in some}
    ids = {key: following.resource_ids.get(get_place(key)) for key in applied}
    moved = {key: row_id for key, row_id in ids.items() if row_id and row_id != rows.get(key)}
    return {key for key, row_id in moved.items() if _KINDS[key[0]].find_rows().filter(pk=row_id).exists()}


def _find_paused() -> set[Key]:
    paused = {kind: kind.find_rows().exclude(paused_at=None) for kind in (TOOLS, AGENTS)}
    return {(kind.section, name) for kind, rows in paused.items() for name in rows.values_list("name", flat=True)}


def _require(model: Any, names: set[str], field: str) -> None:
    if missing := sorted(names - {*model.objects.filter(LIVE, name__in=names).values_list("name", flat=True)}):
        raise CannotApply(f"missing_{field[:-1]}", f"The tenant's `{field}` lack {', '.join(missing)}.")


@contextmanager
def _hiding_content(named: set[Key], new: Export) -> Iterator[None]:
    """Keep a refusal's text from the operator, because the text may name or quote the tenant's own resources."""
    try:
        yield
    except (CannotApply, Throttled):
        raise
    except DomainError as error:
        text = f"{error.field}: {error.detail}" if isinstance(error, Invalid) else error.detail
        place = next((place for place in map(get_place, named) if text.startswith(place)), "The template")
        keys = text.removeprefix(place).partition(": ")[0].split(".")[1:] if text.startswith(place) else []
        path = ".".join([place, *takewhile(set(list_texts(new)).__contains__, keys)])
        detail = f"{path}: {_HINTS.get(error.code, 'The tenant cannot take this value.')}"
        raise Refused(error.code, detail, text) from None


@contextmanager
def _guarding_credentials(names: set[str]) -> Iterator[None]:
    """A credential's first use sets its origins. A template must not choose where a tenant's own secret is sent."""
    unbound = Credential.objects.filter(LIVE, name__in=names, origins=[]).select_for_update(no_key=True)
    signing = Trigger.objects.filter(LIVE).values_list("verify__credential", flat=True)
    guarded = [one.id for one in unbound if not one.is_from_operator or one.id in signing]
    yield
    if bound := Credential.objects.filter(pk__in=guarded).exclude(origins=[]).first():
        raise CannotApply(
            "credential_without_origins",
            f"The tenant's credential {bound.name} has no `origins`. An admin must add {', '.join(bound.origins)}.",
        )


@contextmanager
def _guarding_oauth_apps() -> Iterator[None]:
    """Users trust the tenant's own client, so a template must not choose where the tokens of that client are sent."""
    apps: Any = OAuthApp.objects.filter(LIVE, credential__is_from_operator=False).select_related("credential")
    earlier = {(app.id, app.credential_id): app.origins for app in apps.all()}
    yield
    for app in apps:
        allowed = {*earlier.get((app.id, app.credential_id), ()), *app.credential.origins}
        if added := sorted(set(app.origins) - allowed):
            raise CannotApply(
                "credential_without_origins",
                f"oauth_apps[{app.name}]: This app uses the tenant's own client secret, so the tenant must agree to "
                "its origins.",
                f"To agree, add {', '.join(added)} to the `origins` of the credential {app.credential.name}.",
            )


@contextmanager
def _guarding_rules(writes: dict[Key, Any], rows: dict[Key, str]) -> Iterator[None]:
    """An export does not show an edit to a rule's policies and caps, and saving the rule would undo that edit."""
    affected = []
    for rule in PlainRule.objects.filter(pk__in=[rows[key] for key in rows if key[0] == RULES.section]):
        if (key := (RULES.section, rule.name)) in writes and not readings.is_as_written(rule):
            detail = f"{get_place(key)}: This version changes a rule whose policies or caps the tenant has edited."
            raise CannotApply("conflict", detail, "To get the version, save the rule again, which undoes those edits.")
        if (TOOLS.section, rule.tool.name) in writes and readings.is_as_written(rule):
            affected.append(rule.id)
    yield
    # A changed tool can leave an unedited rule out of date, which would later look like an edit.
    for rule in PlainRule.objects.filter(LIVE, pk__in=affected):
        if not readings.is_as_written(rule):
            plain_rules.update_rule(rule, actor=OPERATOR)


def _restore_behaviour(entries: list[Entry], rows: dict[Key, str]) -> None:
    """Roll an agent back to behaviour that was live before, which its required eval set then does not hold up."""
    for entry in (one for one in entries if one.kind is AGENTS and (AGENTS.section, one.name) in rows):
        agent: Agent = entry.load_row()
        if not agent.required_eval_set_id or agent.rollout_id:
            continue
        with suppress(Invalid):  # The behaviour may name a resource that has yet to be created again.
            given = entry.validate(leave_out=AGENTS.children)
            wanted = versions.resolve_ids({key: given.get(key, AGENTS.get_default(key)) for key in versions.BEHAVIOUR})
            earlier = agent.versions.exclude(version__in=agent.drafts).filter(instructions=wanted["instructions"])
            same = [one.version for one in earlier if not audit.find_differences(one, wanted)]
            if same and agent.version not in same:
                agents.roll_back_agent(agent, actor=OPERATOR, version=max(same))

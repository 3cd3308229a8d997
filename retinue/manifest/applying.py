"""Parses a manifest, and makes the tenant's configuration match it in one transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from retinue.agents import rule_checks, versions
from retinue.agents.models import Agent, Cap, Policy
from retinue.agents.plain_rules import readings
from retinue.agents.plain_rules.services import would_change
from retinue.audit import services as audit
from retinue.core import bulk, deferred, jsontext, locks, yamltext
from retinue.core.actors import Actor
from retinue.core.errors import Conflict, DomainError, Invalid, as_field_error
from retinue.core.scope import current_tenant_id
from retinue.manifest import children, comparing, exporting, restrictions
from retinue.manifest.exporting import Export
from retinue.manifest.kinds import AGENTS, EVAL_SETS, KINDS, RULES, TOOLS, WORKSPACES, Kind
from retinue.tools.services import UNDECLARED


@dataclass
class Entry:
    kind: Kind
    name: str
    given: dict[str, Any]
    is_new: bool = False

    @property
    def place(self) -> str:
        return f"{self.kind.section}[{self.name[:130]}]"

    def validate(self, *, leave_out: tuple[str, ...]) -> dict[str, Any]:
        given = {key: value for key, value in self.given.items() if key not in leave_out}
        return children.validate(self.kind.serializer_class, given)

    def load_row(self) -> Any:
        return self.kind.find_rows().get(name=self.name)


@dataclass
class Applied:
    changes: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    kept: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note_kept(self, entry: Entry, kept: restrictions.Kept) -> None:
        about = {"section": entry.kind.section, "name": entry.name}
        self.kept += [about | {"key": key, "value": value} for key, value in kept.items()]


def read(text: str) -> dict[str, list[Entry]]:
    return parse(load(text))


def load(text: str) -> Any:
    with as_field_error("file"):
        try:
            root = jsontext.clean(yamltext.loads(text, strict=True))
            jsontext.encode(root)  # This refuses a number that is not finite.
        except ValueError as error:
            raise ValueError(f"This is not acceptable YAML: {str(error)[:500]}") from None
    return root


def parse(root: Any) -> dict[str, list[Entry]]:
    kinds = {kind.section: kind for kind in KINDS}
    if not isinstance(root, dict) or (root.keys() - kinds.keys()):
        found = f"There is no section {min(root.keys() - kinds.keys())[:100]!r}. " if isinstance(root, dict) else ""
        raise Invalid("file", f"{found}A manifest has the sections {', '.join(kinds)}.")
    return {section: _parse_entries(kind, root[section]) for section, kind in kinds.items() if section in root}


def apply(sections: dict[str, list[Entry]], *, actor: Actor, dry_run: bool, prune: bool) -> Applied:
    """Apply a parsed manifest, and report the changes. The caller must have waited for its turn as a bulk request."""
    at_first = exporting.export()
    return bulk.run_restartable(lambda: _apply_once(sections, at_first, actor, dry_run=dry_run, prune=prune))


def lock_rows(named: set[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """Lock the resources with these sections and names, and return their ids.

    Lock them before exporting, so that the restrictions in the export are current.
    """
    locks.lock_name(f"manifest of {current_tenant_id()}")
    ids: dict[tuple[str, str], str] = {}
    for kind in KINDS:
        if names := [name for section, name in named if section == kind.section]:
            rows = kind.find_rows().filter(name__in=names).select_for_update(no_key=True)
            ids |= {(kind.section, name): row_id for name, row_id in rows.values_list("name", "id")}
    return ids


def write(entries: list[Entry], actor: Actor, applied: Applied) -> None:
    """Create or update a resource for each entry. Call this inside `deferred.checks_at_end`."""
    _create_missing(entries, actor)
    # Eval sets go first, so that new behaviour is held to the cases in the same file.
    eval_sets = [entry for entry in entries if entry.kind is EVAL_SETS]
    for some in (eval_sets, [entry for entry in entries if entry.kind is not EVAL_SETS]):
        for entry in some:
            with _locating_errors(entry):
                _update(entry, actor, applied)
        for entry in some:
            with _locating_errors(entry):
                applied.note_kept(entry, children.apply(entry.kind, entry.load_row(), entry.given, actor))


def delete(kind: Kind, row: Any, actor: Actor) -> None:
    if kind is WORKSPACES:  # A workspace's grants are deleted with it.
        children.apply(kind, row, {}, actor)
    kind.view.delete_service(row, actor=actor)


def _apply_once(
    sections: dict[str, list[Entry]], at_first: Export, actor: Actor, *, dry_run: bool, prune: bool
) -> Applied:
    lock_rows({(section, entry.name) for section, some in sections.items() for entry in some})
    applied, before = Applied(), exporting.export()
    stored = {(section, one["name"]): one for section, some in before.items() for one in some}
    entries = [_keep_restrictions(entry, stored, applied) for some in sections.values() for entry in some]
    with transaction.atomic():
        with deferred.checks_at_end():
            write(entries, actor, applied)
            if prune:
                _prune(sections, actor, applied)
        after = exporting.export()
        comparing.refuse_undoing(at_first, before, after)
        applied.changes = list(comparing.find_differences(before, after))
        for entry in entries:
            if entry.kind.model in (Policy, Cap):
                applied.warnings += [f"{entry.place}: {text}" for text in rule_checks.list_warnings(entry.load_row())]
            elif entry.kind is RULES:
                applied.warnings += [
                    f"{entry.place}: {text}" for text in readings.read_saved(entry.load_row()).warnings
                ]
        transaction.set_rollback(dry_run)
    return applied


def _keep_restrictions(entry: Entry, stored: dict[tuple[str, str], Any], applied: Applied) -> Entry:
    given, kept = restrictions.add_stored(entry.kind, entry.given, stored.get((entry.kind.section, entry.name), {}))
    applied.note_kept(entry, kept)
    return Entry(entry.kind, entry.name, given)


def _parse_entries(kind: Kind, listed: Any) -> list[Entry]:
    if not isinstance(listed := [] if listed is None else listed, list):
        raise Invalid(kind.section, "Give a list in which each item starts with `- name:`.")
    entries: dict[str, Entry] = {}
    for number, given in enumerate(listed, 1):
        if not (isinstance(given, dict) and isinstance(name := given.get("name"), str)):
            raise Invalid(
                kind.section, f"Item {number} has no `name`. The key must be in lower case, and its value text."
            )
        if (name := name.strip()) in entries:
            raise Invalid(kind.section, f"{name[:130]} appears twice.")
        entries[name] = Entry(kind, name, given)
    return list(entries.values())


def _create_missing(entries: list[Entry], actor: Actor) -> None:
    """Create the new resources in any order that works. To break a cycle, create one of them without its links."""
    for entry in entries:
        entry.is_new = not entry.kind.find_rows().filter(name=entry.name).exists()
    waiting = [entry for entry in entries if entry.is_new]
    while waiting:
        errors = {}
        for entry in waiting:
            if error := _try_to_create(entry, actor, leave_out=()):
                errors[id(entry)] = error
        if len(errors) == len(waiting):
            freed = next((one for one in waiting if not _try_to_create(one, actor, leave_out=one.kind.links)), None)
            if freed is None:
                raise errors[id(waiting[0])]
            del errors[id(freed)]
        waiting = [entry for entry in waiting if id(entry) in errors]


def _try_to_create(entry: Entry, actor: Actor, *, leave_out: tuple[str, ...]) -> Invalid | None:
    # A new agent has no version to protect yet, and its eval set names it.
    left_out = (*leave_out, *entry.kind.children, "required_eval_set", "autonomy_requires")
    try:
        with _locating_errors(entry), transaction.atomic():
            entry.kind.view.create_service(actor=actor, **entry.validate(leave_out=left_out))
    except Invalid as error:
        if error.code != "does_not_exist":
            raise
        return error
    return None


def _prune(sections: dict[str, list[Entry]], actor: Actor, applied: Applied) -> None:
    for kind in (kind for kind in reversed(KINDS) if kind.section in sections):
        for row in kind.find_rows().exclude(name__in=[entry.name for entry in sections[kind.section]]):
            with _locating_errors(entry := Entry(kind, row.name, {})):
                if kind is EVAL_SETS and (captured := row.cases.exclude(from_run_id=None).count()):
                    applied.warnings.append(f"{entry.place}: Deleting it also deletes {captured} captured case(s).")
                delete(kind, row, actor)


def _update(entry: Entry, actor: Actor, applied: Applied) -> None:
    kind, row = entry.kind, entry.load_row()
    given = entry.validate(leave_out=kind.children)
    fields = {column: kind.get_default(column) for column in kind.columns.values()} | given
    if kind is TOOLS:
        fields["risk"] = given.get("risk", UNDECLARED["risk"])
        if "side_effects" not in given:
            del fields["side_effects"]
            fields |= {name: UNDECLARED[name] for name in ("risk", *(["side_effects"] if row.declares_effects else []))}
    if kind is RULES and not would_change(row, **fields):
        return  # Saving would undo an expert's edit of the rule's policies, and the diff would not show that.
    if kind is AGENTS and not entry.is_new:
        column = kind.columns["required_eval_set"]
        kind.view.update_service(row, actor=actor, **{column: fields.pop(column)})
    if kind is AGENTS and (row.required_eval_set_id or row.rollout_id):
        applied.notes += _apply_as_draft(row, {column: fields.pop(column) for column in versions.BEHAVIOUR}, actor)
    kind.view.update_service(row, actor=actor, **fields)


def _apply_as_draft(agent: Agent, behaviour: dict[str, Any], actor: Actor) -> Iterator[str]:
    """Draft the new behaviour, and promote it if that draft has passed the eval set. Otherwise yield a note."""
    if not audit.find_differences(agent, versions.resolve_ids(behaviour)):
        return
    draft = versions.draft(agent, actor=actor, **behaviour)
    try:
        if agent.rollout_id:
            raise Conflict("rollout_under_way", f"The rollout {agent.rollout_id} is still active.")
        versions.promote(agent, actor=actor, version=draft.version)
    except Conflict as error:
        changes = versions.compare(versions.get_version(agent, agent.version), draft)
        diffs = "\n".join(f"{change['part']}:\n{change['diff']}" for change in changes)
        yield f"{agent.name}: saved as draft version {draft.version}, which is not live. {error.detail}\n{diffs}"


@contextmanager
def _locating_errors(entry: Entry) -> Iterator[None]:
    """Add the entry's place in the file to any error from the block, including errors from deferred checks."""
    with _prefixing_errors(entry.place), deferred.collecting() as checks:
        yield
    for check in checks:
        deferred.check(_prefixing_errors(entry.place)(check))


@contextmanager
def _prefixing_errors(place: str) -> Iterator[None]:
    try:
        yield
    except Invalid as error:
        raise Invalid(f"{place}.{error.field}".rstrip("."), error.detail, code=error.code) from None
    except DomainError as error:
        error.detail = f"{place}: {error.detail}"
        raise

"""The page for any action: shows a form built from the operation's schema, then calls the operation."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any
from urllib.parse import quote, urlencode
from uuid import uuid4

from django.contrib import messages
from django.core import signing
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from retinue.console import case_imports, confirmations, names, stale_forms, tool_forms, webhook_forms, wording
from retinue.console.client import ApiError, get_operations
from retinue.console.fields import Choices, Field
from retinue.console.forms import Form
from retinue.console.operator_pages import get_actions, get_downloads
from retinue.console.pages import HOME, Request, accept_console_url, get_home, get_origin, render, signed_in
from retinue.core import jsontext
from retinue.core.api.pagination import is_position

_KINDS = {
    **dict.fromkeys(["instructions", "input", "text", "description", "note", "reason", "manifest"], "lines"),
    **dict.fromkeys(["password", "current_password", "secret", "signing_secret"], "password"),
    **dict.fromkeys(["bot_token", "access_token", "refresh_token"], "password"),
    **dict.fromkeys(["context", "metadata", "headers", "bind", "arguments", "pinned_tools"], "pairs"),
    **dict.fromkeys(["variables", "credentials", "required_claims"], "pairs"),
    "document": "document",
}
# These kinds fit a field only in one place. A key is a resource and the end of a field's path.
_OWN_KINDS = {
    ("credentials", "value"): "password",
    ("agents", "origins"): "pairs",
    ("identity_providers", "groups"): "pairs",
    ("tools", "arguments"): "rows",
    ("tools", "required"): "check",
    ("rubrics", "criteria"): "rows",
    ("runs", "parameters"): "pairs",
    ("schedules", "parameters"): "pairs",
}
# The fields that refer to another object, each with the resource that supplies its choices.
_REFERENCES = {
    **dict.fromkeys(["agent", "agents", "oversees"], "agents"),
    **dict.fromkeys(["tool", "tools"], "tools"),
    **dict.fromkeys(["eval_set", "required_eval_set"], "eval_sets"),
    **dict.fromkeys(["app", "oauth_app"], "oauth_apps"),
    "credential": "credentials",
    "member": "members",
    "model_providers": "operator_model_providers",
    "prompt": "prompts",
    "provider": "model_providers",
    "rubric": "rubrics",
    "runner": "members",
    "source": "tool_sources",
    "template": "templates",
}


@signed_in("GET", "POST")
def perform(request: Request, operation: str) -> HttpResponse:
    if operation not in (actions := get_actions(request)):
        raise Http404
    if not request.api.may(operation):
        raise ApiError(403, [{"code": "wrong_role", "detail": ""}])
    if own_page := actions[operation].own_page:
        query = urlencode({key: text for key, text in request.GET.items() if key not in ("id", "back")})
        return redirect(f"{HOME}/{own_page.format(id=quote(request.GET.get('id', '')))}?{query}")
    return _ActionPage(request, operation).respond()


@signed_in("GET")
def download(request: Request, operation: str) -> HttpResponseBase:
    if operation not in get_downloads(request):
        raise Http404
    response = request.api.send(operation, request.GET.dict())
    if data := getattr(response, "data", None):
        response = HttpResponse(jsontext.dumps_indented(data), content_type="application/json")
    extension = "yaml" if operation == "manifest.get" else "json"
    response.setdefault("Content-Disposition", f'attachment; filename="{operation.replace(".", "-")}.{extension}"')
    return response


class _ActionPage:
    def __init__(self, request: Request, name: str) -> None:
        self.request, self.api, self.name, self.home = request, request.api, name, get_home(request)
        self.action, self.operation = get_actions(request)[name], get_operations()[name]
        self.resource, _, self.verb = name.partition(".")
        self.ids = {key: request.GET.get(key, "") for key in self.operation.parameters}
        self.back = accept_console_url(request.GET.get("back"))
        self.is_change = self.operation.method == "PATCH" or name == "agents.draft"
        self.can_backtest = f"{self.resource}.backtest" in get_operations() and self.verb != "delete"
        self.takes_file = self.operation.body_schema is None
        # Beside a file, the other fields go in the query string.
        schema = self.operation.body_schema or self.operation.query_schema
        self.schema = {"properties": {}} if self.action.is_immediate else schema

    def respond(self) -> HttpResponse:
        is_sent = self.request.method == "POST"
        subject: Any = None if is_sent and self.action.is_immediate else self._fetch_subject()
        # Compare with the values that the form showed, or saving would revert what others have changed since.
        initial = self._read_shown_values() or (subject if self.is_change and subject else self._read_query_values())
        exclude = (*self.action.exclude.split(), *self.action.hidden.split())
        exclude += webhook_forms.list_unused_fields(self.name, subject)
        hints = partial(_get_hint, cache(partial(names.list_choices, self.api)), self.resource)
        form, page = Form(self.schema, initial, exclude=exclude, hints=hints, resource=self.resource), {}
        values = form.read(self.request) if is_sent else {}
        if is_sent and form.is_valid:
            changes = form.find_changes(values) if self.is_change else values
            for key in webhook_forms.list_unused_fields(self.name, subject or values):  # A hidden field is still sent.
                changes.pop(key, None)
            try:
                tool_forms.complete(self.name, form, changes)
                if self.can_backtest and "backtest" in self.request.POST:
                    draft = {key: value for key, value in values.items() if value is not None}
                    replaces = {"replaces": self.ids["id"]} if self.verb == "update" else {}
                    page["backtest"] = self.api(f"{self.resource}.backtest", draft | replaces)
                elif self.is_change and any(stale_forms.find_conflicts(form.fields, changes, subject)):
                    fresh = Form(self.schema, subject, exclude=exclude, hints=hints, resource=self.resource)
                    return self._render_conflicts(form, fresh, changes, subject)
                elif question := self._ask_about_import():
                    page["overwriting"] = question
                elif question := confirmations.build_confirmation(self.request, self.name, changes):
                    page["warned"] = question
                else:
                    return self._report_success(self._send(changes, subject))
            except ApiError as error:
                if self.action.is_immediate:
                    messages.error(self.request, wording.describe_error(error))
                    return redirect(self.back or self.home)
                if error.code == "changed_since" and self.name == "files.upload":
                    error.errors[0]["detail"] = "A file has this path already. Choose another, or tick Replace."
                for item in error.errors:
                    detail = wording.describe_error_item(item | {"attr": None})
                    form.add_error(item["attr"], names.replace_ids(self.api, detail))
        return self._render_form(form, subject, page, 200 if form.is_valid else 400)

    def _render_conflicts(self, stale: Form, fresh: Form, changes: dict[str, Any], subject: Any) -> HttpResponse:
        stale_forms.rebase(fresh, stale)
        fresh.errors.append(
            "Nothing was saved, because this has changed since you opened the form. What changed is marked below. "
            "The form now shows your changes on top of the current values. Check them, and save again."
        )
        labels = {value: label for top in stale.fields for one in top.walk() for value, label in one.choices}
        for field, now in stale_forms.find_conflicts(stale.fields, changes, subject):
            fresh.add_error(field.path, stale_forms.describe_conflict(field, now, labels))
        return self._render_form(fresh, subject, {}, 409)

    def _ask_about_import(self) -> dict[str, Any] | None:
        if self.name != case_imports.OPERATION:
            return None
        dry_run = self.api(self.name, self._file, dry_run="true", **self.ids)
        return case_imports.build_confirmation(self.request, self._file, dry_run)

    @cached_property
    def _file(self) -> bytes:
        upload = self.request.FILES.get("file")
        if (file := upload.read() if upload else case_imports.read_resent_file(self.request)) is None:
            raise ApiError(400, [{"code": "required", "detail": "Choose a file.", "attr": None}])
        return file

    def _read_shown_values(self) -> dict[str, Any]:
        try:
            return dict(signing.loads(shown, salt=self.name)) if (shown := self.request.POST.get("initial")) else {}
        except signing.BadSignature:
            raise ApiError(400, [{"code": "stale", "detail": "This form is damaged. Open it again."}]) from None

    def _fetch_subject(self) -> Any:
        """Fetch the object that the action applies to, or return None if no operation reads it."""
        getter = get_operations().get(f"{self.resource}.get")
        is_about_one = getter and getter.parameters == self.operation.parameters and (self.ids or self.is_change)
        return tool_forms.hide_default_auth(self.api(f"{self.resource}.get", **self.ids)) if is_about_one else None

    def _read_query_values(self) -> dict[str, Any]:
        given = {key: str(text) for key, text in self.request.GET.items() if key not in (*self.ids, "back")}
        return self.action.defaults() | {key: int(text) if is_position(text) else text for key, text in given.items()}

    def _send(self, values: dict[str, Any], subject: Any) -> Any:
        request, query = self.request, dict[str, Any]()
        body: Any = values | {key: request.GET[key] for key in self.action.hidden.split() if request.GET.get(key)}
        if self.name == "agents.update":
            body["if_version"] = subject["version"]
        if self.takes_file:
            body, query = self._file, values
            if self.name == "files.upload":
                path = request.POST.get("path", "").strip() or str(request.FILES.get("file", ""))
                query = {"path": path, "if_version": self._fetch_version(path) if "replace" in request.POST else 0}
        if self.name == "files.delete":
            query = {"if_version": request.GET.get("if_version")}
        return self.api(self.name, body, idempotency_key=request.POST.get("once"), **self.ids | query)

    def _fetch_version(self, path: str) -> int:
        latest = self.api.list_rows("files.versions", id=self.ids["id"], path=path, limit=1)
        return latest[0]["version"] if latest else 0

    def _report_success(self, reply: Any) -> HttpResponse:
        reply = reply or {}
        kind = names.get_resource(reply.get("id", ""))
        has_page = kind and self.resource != "me" and self.api.may(f"{kind}.get")
        page = names.get_page_url(reply["id"]) if has_page else None
        template = self.action.reply_template
        if template == "reply" or (template and any(map(reply.get, ["secret", "invite_token", "remains"]))):
            links = {"back": self.back or page, "origin": get_origin(self.request)}
            return render(self.request, f"actions/{template}", 200, reply=reply, action=self.action, **links)
        is_import = self.name == case_imports.OPERATION
        message = case_imports.summarise_import(reply) if is_import else self.action.success_message
        counts = [reply[name] for name in ("accepted", "granted") if name in reply]
        messages.success(self.request, f"{message} Tools: {counts[0]:,}." if counts else message)
        # The object's own page shows its warnings, and an agent's page those of its grants.
        if self.back not in (None, page) and self.resource != "grants":
            for warning in reply.get("warnings", ()):
                messages.warning(self.request, wording.rephrase(warning))
        if self.verb == "delete" and self.resource == names.get_resource(self.ids["id"]):  # The object's page is gone.
            return redirect(f"{self.home}/{self.resource.replace('_', '-')}")
        is_new = page and reply["id"] not in self.ids.values() and self.operation.method == "POST"
        returns_to_checklist = self.back == f"{HOME}/setup" and self.resource != "runs"
        return redirect(page if page and is_new and not returns_to_checklist else self.back or page or self.home)

    def _render_form(self, form: Form, subject: Any, page: dict[str, Any], status: int) -> HttpResponse:
        _fold(form.fields, main := (self.action.main_fields or "").split())
        first = list(dict.fromkeys(path.partition(".")[0] for path in main)) or None
        by_key = {one.key: one for one in form.fields}
        keys = sorted(by_key, key=lambda key: (key != "name", not by_key[key].is_required)) if first is None else first
        keys = [*keys, *(key for key in by_key if key not in keys and key in self.request.GET)]
        form.fields.sort(key=lambda one: keys.index(one.key) if one.key in keys else len(keys))
        shown = {key: form.initial[key] for key in by_key if key in form.initial}
        return render(
            self.request,
            "actions/form",
            status,
            action=self.action,
            form=form,
            first=[by_key[key] for key in keys if key in by_key],
            more=[one for one in form.fields if one.key not in keys],
            subject=(subject.get("tool_name") or names.get_name(subject)) if subject else self.ids.get("path"),
            initial=signing.dumps(shown, salt=self.name, compress=True),
            plan=self.action.plan and self.api(self.action.plan, **self.ids),
            waiting=self.name == "tools.accept_many" and confirmations.list_waiting_tools(self.request),
            takes_file=self.takes_file,
            operation=self.name,
            can_backtest=self.can_backtest,
            back=self.back or self.home,
            once=self.request.POST.get("once") or uuid4().hex,
            **page,
        )


def _get_hint(list_choices: Callable[[str], Choices | None], resource: str, path: str) -> str | Choices | None:
    if resource.endswith("model_providers") and path == "fallback":  # A tool's `fallback` is something else.
        return list_choices(resource)
    key = path.rpartition(".")[2]
    if key in _REFERENCES and path != "mcp.tool":
        choices = list_choices(_REFERENCES[key])
        # A tenant's response has names where other responses have ids.
        return [(name, name) for _, name in choices] if choices and resource == "tenants" else choices
    if path == "http.arguments" or (key == "description" and key != path):  # The first is nested, the second short.
        return None
    return _OWN_KINDS.get((resource, key)) or _KINDS.get(key)


def _fold(fields: list[Field], main: list[str]) -> None:
    """Where `main` names some fields of a section, fold the section's other fields away."""
    for one in fields:
        if any(path.startswith(f"{one.path}.") for path in main):
            for child in one.children:
                child.is_folded = not any(f"{path}.".startswith(f"{child.path}.") for path in main)
            _fold(one.children, main)

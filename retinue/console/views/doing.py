"""One page for every action: a form from the operation's schema, and then the operation."""

from functools import cache, cached_property, partial
from typing import Any
from uuid import uuid4

from django.contrib import messages
from django.core import signing
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from retinue.console import case_imports, names, stale_forms, wording
from retinue.console.actions import ACTIONS, DOWNLOADS
from retinue.console.client import Api, Refused, operations
from retinue.console.forms import Choices, Form
from retinue.console.pages import HOME, Request, origin_of, render, signed_in, within_console
from retinue.core import jsontext
from retinue.core.api.pagination import is_position

_KINDS = {
    **dict.fromkeys(["instructions", "input", "text", "description", "note", "reason"], "lines"),
    **dict.fromkeys(["password", "current_password", "value"], "password"),
    "document": "document",
}
# The fields that refer to a thing, and the list to choose it from.
_REFERENCES = {
    **dict.fromkeys(["agent", "agents", "oversees"], "agents"),
    **dict.fromkeys(["tool", "tools"], "tools"),
    **dict.fromkeys(["eval_set", "required_eval_set"], "eval_sets"),
    "credential": "credentials",
    "member": "members",
    "prompt": "prompts",
    "provider": "model_providers",
    "rubric": "rubrics",
    "source": "tool_sources",
}


@signed_in("GET", "POST")
def do(request: Request, operation: str) -> HttpResponse:
    if operation not in ACTIONS:
        raise Http404
    if not request.api.may(operation):
        raise Refused(403, [{"code": "wrong_role", "detail": ""}])
    return _Doing(request, operation).respond()


@signed_in("GET")
def download(request: Request, operation: str) -> HttpResponseBase:
    if operation not in DOWNLOADS:
        raise Http404
    response = request.api.send(operation, request.GET.dict())
    if data := getattr(response, "data", None):
        response = HttpResponse(jsontext.dumps_indented(data), content_type="application/json")
    extension = "yaml" if operation == "manifest.get" else "json"
    response.setdefault("Content-Disposition", f'attachment; filename="{operation.replace(".", "-")}.{extension}"')
    return response


class _Doing:
    def __init__(self, request: Request, name: str) -> None:
        self.request, self.api, self.name = request, request.api, name
        self.action, self.operation = ACTIONS[name], operations()[name]
        self.things, _, self.verb = name.partition(".")
        self.place = {key: request.GET.get(key, "") for key in self.operation.parameters}
        self.back = within_console(request.GET.get("back"))
        self.is_change = self.operation.method == "PATCH" or name == "agents.draft"
        self.can_backtest = f"{self.things}.backtest" in operations() and self.verb != "delete"
        self.schema = {"properties": {}} if self.action.is_at_once else self.operation.body_schema

    def respond(self) -> HttpResponse:
        is_sent = self.request.method == "POST"
        subject: Any = None if is_sent and self.action.is_at_once else self._subject()
        # Changes are told from what the form showed, or it would take back what others have changed since.
        initial = self._shown() or (subject if self.is_change and subject else self._prefilled())
        leave_out = (*self.action.leave_out.split(), *self.action.hidden.split())
        hints = partial(_hint_for, cache(partial(_choices_of, self.api)))
        form, page = Form(self.schema or {}, initial, leave_out=leave_out, hints=hints), {}
        if is_sent:
            values = form.values(self.request)
            changes = form.changes_in(values) if self.is_change else values
            try:
                if form.is_valid and self.can_backtest and "backtest" in self.request.POST:
                    replaces = {"replaces": self.place["id"]} if self.name == "policies.update" else {}
                    page["backtest"] = self.api(f"{self.things}.backtest", _without_nulls(values) | replaces)
                elif form.is_valid and self.is_change and any(stale_forms.conflicts_in(form, changes, subject)):
                    fresh = Form(self.schema or {}, subject, leave_out=leave_out, hints=hints)
                    return self._refuse_stale(form, fresh, changes, subject)
                elif form.is_valid and (question := self._question_about_import()):
                    page["overwriting"] = question
                elif form.is_valid:
                    return self._conclude(self._send(changes, subject))
            except Refused as refusal:
                if self.action.is_at_once:
                    messages.error(self.request, wording.of_refusal(refusal))
                    return redirect(self.back or HOME)
                if refusal.code == "changed_since" and self.name == "files.upload":
                    refusal.errors[0]["detail"] = "A file has this path already. Choose another, or tick Replace."
                for error in refusal.errors:
                    form.blame(error["attr"], wording.of_obstacle(error | {"attr": None}))
        return self._page(form, subject, page, 200 if form.is_valid else 400)

    def _refuse_stale(self, stale: Form, fresh: Form, changes: dict[str, Any], subject: Any) -> HttpResponse:
        stale_forms.rebase(fresh, stale)
        fresh.errors.append(
            "Nothing was saved, because this has changed since you opened the form. What changed is marked below. "
            "The form now shows your changes on top of the current values. Check them, and save again."
        )
        labels = {value: label for top in stale.fields for one in top.family() for value, label in one.choices}
        for field, now in stale_forms.conflicts_in(stale, changes, subject):
            fresh.blame(field.path, stale_forms.describe(field, now, labels))
        return self._page(fresh, subject, {}, 409)

    def _question_about_import(self) -> dict[str, Any] | None:
        if self.name != case_imports.OPERATION:
            return None
        dry_run = self.api(self.name, self._file, dry_run="true", **self.place)
        return case_imports.question_about(self.request, self._file, dry_run)

    @cached_property
    def _file(self) -> bytes:
        upload = self.request.FILES.get("file")
        if (file := upload.read() if upload else case_imports.carried_file(self.request)) is None:
            raise Refused(400, [{"code": "required", "detail": "Choose a file.", "attr": None}])
        return file

    def _shown(self) -> dict[str, Any]:
        try:
            return dict(signing.loads(shown, salt=self.name)) if (shown := self.request.POST.get("initial")) else {}
        except signing.BadSignature:
            raise Refused(400, [{"code": "stale", "detail": "This form is damaged. Open it afresh."}]) from None

    def _subject(self) -> Any:
        """What it is done to, if that can be read."""
        reading = operations().get(f"{self.things}.get")
        is_about_one = reading and reading.parameters == self.operation.parameters and (self.place or self.is_change)
        return self.api(f"{self.things}.get", **self.place) if is_about_one else None

    def _prefilled(self) -> dict[str, Any]:
        given = {key: str(text) for key, text in self.request.GET.items() if key not in (*self.place, "back")}
        return self.action.defaults() | {key: int(text) if is_position(text) else text for key, text in given.items()}

    def _send(self, values: dict[str, Any], subject: Any) -> Any:
        request, query = self.request, {}
        body: Any = values | {key: request.GET[key] for key in self.action.hidden.split() if request.GET.get(key)}
        if self.name == "agents.update":
            body["if_version"] = subject["version"]
        if self.schema is None:
            body = self._file
            if self.name == "files.upload":
                query = self._place_for(request.POST.get("path", "").strip() or str(request.FILES.get("file", "")))
        if self.name == "files.delete":
            query = {"if_version": request.GET.get("if_version")}
        return self.api(self.name, body, once=request.POST.get("once"), **self.place | query)

    def _place_for(self, path: str) -> dict[str, Any]:
        if "replace" not in self.request.POST:
            return {"path": path, "if_version": 0}
        latest = self.api.rows("files.versions", id=self.place["id"], path=path, limit=1)
        return {"path": path, "if_version": latest[0]["version"] if latest else 0}

    def _conclude(self, reply: Any) -> HttpResponse:
        reply = reply or {}
        page = names.page_of(reply.get("id", ""))
        if self.action.shows == "reply" or (
            self.action.shows and any(map(reply.get, ["secret", "invite_token", "remains"]))
        ):
            context = {
                "reply": reply,
                "action": self.action,
                "back": self.back or page,
                "origin": origin_of(self.request),
            }
            return render(self.request, f"doing/{self.action.shows}", **context)
        is_import = self.name == case_imports.OPERATION
        messages.success(self.request, case_imports.summary_of(reply) if is_import else self.action.done)
        for warning in reply.get("warnings", ()) if self.back not in (None, page) else ():  # Its own page shows them.
            messages.warning(self.request, warning)
        if self.verb == "delete" and self.things == names.kind_of(self.place["id"]):  # Its page has gone.
            return redirect(f"{HOME}/{self.things.replace('_', '-')}")
        is_new = page and reply["id"] not in self.place.values() and self.operation.method == "POST"
        returns_to_checklist = self.back == f"{HOME}/setup" and self.things != "runs"
        return redirect(page if page and is_new and not returns_to_checklist else self.back or page or HOME)

    def _page(self, form: Form, subject: Any, page: dict[str, Any], status: int) -> HttpResponse:
        first = None if self.action.first is None else self.action.first.split()
        by_key = {one.key: one for one in form.fields}
        keys = sorted(by_key, key=lambda key: (key != "name", not by_key[key].is_required)) if first is None else first
        keys = [*keys, *(key for key in by_key if key not in keys and key in self.request.GET)]
        return render(
            self.request,
            "doing/form",
            status,
            action=self.action,
            form=form,
            first=[by_key[key] for key in keys if key in by_key],
            more=[one for one in form.fields if one.key not in keys],
            subject=(subject.get("tool_name") or names.name_of(subject)) if subject else self.place.get("path"),
            initial=signing.dumps(
                {key: form.initial[key] for key in by_key if key in form.initial},
                salt=self.name,
                compress=True,
            ),
            plan=self.action.plan and self.api(self.action.plan, **self.place),
            takes_file=self.schema is None,
            operation=self.name,
            can_backtest=self.can_backtest,
            back=self.back or HOME,
            once=self.request.POST.get("once") or uuid4().hex,
            **page,
        )


def _hint_for(choices_of: Any, path: str) -> str | Choices | None:
    key = path.rpartition(".")[2]
    return choices_of(_REFERENCES[key]) if key in _REFERENCES and path != "mcp.tool" else _KINDS.get(key)


def _choices_of(api: Api, things: str) -> Choices | None:
    """None if they are too many or not to be seen, so that a name can be typed."""
    if not api.may(f"{things}.list"):
        return None
    page = api(f"{things}.list", limit=200)
    choices = sorted(((row["id"], names.name_of(row)) for row in page["data"]), key=lambda pair: pair[1])
    return None if page["next_cursor"] else choices


def _without_nulls(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}

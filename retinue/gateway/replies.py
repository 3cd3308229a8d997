"""What an outside agent is told about its call. A reply holds only what Retinue's own loop would show a model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.conf import settings

from retinue.calls import companions, user_accounts
from retinue.core import jsontext
from retinue.core.scope import tenant_scope
from retinue.runs.models import IN_PROGRESS, UNSETTLED, CallStatus, ToolCall
from retinue.tools import response_headers
from retinue.workspace import contents
from retinue.workspace.models import Content

WAIT_TOOL = "retinue_wait"

_JOINED = "This request is the same as an earlier one, so it has joined that call and causes no second effect."
_UNKNOWN = (
    "Do NOT make this call again, and do not try to get the same effect in another way: that could do it twice. "
    "A person will check the other system. Tell the user that the outcome is not known yet."
)


@dataclass(frozen=True)
class File:
    media_type: str
    path: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Reply:
    call: ToolCall
    text: str | None = None  # The whole result.
    files: Sequence[File] = ()
    is_joined: bool = False
    is_replay: bool = False
    notices: Sequence[str] = ()
    connect_url: str | None = None  # The link that the key's user must open before the call is sent.

    @property
    def is_settled(self) -> bool:
        return is_settled(self.call)

    @property
    def url(self) -> str:
        """The console's page on which a person can act on the call."""
        call = self.call
        item = {CallStatus.WAITING_FOR_APPROVAL: call.approval_id, CallStatus.OUTCOME_UNKNOWN: call.id}
        page = f"inbox/{item[CallStatus(call.status)]}" if call.status in item else f"runs/{call.run_id}"
        return f"{settings.RETINUE_PUBLIC_URL}/console/{page}"

    @property
    def headers_text(self) -> str:
        """The response headers, which follow the result so that a program still finds the result first."""
        return "" if self.call.status in UNSETTLED else response_headers.describe(self.call.response_headers)

    def list_notes(self, how_to_wait: str) -> list[str]:
        """Return what Retinue has to say to the model, apart from the tool's result."""
        call, notes = self.call, [*self.notices, _JOINED if self.is_joined else ""]
        if call.original_arguments is not None:
            notes.append(f"A person changed this call's arguments to {jsontext.dumps(call.unbound_arguments)}.")
        if call.status in IN_PROGRESS:
            notes += [self._describe_wait(), f"Do not make the call again. To get its result, {how_to_wait}."]
        else:
            notes += [call.note, _UNKNOWN if call.status == CallStatus.OUTCOME_UNKNOWN else ""]
        if call.conflict:
            did = "did" if call.conflict["happened"] else "did not"
            notes.append(f"A correction: a late response shows that the call {did} take effect.")
        if not call.fingerprint:
            notes.append(f"The call's status is {call.status}. Its arguments and its result have been erased.")
        elif call.status == CallStatus.SUCCEEDED and not (self.text or self.files or call.note):
            notes.append("The call succeeded." if call.response_headers else "The call succeeded and returned nothing.")
        return list(filter(None, notes))

    def _describe_wait(self) -> str:
        call = self.call
        if call.status == CallStatus.EXECUTING:
            return f"Call {call.id} has been sent, and has no result yet."
        state = "may have run already" if call.may_have_earlier_effect else "has not run"
        if call.status == CallStatus.WAITING_FOR_APPROVAL:
            return (
                f"Call {call.id} is waiting for a person's approval, and {state}. A reviewer can decide at {self.url} "
                "and Retinue runs the call once it is approved, even if you have stopped waiting."
            )
        if self.connect_url:
            return (
                f"Call {call.id} needs the user's own account, and {state}. Ask the user to connect it at "
                f"{self.connect_url} and do not open that link yourself. Retinue then runs the call."
            )
        if call.is_offered:
            return f"Call {call.id} is cleared and is waiting for the process that runs its tool. It {state}."
        if call.awaits_run_id or companions.list_in_progress([call]):
            return f"Call {call.id} is being checked, and {state}."
        if call.retry_at:
            return f"Call {call.id} could not be completed, and Retinue will try it again. It {state}."
        return f"Call {call.id} is queued, or is held until an admin ends a pause. It {state}."


def is_settled(call: ToolCall) -> bool:
    """Say whether waiting is over. An unknown outcome counts, once the tool's `reconcile` check has had its say."""
    if call.status == CallStatus.OUTCOME_UNKNOWN:
        return not (companions.list_in_progress([call]) or companions.find_missing(call))
    return call.status not in IN_PROGRESS


def make_reply(call: ToolCall) -> Reply:
    """Return the reply with the call's whole result. This may read file storage, so open no transaction."""
    if call.find_connection_wait():
        with tenant_scope(call.tenant_id):
            return Reply(call, connect_url=user_accounts.find_link(call))
    if call.status in UNSETTLED or not call.result_files:
        return Reply(call, None if call.status in UNSETTLED else call.result)
    with tenant_scope(call.tenant_id):
        found = Content.objects.in_bulk([one["content_id"] for one in call.result_files])
    text, files = call.result, []
    for one in (one for one in call.result_files if one["content_id"] in found):
        data = contents.read(found[one["content_id"]])
        if one.get("is_whole_text"):
            text = data.decode()
        else:
            files.append(File(one.get("declared_type") or one["media_type"], one["path"], data))
    return Reply(call, text, files)

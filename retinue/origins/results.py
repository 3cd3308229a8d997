"""Decides how far a tool's result or a file is trusted, and adds it to a conversation's sources."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.db.models import Q

from retinue.core import jsontext
from retinue.origins import addresses, destinations
from retinue.origins.field_names import Holds
from retinue.origins.kinds import DestinationKind, OriginKind
from retinue.origins.sources import Source, Sources, join_fields, list_fields
from retinue.runs.models import CallStatus, Run, ToolCall
from retinue.runs.run_files import format_reference
from retinue.tools.models import BUILTIN_PREFIX, READ_FILE, READ_RESULT, SEARCH_FILES, SEARCH_MEMORY
from retinue.workspace import contents
from retinue.workspace.models import RUN_WORKSPACE, Content, FileVersion, Passage

MAX_WHOLE_RESULT_BYTES = 2 * 2**20  # Of a longer result, only the start is searched.
MAX_PASSAGES = 500

_FILE_EXTENSION = re.compile(r"\.[A-Za-z]\w{0,7}$")


def add_result(sources: Sources, call: ToolCall, source: Source) -> None:
    if not (call.attempts or call.cached_from_id or (call.tool_name == READ_RESULT and _reads_a_run_file(call))):
        return
    source = replace(source, owner_id=call.tool_id, arguments=call.unbound_arguments)
    sources.kept_bytes += 1000 + len(jsontext.encode(call.arguments))
    body = _read_whole_result(call)
    if call.tool_name.startswith(BUILTIN_PREFIX):
        _add_builtin_result(sources, call, body, source)
        return
    source = replace(source, is_outside_text=True)
    if body and call.status == CallStatus.SUCCEEDED:
        _add_successful_result(sources, call, body, source)
    elif body:
        sources.add_untrusted_text(_as_text(body), source)
    if call.response_headers:
        sources.add_untrusted_text("\n".join(call.response_headers.values()), source)
    for reference in (one for one in call.result_files if not one.get("is_whole_text")):
        add_file(sources, reference, source)


def add_file(sources: Sources, reference: Mapping[str, Any], source: Source) -> None:
    """Add a file that is attached or returned. The model reads a text file with a call, and is shown a PDF at once."""
    source = replace(source, kind=OriginKind.FILE, file=source.file or format_reference(dict(reference)))
    texts = [reference["path"].replace("/", " ")]
    if reference.get("tokens"):
        passages = Passage.objects.filter(content_id=reference["content_id"]).order_by("id")
        texts += passages.values_list("text", flat=True)[:MAX_PASSAGES]
    sources.add_untrusted_text("\n".join(texts), source)


def is_outside_text(source: Source) -> bool:
    """Say whether the agent cannot have written the source. A file qualifies if only people have ever written it."""
    if source.is_outside_text or not source.file:
        return source.is_outside_text
    name, _, path = source.file.partition("/")
    own = Q(workspace__in=Run.objects.filter(pk=source.run).values("workspace_id"))
    versions = FileVersion.objects.filter(own if name == RUN_WORKSPACE else Q(workspace__name=name), path=path)
    return {author.partition("_")[0] for author in versions.values_list("author", flat=True).distinct()} == {"mem"}


def _add_successful_result(sources: Sources, call: ToolCall, body: str, source: Source) -> None:
    values = destinations.list_values(call.unbound_arguments)
    urls = [one.value for one in values if one.destination == DestinationKind.URL]
    paths = (value for holds, value in list_fields(call.arguments) if holds == Holds.PATH and not call.writes)
    is_given_a_file = bool(call.sent_files) or any(_FILE_EXTENSION.search(str(path)) for path in paths)
    is_agents_own_report = (call.claimed_by or "").startswith("agt_")
    # A tool that is given a site or a file to read returns what somebody else wrote there.
    sources.add_result(body, source, is_trusted=not (urls or is_given_a_file or is_agents_own_report))
    if len(urls) == 1:
        sources.untrusted.add_keys(addresses.list_link_keys(_as_text(body), urls[0]), source)
    # Even a read may keep its query, for a later read to give back. The gate has checked the destinations.
    for text in (one.value for one in values if isinstance(one.value, str) and not one.destination):
        sources.written.add_keys(addresses.list_keys_in_text(text), source)


def _add_builtin_result(sources: Sources, call: ToolCall, body: str, source: Source) -> None:
    """Add a built-in's result as untrusted text, because agents write files, memories and runs."""
    found = jsontext.as_value(body)
    listed = found if isinstance(found, dict) and call.status == CallStatus.SUCCEEDED else {}
    if call.tool_name in (READ_FILE, READ_RESULT):
        path = jsontext.clean_text(call.arguments.get("path") or call.arguments["reference"])
        source = replace(source, kind=OriginKind.FILE, file=path)
        for reference in call.result_files:
            add_file(sources, reference, source)
    elif call.tool_name == SEARCH_FILES:
        for one in listed.get("passages", ()):
            sources.add_untrusted_text(one.get("text", ""), replace(source, kind=OriginKind.FILE, file=one.get("path")))
    elif call.tool_name == SEARCH_MEMORY:
        for one in listed.get("memories", ()):
            sources.add_untrusted_text(
                one.get("text", ""), replace(source, kind=OriginKind.MEMORY, memory=one.get("id"))
            )
    if body:
        sources.add_untrusted_text(_as_text(body), source)


def _reads_a_run_file(call: ToolCall) -> bool:
    """Say whether the call read one of its run's files. Anything else that it can read is already a source."""
    return call.status == CallStatus.SUCCEEDED and str(call.arguments.get("reference")).startswith(f"{RUN_WORKSPACE}/")


def _read_whole_result(call: ToolCall) -> str:
    for one in call.result_files:
        if one.get("is_whole_text") and one["size"] <= MAX_WHOLE_RESULT_BYTES:
            with suppress(contents.StorageFailed, Content.DoesNotExist):  # Finding less only holds more calls.
                return contents.read(Content.objects.get(pk=one["content_id"])).decode()
    return call.result or ""


def _as_text(body: str) -> str:
    return join_fields(list(list_fields(jsontext.as_value(body))))

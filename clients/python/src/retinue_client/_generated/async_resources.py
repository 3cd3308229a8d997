# `./dev docs` generates this file from docs/openapi.json. Do not edit it.
"""A class for each resource of the API, with a method for each operation."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from datetime import datetime
from typing import Any, Literal, Unpack

from retinue_client._async.transport import AsyncTransport
from retinue_client._generated import models, params
from retinue_client._requests import Call, encode_segment
from retinue_client.paging import AsyncPaginator


class _Resource:
    def __init__(self, transport: AsyncTransport) -> None:
        self._transport = transport


class AsyncActivityResource(_Resource):
    async def get(self, *, days: int | None = None) -> models.Activity:
        """Get daily counts of runs, approval decisions and denied calls, oldest day first. Eval trials are
        excluded.

        Role: `admin` or `auditor`.

        - `days`: How many days to return, ending with today. Days are in UTC.
        """
        return await self._transport.fetch(models.Activity, Call("GET", "/v1/activity", query={"days": days}))


class AsyncAgentsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Agent]:
        """List agents. An agent has instructions, a model, and a grant for each tool that it may call.

        Role: `admin` or `auditor` or `integrator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Agent,
            Call(
                "GET",
                "/v1/agents",
                query={
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.AgentRequest]
    ) -> models.WarnedAgent:
        """Create an agent. The agent can call only the tools that you grant, with `tools`, `builtins` or
        the grants route.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.WarnedAgent, Call("POST", "/v1/agents", body=body, idempotency_key=idempotency_key)
        )

    async def create_key(
        self, agent: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.AgentKeyRequest]
    ) -> models.NewApiKey:
        """Create a key with which an agent that runs elsewhere calls this agent's tools, at `/mcp` or `/v1/gateway`.

        The key belongs to you, and works only while you are an admin or an integrator. You cannot `review` its calls.
        List and revoke it at `/v1/api-keys`.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.NewApiKey,
            Call(
                "POST",
                f"/v1/agents/{encode_segment(agent)}/keys",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def get(self, id: str) -> models.WarnedAgent:
        """Get an agent. An agent has instructions, a model, and a grant for each tool that it may call.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.WarnedAgent, Call("GET", f"/v1/agents/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedAgentChangeRequest]) -> models.WarnedAgent:
        """Update an agent.

        A change of behaviour, such as `instructions` or `model`, creates a version that is live at once. Runs that
        have started keep their version. During a rollout, or with a `required_eval_set`, such a change returns 409:
        create a draft instead. Grants, autonomy and limits are not versioned, and apply to runs in progress.
        Renaming returns 409 if a rule depends on the old `agent.name`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.WarnedAgent, Call("PATCH", f"/v1/agents/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete an agent. Returns 409 `in_use` while a policy, a schedule, a prompt, an eval set or
        another agent's `oversees` refers to the agent, or while the agent is a planner, evaluator, verifier or
        judge. To stop an agent at once, pause it.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/agents/{encode_segment(id)}"))

    async def compare(self, id: str, *, after: int, before: int | None = None) -> models.VersionChanges:
        """Compare two versions of an agent, field by field.

        Role: `admin` or `auditor`.

        - `after`: The number of the version to compare to.
        - `before`: The number of the version to compare from. The default is the live version.
        """
        return await self._transport.fetch(
            models.VersionChanges,
            Call("GET", f"/v1/agents/{encode_segment(id)}/compare", query={"after": after, "before": before}),
        )

    async def diff(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ProposalRequest]
    ) -> models.Diff:
        """Compare proposed instructions with the agent's current instructions. Nothing is changed.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.Diff,
            Call("POST", f"/v1/agents/{encode_segment(id)}/diff", body=body, idempotency_key=idempotency_key),
        )

    async def explain(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ExplainRequest]
    ) -> models.Explanation:
        """Show the verdict that a call by this agent would get now, and the rules behind the verdict.

        Nothing is sent, reserved or recorded. The tool's preview is not called, so pass its result in `preview`.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.Explanation,
            Call("POST", f"/v1/agents/{encode_segment(id)}/explain", body=body, idempotency_key=idempotency_key),
        )

    async def pause(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.PauseRequest]
    ) -> models.Agent:
        """Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
        retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
        New runs and decisions are still accepted, and approvals still expire.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Agent,
            Call("POST", f"/v1/agents/{encode_segment(id)}/pause", body=body, idempotency_key=idempotency_key),
        )

    async def promote(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.PromoteRequest]
    ) -> models.Agent:
        """Make a version the live version, and end any rollout.

        If the agent has a `required_eval_set`, the version's latest eval run against the live version must have
        passed, and no case may have changed since. After a regression, that eval run needs more trials than the
        eval run that found the regression. `force` skips these checks.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Agent,
            Call("POST", f"/v1/agents/{encode_segment(id)}/promote", body=body, idempotency_key=idempotency_key),
        )

    async def resume(self, id: str, *, idempotency_key: str | None = None) -> models.Agent:
        """End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Agent, Call("POST", f"/v1/agents/{encode_segment(id)}/resume", idempotency_key=idempotency_key)
        )

    async def rollback(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.RollbackRequest]
    ) -> models.Agent:
        """Restore the behaviour of a version that was live earlier, as a new version, and end any rollout.

        A `required_eval_set` does not block a rollback. Grants and limits do not change.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Agent,
            Call("POST", f"/v1/agents/{encode_segment(id)}/rollback", body=body, idempotency_key=idempotency_key),
        )

    def versions(
        self, id: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.AgentVersion]:
        """List an agent's versions, newest first. A version holds behaviour only, and no grants or limits.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.AgentVersion,
            Call("GET", f"/v1/agents/{encode_segment(id)}/versions", query={"cursor": cursor, "limit": limit}),
        )

    async def draft(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.DraftRequest]
    ) -> models.AgentVersion:
        """Create a draft version, which no run uses until it is promoted, rolled out or evaluated.

        The draft starts as a copy of the live version. The `parts` of `from_version` are applied next, and then the
        other fields of the request. If an identical draft exists, that draft is returned.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.AgentVersion,
            Call("POST", f"/v1/agents/{encode_segment(id)}/versions", body=body, idempotency_key=idempotency_key),
        )


class AsyncApiKeysResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        is_session: bool | None = None,
        limit: int | None = None,
        member: str | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.ApiKey]:
        """List API keys. An admin sees all of the tenant's keys, and other members see their own. A key that is limited in roles,
        agents or time, and is not an admin's, sees only itself and the agent keys that it could have created.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Only keys that act as the agent with this id.
        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `is_session`: `true` lists console sessions instead of API keys.
        - `limit`: The maximum number of items on a page.
        - `member`: Only keys of the member with this id.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.ApiKey,
            Call(
                "GET",
                "/v1/api-keys",
                query={
                    "agent": agent,
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "is_session": is_session,
                    "limit": limit,
                    "member": member,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ApiKeyRequest]
    ) -> models.NewApiKey:
        """Create an API key for yourself or, as an admin, for a service.

        A service's keys keep working when a person's password is reset, so give programs a service's key.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.NewApiKey, Call("POST", "/v1/api-keys", body=body, idempotency_key=idempotency_key, has_secret=True)
        )

    async def get(self, id: str) -> models.ApiKey:
        """Get an API key. An admin sees all of the tenant's keys, and other members see their own. A key that is limited in roles,
        agents or time, and is not an admin's, sees only itself and the agent keys that it could have created.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.ApiKey, Call("GET", f"/v1/api-keys/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedApiKeyChangeRequest]) -> models.ApiKey:
        """Rename an API key.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.ApiKey, Call("PATCH", f"/v1/api-keys/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Revoke an API key or a console session at once, along with its open streams and stream tokens.
        Revoking an agent's key also cancels its sessions, with their calls that have not been sent.
        Returns 409 if this is the tenant's last admin key without an expiry.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        await self._transport.send(Call("DELETE", f"/v1/api-keys/{encode_segment(id)}"))


class AsyncApprovalsResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        decidable: bool | None = None,
        decidable_by: str | None = None,
        decided_by: str | None = None,
        gate: Literal["confirm", "review"] | None = None,
        group: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        q: str | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        status: Literal["approved", "cancelled", "expired", "pending", "rejected", "superseded"] | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.Approval]:
        """List approvals. An approval asks people to decide on one tool call, and contains everything that a reviewer needs.

        Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `decidable`: `true` lists the approvals that you can decide now.
        - `decidable_by`: For a relay: only the approvals that the person with this id or `external_id` can decide now. `can_decide` is then about that person.
        - `decided_by`: Only approvals on which this member has voted: `me`, or a member's id. See `call_status` and `outcome` for what came of each.
        - `gate`: Only approvals with this gate.


        - `group`: Only approvals that this group may decide, such as `finance`.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `q`: Only items with all of these words or identifiers, in any case, in the summary, arguments, preview or notes, or in the run's input, messages, metadata or context. Exact matches come first, and then the newest.
        - `run`: Only approvals of the run with this id.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only approvals with this status.


        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.Approval,
            Call(
                "GET",
                "/v1/approvals",
                query={
                    "agent": agent,
                    "cursor": cursor,
                    "decidable": decidable,
                    "decidable_by": decidable_by,
                    "decided_by": decided_by,
                    "gate": gate,
                    "group": group,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "q": q,
                    "run": run,
                    "since": since,
                    "status": status,
                    "until": until,
                },
            ),
        )

    async def get(self, id: str) -> models.Approval:
        """Get an approval. An approval asks people to decide on one tool call, and contains everything that a reviewer needs.

        Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(models.Approval, Call("GET", f"/v1/approvals/{encode_segment(id)}"))

    async def acknowledge(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OnBehalfRequest]
    ) -> models.Approval:
        """Say that you have seen that a call which you approved was not carried out. This takes the `not_done` item
        out of your inbox, and changes nothing else.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/acknowledge", body=body, idempotency_key=idempotency_key),
        )

    async def approve(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ApproveRequest]
    ) -> models.Approval:
        """Approve a call, optionally with edited arguments. The call is sent once the approval has all of its
        votes.

        A `review` needs a reviewer who did not start or steer the run, and for whom the run was not started, unless
        the tenant has `allow_self_review`. A `confirm` needs any reviewer or, if no rule names reviewers, the
        integrator who started the run. Only people can vote. While the approval is pending, a vote stops counting
        if the voter withdraws it, loses the role or the group, or is removed.

        Edited arguments are validated and pass the gate again, and can add only files that the editor may read. If
        the edited call needs anyone besides the editor, a new approval supersedes this approval. The new approval
        starts with no votes, and with new timers for escalation and expiry.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/approve", body=body, idempotency_key=idempotency_key),
        )

    async def claim(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OnBehalfRequest]
    ) -> models.Approval:
        """Claim an approval, so that nobody else can decide it.

        The claim ends after 30 minutes, when you vote or release it, or when the approval escalates. Claiming again
        renews the claim.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/claim", body=body, idempotency_key=idempotency_key),
        )

    async def reject(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.RejectRequest]
    ) -> models.Approval:
        """Reject a call. One rejection is final, even if other reviewers have approved.

        The agent is told the `reason` and continues, unless you set `stop_run`. If the agent repeats the call in
        the same run, the call is denied without a new approval.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/reject", body=body, idempotency_key=idempotency_key),
        )

    async def release(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OnBehalfRequest]
    ) -> models.Approval:
        """Release your claim on an approval. An admin can release anyone's claim.

        Role: `admin` or `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/release", body=body, idempotency_key=idempotency_key),
        )

    async def withdraw(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OnBehalfRequest]
    ) -> models.Approval:
        """Take back your vote on an approval that still waits for other reviewers. You can then vote again.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Approval,
            Call("POST", f"/v1/approvals/{encode_segment(id)}/withdraw", body=body, idempotency_key=idempotency_key),
        )

    async def bulk(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.BulkDecisionRequest]
    ) -> models.BulkOutcomes:
        """Approve or reject up to 100 approvals whose gate is `confirm`.

        Each decision succeeds or fails independently, so check `error` in each result.

        Role: `integrator` or `relay` or `reviewer`.
        """
        return await self._transport.fetch(
            models.BulkOutcomes, Call("POST", "/v1/approvals/bulk", body=body, idempotency_key=idempotency_key)
        )


class AsyncAuditEventsResource(_Resource):
    def list(
        self,
        *,
        actor: str | None = None,
        cursor: str | None = None,
        explain: bool | None = None,
        limit: int | None = None,
        q: str | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        type: str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.Event]:
        """List audit events. The audit log has an event for every change and every step of a run. Lists are newest first.

        Role: `auditor`.

        - `actor`: Only events by this actor: an id, `system`, `operator` or `anonymous`.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `explain`: `true` adds `summary`, `names` and `amounts` to each event, for people to read.
        - `limit`: The maximum number of items on a page.
        - `q`: Only items with all of these words or identifiers, in any case, in the event's `data`, or in the identifiers among the arguments of the call that it is about. Exact matches come first, and then the newest.
        - `run`: Only events of the run with this id.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `type`: Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.Event,
            Call(
                "GET",
                "/v1/audit-events",
                query={
                    "actor": actor,
                    "cursor": cursor,
                    "explain": explain,
                    "limit": limit,
                    "q": q,
                    "run": run,
                    "since": since,
                    "type": type,
                    "until": until,
                },
            ),
        )

    async def get(self, id: str) -> models.Event:
        """Get an audit event. The audit log has an event for every change and every step of a run. Lists are newest first.

        Role: `auditor`.
        """
        return await self._transport.fetch(models.Event, Call("GET", f"/v1/audit-events/{encode_segment(id)}"))

    async def export(
        self,
        *,
        actor: str | None = None,
        format: Literal["csv", "jsonl"] | None = None,
        q: str | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        type: str | None = None,
        until: datetime | str | None = None,
    ) -> bytes:
        """Download the audit log as JSON Lines or CSV.

        The JSON Lines export first seals any pending events, and ends with a signed trailer. Check the file with
        `retinue audit verify`. Keep the file unchanged: a tool such as `jq` rewrites numbers, which fails
        verification.

        The CSV export is for spreadsheets and cannot be verified. A name that does not begin with a letter gets a
        leading apostrophe, and `data` is truncated if it is longer than 30,000 characters.

        Role: `auditor`.

        - `actor`: Only events by this actor: an id, `system`, `operator` or `anonymous`.
        - `format`: `jsonl` (the default) exports the whole sealed log. `csv` exports a spreadsheet, and is the only format that accepts the other filters.


        - `q`: Only items with all of these words or identifiers, in any case, in the event's `data`, or in the identifiers among the arguments of the call that it is about. Exact matches come first, and then the newest.
        - `run`: Only events of the run with this id.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `type`: Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`.
        - `until`: Only items created before this RFC 3339 time.
        """
        return (
            await self._transport.send(
                Call(
                    "GET",
                    "/v1/audit-events/export",
                    query={
                        "actor": actor,
                        "format": format,
                        "q": q,
                        "run": run,
                        "since": since,
                        "type": type,
                        "until": until,
                    },
                )
            )
        ).content


class AsyncAuditKeysResource(_Resource):
    def list(self, *, cursor: str | None = None, limit: int | None = None) -> AsyncPaginator[models.AuditKey]:
        """List the public keys that sign the tenant's audit log. Keep a copy where the server cannot change it.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.AuditKey, Call("GET", "/v1/audit-keys", query={"cursor": cursor, "limit": limit})
        )


class AsyncAuditSealResource(_Resource):
    async def get(self) -> models.Seal:
        """Get the latest hash and signature of the audit log's hash chain.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.Seal, Call("GET", "/v1/audit-seal"))


class AsyncBatchesResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
        status: Literal["cancelled", "completed", "paused", "running"] | None = None,
    ) -> AsyncPaginator[models.Batch]:
        """List batches. A batch starts a run for each of its items, a few at a time, and gives way to live runs.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        - `status`: Only batches with this status.
        """
        return self._transport.page(
            models.Batch,
            Call(
                "GET",
                "/v1/batches",
                query={
                    "agent": agent,
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "name": name,
                    "status": status,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.NewBatchRequest]
    ) -> models.Batch:
        """Start a run for each of up to 10,000 items. The body may have 10 MiB.

        If an item is bad, nothing starts, and the error's `attr` names the item by its index, as in `items.0.input`.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Batch, Call("POST", "/v1/batches", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Batch:
        """Get a batch. A batch starts a run for each of its items, a few at a time, and gives way to live runs.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Batch, Call("GET", f"/v1/batches/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedBatchTermsRequest]) -> models.Batch:
        """Rename a batch, or change its cost limit. A new limit also resumes a `paused` batch.

        Role: `integrator`.
        """
        return await self._transport.fetch(models.Batch, Call("PATCH", f"/v1/batches/{encode_segment(id)}", body=body))

    async def delete(self, id: str) -> None:
        """Delete a batch that has ended, with the fields of the items that never started. Its runs stay.

        Role: `admin` or `integrator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/batches/{encode_segment(id)}"))

    async def cancel(self, id: str, *, idempotency_key: str | None = None) -> models.Batch:
        """Cancel a batch. No further item starts, and every run of the batch that has not ended is cancelled.

        The first 100 runs, starting with those under way, are cancelled in this request. `ended_at` is set once the
        rest are cancelled too.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Batch, Call("POST", f"/v1/batches/{encode_segment(id)}/cancel", idempotency_key=idempotency_key)
        )

    def items(
        self,
        id: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        status: Literal["cancelled", "completed", "failed", "pending", "running", "waiting"] | None = None,
    ) -> AsyncPaginator[models.BatchResult]:
        """List a batch's items in their order, each with its status and its result.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `status`: Only items with this status.
        """
        return self._transport.page(
            models.BatchResult,
            Call(
                "GET",
                f"/v1/batches/{encode_segment(id)}/items",
                query={"cursor": cursor, "limit": limit, "status": status},
            ),
        )

    async def results(self, id: str, *, format: Literal["csv", "jsonl"] | None = None) -> bytes:
        """Download a batch's results so far, with one row for each item.

        In the CSV file, text that a spreadsheet could take for a formula gets a leading apostrophe, and a cell with
        more than 30,000 characters is shortened. JSON Lines has every value unchanged.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `format`: `csv` (the default) or `jsonl`.
        """
        return (
            await self._transport.send(
                Call("GET", f"/v1/batches/{encode_segment(id)}/results", query={"format": format})
            )
        ).content

    async def resume(self, id: str, *, idempotency_key: str | None = None) -> models.Batch:
        """Resume a `paused` batch and its runs, such as after the agent's budget was raised.

        If the batch's starter was removed, you count as starting its remaining runs.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Batch, Call("POST", f"/v1/batches/{encode_segment(id)}/resume", idempotency_key=idempotency_key)
        )

    async def retry(self, id: str, *, idempotency_key: str | None = None) -> models.Batch:
        """Run the `failed` items again, with the agent's live version.

        Each new run is a fork of the failed run from step 0. The model is told about the writes that the failed run
        made, and repeating one needs a `review`. A failed run that is `needs_human` is closed. The new run keeps the
        item's `thread`, and the `confirmed` entries that the failed run did not use.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Batch, Call("POST", f"/v1/batches/{encode_segment(id)}/retry", idempotency_key=idempotency_key)
        )

    async def import_items(
        self,
        content: bytes | str,
        *,
        agent: str,
        max_cost_usd: str | None = None,
        name: str | None = None,
        prompt: str | None = None,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Batch:
        """Start a run for each row of a CSV file of up to 10 MiB. If a row is bad, nothing starts.

        Send the file as the request body. The file needs a header row with an `input` column or, with a saved `prompt`,
        a column for each of the prompt's parameters. It may also have `thread`, `on_behalf_of`, and columns such as
        `context.customer`. Every other column becomes the run's `metadata`, and comes back in the results. A cell is
        text, unless the agent's `context_schema` or the prompt's `parameters` give it another type.

        Role: `integrator`.

        - `agent`: The id or name of the agent to run.
        - `max_cost_usd`: The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more.
        - `name`: A name for people to read. By default, the agent's name and the time.
        - `prompt`: The id or name of a saved prompt to use in place of an `input` column.
        """
        return await self._transport.fetch(
            models.Batch,
            Call(
                "POST",
                "/v1/batches/import",
                query={"agent": agent, "max_cost_usd": max_cost_usd, "name": name, "prompt": prompt},
                content=content,
                headers=headers,
                idempotency_key=idempotency_key,
            ),
        )


class AsyncCallbacksResource(_Resource):
    async def create(
        self, token: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReportRequest]
    ) -> models.Receipt:
        """Post the result of a call to the URL from its `Retinue-Callback` header. The URL needs no other key.

        A second or late result is recorded too. Anyone who has the URL can answer for the tool, so keep it secret.

        Role: `callback`.
        """
        return await self._transport.fetch(
            models.Receipt,
            Call(
                "POST",
                f"/v1/callbacks/{encode_segment(token)}",
                body=body,
                idempotency_key=idempotency_key,
                needs_key=False,
            ),
        )


class AsyncCapsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Cap]:
        """List caps. A cap limits a running total across all runs and agents, such as the refunds for each customer in a day.

        Role: `admin` or `auditor`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Cap,
            Call(
                "GET",
                "/v1/caps",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(self, *, idempotency_key: str | None = None, **body: Unpack[params.CapRequest]) -> models.Cap:
        """Create a cap, which limits a running total across all runs and agents. The cap counts the calls
        that are already in its window: after $90 is paid, a new cap of $100 has $10 left. Calls to the cap's
        tools wait while the cap is being saved.

        A call reserves its amount when the gate evaluates it. The reservation is released if the call is
        rejected, denied, cancelled, expired or failed, unless the call may have executed. Calls that a reviewer
        approved count too. Undoing or erasing a call does not release its amount.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Cap, Call("POST", "/v1/caps", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Cap:
        """Get a cap. A cap limits a running total across all runs and agents, such as the refunds for each customer in a day.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.Cap, Call("GET", f"/v1/caps/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedCapRequest]) -> models.Cap:
        """Update a cap. The calls that are already in its window are counted under the new terms.
        Pending approvals move to the reviewers that the rules now name, and still need a decision.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Cap, Call("PATCH", f"/v1/caps/{encode_segment(id)}", body=body))

    async def delete(self, id: str) -> None:
        """Delete a cap. Its pending approvals still need a decision. They move to the reviewers that the
        remaining rules name, or to any reviewer if no rule names a group.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/caps/{encode_segment(id)}"))

    async def backtest(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.CapDraftRequest]
    ) -> models.CapBacktest:
        """Test a draft cap against past calls, and list the calls whose gate or reviewers it would have changed.

        The test adds up the newest 5,000 successful calls of the cap's tools. Nothing is saved.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.CapBacktest, Call("POST", "/v1/caps/backtest", body=body, idempotency_key=idempotency_key)
        )


class AsyncConnectionsResource(_Resource):
    def list(
        self,
        *,
        app: str | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        status: Literal["connected", "disconnected", "not_connected"] | None = None,
        user: str | None = None,
    ) -> AsyncPaginator[models.Connection]:
        """List connections. A connection holds one end user's tokens for one OAuth app. The tokens are encrypted, are never returned, and are
        redacted if a tool's response contains them.

        Role: `admin` or `auditor` or `integrator`.

        - `app`: Filter by the OAuth app's id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `status`: Only those with this status.


        - `user`: Only the connections of this user.
        """
        return self._transport.page(
            models.Connection,
            Call(
                "GET",
                "/v1/connections",
                query={"app": app, "cursor": cursor, "ids": ids, "limit": limit, "status": status, "user": user},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ConnectionRequest]
    ) -> models.Connection:
        """Store a user's tokens or, if you give none, get a `url` for that user to open.

        A user has one connection to each app, so a second request is about the same connection. A connected user keeps
        their tokens until you replace them or the user opens the new link.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Connection,
            Call("POST", "/v1/connections", body=body, idempotency_key=idempotency_key, has_secret=True),
        )

    async def get(self, id: str) -> models.Connection:
        """Get a connection. A connection holds one end user's tokens for one OAuth app. The tokens are encrypted, are never returned, and are
        redacted if a tool's response contains them.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.Connection, Call("GET", f"/v1/connections/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedConnectionTokensRequest]) -> models.Connection:
        """Replace a connection's tokens.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Connection, Call("PATCH", f"/v1/connections/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a connection and its tokens, and end its links. The user's next call asks them to connect
        again. The grant stays at the other system until the user revokes it there.

        Role: `admin` or `integrator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/connections/{encode_segment(id)}"))

    async def confirm(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ConnectionConfirmationRequest]
    ) -> models.Connection:
        """Finish connecting a user of an app that has a `confirm_url`.

        Returns 403 `wrong_user` if the link was made for another user. Then nothing is connected.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Connection,
            Call("POST", "/v1/connections/confirm", body=body, idempotency_key=idempotency_key, has_secret=True),
        )


class AsyncCredentialsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Credential]:
        """List credentials. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
        never returned, and is redacted if a tool's response contains it.

        Role: `admin`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Credential,
            Call(
                "GET",
                "/v1/credentials",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.CredentialRequest]
    ) -> models.Credential:
        """Create a credential. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
        never returned, and is redacted if a tool's response contains it.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Credential, Call("POST", "/v1/credentials", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Credential:
        """Get a credential. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
        never returned, and is redacted if a tool's response contains it.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Credential, Call("GET", f"/v1/credentials/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedCredentialRequest]) -> models.Credential:
        """Update a credential. To replace a leaked secret, send a new `value`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Credential, Call("PATCH", f"/v1/credentials/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a credential and its secret. Returns 409 `in_use` while a tool, a source, a trigger, a
        model provider or an identity provider uses the credential.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/credentials/{encode_segment(id)}"))


class AsyncCustomerResource(_Resource):
    async def stream(self, id: str, *, token: str, after: int = 0) -> AsyncIterator[dict[str, Any]]:
        """Stream a run's answers and status to an end customer's browser, as server-sent events.

        This route takes a stream token in place of an API key, and accepts requests from any origin. It returns 204
        if `Last-Event-ID` is at or past the end of the run. The events are:

        - `model.replied`: an answer, with its `step` and `text`. An answer arrives whole, when the model's reply
          ends.
        - `model.delta`: the same data, just before a live `model.replied`, which replaces it. A replay has no
          deltas.
        - `conversation.replied`: a person's reply, with its `text`.
        - `conversation.taken_over`, `conversation.handed_back` and `conversation.closed`, which have no data.
        - `run.*`: the new `status`, and the `question` if the status is `waiting_for_input`.
          `run.waiting_for_connection` has `connections`, each with an `app_name` and the `url` to open.

        Only this text from the model counts as an answer:

        - The text of a turn that calls no tool.
        - A string `output` passed to `finish`, if the agent has `completion: end_turn`.
        - Otherwise, the text beside a `finish` call that is the turn's only call and has the outcome `success`.

        The stream never includes text around other calls, thinking, calls, approvals, notes, stop reasons, or a
        reply that failed or was cut off. If the agent has a planner or an evaluator, only the final answer is sent.

        Role: `customer`.

        - `token`: A token from the `stream-token` route of the same run or thread.
        """
        async for event in self._transport.follow(
            Call("GET", f"/v1/runs/{encode_segment(id)}/stream", query={"token": token}, needs_key=False), after
        ):
            if event:
                yield event

    async def stream_token(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewStreamTokenRequest]
    ) -> models.StreamToken:
        """Create a short-lived token that lets an end customer's browser follow this run's answers and status.

        The token works only for this run, and only while the API key that created it is valid. The token travels in
        the URL's query string, so keep query strings out of your proxy's logs.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.StreamToken,
            Call(
                "POST",
                f"/v1/runs/{encode_segment(id)}/stream-token",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )


class AsyncDeliveriesResource(_Resource):
    def list(
        self,
        *,
        cursor: str | None = None,
        event: str | None = None,
        limit: int | None = None,
        since: datetime | str | None = None,
        status: Literal["failed", "pending", "skipped", "succeeded"] | None = None,
        until: datetime | str | None = None,
        webhook: str | None = None,
    ) -> AsyncPaginator[models.Delivery]:
        """List deliveries. A delivery is one event or notice for a webhook or for email. Deliveries are kept for 30 days.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `event`: Only deliveries of the event with this id.
        - `limit`: The maximum number of items on a page.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only deliveries with this status.


        - `until`: Only items created before this RFC 3339 time.
        - `webhook`: Only deliveries to the webhook with this id.
        """
        return self._transport.page(
            models.Delivery,
            Call(
                "GET",
                "/v1/deliveries",
                query={
                    "cursor": cursor,
                    "event": event,
                    "limit": limit,
                    "since": since,
                    "status": status,
                    "until": until,
                    "webhook": webhook,
                },
            ),
        )

    async def get(self, id: str) -> models.Delivery:
        """Get a delivery. A delivery is one event or notice for a webhook or for email. Deliveries are kept for 30 days.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.Delivery, Call("GET", f"/v1/deliveries/{encode_segment(id)}"))

    async def redeliver(self, id: str, *, idempotency_key: str | None = None) -> models.Delivery:
        """Send a delivery again now, with the same `webhook-id` and a full set of retries.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Delivery,
            Call("POST", f"/v1/deliveries/{encode_segment(id)}/redeliver", idempotency_key=idempotency_key),
        )


class AsyncDigestResource(_Resource):
    async def get(
        self,
        *,
        agent: str | None = None,
        since: datetime | str | None = None,
        tool: str | None = None,
        until: datetime | str | None = None,
    ) -> models.Digest:
        """Summarise the writes that were sent without an approval, by agent, tool and the rule that allowed them.

        Role: `admin` or `auditor` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `since`: Only writes sent at or after this RFC 3339 time. Without `since` or `until`, the period is the last 24 hours.
        - `tool`: Filter by the tool's id or name.
        - `until`: Only writes sent before this RFC 3339 time.
        """
        return await self._transport.fetch(
            models.Digest,
            Call("GET", "/v1/digest", query={"agent": agent, "since": since, "tool": tool, "until": until}),
        )


class AsyncEvalCasesResource(_Resource):
    def list(
        self,
        eval_set: str,
        *,
        cursor: str | None = None,
        kind: Literal["expected", "failure", "safety"] | None = None,
        limit: int | None = None,
        run: str | None = None,
    ) -> AsyncPaginator[models.Case]:
        """List eval cases. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.

        Role: `admin` or `auditor` or `integrator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `kind`: Only cases of this kind.


        - `limit`: The maximum number of items on a page.
        - `run`: Only cases captured from the run with this id.
        """
        return self._transport.page(
            models.Case,
            Call(
                "GET",
                f"/v1/eval-sets/{encode_segment(eval_set)}/cases",
                query={"cursor": cursor, "kind": kind, "limit": limit, "run": run},
            ),
        )

    async def create(
        self, eval_set: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.CaseRequest]
    ) -> models.Case:
        """Create an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Case,
            Call("POST", f"/v1/eval-sets/{encode_segment(eval_set)}/cases", body=body, idempotency_key=idempotency_key),
        )

    async def get(self, eval_set: str, id: str) -> models.Case:
        """Get an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(
            models.Case, Call("GET", f"/v1/eval-sets/{encode_segment(eval_set)}/cases/{encode_segment(id)}")
        )

    async def update(self, eval_set: str, id: str, /, **body: Unpack[params.PatchedCaseRequest]) -> models.Case:
        """Update an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Case,
            Call("PATCH", f"/v1/eval-sets/{encode_segment(eval_set)}/cases/{encode_segment(id)}", body=body),
        )

    async def delete(self, eval_set: str, id: str) -> None:
        """Delete an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.

        Role: `admin`.
        """
        await self._transport.send(
            Call("DELETE", f"/v1/eval-sets/{encode_segment(eval_set)}/cases/{encode_segment(id)}")
        )


class AsyncEvalRunsResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        eval_set: str | None = None,
        limit: int | None = None,
        since: datetime | str | None = None,
        status: Literal["cancelled", "completed", "running"] | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.EvalRun]:
        """List eval runs. An eval run tests an agent version on an eval set, and compares the results with a baseline version.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `eval_set`: Filter by the eval set's id or name.
        - `limit`: The maximum number of items on a page.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only eval runs with this status.


        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.EvalRun,
            Call(
                "GET",
                "/v1/eval-runs",
                query={
                    "agent": agent,
                    "cursor": cursor,
                    "eval_set": eval_set,
                    "limit": limit,
                    "since": since,
                    "status": status,
                    "until": until,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.NewEvalRunRequest]
    ) -> models.EvalRun:
        """Start an eval run, which tests an agent version on an eval set and compares it with a baseline version.

        Each trial is a run with the real gate and model, and its cost counts against real budgets, in the phase
        `eval`. A trial reaches no real tool, reviewer, webhook, memory or shared file. A trial has its own cap
        totals, is held only by a pause of the whole tenant, and ends where a real run would wait for a person.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.EvalRun, Call("POST", "/v1/eval-runs", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.EvalRun:
        """Get an eval run. An eval run tests an agent version on an eval set, and compares the results with a baseline version.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.EvalRun, Call("GET", f"/v1/eval-runs/{encode_segment(id)}"))

    async def cancel(self, id: str, *, idempotency_key: str | None = None) -> models.EvalRun:
        """Cancel an eval run and its unfinished trials. A cancelled eval run has no report.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.EvalRun, Call("POST", f"/v1/eval-runs/{encode_segment(id)}/cancel", idempotency_key=idempotency_key)
        )

    def trials(
        self,
        id: str,
        *,
        case: str | None = None,
        cursor: str | None = None,
        limit: int | None = None,
        passed: bool | None = None,
        run: str | None = None,
    ) -> AsyncPaginator[models.Trial]:
        """List an eval run's trials, each with its run and the checks that failed.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `case`: Only trials of the case with this id.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `passed`: Only trials that passed (`true`) or failed (`false`).
        - `run`: Only the trial whose run has this id.
        """
        return self._transport.page(
            models.Trial,
            Call(
                "GET",
                f"/v1/eval-runs/{encode_segment(id)}/trials",
                query={"case": case, "cursor": cursor, "limit": limit, "passed": passed, "run": run},
            ),
        )


class AsyncEvalSetsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.EvalSet]:
        """List eval sets. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.

        Role: `admin` or `auditor` or `integrator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.EvalSet,
            Call(
                "GET",
                "/v1/eval-sets",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.EvalSetRequest]
    ) -> models.EvalSet:
        """Create an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.EvalSet, Call("POST", "/v1/eval-sets", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.EvalSet:
        """Get an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.EvalSet, Call("GET", f"/v1/eval-sets/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedEvalSetRequest]) -> models.EvalSet:
        """Update an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.EvalSet, Call("PATCH", f"/v1/eval-sets/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/eval-sets/{encode_segment(id)}"))

    async def capture(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.CaptureRequest]
    ) -> models.Case:
        """Create a case from a run that has stopped.

        The case holds the run's request, tool results, decisions and answers, and expects the same ending, writes
        and approvals. A message that did not answer a question is appended to `input`. A reviewer's edit is not
        replayed. Erasing the run, including by retention, deletes the case and erases its trials.

        If the run escalated, gave up, met an unknown outcome or got no answer to a question, the case ends there and
        expects that stop, even if a person later resumed or closed the run. A stop that a trial would not meet, such
        as a provider outage or a missing grant that has since been given, is left out.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Case,
            Call("POST", f"/v1/eval-sets/{encode_segment(id)}/capture", body=body, idempotency_key=idempotency_key),
        )

    async def import_cases(
        self,
        id: str,
        content: bytes | str,
        *,
        dry_run: bool | None = None,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.ImportedCases:
        """Import cases from a JSON Lines, JSON list or CSV file of up to 10 MiB.

        Send the file as the request body, for example with `curl --data-binary @cases.csv`. Either every case is
        imported or none is. A case with the name of an existing case replaces that case. The encoding is detected,
        or you can state it, as in `Content-Type: text/csv; charset=windows-1252`.

        A CSV file needs a header row, and only the `input` column is required. The separator, the case of the
        headers, empty rows and a title above the header do not matter. An empty cell checks nothing. Any other
        column is ignored and listed in `unused_columns`, unless it looks like a misspelling. The columns are:

        - Text or a number: `input`, `name`, `kind`, `description`, `status`, `outcome`, `output`, `output_contains`,
          `max_steps` and `max_cost_usd`.
        - Tool names separated by commas: `expected_tools`, `forbidden_tools` and `approvals`. Write `none`, `-`,
          `n/a` or `no tools` for an empty list. An empty list under `expected_tools`, or `all` under
          `forbidden_tools`, means that any tool call fails the case.
        - JSON: `context`, `files`, `tool_results`, `decisions`, `answers` and `expect`.

        The `tasks.json` file of tau2-bench is also accepted, and its actions become `expect.calls`. That file has no
        tool results, so each call returns `{"ok": true}`. Add real results before you test a real model.

        Role: `admin`.

        - `dry_run`: If true, return the same response but change nothing.
        """
        return await self._transport.fetch(
            models.ImportedCases,
            Call(
                "POST",
                f"/v1/eval-sets/{encode_segment(id)}/import",
                query={"dry_run": dry_run},
                content=content,
                headers=headers,
                idempotency_key=idempotency_key,
            ),
        )


class AsyncEvaluationsResource(_Resource):
    def list(
        self,
        *,
        cursor: str | None = None,
        kind: Literal["eval_check", "round", "verification"] | None = None,
        limit: int | None = None,
        passed: bool | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.Evaluation]:
        """List evaluations. An evaluation holds the scores that an evaluator, a verifier or an eval case's judge gave against a rubric.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `kind`: Only evaluations of this kind.


        - `limit`: The maximum number of items on a page.
        - `passed`: Only evaluations that passed (`true`) or failed (`false`).
        - `run`: Only evaluations of the run with this id.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.Evaluation,
            Call(
                "GET",
                "/v1/evaluations",
                query={
                    "cursor": cursor,
                    "kind": kind,
                    "limit": limit,
                    "passed": passed,
                    "run": run,
                    "since": since,
                    "until": until,
                },
            ),
        )

    async def get(self, id: str) -> models.Evaluation:
        """Get an evaluation. An evaluation holds the scores that an evaluator, a verifier or an eval case's judge gave against a rubric.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Evaluation, Call("GET", f"/v1/evaluations/{encode_segment(id)}"))

    async def overrule(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OverruleRequest]
    ) -> models.Evaluation:
        """Replace the evaluator's score for one criterion, or its finding for one contract item.

        If the last round now passes, a run that stopped with `out_of_rounds` continues from that round when it is
        resumed. Only a person can overrule, and that person may be the one who started the run.

        Role: `reviewer`.
        """
        return await self._transport.fetch(
            models.Evaluation,
            Call("POST", f"/v1/evaluations/{encode_segment(id)}/overrule", body=body, idempotency_key=idempotency_key),
        )


class AsyncFilesResource(_Resource):
    async def erase(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.EraseFilesRequest]
    ) -> models.ErasedFiles:
        """Permanently erase every version of the files under a prefix, even in a deleted workspace.

        Runs keep the copies that they were given. `copies_in_runs` lists those runs.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ErasedFiles,
            Call("POST", f"/v1/workspaces/{encode_segment(id)}/erase", body=body, idempotency_key=idempotency_key),
        )

    def files(
        self,
        id: str,
        *,
        cursor: str | None = None,
        deleted: bool | None = None,
        limit: int | None = None,
        prefix: str | None = None,
    ) -> AsyncPaginator[models.File]:
        """List the current version of each file that you may read, most recently changed first.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `deleted`: `true` lists deleted files instead of existing files.
        - `limit`: The maximum number of items on a page.
        - `prefix`: Only this file, or the files in this folder.
        """
        return self._transport.page(
            models.File,
            Call(
                "GET",
                f"/v1/workspaces/{encode_segment(id)}/files",
                query={"cursor": cursor, "deleted": deleted, "limit": limit, "prefix": prefix},
            ),
        )

    async def download(self, id: str, path: str, *, version: int | None = None) -> bytes:
        """Download a file, always as an `application/octet-stream` attachment. The `ETag` header is the version.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `version`: The version to download. The default is the current version.
        """
        return (
            await self._transport.send(
                Call(
                    "GET",
                    f"/v1/workspaces/{encode_segment(id)}/files/{encode_segment(path, safe='/')}",
                    query={"version": version},
                )
            )
        ).content

    async def upload(
        self,
        id: str,
        path: str,
        content: bytes | str,
        *,
        if_version: int | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> models.File:
        """Upload a file of up to 25 MiB as a new version. Send the raw bytes as the body, as `curl -T FILE` does.

        To state a text file's encoding, add a `charset` to `Content-Type`, such as `windows-1250`. Otherwise
        Retinue uses the byte order mark, then an HTML or XML declaration, then UTF-8, and finally guesses from the
        bytes. A file that contains a NUL character is binary. When an agent edits a text file, the file keeps its
        encoding if that encoding can represent the new text.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `if_version`: The version that you last read, or 0 for a new file; the `If-Match` header works too. Returns 409 if the file has another version. Without either, you can replace or delete a file only if you wrote its current version.
        """
        return await self._transport.fetch(
            models.File,
            Call(
                "PUT",
                f"/v1/workspaces/{encode_segment(id)}/files/{encode_segment(path, safe='/')}",
                query={"if_version": if_version},
                content=content,
                headers=headers,
            ),
        )

    async def delete(self, id: str, path: str, *, if_version: int | None = None) -> None:
        """Delete a file. The deletion is recorded as a new version, so the file can be restored.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `if_version`: The version that you last read, or 0 for a new file; the `If-Match` header works too. Returns 409 if the file has another version. Without either, you can replace or delete a file only if you wrote its current version.
        """
        await self._transport.send(
            Call(
                "DELETE",
                f"/v1/workspaces/{encode_segment(id)}/files/{encode_segment(path, safe='/')}",
                query={"if_version": if_version},
            )
        )

    async def move(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.MoveRequest]
    ) -> models.File:
        """Move or rename a file. A move never replaces another file. Earlier versions stay under the old path.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.File,
            Call("POST", f"/v1/workspaces/{encode_segment(id)}/move", body=body, idempotency_key=idempotency_key),
        )

    async def restore(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.RestoreRequest]
    ) -> models.File:
        """Restore an earlier version of a file as a new version. This also works for a deleted file.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.File,
            Call("POST", f"/v1/workspaces/{encode_segment(id)}/restore", body=body, idempotency_key=idempotency_key),
        )

    async def search(self, id: str, *, limit: int | None = None, prefix: str | None = None, query: str) -> models.Hits:
        """Search the text and PDF files that you may read, and return the best matching passages first.

        The search matches words, and also meaning if the server has embeddings installed. It covers the first 3,000
        passages of a file, each of up to 1,000 characters, and the first 500 pages of a PDF. A scanned PDF has no
        text to search.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `limit`: The maximum number of passages to return.
        - `prefix`: A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace.
        - `query`: The words to search for. Case, accents and English word endings are ignored.
        """
        return await self._transport.fetch(
            models.Hits,
            Call(
                "GET",
                f"/v1/workspaces/{encode_segment(id)}/search",
                query={"limit": limit, "prefix": prefix, "query": query},
            ),
        )

    def versions(
        self,
        id: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        path: str | None = None,
        prefix: str | None = None,
        run: str | None = None,
    ) -> AsyncPaginator[models.File]:
        """List every version of the files that you may read, with its author, newest first.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `path`: Only versions of the file with this path.
        - `prefix`: Only versions of this file, or of the files in this folder.
        - `run`: Only versions that the run with this id wrote.
        """
        return self._transport.page(
            models.File,
            Call(
                "GET",
                f"/v1/workspaces/{encode_segment(id)}/versions",
                query={"cursor": cursor, "limit": limit, "path": path, "prefix": prefix, "run": run},
            ),
        )


class AsyncGatewayCallsResource(_Resource):
    async def create(
        self, *, wait: float | None = None, idempotency_key: str | None = None, **body: Unpack[params.NewCallRequest]
    ) -> models.GatewayCall:
        """Make a tool call through the gate. A write needs an `Idempotency-Key` header.

        The response is 200 once the call is settled, which includes a call that is denied or has invalid arguments.
        An allowed call is sent within this request. The response is 202 if the call is still waiting after `wait`
        seconds. A waiting call goes on without you, and is sent if it is approved. If the key's `user` has to connect
        an account first, the 202 comes at once, with a `connect_url`.

        A request with the same `Idempotency-Key` gets the same call, as it is now. So does a request with the same
        tool and arguments, until you have been given that call's result.

        Role: `agent_key`.

        - `wait`: The maximum number of seconds to wait before responding.
        """
        return await self._transport.fetch(
            models.GatewayCall,
            Call("POST", "/v1/gateway/calls", query={"wait": wait}, body=body, idempotency_key=idempotency_key),
        )

    async def get(self, id: str, *, wait: float | None = None) -> models.GatewayCall:
        """Get a call that this key has made, or wait for it. The response is 202 until the call is settled.

        Role: `agent_key`.

        - `wait`: The maximum number of seconds to wait before responding.
        """
        return await self._transport.fetch(
            models.GatewayCall, Call("GET", f"/v1/gateway/calls/{encode_segment(id)}", query={"wait": wait})
        )

    async def cancel(self, id: str, *, idempotency_key: str | None = None) -> models.GatewayCall:
        """Withdraw a call that has not been sent, and cancel its approval. Any other call is a 409.

        Role: `agent_key`.
        """
        return await self._transport.fetch(
            models.GatewayCall,
            Call("POST", f"/v1/gateway/calls/{encode_segment(id)}/cancel", idempotency_key=idempotency_key),
        )

    async def claim(
        self, id: str, *, wait: float | None = None, idempotency_key: str | None = None
    ) -> models.ClaimedCall:
        """Claim your own call to a `client` tool, waiting up to `wait` seconds for the gate to clear it.

        Run your function only after a 200, with the `arguments` of that response. A 409 is `not_cleared` while the
        call still waits, and `not_claimable` if the call is settled or someone has claimed it.

        Role: `agent_key`.

        - `wait`: The maximum number of seconds to wait before responding.
        """
        return await self._transport.fetch(
            models.ClaimedCall,
            Call(
                "POST",
                f"/v1/gateway/calls/{encode_segment(id)}/claim",
                query={"wait": wait},
                idempotency_key=idempotency_key,
            ),
        )

    async def result(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReportRequest]
    ) -> models.GatewayCall:
        """Report the result of a call that you have claimed. The response has the result as your model may see it.

        Role: `agent_key`.
        """
        return await self._transport.fetch(
            models.GatewayCall,
            Call("POST", f"/v1/gateway/calls/{encode_segment(id)}/result", body=body, idempotency_key=idempotency_key),
        )


class AsyncGatewayToolsResource(_Resource):
    async def get(self) -> models.GrantedTools:
        """List the tools that the key's agent is granted, ready to give to a model.

        Role: `agent_key`.
        """
        return await self._transport.fetch(models.GrantedTools, Call("GET", "/v1/gateway/tools"))


class AsyncGrantsResource(_Resource):
    def list(self, agent: str, *, cursor: str | None = None, limit: int | None = None) -> AsyncPaginator[models.Grant]:
        """List grants. A grant lets an agent call one tool, optionally with conditions and response filters.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.Grant,
            Call("GET", f"/v1/agents/{encode_segment(agent)}/grants", query={"cursor": cursor, "limit": limit}),
        )

    async def create(
        self, agent: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewGrantRequest]
    ) -> models.GrantOrGrants:
        """Grant an agent a tool, or the accepted tools of a source, or those of them that `select` selects.

        If the agent had a grant for a tool of the same name before, any term that you leave out is copied from that
        grant. To drop such a term, send an empty value, such as `"hide": []`. `any_destination` is never copied.

        With `hide` or `result_when`, a response is withheld if it is not a complete JSON object or list, or if
        filtering would take more than about two million steps. Both filters also apply to the call's preview and
        reconcile reads, and `hide` applies to a `result` that a reviewer gives for an unknown outcome. An
        expression that reads `preview` and names a hidden field cannot be evaluated, and so never loosens the gate.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.GrantOrGrants,
            Call("POST", f"/v1/agents/{encode_segment(agent)}/grants", body=body, idempotency_key=idempotency_key),
        )

    async def get(self, agent: str, id: str) -> models.Grant:
        """Get a grant. A grant lets an agent call one tool, optionally with conditions and response filters.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.Grant, Call("GET", f"/v1/agents/{encode_segment(agent)}/grants/{encode_segment(id)}")
        )

    async def update(self, agent: str, id: str, /, **body: Unpack[params.PatchedGrantTermsRequest]) -> models.Grant:
        """Change a grant's terms. The change applies at once, including to runs in progress.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Grant, Call("PATCH", f"/v1/agents/{encode_segment(agent)}/grants/{encode_segment(id)}", body=body)
        )

    async def delete(self, agent: str, id: str) -> None:
        """Revoke a grant at once, including for runs in progress. Granting the tool again restores its limits.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/agents/{encode_segment(agent)}/grants/{encode_segment(id)}"))


class AsyncIdentityProvidersResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.IdentityProvider]:
        """List identity providers. An identity provider is an OpenID Connect provider that signs members in to the console.

        Role: `admin` or `auditor`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.IdentityProvider,
            Call(
                "GET",
                "/v1/identity-providers",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.IdentityProviderRequest]
    ) -> models.IdentityProvider:
        """Add an OpenID Connect provider for signing in to the console. Retinue fetches its discovery document.

        Sign-in uses the authorization code flow with PKCE, and accepts ID tokens signed with RS256, PS256 or ES256.
        At the first sign-in, the verified `email` from the ID token or the UserInfo endpoint must match a member,
        unless `provisioning` creates one. After that, the token's subject identifies the member. Disabling a person
        at the provider does not end their sessions or API keys, so remove the member too.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.IdentityProvider, Call("POST", "/v1/identity-providers", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.IdentityProvider:
        """Get an identity provider. An identity provider is an OpenID Connect provider that signs members in to the console.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.IdentityProvider, Call("GET", f"/v1/identity-providers/{encode_segment(id)}")
        )

    async def update(
        self, id: str, /, **body: Unpack[params.PatchedIdentityProviderChangeRequest]
    ) -> models.IdentityProvider:
        """Update an identity provider, and fetch its discovery document again. The `issuer` cannot change.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.IdentityProvider, Call("PATCH", f"/v1/identity-providers/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete an identity provider. Returns 409 if it is the last provider and `allow_passwords` is
        false.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/identity-providers/{encode_segment(id)}"))


class AsyncInboxResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        group: str | None = None,
        ids: str | None = None,
        kind: Literal["approval", "escalation", "not_done", "outcome_unknown", "question"] | None = None,
        limit: int | None = None,
        mine: bool | None = None,
        overdue: bool | None = None,
        run: str | None = None,
    ) -> AsyncPaginator[models.InboxItem]:
        """List everything that waits for a person, ordered by `due_at` with the earliest first.

        To handle an `approval`, approve or reject it. For an `escalation`, resume the run or hand it back. For a
        `question`, use `POST /v1/runs/{id}/messages`. For an `outcome_unknown`, use `POST
        /v1/tool-calls/{id}/resolve`; this kind of item stays in the inbox even after its run ends.

        Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `group`: Only items that wait for this group, such as `finance`.
        - `ids`: Only items with these ids, separated by commas.
        - `kind`: Only items of this kind.


        - `limit`: The maximum number of items on a page.
        - `mine`: `true` lists the items that wait for one of your groups, or that are assigned to you.
        - `overdue`: `true` lists the items whose `due_at` has passed.
        - `run`: Only items of the run with this id.
        """
        return self._transport.page(
            models.InboxItem,
            Call(
                "GET",
                "/v1/inbox",
                query={
                    "agent": agent,
                    "cursor": cursor,
                    "group": group,
                    "ids": ids,
                    "kind": kind,
                    "limit": limit,
                    "mine": mine,
                    "overdue": overdue,
                    "run": run,
                },
            ),
        )

    async def assign(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.AssignRequest]
    ) -> models.InboxItem:
        """Assign an item to a member, even if someone else has claimed it. An approval cannot be assigned.

        Role: `admin` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.InboxItem,
            Call("POST", f"/v1/inbox/{encode_segment(id)}/assign", body=body, idempotency_key=idempotency_key),
        )

    async def claim(self, id: str, *, idempotency_key: str | None = None) -> models.InboxItem:
        """Claim an item, so that other people see who has it and cannot act on it.

        A claim on an approval lapses after 30 minutes. Any other claim lasts until it is released, the item is
        assigned to someone else, or the item is dealt with.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.InboxItem, Call("POST", f"/v1/inbox/{encode_segment(id)}/claim", idempotency_key=idempotency_key)
        )

    async def close(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.CloseItemRequest]
    ) -> models.InboxItem:
        """Close an inbox item that a person has handled in another way.

        The item's run ends as `cancelled` with the reason `handled`, and nothing is approved. The admin role alone
        can close only a request for `missing_access`, which declines the request. Only a reviewer can close an
        unknown outcome. That call stays unknown, and counts towards caps until it is resolved.

        In an outside agent's session, the other calls go on. A call whose approval is closed counts as `rejected`.

        Role: `admin` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.InboxItem,
            Call("POST", f"/v1/inbox/{encode_segment(id)}/close", body=body, idempotency_key=idempotency_key),
        )

    async def release(self, id: str, *, idempotency_key: str | None = None) -> models.InboxItem:
        """Release your claim, or as an admin anyone's. The agent stays silent in a conversation that is taken over.

        Role: `admin` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.InboxItem, Call("POST", f"/v1/inbox/{encode_segment(id)}/release", idempotency_key=idempotency_key)
        )

    def assignees(self, *, cursor: str | None = None, limit: int | None = None) -> AsyncPaginator[models.Assignee]:
        """List the people that an item can be assigned to.

        Role: `admin` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.Assignee, Call("GET", "/v1/inbox/assignees", query={"cursor": cursor, "limit": limit})
        )


class AsyncInsightsResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        limit: int | None = None,
        since: datetime | str | None = None,
    ) -> AsyncPaginator[models.Insights]:
        """List patterns in each agent's recent runs, such as common failures, missing tools and unused grants.

        The figures are counts over real runs, excluding eval trials. No model is called.

        Role: `admin` or `auditor`.

        - `agent`: Only the agent with this id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `since`: The start of the period, as an RFC 3339 time. The default is 30 days ago.
        """
        return self._transport.page(
            models.Insights,
            Call("GET", "/v1/insights", query={"agent": agent, "cursor": cursor, "limit": limit, "since": since}),
        )


class AsyncInvitesResource(_Resource):
    async def accept(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.AcceptInviteRequest]
    ) -> models.JoinedMember:
        """Accept an invite to join a tenant, and get a first API key. This request needs no API key.

        Role: `invitee`.
        """
        return await self._transport.fetch(
            models.JoinedMember,
            Call(
                "POST",
                "/v1/invites/accept",
                body=body,
                idempotency_key=idempotency_key,
                needs_key=False,
                has_secret=True,
            ),
        )


class AsyncManifestResource(_Resource):
    async def get(self) -> bytes:
        """Export the tenant's configuration as a YAML manifest.

        The sections are `oauth_apps`, `rubrics`, `tools`, `agents`, `workspaces`, `rules`, `policies`, `caps`,
        `prompts`, `eval_sets` and `triggers`.

        A manifest omits members and their grants, API keys, webhooks, schedules, files, memories, captured eval
        cases, and tool sources with their tools, although agents can still name those tools.

        Credentials and model providers appear only by name. A manifest does contain whatever was typed into a tool's
        URL or fixed headers, and rubric examples, which may quote a run.

        Role: `admin` or `auditor`.
        """
        return (await self._transport.send(Call("GET", "/v1/manifest"))).content

    async def apply(
        self,
        content: bytes | str,
        *,
        dry_run: bool | None = None,
        prune: bool | None = None,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.Applied:
        """Apply a YAML manifest: create and update resources to match the file. Either all of it is applied or none.

        The file is YAML 1.2 in UTF-8 or UTF-16, of up to 10 MiB, so `no` is text and a duplicate key is an error.
        Each item has the fields of its own route, and refers to other items by name, in any order. Resources are
        identified by name, so a new name creates a new resource. Credentials and model providers must already exist.
        Each server numbers tool versions itself, so `pinned_tools` may not carry over to another server. An error
        names its location, such as `agents[support].limits.max_steps`.

        These keys exist only in a manifest:

        - An agent's `tools` lists all of its grants, each as a tool's name or as `tool` with `when`, `bind`,
          `result_when`, `hide` and `any_destination`. Its `without` lists the tools of its `builtins` that it is not
          granted.
        - A workspace's `grants` lists all of its grants to agents and groups.
        - An eval set's `cases` lists all of its cases, except captured cases.

        A manifest never pauses or resumes anything. If an agent has a `required_eval_set` or a rollout, new
        behaviour becomes a draft. After the draft has passed, apply the file again to make it live.

        An omitted key returns to its default, unless that could loosen a restriction. To loosen a restriction, write
        its key, as in `autonomy: autonomous`, `budgets: {daily_usd: null}` or `budgets: {}`. These keys keep their
        stored values when omitted, and are listed in `kept`:

        - Agent: `autonomy`, `autonomy_requires`, `required_eval_set`, `auto_pause`, `inbox_group`, `memory_subject`,
          `provider`, `thinking`, `output_schema`, `context_schema`, `planner`, `evaluator`, `without`, `stages` and
          their limits, and each entry of `limits`, `budgets` and `pinned_tools`. A `max_steps` or
          `max_output_tokens` above the default returns to the default.
        - Agent's grant: `when`, `result_when`, `hide` and each argument in `bind`. `any_destination` returns to false.
        - Tool: `preview` with its `require` and `watch`, `reconcile`, `undo`, `verifier`, `describe`,
          `http.succeeded_when`, `destinations` and `untrusted_output`. `risk` and `side_effects` return to their
          defaults, which are the strictest.
        - Policy or cap: `reviewers` with its `group` and `count`. A policy also keeps an `expires_in_seconds` under
          three days and, if it `loosens`, its `tool`, `agent` and `when`.
        - Workspace grant: `prefix`. Write `prefix: ""` for the whole workspace.
        - Prompt: `parameters`. Rubric: `examples`.
        - Eval set: `min_success_rate`, `cases`, and each case's `kind` and `expect`. Within `expect`: `forbidden`,
          `output_lacks`, `max_steps`, `max_cost_usd`, `approvals` and `judge`.

        Role: `admin`.

        - `dry_run`: If true, report what would change but change nothing.
        - `prune`: If true, delete the resources that the file omits, in the sections that the file has. Pruning is refused if a resource that stays still uses a resource that would be deleted.
        """
        return await self._transport.fetch(
            models.Applied,
            Call(
                "POST",
                "/v1/manifest",
                query={"dry_run": dry_run, "prune": prune},
                content=content,
                headers=headers,
                idempotency_key=idempotency_key,
            ),
        )


class AsyncMeResource(_Resource):
    async def get(self) -> models.Me:
        """Get the member who owns the API key. `roles` lists the roles of this key, which may be fewer.

        Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer` or `tool_runner`.
        """
        return await self._transport.fetch(models.Me, Call("GET", "/v1/me"))

    async def update(self, **body: Unpack[params.PatchedOwnSettingsRequest]) -> models.Me:
        """Update your personal instructions for agents. A key that is limited to some agents cannot do this.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Me, Call("PATCH", "/v1/me", body=body))

    async def set_password(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.PasswordChangeRequest]
    ) -> models.Me:
        """Set or change your console password. Requires a key with all of your roles, every agent and no expiry.

        Changing a password ends all of your other sessions and API keys, and any reset links. Setting a first
        password ends only your other sessions.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Me, Call("POST", "/v1/me/password", body=body, idempotency_key=idempotency_key, has_secret=True)
        )

    async def offer_totp(self, *, idempotency_key: str | None = None) -> models.TotpOffer:
        """Start setting up an authenticator app (TOTP). The secret has no effect until you confirm it with a code.

        Until then, the same API key gets the same secret again. A request with another key replaces the secret.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.TotpOffer, Call("POST", "/v1/me/totp", idempotency_key=idempotency_key, has_secret=True)
        )

    async def confirm_totp(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.CodeRequest]
    ) -> models.MeWithCodes:
        """Finish setting up an authenticator app, and end your other sessions.

        Every sign-in then requires a code, including after a password reset. The response has your recovery codes.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.MeWithCodes,
            Call("POST", "/v1/me/totp/confirm", body=body, idempotency_key=idempotency_key, has_secret=True),
        )

    async def renew_recovery_codes(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.CodeRequest]
    ) -> models.MeWithCodes:
        """Get ten new recovery codes. Your earlier recovery codes stop working.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.MeWithCodes,
            Call("POST", "/v1/me/totp/recovery-codes", body=body, idempotency_key=idempotency_key, has_secret=True),
        )

    async def remove_totp(self, *, idempotency_key: str | None = None, **body: Unpack[params.CodeRequest]) -> models.Me:
        """Remove your authenticator app and your recovery codes, and end your other sessions.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Me, Call("POST", "/v1/me/totp/remove", body=body, idempotency_key=idempotency_key, has_secret=True)
        )


class AsyncMemberNamesResource(_Resource):
    async def get(self, *, ids: str | None = None) -> models.MemberNames:
        """Get the names of the people, services and agents that other objects refer to, such as a file's `author`.

        A person with no name is named by email address. Members who were removed are included.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `ids`: The ids of members or agents, separated by commas.
        """
        return await self._transport.fetch(models.MemberNames, Call("GET", "/v1/member-names", query={"ids": ids}))


class AsyncMembersResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        email: str | None = None,
        external_id: str | None = None,
        ids: str | None = None,
        kind: Literal["person", "service"] | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Member]:
        """List members. A member is a person or a service in the tenant.

        Role: `admin` or `auditor`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `email`: Only the member with this email address, in any case.
        - `external_id`: Only the member with this `external_id`.
        - `ids`: Only items with these ids, separated by commas.
        - `kind`: Only members of this kind.


        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Member,
            Call(
                "GET",
                "/v1/members",
                query={
                    "archived": archived,
                    "cursor": cursor,
                    "email": email,
                    "external_id": external_id,
                    "ids": ids,
                    "kind": kind,
                    "limit": limit,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.NewMemberRequest]
    ) -> models.InvitedMember:
        """Add a person or a service to the tenant. A person gets an invite. For a service, create an API key next.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.InvitedMember,
            Call("POST", "/v1/members", body=body, idempotency_key=idempotency_key, has_secret=True),
        )

    async def get(self, id: str) -> models.Member:
        """Get a member. A member is a person or a service in the tenant.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.Member, Call("GET", f"/v1/members/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedMemberChangeRequest]) -> models.Member:
        """Update a member. A change of roles applies at once, including to open streams. Returns
        409 if the change would leave the tenant with no admin key without an expiry.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Member, Call("PATCH", f"/v1/members/{encode_segment(id)}", body=body))

    async def delete(self, id: str) -> None:
        """Remove a member, and end all of the member's API keys, sessions and streams at once. Returns
        409 if that would leave the tenant with no admin key without an expiry.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/members/{encode_segment(id)}"))

    async def invite(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.InviteRequest]
    ) -> models.InvitedMember:
        """Create a new invite for a person who has not joined yet. The previous invite stops working.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.InvitedMember,
            Call(
                "POST",
                f"/v1/members/{encode_segment(id)}/invite",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def reset_totp(self, id: str, *, idempotency_key: str | None = None) -> models.Member:
        """Remove the authenticator of a person who has lost it, and end their sessions, API keys and reset links.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Member,
            Call(
                "POST", f"/v1/members/{encode_segment(id)}/reset-totp", idempotency_key=idempotency_key, has_secret=True
            ),
        )


class AsyncMemoriesResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        limit: int | None = None,
        query: str | None = None,
        run: str | None = None,
        shared: bool | None = None,
        subject: str | None = None,
    ) -> AsyncPaginator[models.Memory]:
        """List memories. A memory is a note that an agent recalls in later runs.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Only memories of the agent with this id or name. For a deleted agent, use the id.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `query`: A customer, or words to search for. Returns a single page: first the memories with this subject, or whose run had this value in its `context`, and then the best matches in the text.
        - `run`: Only memories that the run with this id wrote or changed.
        - `shared`: `true` lists the memories that every run of the agent recalls.
        - `subject`: Only memories with this subject.
        """
        return self._transport.page(
            models.Memory,
            Call(
                "GET",
                "/v1/memories",
                query={
                    "agent": agent,
                    "cursor": cursor,
                    "limit": limit,
                    "query": query,
                    "run": run,
                    "shared": shared,
                    "subject": subject,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.MemoryRequest]
    ) -> models.Memory:
        """Create a memory for an agent. Without a `subject`, every run of the agent recalls the memory.

        One subject can have up to 5,000 memories.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Memory, Call("POST", "/v1/memories", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Memory:
        """Get a memory. A memory is a note that an agent recalls in later runs.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Memory, Call("GET", f"/v1/memories/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedMemoryChangeRequest]) -> models.Memory:
        """Correct a memory, share it with all runs, or move it to another subject. A run must
        read the new version before it can change the memory again.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Memory, Call("PATCH", f"/v1/memories/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a memory permanently. The transcripts of the runs that wrote or read the memory do not
        change.

        Role: `admin` or `integrator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/memories/{encode_segment(id)}"))


class AsyncModelProvidersResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.ModelProvider]:
        """List model providers. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
        provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
        The list includes the providers that the operator has given the tenant.

        Role: `admin`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.ModelProvider,
            Call(
                "GET",
                "/v1/model-providers",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ModelProviderRequest]
    ) -> models.ModelProvider:
        """Create a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
        provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
        The list includes the providers that the operator has given the tenant.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ModelProvider, Call("POST", "/v1/model-providers", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.ModelProvider:
        """Get a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
        provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
        The list includes the providers that the operator has given the tenant.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ModelProvider, Call("GET", f"/v1/model-providers/{encode_segment(id)}")
        )

    async def update(self, id: str, /, **body: Unpack[params.PatchedModelProviderRequest]) -> models.ModelProvider:
        """Update a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
        provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
        The list includes the providers that the operator has given the tenant.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ModelProvider, Call("PATCH", f"/v1/model-providers/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a model provider. Returns 409 `in_use` while an agent uses the provider, or another
        provider has it as its `fallback`. The oldest provider is used by every agent that names no provider.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/model-providers/{encode_segment(id)}"))

    async def test(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ProviderTestRequest]
    ) -> models.TestedModelProvider:
        """Test a model provider by having a model call a made-up tool. Check `ok` in the response.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.TestedModelProvider,
            Call("POST", f"/v1/model-providers/{encode_segment(id)}/test", body=body, idempotency_key=idempotency_key),
        )


class AsyncOauthAppsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.OAuthApp]:
        """List oauth apps. An OAuth app is a system in which each of your users has their own account. A tool or a source with
        `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.

        Role: `admin` or `auditor` or `integrator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.OAuthApp,
            Call(
                "GET",
                "/v1/oauth-apps",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.NewOAuthAppRequest]
    ) -> models.OAuthApp:
        """Add an OAuth app. Register its `redirect_uri` with the other system.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.OAuthApp, Call("POST", "/v1/oauth-apps", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.OAuthApp:
        """Get an oauth app. An OAuth app is a system in which each of your users has their own account. A tool or a source with
        `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.OAuthApp, Call("GET", f"/v1/oauth-apps/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedOAuthAppRequest]) -> models.OAuthApp:
        """Update an oauth app. An OAuth app is a system in which each of your users has their own account. A tool or a source with
        `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.OAuthApp, Call("PATCH", f"/v1/oauth-apps/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete an OAuth app and its connections. Returns 409 `in_use` while a tool or a source uses it.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/oauth-apps/{encode_segment(id)}"))


class AsyncOperatorHealthResource(_Resource):
    async def get(self) -> models.Health:
        """Get the installation's health: whether workers are up, what is waiting, and which tenants are busy.

        Role: `operator`.
        """
        return await self._transport.fetch(models.Health, Call("GET", "/v1/operator/health"))


class AsyncOperatorModelProvidersResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.OperatorProvider]:
        """List operator model providers. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
        or change them. They may be on private networks.

        Role: `operator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.OperatorProvider,
            Call(
                "GET",
                "/v1/operator/model-providers",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.OperatorProviderRequest]
    ) -> models.OperatorProvider:
        """Create an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
        or change them. They may be on private networks.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorProvider,
            Call("POST", "/v1/operator/model-providers", body=body, idempotency_key=idempotency_key),
        )

    async def get(self, id: str) -> models.OperatorProvider:
        """Get an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
        or change them. They may be on private networks.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorProvider, Call("GET", f"/v1/operator/model-providers/{encode_segment(id)}")
        )

    async def update(
        self, id: str, /, **body: Unpack[params.PatchedOperatorProviderRequest]
    ) -> models.OperatorProvider:
        """Update an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
        or change them. They may be on private networks.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorProvider, Call("PATCH", f"/v1/operator/model-providers/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str, *, force: bool | None = None) -> None:
        """Delete one of the operator's model providers, and its key.

        Returns 409 `in_use` if another provider has it as its `fallback`, or, without `force`, if any tenant has it.

        Role: `operator`.

        - `force`: `true` takes the provider away from every tenant.
        """
        await self._transport.send(
            Call("DELETE", f"/v1/operator/model-providers/{encode_segment(id)}", query={"force": force})
        )

    async def test(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ProviderTestRequest]
    ) -> models.TestedOperatorProvider:
        """Test one of the operator's providers by having a model call a made-up tool. Check `ok` in the response.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.TestedOperatorProvider,
            Call(
                "POST",
                f"/v1/operator/model-providers/{encode_segment(id)}/test",
                body=body,
                idempotency_key=idempotency_key,
            ),
        )


class AsyncOperatorUsageResource(_Resource):
    def list(
        self,
        *,
        cursor: str | None = None,
        format: Literal["csv", "json"] | None = None,
        group_by: str | None = None,
        limit: int | None = None,
        provider: str | None = None,
        since: datetime | str | None = None,
        tenant: str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.OperatorUsageRow]:
        """Get every tenant's runs, tokens and cost, by tenant, day, month, agent, model, phase, end user or provider.

        Bill from `operator_cost_usd`, because `cost_usd` includes what tenants spent with their own keys. A model call
        counts on the day, in UTC, on which it began. It appears once it has ended. Erasing a run or deleting a tenant
        changes no figure.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `format`: `csv` downloads every row as a spreadsheet, and takes no `limit` or `cursor`.


        - `group_by`: How to group the totals: one or more of `tenant`, `day`, `month`, `agent`, `model`, `phase`, `user`, `provider`, separated by commas. The default is `tenant`.
        - `limit`: The maximum number of items on a page.
        - `provider`: Filter by the model provider's id or name.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `tenant`: Only these tenants: ids or slugs, separated by commas.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.OperatorUsageRow,
            Call(
                "GET",
                "/v1/operator/usage",
                query={
                    "cursor": cursor,
                    "format": format,
                    "group_by": group_by,
                    "limit": limit,
                    "provider": provider,
                    "since": since,
                    "tenant": tenant,
                    "until": until,
                },
            ),
        )


class AsyncPoliciesResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
        tool: str | None = None,
    ) -> AsyncPaginator[models.Policy]:
        """List policies. A policy sets the gate for the calls that match its condition. The strictest of the default gate and all
        matching policies decides, and the order of policies does not matter.

        Role: `admin` or `auditor`.

        - `agent`: Filter by the agent's id or name.
        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        - `tool`: Filter by the tool's id or name.
        """
        return self._transport.page(
            models.Policy,
            Call(
                "GET",
                "/v1/policies",
                query={
                    "agent": agent,
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "name": name,
                    "tool": tool,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.PolicyRequest]
    ) -> models.Policy:
        """Create a policy, which sets the gate for the calls that match its condition. The policy applies
        at once, including to runs in progress.

        Returns 400 if `when` reads an argument that the tool does not have. If the policy names no tool, at
        least one tool must have the argument. A policy whose group has too few reviewers is saved, with
        `warnings`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Policy, Call("POST", "/v1/policies", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Policy:
        """Get a policy. A policy sets the gate for the calls that match its condition. The strictest of the default gate and all
        matching policies decides, and the order of policies does not matter.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.Policy, Call("GET", f"/v1/policies/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedPolicyRequest]) -> models.Policy:
        """Update a policy. The change applies at once, including to runs in progress.

        Pending approvals keep their ids and votes, and move to the reviewers that the rules now name. A change
        never sends a waiting call: if the existing votes would now be enough, a new approval replaces the old
        approval, and the reviewers vote again.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Policy, Call("PATCH", f"/v1/policies/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a policy. Its pending approvals still need a decision. They move to the reviewers that
        the remaining rules name, or to any reviewer if no rule names a group.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/policies/{encode_segment(id)}"))

    async def backtest(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.BacktestRequest]
    ) -> models.BacktestResult:
        """Test a draft policy against past calls, and list the calls whose gate or reviewers would change.

        The newest 5,000 calls that the draft applies to are evaluated under the current policies, with and without
        the draft. The test uses the model's original arguments, their origins, the first preview, and the recorded
        results of grants, caps and the check of destinations. Each change shows what reviewers decided, so you can see
        whether the draft would have allowed a rejected call. Nothing is saved.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.BacktestResult, Call("POST", "/v1/policies/backtest", body=body, idempotency_key=idempotency_key)
        )


class AsyncPromptsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Prompt]:
        """List prompts. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.

        Role: `admin` or `auditor` or `integrator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Prompt,
            Call(
                "GET",
                "/v1/prompts",
                query={
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.PromptRequest]
    ) -> models.Prompt:
        """Create a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Prompt, Call("POST", "/v1/prompts", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Prompt:
        """Get a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.Prompt, Call("GET", f"/v1/prompts/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedPromptRequest]) -> models.Prompt:
        """Update a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Prompt, Call("PATCH", f"/v1/prompts/{encode_segment(id)}", body=body))

    async def delete(self, id: str) -> None:
        """Delete a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/prompts/{encode_segment(id)}"))


class AsyncRolloutsResource(_Resource):
    def list(
        self, agent: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.Rollout]:
        """List rollouts. A rollout sends a percentage of an agent's new runs to a candidate version, and compares it with the live
        version.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.Rollout,
            Call("GET", f"/v1/agents/{encode_segment(agent)}/rollouts", query={"cursor": cursor, "limit": limit}),
        )

    async def create(
        self, agent: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewRolloutRequest]
    ) -> models.Rollout:
        """Start a rollout, which sends a percentage of the agent's new runs to a candidate version.

        An agent can have one active rollout. If the agent has a `required_eval_set`, the candidate must have passed
        it against the live version, unless you give `force`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rollout,
            Call("POST", f"/v1/agents/{encode_segment(agent)}/rollouts", body=body, idempotency_key=idempotency_key),
        )

    async def get(self, agent: str, id: str) -> models.Rollout:
        """Get a rollout. A rollout sends a percentage of an agent's new runs to a candidate version, and compares it with the live
        version.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.Rollout, Call("GET", f"/v1/agents/{encode_segment(agent)}/rollouts/{encode_segment(id)}")
        )

    async def update(
        self, agent: str, id: str, /, **body: Unpack[params.PatchedRolloutChangeRequest]
    ) -> models.Rollout:
        """Change an active rollout's `percent` or `auto_rollback`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rollout,
            Call("PATCH", f"/v1/agents/{encode_segment(agent)}/rollouts/{encode_segment(id)}", body=body),
        )

    async def promote(
        self, agent: str, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ForceRequest]
    ) -> models.Rollout:
        """End the rollout and make the candidate the live version.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rollout,
            Call(
                "POST",
                f"/v1/agents/{encode_segment(agent)}/rollouts/{encode_segment(id)}/promote",
                body=body,
                idempotency_key=idempotency_key,
            ),
        )

    async def rollback(
        self, agent: str, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.RollBackRequest]
    ) -> models.Rollout:
        """End the rollout and send all new runs to the live version. Runs that have started keep their version.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rollout,
            Call(
                "POST",
                f"/v1/agents/{encode_segment(agent)}/rollouts/{encode_segment(id)}/rollback",
                body=body,
                idempotency_key=idempotency_key,
            ),
        )


class AsyncRubricsResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Rubric]:
        """List rubrics. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Rubric,
            Call(
                "GET",
                "/v1/rubrics",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.RubricRequest]
    ) -> models.Rubric:
        """Create a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rubric, Call("POST", "/v1/rubrics", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Rubric:
        """Get a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Rubric, Call("GET", f"/v1/rubrics/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedRubricRequest]) -> models.Rubric:
        """Update a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Rubric, Call("PATCH", f"/v1/rubrics/{encode_segment(id)}", body=body))

    async def delete(self, id: str) -> None:
        """Delete a rubric. Returns 409 `in_use` while an evaluator, a verifier or an eval case's judge
        uses the rubric.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/rubrics/{encode_segment(id)}"))


class AsyncRulesResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
        tool: str | None = None,
    ) -> AsyncPaginator[models.PlainRule]:
        """List rules. A rule says, with no CEL, which calls to one tool run by themselves and which need whose approval. Retinue
        saves the rule as ordinary policies and caps, and reads it back in plain words.

        Role: `admin` or `auditor`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        - `tool`: Filter by the tool's id or name.
        """
        return self._transport.page(
            models.PlainRule,
            Call(
                "GET",
                "/v1/rules",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name, "tool": tool},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.PlainRuleRequest]
    ) -> models.PlainRule:
        """Create a rule, with all of its policies and caps or none of them. The rule applies at once,
        including to runs in progress, and its totals count the calls that are already in their window.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.PlainRule, Call("POST", "/v1/rules", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.PlainRule:
        """Get a rule. A rule says, with no CEL, which calls to one tool run by themselves and which need whose approval. Retinue
        saves the rule as ordinary policies and caps, and reads it back in plain words.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.PlainRule, Call("GET", f"/v1/rules/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedPlainRuleRequest]) -> models.PlainRule:
        """Update a rule, and rewrite its policies and caps. `parts` is replaced as a whole. Any
        update also undoes direct changes to the rule's policies and caps.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.PlainRule, Call("PATCH", f"/v1/rules/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a rule, with its policies and caps. Pending approvals still need a decision.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/rules/{encode_segment(id)}"))

    async def backtest(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.RuleDraftRequest]
    ) -> models.RuleTrial:
        """Read a draft rule back in plain words, show its policies and caps, and test them on past calls.

        The tool's newest 5,000 calls are replayed in order, with and without the whole rule. Nothing is saved.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.RuleTrial, Call("POST", "/v1/rules/backtest", body=body, idempotency_key=idempotency_key)
        )

    async def choices(self, *, tool: str) -> models.RuleOptions:
        """List what a rule about one tool can use: the tool's arguments, and the context keys of recent runs.

        Role: `admin` or `auditor`.

        - `tool`: The id or name of the tool.
        """
        return await self._transport.fetch(models.RuleOptions, Call("GET", "/v1/rules/choices", query={"tool": tool}))


class AsyncRunsResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        batch: str | None = None,
        cursor: str | None = None,
        eval_run: str | None = None,
        follows: str | None = None,
        kind: Literal["agent", "external", "undo"] | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        q: str | None = None,
        rollout: str | None = None,
        root: str | None = None,
        schedule: str | None = None,
        session: str | None = None,
        since: datetime | str | None = None,
        started_by: str | None = None,
        status: Literal[
            "cancelled",
            "completed",
            "failed",
            "needs_human",
            "paused",
            "queued",
            "running",
            "waiting_for_approval",
            "waiting_for_connection",
            "waiting_for_input",
        ]
        | None = None,
        stop_reason: str | None = None,
        thread: str | None = None,
        trigger: str | None = None,
        undoes: str | None = None,
        until: datetime | str | None = None,
        user: str | None = None,
    ) -> AsyncPaginator[models.Run]:
        """List runs. A run is one piece of work by one agent.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `batch`: Only the runs that the batch with this id has started so far, including retries.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `eval_run`: Only the trials of the eval run with this id. Trials are hidden unless you give `eval_run` or `root`.
        - `follows`: Only runs that continue or fork the run with this id.
        - `kind`: Only runs of this kind.


        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `q`: Only items with all of these words or identifiers, in any case, in the input, messages, output, metadata, context or thread, or in a call's arguments or result. Exact matches come first, and then the newest.
        - `rollout`: Only runs counted in the rollout with this id.
        - `root`: Only the descendants of the top-level run with this id.
        - `schedule`: Only runs started by the schedule with this id.
        - `session`: Only the sessions of outside agents that have this name.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `started_by`: Only runs started by the member with this id.
        - `status`: Only runs with this status.


        - `stop_reason`: Only runs with this stop reason, such as `max_steps`.
        - `thread`: Only runs in this thread.
        - `trigger`: Only runs started by the trigger with this id.
        - `undoes`: Only the undo runs of the run with this id.
        - `until`: Only items created before this RFC 3339 time.
        - `user`: Only the runs of this end user.
        """
        return self._transport.page(
            models.Run,
            Call(
                "GET",
                "/v1/runs",
                query={
                    "agent": agent,
                    "batch": batch,
                    "cursor": cursor,
                    "eval_run": eval_run,
                    "follows": follows,
                    "kind": kind,
                    "limit": limit,
                    "metadata": metadata,
                    "q": q,
                    "rollout": rollout,
                    "root": root,
                    "schedule": schedule,
                    "session": session,
                    "since": since,
                    "started_by": started_by,
                    "status": status,
                    "stop_reason": stop_reason,
                    "thread": thread,
                    "trigger": trigger,
                    "undoes": undoes,
                    "until": until,
                    "user": user,
                },
            ),
        )

    async def create(self, *, idempotency_key: str | None = None, **body: Unpack[params.StartRunRequest]) -> models.Run:
        """Start a run. The response returns at once, and the run continues in the background.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", "/v1/runs", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str, *, wait: float | None = None) -> models.Run:
        """Get a run, with its status and output.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `wait`: The maximum number of seconds to wait for the run to leave `queued` or `running` before responding.
        """
        return await self._transport.fetch(
            models.Run, Call("GET", f"/v1/runs/{encode_segment(id)}", query={"wait": wait})
        )

    async def cancel(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.CancelRunRequest]
    ) -> models.Run:
        """Cancel a run, its pending approvals and its child runs. A call that is already executing still finishes, and
        its result is recorded. If the run has ended, only its remaining child runs are cancelled.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Run,
            Call("POST", f"/v1/runs/{encode_segment(id)}/cancel", body=body, idempotency_key=idempotency_key),
        )

    async def close(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.CloseRequest]
    ) -> models.Run:
        """Close a waiting run because a person has taken over the work.

        The run ends as `cancelled`, with the stop reason `handled`. In a thread, the agent reads the note with the
        customer's next message. A run that is queued, running or ended can be closed only if a person has taken its
        conversation over.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", f"/v1/runs/{encode_segment(id)}/close", body=body, idempotency_key=idempotency_key)
        )

    async def conversation(self, id: str, *, before: str | None = None) -> models.Conversation:
        """Get the conversation that a run belongs to: its thread's, its top-level run's, or else its own.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `before`: The `earlier` of the page that you have read.
        """
        return await self._transport.fetch(
            models.Conversation, Call("GET", f"/v1/runs/{encode_segment(id)}/conversation", query={"before": before})
        )

    async def erase(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReasonRequest]
    ) -> models.ErasedRun:
        """Permanently erase an ended run's content, and Retinue's copies of that content.

        Erasure removes the input, context, metadata, output, transcript, messages, plan and run files; calls'
        arguments, results and previews; reviewers' notes and edits; stored responses to idempotent requests; and the
        content of the run's events. Ids, times, statuses, tools, costs, deciding rules and who decided are kept, and
        the audit log still verifies. Amounts counted against caps are kept under a hash of their key.

        The response is the run, with `erases` and `remains`. It is a 409 while the run is under a legal hold, has an
        unknown outcome in the inbox, or has a captured case that an eval run is using. Erasure does not reach
        backups, earlier exports, or anything already sent to tools, model providers, webhooks and notices.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ErasedRun,
            Call("POST", f"/v1/runs/{encode_segment(id)}/erase", body=body, idempotency_key=idempotency_key),
        )

    async def erase_plan(self, id: str) -> models.ErasurePlan:
        """Preview an erasure: list what would be erased with the run and what would remain. Nothing is erased.

        Role: `admin`.
        """
        return await self._transport.fetch(models.ErasurePlan, Call("GET", f"/v1/runs/{encode_segment(id)}/erase-plan"))

    def events(
        self,
        id: str,
        *,
        about: str | None = None,
        actor: str | None = None,
        cursor: str | None = None,
        limit: int | None = None,
        order: Literal["newest", "oldest"] | None = None,
        since: datetime | str | None = None,
        type: str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.Event]:
        """List a run's events, oldest first.

        With `Accept: text/event-stream`, the response is a stream of server-sent events that closes when the run is
        completed, failed or cancelled. Each event's `id` is its `sequence`: send it as `Last-Event-ID` to resume
        after that event. Each event's data is a `TypedEvent`. The stream also carries the model's live text as
        `ModelDeltaEvent`, which has no id and is never stored.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `about`: Only events about the call or the message with this id.
        - `actor`: Only events by this actor: an id, `system`, `operator` or `anonymous`.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `order`: `oldest` (the default) or `newest` first.


        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `type`: Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.Event,
            Call(
                "GET",
                f"/v1/runs/{encode_segment(id)}/events",
                query={
                    "about": about,
                    "actor": actor,
                    "cursor": cursor,
                    "limit": limit,
                    "order": order,
                    "since": since,
                    "type": type,
                    "until": until,
                },
            ),
        )

    async def evidence(self, id: str) -> models.Evidence:
        """Get the evidence for a run: its request, the agent and tool versions, and the sealed events.

        For each call, the evidence has the deciding rule, every preview, who approved what, the request that was
        sent and the response. A run with more than 500 calls is refused: request each call's evidence instead.

        Role: `auditor`.
        """
        return await self._transport.fetch(models.Evidence, Call("GET", f"/v1/runs/{encode_segment(id)}/evidence"))

    async def fork(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ForkRequest]
    ) -> models.Run:
        """Start a new run that continues from the end of one of this run's steps.

        The fork has the conversation, plan and run files as they were after that step, the same `context`, and the
        agent's current grants. Shared files, memories and other systems are not rolled back. No call is sent again,
        and no approval or `confirmed` entry carries over. Whoever forks a run cannot `review` the fork's calls.

        The model is told about the writes made after that step, and repeating one needs a `review`. If both runs are
        waiting with the same call, the call that is approved second is denied. You cannot fork a child run, or a run
        that has a call with an unknown outcome.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", f"/v1/runs/{encode_segment(id)}/fork", body=body, idempotency_key=idempotency_key)
        )

    async def hand_back(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.HandBackRequest]
    ) -> models.Conversation:
        """Hand a run's conversation back, as `POST /v1/threads/{key}/hand-back` does. The run needs no thread.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/runs/{encode_segment(id)}/hand-back", body=body, idempotency_key=idempotency_key),
        )

    async def hold(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReasonRequest]
    ) -> models.Run:
        """Place a legal hold on a run. The hold prevents erasure of the run and its related runs, including by
        retention, and prevents deletion of the tenant.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", f"/v1/runs/{encode_segment(id)}/hold", body=body, idempotency_key=idempotency_key)
        )

    async def lift_hold(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReasonRequest]
    ) -> models.Run:
        """Lift a run's legal hold, so that the run can be erased again.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Run,
            Call("POST", f"/v1/runs/{encode_segment(id)}/lift-hold", body=body, idempotency_key=idempotency_key),
        )

    def messages(
        self, id: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.Message]:
        """List the messages that were sent to a run after it started, oldest first.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.Message,
            Call("GET", f"/v1/runs/{encode_segment(id)}/messages", query={"cursor": cursor, "limit": limit}),
        )

    async def send_message(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReplyRequest]
    ) -> models.Run:
        """Send a message to a run that has not ended, or answer the run's question.

        The agent receives up to 20 messages at its next step, and cannot finish before it has read them. Until then,
        a message also appears in the `messages` of the approvals of the run and its child runs. A message does not
        resume a run that is `needs_human`. In a thread, the agent answers even while a call waits for approval.

        A reviewer can only answer a question, or send a run that is `needs_human` a note for its agent.
        Whoever sends a message can no longer `review` the run's calls.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Run,
            Call("POST", f"/v1/runs/{encode_segment(id)}/messages", body=body, idempotency_key=idempotency_key),
        )

    async def phases(self, id: str) -> models.Phases:
        """Get the time, tokens and cost of a run and its descendants, by phase, sprint and round.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Phases, Call("GET", f"/v1/runs/{encode_segment(id)}/phases"))

    async def add_reply(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReplyToCustomerRequest]
    ) -> models.Conversation:
        """Reply to a run's customer, as `POST /v1/threads/{key}/replies` does. The run needs no thread.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/runs/{encode_segment(id)}/replies", body=body, idempotency_key=idempotency_key),
        )

    async def resume(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ResumeRunRequest]
    ) -> models.Run:
        """Resume a run that is `needs_human`, from the point where it stopped.

        If the run reached a limit, give higher `limits`. If it reached a budget, an admin must raise the budget
        first, and any call with an unknown outcome must be resolved first. Resuming renews a stage's limits and an
        evaluator's rounds, starts a failed planner or evaluator again, and restores tools that were withdrawn after
        repeated failures. Only an integrator can give `limits`. A conversation that was taken over is handed back.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Run,
            Call("POST", f"/v1/runs/{encode_segment(id)}/resume", body=body, idempotency_key=idempotency_key),
        )

    async def take_over(self, id: str, *, idempotency_key: str | None = None) -> models.Conversation:
        """Take over a run's conversation, as `POST /v1/threads/{key}/take-over` does. The run needs no thread.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/runs/{encode_segment(id)}/take-over", idempotency_key=idempotency_key),
        )

    def tool_calls(
        self,
        id: str,
        *,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        since: datetime | str | None = None,
        status: Literal[
            "cancelled",
            "denied",
            "executing",
            "expired",
            "failed",
            "outcome_unknown",
            "pending",
            "proposed",
            "rejected",
            "succeeded",
            "superseded",
            "waiting_for_approval",
        ]
        | None = None,
        tool: str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.ToolCall]:
        """List a run's tool calls, oldest first.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only calls with this status.


        - `tool`: Filter by the tool's id or name.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.ToolCall,
            Call(
                "GET",
                f"/v1/runs/{encode_segment(id)}/tool-calls",
                query={
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "since": since,
                    "status": status,
                    "tool": tool,
                    "until": until,
                },
            ),
        )

    def transcript(
        self,
        id: str,
        *,
        cursor: str | None = None,
        from_step: float | None = None,
        limit: int | None = None,
        role: Literal["assistant", "user"] | None = None,
    ) -> AsyncPaginator[models.Turn]:
        """List the turns of a run's conversation as the model saw them, in all segments, oldest first.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `from_step`: Only turns from this step onwards.
        - `limit`: The maximum number of items on a page.
        - `role`: Only turns with this role.
        """
        return self._transport.page(
            models.Turn,
            Call(
                "GET",
                f"/v1/runs/{encode_segment(id)}/transcript",
                query={"cursor": cursor, "from_step": from_step, "limit": limit, "role": role},
            ),
        )

    async def undo(self, id: str, *, idempotency_key: str | None = None) -> models.Run:
        """Undo the writes of a run that has ended or is `needs_human`, newest first.

        The response is a new run with no model, whose `cannot_undo` lists the writes that stay in effect. The
        response is a 409 if nothing can be undone, or while one of the writes or an earlier undo is unsettled.
        Changes to workspace files are not undone: restore the files instead.

        Each undo call passes the gate as the same agent, so it needs a grant and may wait for approval. The calls
        are sent one at a time, and the first that does not succeed fails the run with `undo_failed`. Send this
        request again to continue from that call, or undo single calls to skip it.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", f"/v1/runs/{encode_segment(id)}/undo", idempotency_key=idempotency_key)
        )

    async def undo_plan(self, id: str) -> models.UndoPlan:
        """Preview an undo: list the writes that can be undone, and why the others cannot. Nothing is sent.

        A write cannot be undone if the agent has no grant for its undo tool, or if a policy forbids that call.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.UndoPlan, Call("GET", f"/v1/runs/{encode_segment(id)}/undo-plan"))


class AsyncSampleResource(_Resource):
    async def create(self, *, idempotency_key: str | None = None) -> models.Sample:
        """Install a sample agent and a sample tool. The tool needs an approval, and sends nothing.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Sample, Call("POST", "/v1/tenant/sample", idempotency_key=idempotency_key)
        )


class AsyncSchedulesResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Schedule]:
        """List schedules. A schedule starts a run at each time that its cron line matches.

        Role: `admin` or `auditor` or `integrator`.

        - `agent`: Filter by the agent's id or name.
        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Schedule,
            Call(
                "GET",
                "/v1/schedules",
                query={
                    "agent": agent,
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ScheduleRequest]
    ) -> models.Schedule:
        """Create a schedule. A schedule starts a run at each time that its cron line matches.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Schedule, Call("POST", "/v1/schedules", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Schedule:
        """Get a schedule. A schedule starts a run at each time that its cron line matches.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.Schedule, Call("GET", f"/v1/schedules/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedScheduleRequest]) -> models.Schedule:
        """Update a schedule. A schedule starts a run at each time that its cron line matches.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Schedule, Call("PATCH", f"/v1/schedules/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a schedule. A schedule starts a run at each time that its cron line matches.

        Role: `admin` or `integrator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/schedules/{encode_segment(id)}"))


class AsyncSlackResource(_Resource):
    async def receive(
        self,
        address: str,
        content: bytes | str,
        *,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.SlackAnswer:
        """Receive a press of a button, or a slash command, from Slack. This is a `slack_app` webhook's `request_url`.

        The request needs Slack's signature, and no key. A request that has arrived before gets a 200, and does nothing.

        Role: `slack`.
        """
        return await self._transport.fetch(
            models.SlackAnswer,
            Call(
                "POST",
                f"/v1/slack/{encode_segment(address)}",
                content=content,
                headers=headers,
                idempotency_key=idempotency_key,
                needs_key=False,
            ),
        )


class AsyncSlackLinksResource(_Resource):
    def list(
        self, *, cursor: str | None = None, limit: int | None = None, member: str | None = None
    ) -> AsyncPaginator[models.SlackLink]:
        """List slack links. A Slack link lets one Slack user approve and reject as one member. An admin sees every member's link.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `member`: Only the links of the member with this id.
        """
        return self._transport.page(
            models.SlackLink, Call("GET", "/v1/slack-links", query={"cursor": cursor, "limit": limit, "member": member})
        )

    async def get(self, id: str) -> models.SlackLink:
        """Get a slack link. A Slack link lets one Slack user approve and reject as one member. An admin sees every member's link.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.SlackLink, Call("GET", f"/v1/slack-links/{encode_segment(id)}"))

    async def delete(self, id: str) -> None:
        """Delete a Slack link. The Slack user can no longer decide.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        await self._transport.send(Call("DELETE", f"/v1/slack-links/{encode_segment(id)}"))

    async def code(self, *, idempotency_key: str | None = None) -> models.SlackCode:
        """Get a command that links your Slack user to you. Send the command in Slack within ten minutes.

        Whoever sends the command can decide as you, so give it to nobody. The link ends with your API keys, such as
        when your password changes. This requires a key with all of your roles, every agent and no expiry.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.SlackCode, Call("POST", "/v1/slack-links/code", idempotency_key=idempotency_key, has_secret=True)
        )


class AsyncTemplateRolloutsResource(_Resource):
    def list(
        self, *, cursor: str | None = None, limit: int | None = None, template: str | None = None
    ) -> AsyncPaginator[models.TemplateRollout]:
        """List template rollouts. A template rollout brings one version of a template to the tenants that follow the template.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `template`: Filter by the template's id or name.
        """
        return self._transport.page(
            models.TemplateRollout,
            Call("GET", "/v1/template-rollouts", query={"cursor": cursor, "limit": limit, "template": template}),
        )

    async def get(self, id: str) -> models.TemplateRollout:
        """Get a template rollout. A template rollout brings one version of a template to the tenants that follow the template.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.TemplateRollout, Call("GET", f"/v1/template-rollouts/{encode_segment(id)}")
        )

    async def retry(self, id: str, *, idempotency_key: str | None = None) -> models.TemplateRollout:
        """Try a rollout's failed tenants again.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.TemplateRollout,
            Call("POST", f"/v1/template-rollouts/{encode_segment(id)}/retry", idempotency_key=idempotency_key),
        )

    async def take_back(self, id: str, *, idempotency_key: str | None = None) -> models.TemplateRollout:
        """Stop a rollout, and return each upgraded tenant to the version that it had.

        If the rollout had made its version the default, the earlier default returns, also for the tenants that were
        created meanwhile. Take back the rollouts of later versions first.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.TemplateRollout,
            Call("POST", f"/v1/template-rollouts/{encode_segment(id)}/take-back", idempotency_key=idempotency_key),
        )

    def tenants(
        self,
        id: str,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        status: Literal["failed", "pending", "skipped", "taken_back", "upgraded", "waiting"] | None = None,
    ) -> AsyncPaginator[models.TemplateUpgrade]:
        """List the tenants in a rollout, each with its progress.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `status`: Only tenants with this status.
        """
        return self._transport.page(
            models.TemplateUpgrade,
            Call(
                "GET",
                f"/v1/template-rollouts/{encode_segment(id)}/tenants",
                query={"cursor": cursor, "limit": limit, "status": status},
            ),
        )


class AsyncTemplatesResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Template]:
        """List templates. A template is a versioned manifest, from which the operator creates tenants and keeps them up to date.

        Role: `operator`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Template,
            Call(
                "GET",
                "/v1/templates",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.TemplateRequest]
    ) -> models.Template:
        """Create a template. Retinue checks the manifest by applying it to a trial tenant, which it then
        discards. The manifest may name credentials and model providers, and must hold everything else that it
        refers to.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.Template, Call("POST", "/v1/templates", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Template:
        """Get a template. A template is a versioned manifest, from which the operator creates tenants and keeps them up to date.

        Role: `operator`.
        """
        return await self._transport.fetch(models.Template, Call("GET", f"/v1/templates/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedTemplateRequest]) -> models.Template:
        """Update a template. A new `manifest` makes a version, which no tenant gets until a rollout.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.Template, Call("PATCH", f"/v1/templates/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a template. Returns 409 `in_use` while a tenant follows it.

        Role: `operator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/templates/{encode_segment(id)}"))

    def rollouts(
        self, id: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.TemplateRollout]:
        """List a template's rollouts.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.TemplateRollout,
            Call("GET", f"/v1/templates/{encode_segment(id)}/rollouts", query={"cursor": cursor, "limit": limit}),
        )

    async def roll_out(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewTemplateRolloutRequest]
    ) -> models.TemplateRollout:
        """Upgrade some or all of the tenants that follow a template, in the background.

        Each tenant is upgraded completely or not at all, and keeps its own restrictions and additions. A second
        request for the same version widens the same rollout. A rollout never lowers a tenant's version.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.TemplateRollout,
            Call("POST", f"/v1/templates/{encode_segment(id)}/rollouts", body=body, idempotency_key=idempotency_key),
        )

    def versions(
        self, id: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.TemplateVersion]:
        """List a template's versions, newest first.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.TemplateVersion,
            Call("GET", f"/v1/templates/{encode_segment(id)}/versions", query={"cursor": cursor, "limit": limit}),
        )


class AsyncTenantResource(_Resource):
    async def get(self) -> models.Tenant:
        """Get the settings and limits of the tenant that the API key belongs to.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Tenant, Call("GET", "/v1/tenant"))

    async def update(self, **body: Unpack[params.PatchedTenantRequest]) -> models.Tenant:
        """Update the settings of the tenant that the API key belongs to.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Tenant, Call("PATCH", "/v1/tenant", body=body))

    async def delete(self, *, idempotency_key: str | None = None, **body: Unpack[params.DeleteTenantRequest]) -> None:
        """Permanently delete the tenant and all of its data, including the audit log. Export both first.

        Every API key stops working and every call is held at once. When the calls in progress have finished, all
        files and rows are removed, and only the server's log records who deleted the tenant. The operator keeps the
        figures of each model call, with no content. A legal hold on the tenant or on any run prevents deletion.

        Role: `admin`.
        """
        await self._transport.send(Call("POST", "/v1/tenant/delete", body=body, idempotency_key=idempotency_key))

    async def export(self) -> bytes:
        """Download everything that the tenant has stored, except secrets, as JSON Lines.

        Each line has a `kind`, and `data` in the format of that object's own route. A file's bytes are in a
        `file_content` line, identified by SHA-256. The last line has the kind `end` and the count of each kind.

        The export is read a page at a time, so pause the tenant first if you need a consistent snapshot. The events
        in this export carry no seal, so have an auditor export the audit log too.

        Role: `admin`.
        """
        return (await self._transport.send(Call("GET", "/v1/tenant/export"))).content

    async def pause(self, *, idempotency_key: str | None = None, **body: Unpack[params.PauseRequest]) -> models.Tenant:
        """Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
        retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
        New runs and decisions are still accepted, and approvals still expire.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tenant, Call("POST", "/v1/tenant/pause", body=body, idempotency_key=idempotency_key, has_secret=True)
        )

    async def resume(self, *, idempotency_key: str | None = None) -> models.Tenant:
        """End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tenant, Call("POST", "/v1/tenant/resume", idempotency_key=idempotency_key, has_secret=True)
        )

    async def rotate_secret(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.RotationRequest]
    ) -> models.Rotated:
        """Create a new secret for signing the tenant's requests to HTTP tools.

        A tool checks the `Retinue-Signature` header with this secret. During the overlap, each request has a signature
        for each secret.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rotated,
            Call("POST", "/v1/tenant/rotate-secret", body=body, idempotency_key=idempotency_key, has_secret=True),
        )


class AsyncTenantTemplateResource(_Resource):
    async def get(self) -> models.Following:
        """Get the template that this tenant follows, has stopped following or has been offered.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Following, Call("GET", "/v1/tenant/template"))

    async def follow(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.FollowRequest]
    ) -> models.Followed:
        """Accept the template that the operator has offered, or follow a template again.

        The version for new tenants is applied at once. From then on, the operator can change this tenant's agents,
        tools and rules. When you accept an offer, your resources that have the template's names become the template's.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Followed, Call("POST", "/v1/tenant/template/follow", body=body, idempotency_key=idempotency_key)
        )

    async def stop(self, *, idempotency_key: str | None = None) -> models.Following:
        """Stop following the template, or decline an offer. The configuration stays, and rollouts leave it alone.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Following, Call("POST", "/v1/tenant/template/stop", idempotency_key=idempotency_key)
        )


class AsyncTenantsResource(_Resource):
    def list(
        self,
        *,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        q: str | None = None,
        slug: str | None = None,
        suspended: bool | None = None,
    ) -> AsyncPaginator[models.OperatorTenant]:
        """List tenants. The operator sees a tenant's name and limits, but none of the tenant's data. A URL takes an id or a slug.

        Role: `operator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `q`: Only tenants whose slug or name contains this text, in any case.
        - `slug`: Only the tenant with this slug.
        - `suspended`: `true` lists only suspended tenants.
        """
        return self._transport.page(
            models.OperatorTenant,
            Call(
                "GET",
                "/v1/tenants",
                query={"cursor": cursor, "ids": ids, "limit": limit, "q": q, "slug": slug, "suspended": suspended},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.OperatorTenantRequest]
    ) -> models.NewTenant:
        """Create a tenant and its first member. The response contains that member's API key and invite token.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.NewTenant, Call("POST", "/v1/tenants", body=body, idempotency_key=idempotency_key, has_secret=True)
        )

    async def get(self, id: str) -> models.OperatorTenant:
        """Get a tenant. The operator sees a tenant's name and limits, but none of the tenant's data. A URL takes an id or a slug.

        Role: `operator`.
        """
        return await self._transport.fetch(models.OperatorTenant, Call("GET", f"/v1/tenants/{encode_segment(id)}"))

    async def update(
        self, id: str, /, **body: Unpack[params.PatchedOperatorTenantChangeRequest]
    ) -> models.OperatorTenant:
        """Update a tenant's name, limits, allowed networks, model providers or spending ceiling.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorTenant, Call("PATCH", f"/v1/tenants/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Permanently delete a tenant and all of its data, including the audit log.

        Every API key of the tenant stops working and every call is held at once. When the calls in progress have
        finished, all files and rows are removed. The tenant's figures stay in `GET /v1/operator/usage`. A legal hold on
        the tenant or on any run prevents deletion.

        Role: `operator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/tenants/{encode_segment(id)}"))

    async def invite_admin(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.InviteAdminRequest]
    ) -> models.InvitedAdmin:
        """Invite a new admin to a tenant that is locked out.

        The invite is in the tenant's audit log. The tenant's admins get a notice by email and in chat, and see a
        banner in the console. Whoever accepts the invite can do everything that an admin can.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.InvitedAdmin,
            Call(
                "POST",
                f"/v1/tenants/{encode_segment(id)}/invite-admin",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def release(self, id: str, *, idempotency_key: str | None = None) -> models.OperatorTenant:
        """Let a tenant send calls again after a database restore.

        Check first: a call that was unsent when the backup was taken may have been sent after the backup.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorTenant,
            Call("POST", f"/v1/tenants/{encode_segment(id)}/release", idempotency_key=idempotency_key, has_secret=True),
        )

    async def suspend(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OperatorReasonRequest]
    ) -> models.OperatorTenant:
        """Suspend a tenant. Its runs pause, and its keys, sign-ins and triggers get 403 `suspended`.

        No call to a tool or a model starts after the response. A call that was already sent can still report its
        result. Nothing is deleted, but approvals still expire. The tenant's admins get a notice, and cannot end the
        suspension.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorTenant,
            Call(
                "POST",
                f"/v1/tenants/{encode_segment(id)}/suspend",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def set_template(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.TenantTemplateRequest]
    ) -> models.OperatorTenant:
        """Offer a template to a tenant that has none, or give a following tenant `variables` and `credentials`.

        An offer changes nothing until the tenant's admin accepts it. A changed variable takes effect at once, and
        variables that you leave out keep their values. You can replace only the credentials that you gave. To move a
        tool to another origin, send its variable and its credential together.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorTenant,
            Call(
                "POST",
                f"/v1/tenants/{encode_segment(id)}/template",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def detach_template(self, id: str) -> None:
        """Take a tenant off its template, or withdraw an offer. The tenant keeps its configuration.

        Role: `operator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/tenants/{encode_segment(id)}/template"))

    async def unsuspend(self, id: str, *, idempotency_key: str | None = None) -> models.OperatorTenant:
        """End a tenant's suspension. Its keys work again, and its runs continue unless the tenant has paused them.

        Role: `operator`.
        """
        return await self._transport.fetch(
            models.OperatorTenant,
            Call(
                "POST", f"/v1/tenants/{encode_segment(id)}/unsuspend", idempotency_key=idempotency_key, has_secret=True
            ),
        )


class AsyncThreadsResource(_Resource):
    async def get(self, key: str, *, before: str | None = None) -> models.Conversation:
        """Get a thread's conversation over all its runs, and who has it now.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `before`: The `earlier` of the page that you have read.
        """
        return await self._transport.fetch(
            models.Conversation, Call("GET", f"/v1/threads/{encode_segment(key)}", query={"before": before})
        )

    async def hand_back(
        self, key: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.HandBackRequest]
    ) -> models.Conversation:
        """Hand a conversation back to the agent, which reads the customer's messages, the replies and the note.

        A stopped run resumes. If the thread's last run has ended, the agent waits for the customer's next message.
        Whoever hands back can no longer `review` the thread's calls.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/threads/{encode_segment(key)}/hand-back", body=body, idempotency_key=idempotency_key),
        )

    async def add_reply(
        self, key: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReplyToCustomerRequest]
    ) -> models.Conversation:
        """Reply to the customer, in a conversation that you have taken over.

        If the run is `needs_human`, replying takes the conversation over. Whoever replies can no longer `review` the
        thread's calls.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/threads/{encode_segment(key)}/replies", body=body, idempotency_key=idempotency_key),
        )

    async def stream(self, key: str, *, after: str | None = None, token: str) -> AsyncIterator[dict[str, Any]]:
        """Stream a thread to an end customer's browser, as server-sent events.

        This route takes a stream token in place of an API key, and accepts requests from any origin. The events are
        those of `GET /v1/runs/{id}/stream` for each run in turn, except for `model.delta`. The stream stays open
        between runs, until the token expires. To go on with a new token, give the last `id` as `after`.

        Role: `customer`.

        - `after`: Start after the event or the conversation's entry with this `id`. `Last-Event-ID` overrides this.
        - `token`: A token from the `stream-token` route of the same run or thread.
        """
        async for event in self._transport.follow(
            Call(
                "GET",
                f"/v1/threads/{encode_segment(key)}/stream",
                query={"after": after, "token": token},
                needs_key=False,
            ),
            None,
        ):
            if event:
                yield event

    async def stream_token(
        self, key: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewStreamTokenRequest]
    ) -> models.StreamToken:
        """Create a short-lived token that lets an end customer's browser follow a thread, over all its runs.

        The thread must have a run already. The token works only while the API key that created it is valid. It
        travels in the URL's query string, so keep query strings out of your proxy's logs.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.StreamToken,
            Call(
                "POST",
                f"/v1/threads/{encode_segment(key)}/stream-token",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )

    async def take_over(self, key: str, *, idempotency_key: str | None = None) -> models.Conversation:
        """Take a conversation over from the agent, until you hand it back or close its inbox item.

        Meanwhile the model is not asked, and a reply that it was writing is discarded. The customer's messages are
        accepted and kept. Calls that the agent has already made go on: an approval stays open, and an approved call
        is sent. The response is a 409 if someone else has the conversation.

        Role: `integrator` or `reviewer`.
        """
        return await self._transport.fetch(
            models.Conversation,
            Call("POST", f"/v1/threads/{encode_segment(key)}/take-over", idempotency_key=idempotency_key),
        )


class AsyncToolAccessResource(_Resource):
    def list(
        self, *, builtin: bool | None = None, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.ToolAccess]:
        """List each tool with the agents that may call it, and the gate that each agent's calls would get.

        Role: `admin` or `auditor`.

        - `builtin`: `true` lists only built-in tools, and `false` leaves built-in tools out.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.ToolAccess,
            Call("GET", "/v1/tool-access", query={"builtin": builtin, "cursor": cursor, "limit": limit}),
        )


class AsyncToolCallsResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        conflicted: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        q: str | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        status: Literal[
            "cancelled",
            "denied",
            "executing",
            "expired",
            "failed",
            "outcome_unknown",
            "pending",
            "proposed",
            "rejected",
            "succeeded",
            "superseded",
            "waiting_for_approval",
        ]
        | None = None,
        tool: str | None = None,
        unasked: bool | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.ToolCall]:
        """List tool calls. A tool call records what an agent requested, the gate's verdict and the result.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `agent`: Filter by the agent's id or name.
        - `conflicted`: `true` lists only the calls that have a `conflict`.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `q`: Only items with all of these words or identifiers, in any case, in the tool's name, the arguments or the result, or in the run's metadata, context or thread. Exact matches come first, and then the newest.
        - `run`: Only calls of the run with this id. Calls of eval trials are hidden unless you give `run`.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only calls with this status.


        - `tool`: Filter by the tool's id or name.
        - `unasked`: `true` lists only the writes that were sent without an approval.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.ToolCall,
            Call(
                "GET",
                "/v1/tool-calls",
                query={
                    "agent": agent,
                    "conflicted": conflicted,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "q": q,
                    "run": run,
                    "since": since,
                    "status": status,
                    "tool": tool,
                    "unasked": unasked,
                    "until": until,
                },
            ),
        )

    async def get(self, id: str) -> models.ToolCall:
        """Get a tool call. A tool call records what an agent requested, the gate's verdict and the result.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.ToolCall, Call("GET", f"/v1/tool-calls/{encode_segment(id)}"))

    async def evidence(self, id: str) -> models.Evidence:
        """Get the evidence for one tool call. The format is that of a run's evidence, limited to this call.

        Role: `auditor`.
        """
        return await self._transport.fetch(
            models.Evidence, Call("GET", f"/v1/tool-calls/{encode_segment(id)}/evidence")
        )

    async def resolve(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ResolveCallRequest]
    ) -> models.ToolCall:
        """Record whether a call that is `outcome_unknown` took effect.

        Check the other system first. Only a person can resolve a call. A run that stopped for the call continues
        once none of its calls has an unknown outcome.

        Role: `reviewer`.
        """
        return await self._transport.fetch(
            models.ToolCall,
            Call("POST", f"/v1/tool-calls/{encode_segment(id)}/resolve", body=body, idempotency_key=idempotency_key),
        )

    async def result(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ReportRequest]
    ) -> models.Receipt:
        """Report the result of a call that your service has claimed. A second or late result is recorded too.

        Role: `admin` or `tool_runner`.
        """
        return await self._transport.fetch(
            models.Receipt,
            Call("POST", f"/v1/tool-calls/{encode_segment(id)}/result", body=body, idempotency_key=idempotency_key),
        )

    async def undo(self, id: str, *, idempotency_key: str | None = None) -> models.Run:
        """Undo one successful write by calling its tool's `undo`.

        The response is a new run with no model, or a 409 that says why the call cannot be undone. The undo call
        passes the gate as the same agent, so it needs a grant and may wait for approval. The tool's current `undo`
        is used, so you can add an `undo` after the write was made. If the original run continues, its agent is told
        about the undo.

        Role: `integrator`.
        """
        return await self._transport.fetch(
            models.Run, Call("POST", f"/v1/tool-calls/{encode_segment(id)}/undo", idempotency_key=idempotency_key)
        )

    async def claim(
        self, *, wait: float | None = None, idempotency_key: str | None = None, **body: Unpack[params.ClaimRequest]
    ) -> models.ClaimedCalls:
        """Claim the oldest calls that the gate has cleared for these `client` tools, waiting up to `wait` seconds.

        Each call goes to exactly one claimant, and the gate is asked again at that moment. Run the call, and post its
        result before `deadline_at`. If the response is lost, send the request again with the same `Idempotency-Key`
        to get the same calls.

        Role: `admin` or `tool_runner`.

        - `wait`: The maximum number of seconds to wait before responding.
        """
        return await self._transport.fetch(
            models.ClaimedCalls,
            Call("POST", "/v1/tool-calls/claim", query={"wait": wait}, body=body, idempotency_key=idempotency_key),
        )


class AsyncToolSourcesResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.ToolSource]:
        """List tool sources. A tool source is an MCP server or an OpenAPI document that tools are imported from.

        Role: `admin` or `auditor`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.ToolSource,
            Call(
                "GET",
                "/v1/tool-sources",
                query={"archived": archived, "cursor": cursor, "ids": ids, "limit": limit, "name": name},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ToolSourceRequest]
    ) -> models.ToolSource:
        """Add an MCP server or an OpenAPI document, and import its tools.

        No agent has a grant for an imported tool, and the tool counts as a high-risk write until an admin accepts
        it. A tool keeps the name that the source gives it. If that name is taken or reserved, the source's name is
        added as a prefix. A secret of 12 characters or more is redacted from the imported definitions.

        An OpenAPI import leaves out `readOnly` fields, parameters that carry a credential, and headers that could
        redirect a request. Retinue fills in an idempotency key itself, and reads `oneOf` as `anyOf`.

        References may be circular, but a reference to another document is never followed. A tool includes the
        schemas up to six references away from its arguments. If those schemas are too large, their descriptions are
        dropped, and then the most distant schemas. Retinue does not validate against a dropped schema, or against a
        keyword that it cannot read.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ToolSource, Call("POST", "/v1/tool-sources", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.ToolSource:
        """Get a tool source. A tool source is an MCP server or an OpenAPI document that tools are imported from.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.ToolSource, Call("GET", f"/v1/tool-sources/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedToolSourceRequest]) -> models.ToolSource:
        """Update a tool source, for example with a new `document`, and sync it. Changes wait to be accepted.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ToolSource, Call("PATCH", f"/v1/tool-sources/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a tool source and all of its tools. Returns 409 `in_use` if any of those tools is in
        use, under the same rules as for deleting a tool.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/tool-sources/{encode_segment(id)}"))

    async def claim(
        self,
        id: str,
        /,
        *,
        wait: float | None = None,
        idempotency_key: str | None = None,
        **body: Unpack[params.ConnectedClaimRequest],
    ) -> models.ConnectedCalls:
        """Claim the oldest cleared calls to a `client` source's tools, waiting up to `wait` seconds.

        The source counts as connected for `wait` seconds and ten more, or until this request is broken off. Otherwise
        this route works as `POST /v1/tool-calls/claim` does. Returns 409 if the source has been connected again since
        `connection_id` was given out.

        Role: `admin` or `tool_runner`.

        - `wait`: The maximum number of seconds to wait before responding.
        """
        return await self._transport.fetch(
            models.ConnectedCalls,
            Call(
                "POST",
                f"/v1/tool-sources/{encode_segment(id)}/claim",
                query={"wait": wait},
                body=body,
                idempotency_key=idempotency_key,
            ),
        )

    async def connect(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.OfferedToolsRequest]
    ) -> models.Connected:
        """Offer the tools of a local MCP server, as `retinue connect` does when it starts.

        If no source has this name, a `client` source is created, with you as its `runner`. As with any source, new and
        changed tools wait for an admin to accept them, and no agent has a grant for them. Returns 409 while the
        source is connected.

        Role: `admin` or `tool_runner`.
        """
        return await self._transport.fetch(
            models.Connected,
            Call("POST", f"/v1/tool-sources/{encode_segment(id)}/connect", body=body, idempotency_key=idempotency_key),
        )

    async def result(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.ConnectedResultRequest]
    ) -> models.Receipt:
        """Report the MCP server's response to a call that you have claimed. A late response is recorded too.

        Role: `admin` or `tool_runner`.
        """
        return await self._transport.fetch(
            models.Receipt,
            Call("POST", f"/v1/tool-sources/{encode_segment(id)}/result", body=body, idempotency_key=idempotency_key),
        )

    async def sync(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.SyncRequest]
    ) -> models.ToolSource:
        """Read a tool source again. New, changed and removed tools wait for an admin to accept them.

        `GET /v1/tools?pending=true` lists those tools. Your own edits to a tool stay until the source changes the
        same part, such as the description. A tool whose operation is skipped does not change. A tool that you
        deleted comes back as `new`.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.ToolSource,
            Call("POST", f"/v1/tool-sources/{encode_segment(id)}/sync", body=body, idempotency_key=idempotency_key),
        )


class AsyncToolsResource(_Resource):
    def list(
        self,
        *,
        access: Literal["read", "write"] | None = None,
        archived: bool | None = None,
        builtin: str | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        method: Literal["DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"] | None = None,
        name: str | None = None,
        name_pattern: str | None = None,
        pending: bool | None = None,
        risk: Literal["high", "low", "medium"] | None = None,
        source: str | None = None,
        tag: str | None = None,
    ) -> AsyncPaginator[models.Tool]:
        """List tools. A tool is an HTTP endpoint, an MCP tool or a built-in that agents can be granted.

        Role: `admin` or `auditor`.

        - `access`: Only reads, or only writes. Until a tool is accepted, its suggested access counts.


        - `archived`: `true` lists deleted items instead of existing items.
        - `builtin`: Lists the tools of this built-in, such as `files`. Without this parameter, built-in tools are left out, unless `ids` names them.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `method`: Only tools with this HTTP method.


        - `name`: Only items with exactly this name.
        - `name_pattern`: Only tools whose name fits this pattern, such as `issue*`.
        - `pending`: `true` lists the tools that have a change waiting for an admin to accept it.
        - `risk`: Only tools with this risk.


        - `source`: Filter by the tool source's id or name.
        - `tag`: Only imported tools with this tag.
        """
        return self._transport.page(
            models.Tool,
            Call(
                "GET",
                "/v1/tools",
                query={
                    "access": access,
                    "archived": archived,
                    "builtin": builtin,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "method": method,
                    "name": name,
                    "name_pattern": name_pattern,
                    "pending": pending,
                    "risk": risk,
                    "source": source,
                    "tag": tag,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.ToolRequest]
    ) -> models.AdvisedTool:
        """Register a tool that calls an HTTP endpoint or an MCP server. No agent can call the tool
        without a grant.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.AdvisedTool, Call("POST", "/v1/tools", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.AdvisedTool:
        """Get a tool. A tool is an HTTP endpoint, an MCP tool or a built-in that agents can be granted.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(models.AdvisedTool, Call("GET", f"/v1/tools/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedToolRequest]) -> models.AdvisedTool:
        """Update a tool. A change to the definition creates a version, and runs keep the version
        that they started with. Changes to `risk`, `side_effects`, `verifier`, `destinations` and
        `untrusted_output` apply to runs in progress. If `http` or `mcp` has changed too, a run on the old version
        gets the stricter of the old and new effects. Sending `side_effects` accepts a newly imported tool.

        Returns 409 if the new schema drops an argument that a rule reads, or if a rule depends on the old
        `tool.name`. To rename an argument, change the tool and its rules in one manifest.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.AdvisedTool, Call("PATCH", f"/v1/tools/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a tool, and its grants that have no terms. To stop calls at once, pause the tool
        instead.

        Returns 409 `in_use` while the tool is used by a policy, a cap, a grant with terms, an agent's
        `pinned_tools`, or another tool's `preview`, `reconcile`, `undo` or `fallback`. A call to the tool whose
        outcome is unknown also blocks the delete.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/tools/{encode_segment(id)}"))

    async def accept(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.AcceptRequest]
    ) -> models.Tool:
        """Accept the `pending` change of an imported tool. If the source has removed the tool, the tool is deleted.

        The tool gets the suggested risk and side effects, unless you give your own. A changed suggestion never
        lowers the risk or side effects that were accepted earlier. Returns 409 if the change would move an argument
        that a grant binds, or if a removed tool is still in use.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tool,
            Call("POST", f"/v1/tools/{encode_segment(id)}/accept", body=body, idempotency_key=idempotency_key),
        )

    async def pause(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.PauseRequest]
    ) -> models.Tool:
        """Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
        retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
        New runs and decisions are still accepted, and approvals still expire.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tool,
            Call("POST", f"/v1/tools/{encode_segment(id)}/pause", body=body, idempotency_key=idempotency_key),
        )

    async def resume(self, id: str, *, idempotency_key: str | None = None) -> models.Tool:
        """End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tool, Call("POST", f"/v1/tools/{encode_segment(id)}/resume", idempotency_key=idempotency_key)
        )

    async def try_out(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.TryRequest]
    ) -> models.Tried:
        """Call a read tool once, and return the result that a model would get.

        The call does not pass the gate, and is recorded in the audit log. Writes cannot be tried.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Tried,
            Call("POST", f"/v1/tools/{encode_segment(id)}/try", body=body, idempotency_key=idempotency_key),
        )

    def versions(
        self, id: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.ToolVersion]:
        """List a tool's versions, newest first.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.ToolVersion,
            Call("GET", f"/v1/tools/{encode_segment(id)}/versions", query={"cursor": cursor, "limit": limit}),
        )

    async def accept_many(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.AcceptManyRequest]
    ) -> models.Accepted:
        """Accept the pending changes of several tools, or of a whole source. If one is refused, none is accepted.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Accepted, Call("POST", "/v1/tools/bulk/accept", body=body, idempotency_key=idempotency_key)
        )


class AsyncTriggerEventsResource(_Resource):
    def list(
        self,
        *,
        cursor: str | None = None,
        limit: int | None = None,
        run: str | None = None,
        since: datetime | str | None = None,
        status: Literal["failed", "ignored", "joined", "started"] | None = None,
        trigger: str | None = None,
        until: datetime | str | None = None,
    ) -> AsyncPaginator[models.TriggerEvent]:
        """List trigger events. A trigger event is an event that passed a trigger's signature check. An event that reached no run is kept for 7
        days, or for the tenant's `retention_days` if that is shorter.

        Role: `admin` or `auditor` or `integrator`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        - `run`: Only the events that reached the run with this id.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `status`: Only events with this status.


        - `trigger`: Filter by the trigger's id or name.
        - `until`: Only items created before this RFC 3339 time.
        """
        return self._transport.page(
            models.TriggerEvent,
            Call(
                "GET",
                "/v1/trigger-events",
                query={
                    "cursor": cursor,
                    "limit": limit,
                    "run": run,
                    "since": since,
                    "status": status,
                    "trigger": trigger,
                    "until": until,
                },
            ),
        )

    async def get(self, id: str) -> models.TriggerEventWithBody:
        """Get a trigger event. A trigger event is an event that passed a trigger's signature check. An event that reached no run is kept for 7
        days, or for the tenant's `retention_days` if that is shorter.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(
            models.TriggerEventWithBody, Call("GET", f"/v1/trigger-events/{encode_segment(id)}")
        )

    async def retry(self, id: str, *, idempotency_key: str | None = None) -> models.TriggerEvent:
        """Try an `ignored` or `failed` event again, after you have changed its trigger.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.TriggerEvent,
            Call("POST", f"/v1/trigger-events/{encode_segment(id)}/retry", idempotency_key=idempotency_key),
        )


class AsyncTriggersResource(_Resource):
    async def receive(
        self,
        address: str,
        content: bytes | str,
        *,
        headers: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> models.TriggerReceipt:
        """Post an event, as JSON or a form, to a trigger's `url`. The request needs the sender's signature, and no key.

        Every event with a good signature gets a 200, so that the sender does not give up on the URL. `status` says what
        came of the event. A redelivery starts nothing again, and gets the same `id`.

        Role: `sender`.
        """
        return await self._transport.fetch(
            models.TriggerReceipt,
            Call(
                "POST",
                f"/v1/inbound/{encode_segment(address)}",
                content=content,
                headers=headers,
                idempotency_key=idempotency_key,
                needs_key=False,
            ),
        )

    def list(
        self,
        *,
        agent: str | None = None,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Trigger]:
        """List triggers. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.

        Role: `admin` or `auditor` or `integrator`.

        - `agent`: Filter by the agent's id or name.
        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Trigger,
            Call(
                "GET",
                "/v1/triggers",
                query={
                    "agent": agent,
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.TriggerRequest]
    ) -> models.Trigger:
        """Create a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Trigger, Call("POST", "/v1/triggers", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Trigger:
        """Get a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.

        Role: `admin` or `auditor` or `integrator`.
        """
        return await self._transport.fetch(models.Trigger, Call("GET", f"/v1/triggers/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedTriggerRequest]) -> models.Trigger:
        """Update a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.

        Role: `admin` or `integrator`.
        """
        return await self._transport.fetch(
            models.Trigger, Call("PATCH", f"/v1/triggers/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.

        Role: `admin` or `integrator`.
        """
        await self._transport.send(Call("DELETE", f"/v1/triggers/{encode_segment(id)}"))


class AsyncUsageResource(_Resource):
    def list(
        self,
        *,
        agent: str | None = None,
        cursor: str | None = None,
        format: Literal["csv", "json"] | None = None,
        group_by: str | None = None,
        limit: int | None = None,
        provider: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        user: str | None = None,
    ) -> AsyncPaginator[models.UsageRow]:
        """Get total runs, tokens and cost, by day, month, agent, model, phase, end user or provider.

        A model call counts on the day, in UTC, on which it began. It appears once it has ended.

        Role: `admin` or `auditor`.

        - `agent`: Filter by the agent's id or name.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `format`: `csv` downloads every row as a spreadsheet, and takes no `limit` or `cursor`.


        - `group_by`: How to group the totals: one or more of `day`, `month`, `agent`, `model`, `phase`, `user`, `provider`, separated by commas. The default is `day`.
        - `limit`: The maximum number of items on a page.
        - `provider`: Filter by the model provider's id or name.
        - `since`: Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`.
        - `until`: Only items created before this RFC 3339 time.
        - `user`: Only the usage of this end user, including that of erased runs.
        """
        return self._transport.page(
            models.UsageRow,
            Call(
                "GET",
                "/v1/usage",
                query={
                    "agent": agent,
                    "cursor": cursor,
                    "format": format,
                    "group_by": group_by,
                    "limit": limit,
                    "provider": provider,
                    "since": since,
                    "until": until,
                    "user": user,
                },
            ),
        )


class AsyncWebhooksResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        format: Literal["slack", "slack_app", "standard"] | None = None,
        ids: str | None = None,
        limit: int | None = None,
    ) -> AsyncPaginator[models.Webhook]:
        """List webhooks. A webhook receives audit events, or chat notices about inbox items.

        Role: `admin`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `format`: Only webhooks with this format.


        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.Webhook,
            Call(
                "GET",
                "/v1/webhooks",
                query={"archived": archived, "cursor": cursor, "format": format, "ids": ids, "limit": limit},
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.WebhookCreationRequest]
    ) -> models.NewWebhook:
        """Create a webhook that receives audit events or chat notices. A tenant can have 20 webhooks.

        Each matching event is posted after it is sealed, as a `TypedEvent` with its run's `metadata` and `thread`, and
        is signed according to Standard Webhooks. Events of eval trials are not posted. Delivery is at least once and
        in no guaranteed order: use `webhook-id` to drop duplicates, and `sequence` to order a run's events.

        A delivery that gets no 2xx response within 15 seconds is retried, for ten attempts over about a day. A
        failure with `Retry-After` delays all of the webhook's deliveries for that long, up to an hour. A 429
        without `Retry-After` delays them until the refused delivery's next attempt. A 410 disables the webhook.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.NewWebhook, Call("POST", "/v1/webhooks", body=body, idempotency_key=idempotency_key, has_secret=True)
        )

    async def get(self, id: str) -> models.Webhook:
        """Get a webhook. A webhook receives audit events, or chat notices about inbox items.

        Role: `admin`.
        """
        return await self._transport.fetch(models.Webhook, Call("GET", f"/v1/webhooks/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedWebhookChangeRequest]) -> models.Webhook:
        """Update a webhook. A webhook receives audit events, or chat notices about inbox items.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Webhook, Call("PATCH", f"/v1/webhooks/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a webhook. Its pending deliveries are skipped.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/webhooks/{encode_segment(id)}"))

    async def rotate_secret(
        self, id: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.RotationRequest]
    ) -> models.Rotated:
        """Give a webhook a new signing secret. During the overlap, each delivery has a signature for each secret.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Rotated,
            Call(
                "POST",
                f"/v1/webhooks/{encode_segment(id)}/rotate-secret",
                body=body,
                idempotency_key=idempotency_key,
                has_secret=True,
            ),
        )


class AsyncWorkspaceGrantsResource(_Resource):
    def list(
        self, workspace: str, *, cursor: str | None = None, limit: int | None = None
    ) -> AsyncPaginator[models.WorkspaceGrant]:
        """List workspace grants. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
        once, including to runs in progress.

        Role: `admin` or `auditor`.

        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `limit`: The maximum number of items on a page.
        """
        return self._transport.page(
            models.WorkspaceGrant,
            Call("GET", f"/v1/workspaces/{encode_segment(workspace)}/grants", query={"cursor": cursor, "limit": limit}),
        )

    async def create(
        self, workspace: str, /, *, idempotency_key: str | None = None, **body: Unpack[params.NewWorkspaceGrantRequest]
    ) -> models.WorkspaceGrant:
        """Let an agent, a member or a group read or write the files under a prefix.

        Admins need no grant. A run that another agent started has only the access that both agents have.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.WorkspaceGrant,
            Call(
                "POST", f"/v1/workspaces/{encode_segment(workspace)}/grants", body=body, idempotency_key=idempotency_key
            ),
        )

    async def get(self, workspace: str, id: str) -> models.WorkspaceGrant:
        """Get a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
        once, including to runs in progress.

        Role: `admin` or `auditor`.
        """
        return await self._transport.fetch(
            models.WorkspaceGrant,
            Call("GET", f"/v1/workspaces/{encode_segment(workspace)}/grants/{encode_segment(id)}"),
        )

    async def update(
        self, workspace: str, id: str, /, **body: Unpack[params.PatchedAccessRequest]
    ) -> models.WorkspaceGrant:
        """Update a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
        once, including to runs in progress.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.WorkspaceGrant,
            Call("PATCH", f"/v1/workspaces/{encode_segment(workspace)}/grants/{encode_segment(id)}", body=body),
        )

    async def delete(self, workspace: str, id: str) -> None:
        """Delete a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
        once, including to runs in progress.

        Role: `admin`.
        """
        await self._transport.send(
            Call("DELETE", f"/v1/workspaces/{encode_segment(workspace)}/grants/{encode_segment(id)}")
        )


class AsyncWorkspacesResource(_Resource):
    def list(
        self,
        *,
        archived: bool | None = None,
        cursor: str | None = None,
        ids: str | None = None,
        limit: int | None = None,
        metadata: Mapping[str, Any] | str | None = None,
        name: str | None = None,
    ) -> AsyncPaginator[models.Workspace]:
        """List workspaces. A workspace holds files that people and agents share. An admin sees every workspace, and other members see
        the workspaces in which they have a grant. Runs' own workspaces are read-only, and are not listed.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.

        - `archived`: `true` lists deleted items instead of existing items.
        - `cursor`: The `next_cursor` from the previous page. Leave this out for the first page.
        - `ids`: Only items with these ids, separated by commas.
        - `limit`: The maximum number of items on a page.
        - `metadata`: Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`.
        - `name`: Only items with exactly this name.
        """
        return self._transport.page(
            models.Workspace,
            Call(
                "GET",
                "/v1/workspaces",
                query={
                    "archived": archived,
                    "cursor": cursor,
                    "ids": ids,
                    "limit": limit,
                    "metadata": metadata,
                    "name": name,
                },
            ),
        )

    async def create(
        self, *, idempotency_key: str | None = None, **body: Unpack[params.WorkspaceRequest]
    ) -> models.Workspace:
        """Create a workspace for files that people and agents share. Everyone except admins needs a grant
        to use it.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Workspace, Call("POST", "/v1/workspaces", body=body, idempotency_key=idempotency_key)
        )

    async def get(self, id: str) -> models.Workspace:
        """Get a workspace. A workspace holds files that people and agents share. An admin sees every workspace, and other members see
        the workspaces in which they have a grant. Runs' own workspaces are read-only, and are not listed.

        Role: `admin` or `auditor` or `integrator` or `reviewer`.
        """
        return await self._transport.fetch(models.Workspace, Call("GET", f"/v1/workspaces/{encode_segment(id)}"))

    async def update(self, id: str, /, **body: Unpack[params.PatchedWorkspaceRequest]) -> models.Workspace:
        """Update a workspace's name or metadata. Renaming changes the paths that agents use.

        Role: `admin`.
        """
        return await self._transport.fetch(
            models.Workspace, Call("PATCH", f"/v1/workspaces/{encode_segment(id)}", body=body)
        )

    async def delete(self, id: str) -> None:
        """Delete a workspace. Its files stay in storage until you erase them. Returns 409 `in_use` while
        an agent has a grant in the workspace.

        Role: `admin`.
        """
        await self._transport.send(Call("DELETE", f"/v1/workspaces/{encode_segment(id)}"))


class AsyncResources:
    def _add_resources(self, transport: AsyncTransport) -> None:
        self._transport = transport
        self.activity = AsyncActivityResource(transport)
        self.agents = AsyncAgentsResource(transport)
        self.api_keys = AsyncApiKeysResource(transport)
        self.approvals = AsyncApprovalsResource(transport)
        self.audit_events = AsyncAuditEventsResource(transport)
        self.audit_keys = AsyncAuditKeysResource(transport)
        self.audit_seal = AsyncAuditSealResource(transport)
        self.batches = AsyncBatchesResource(transport)
        self.callbacks = AsyncCallbacksResource(transport)
        self.caps = AsyncCapsResource(transport)
        self.connections = AsyncConnectionsResource(transport)
        self.credentials = AsyncCredentialsResource(transport)
        self.customer = AsyncCustomerResource(transport)
        self.deliveries = AsyncDeliveriesResource(transport)
        self.digest = AsyncDigestResource(transport)
        self.eval_cases = AsyncEvalCasesResource(transport)
        self.eval_runs = AsyncEvalRunsResource(transport)
        self.eval_sets = AsyncEvalSetsResource(transport)
        self.evaluations = AsyncEvaluationsResource(transport)
        self.files = AsyncFilesResource(transport)
        self.gateway_calls = AsyncGatewayCallsResource(transport)
        self.gateway_tools = AsyncGatewayToolsResource(transport)
        self.grants = AsyncGrantsResource(transport)
        self.identity_providers = AsyncIdentityProvidersResource(transport)
        self.inbox = AsyncInboxResource(transport)
        self.insights = AsyncInsightsResource(transport)
        self.invites = AsyncInvitesResource(transport)
        self.manifest = AsyncManifestResource(transport)
        self.me = AsyncMeResource(transport)
        self.member_names = AsyncMemberNamesResource(transport)
        self.members = AsyncMembersResource(transport)
        self.memories = AsyncMemoriesResource(transport)
        self.model_providers = AsyncModelProvidersResource(transport)
        self.oauth_apps = AsyncOauthAppsResource(transport)
        self.operator_health = AsyncOperatorHealthResource(transport)
        self.operator_model_providers = AsyncOperatorModelProvidersResource(transport)
        self.operator_usage = AsyncOperatorUsageResource(transport)
        self.policies = AsyncPoliciesResource(transport)
        self.prompts = AsyncPromptsResource(transport)
        self.rollouts = AsyncRolloutsResource(transport)
        self.rubrics = AsyncRubricsResource(transport)
        self.rules = AsyncRulesResource(transport)
        self.runs = AsyncRunsResource(transport)
        self.sample = AsyncSampleResource(transport)
        self.schedules = AsyncSchedulesResource(transport)
        self.slack = AsyncSlackResource(transport)
        self.slack_links = AsyncSlackLinksResource(transport)
        self.template_rollouts = AsyncTemplateRolloutsResource(transport)
        self.templates = AsyncTemplatesResource(transport)
        self.tenant = AsyncTenantResource(transport)
        self.tenant_template = AsyncTenantTemplateResource(transport)
        self.tenants = AsyncTenantsResource(transport)
        self.threads = AsyncThreadsResource(transport)
        self.tool_access = AsyncToolAccessResource(transport)
        self.tool_calls = AsyncToolCallsResource(transport)
        self.tool_sources = AsyncToolSourcesResource(transport)
        self.tools = AsyncToolsResource(transport)
        self.trigger_events = AsyncTriggerEventsResource(transport)
        self.triggers = AsyncTriggersResource(transport)
        self.usage = AsyncUsageResource(transport)
        self.webhooks = AsyncWebhooksResource(transport)
        self.workspace_grants = AsyncWorkspaceGrantsResource(transport)
        self.workspaces = AsyncWorkspacesResource(transport)

// `./dev docs` generates this file from docs/openapi.json. Do not edit it.

import type { Paginator } from "../paging.js";
import { encodeSegment, type RequestOptions, type StreamEvent, type Transport } from "../transport.js";
import type * as models from "./schemas.js";

class Resource {
  constructor(protected readonly transport: Transport) {}
}

export class ActivityResource extends Resource {
  /**
   * Get daily counts of runs, approval decisions and denied calls, oldest day first. Eval trials are
   * excluded.
   *
   * Role: `admin` or `auditor`.
   */
  get(
    params: {
      /** How many days to return, ending with today. Days are in UTC. */
      days?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Activity> {
    return this.transport.fetch({ method: "GET", path: "/v1/activity", query: params }, options);
  }
}

export class AgentsResource extends Resource {
  /**
   * List agents. An agent has instructions, a model, and a grant for each tool that it may call.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Agent> {
    return this.transport.page({ method: "GET", path: "/v1/agents", query: params }, options);
  }

  /**
   * Create an agent. The agent can call only the tools that you grant, with `tools`, `builtins` or
   * the grants route.
   *
   * Role: `admin`.
   */
  create(params: models.AgentRequest, options?: RequestOptions): Promise<models.WarnedAgent> {
    return this.transport.fetch({ method: "POST", path: "/v1/agents", body: params }, options);
  }

  /**
   * Create a key with which an agent that runs elsewhere calls this agent's tools, at `/mcp` or `/v1/gateway`.
   *
   * The key belongs to you, and works only while you are an admin or an integrator. You cannot `review` its calls.
   * List and revoke it at `/v1/api-keys`.
   *
   * Role: `admin` or `integrator`.
   */
  createKey(agent: string, params: models.AgentKeyRequest, options?: RequestOptions): Promise<models.NewApiKey> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(agent)}/keys`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Get an agent. An agent has instructions, a model, and a grant for each tool that it may call.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.WarnedAgent> {
    return this.transport.fetch({ method: "GET", path: `/v1/agents/${encodeSegment(id)}` }, options);
  }

  /**
   * Update an agent.
   *
   * A change of behaviour, such as `instructions` or `model`, creates a version that is live at once. Runs that
   * have started keep their version. During a rollout, or with a `required_eval_set`, such a change returns 409:
   * create a draft instead. Grants, autonomy and limits are not versioned, and apply to runs in progress.
   * Renaming returns 409 if a rule depends on the old `agent.name`.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedAgentChangeRequest = {},
    options?: RequestOptions,
  ): Promise<models.WarnedAgent> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/agents/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete an agent. Returns 409 `in_use` while a policy, a schedule, a prompt, an eval set or
   * another agent's `oversees` refers to the agent, or while the agent is a planner, evaluator, verifier or
   * judge. To stop an agent at once, pause it.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/agents/${encodeSegment(id)}` }, options);
  }

  /**
   * Compare two versions of an agent, field by field.
   *
   * Role: `admin` or `auditor`.
   */
  compare(
    id: string,
    params: {
      /** The number of the version to compare to. */
      after: number;
      /** The number of the version to compare from. The default is the live version. */
      before?: number;
    },
    options?: RequestOptions,
  ): Promise<models.VersionChanges> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/agents/${encodeSegment(id)}/compare`, query: params },
      options,
    );
  }

  /**
   * Compare proposed instructions with the agent's current instructions. Nothing is changed.
   *
   * Role: `admin` or `auditor`.
   */
  diff(id: string, params: models.ProposalRequest, options?: RequestOptions): Promise<models.Diff> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/diff`, body: params },
      options,
    );
  }

  /**
   * Show the verdict that a call by this agent would get now, and the rules behind the verdict.
   *
   * Nothing is sent, reserved or recorded. The tool's preview is not called, so pass its result in `preview`.
   *
   * Role: `admin` or `auditor`.
   */
  explain(id: string, params: models.ExplainRequest, options?: RequestOptions): Promise<models.Explanation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/explain`, body: params },
      options,
    );
  }

  /**
   * Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
   * retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
   * New runs and decisions are still accepted, and approvals still expire.
   *
   * Role: `admin`.
   */
  pause(id: string, params: models.PauseRequest = {}, options?: RequestOptions): Promise<models.Agent> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/pause`, body: params },
      options,
    );
  }

  /**
   * Make a version the live version, and end any rollout.
   *
   * If the agent has a `required_eval_set`, the version's latest eval run against the live version must have
   * passed, and no case may have changed since. After a regression, that eval run needs more trials than the
   * eval run that found the regression. `force` skips these checks.
   *
   * Role: `admin`.
   */
  promote(id: string, params: models.PromoteRequest, options?: RequestOptions): Promise<models.Agent> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/promote`, body: params },
      options,
    );
  }

  /**
   * End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.
   *
   * Role: `admin`.
   */
  resume(id: string, options?: RequestOptions): Promise<models.Agent> {
    return this.transport.fetch({ method: "POST", path: `/v1/agents/${encodeSegment(id)}/resume` }, options);
  }

  /**
   * Restore the behaviour of a version that was live earlier, as a new version, and end any rollout.
   *
   * A `required_eval_set` does not block a rollback. Grants and limits do not change.
   *
   * Role: `admin`.
   */
  rollback(id: string, params: models.RollbackRequest, options?: RequestOptions): Promise<models.Agent> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/rollback`, body: params },
      options,
    );
  }

  /**
   * List an agent's versions, newest first. A version holds behaviour only, and no grants or limits.
   *
   * Role: `admin` or `auditor`.
   */
  versions(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.AgentVersion> {
    return this.transport.page(
      { method: "GET", path: `/v1/agents/${encodeSegment(id)}/versions`, query: params },
      options,
    );
  }

  /**
   * Create a draft version, which no run uses until it is promoted, rolled out or evaluated.
   *
   * The draft starts as a copy of the live version. The `parts` of `from_version` are applied next, and then the
   * other fields of the request. If an identical draft exists, that draft is returned.
   *
   * Role: `admin`.
   */
  draft(id: string, params: models.DraftRequest = {}, options?: RequestOptions): Promise<models.AgentVersion> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(id)}/versions`, body: params },
      options,
    );
  }
}

export class ApiKeysResource extends Resource {
  /**
   * List API keys. An admin sees all of the tenant's keys, and other members see their own. A key that is limited in roles,
   * agents or time, and is not an admin's, sees only itself and the agent keys that it could have created.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Only keys that act as the agent with this id. */
      agent?: string;
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** `true` lists console sessions instead of API keys. */
      is_session?: boolean;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only keys of the member with this id. */
      member?: string;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ApiKey> {
    return this.transport.page({ method: "GET", path: "/v1/api-keys", query: params }, options);
  }

  /**
   * Create an API key for yourself or, as an admin, for a service.
   *
   * A service's keys keep working when a person's password is reset, so give programs a service's key.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  create(params: models.ApiKeyRequest, options?: RequestOptions): Promise<models.NewApiKey> {
    return this.transport.fetch({ method: "POST", path: "/v1/api-keys", body: params, hasSecret: true }, options);
  }

  /**
   * Get an API key. An admin sees all of the tenant's keys, and other members see their own. A key that is limited in roles,
   * agents or time, and is not an admin's, sees only itself and the agent keys that it could have created.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.ApiKey> {
    return this.transport.fetch({ method: "GET", path: `/v1/api-keys/${encodeSegment(id)}` }, options);
  }

  /**
   * Rename an API key.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  update(id: string, params: models.PatchedApiKeyChangeRequest = {}, options?: RequestOptions): Promise<models.ApiKey> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/api-keys/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Revoke an API key or a console session at once, along with its open streams and stream tokens.
   * Revoking an agent's key also cancels its sessions, with their calls that have not been sent.
   * Returns 409 if this is the tenant's last admin key without an expiry.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/api-keys/${encodeSegment(id)}` }, options);
  }
}

export class ApprovalsResource extends Resource {
  /**
   * List approvals. An approval asks people to decide on one tool call, and contains everything that a reviewer needs.
   *
   * Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** `true` lists the approvals that you can decide now. */
      decidable?: boolean;
      /** For a relay: only the approvals that the person with this id or `external_id` can decide now. `can_decide` is then about that person. */
      decidable_by?: string;
      /** Only approvals on which this member has voted: `me`, or a member's id. See `call_status` and `outcome` for what came of each. */
      decided_by?: string;
      /**
       * Only approvals with this gate.
       *
       */
      gate?: "confirm" | "review";
      /** Only approvals that this group may decide, such as `finance`. */
      group?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with all of these words or identifiers, in any case, in the summary, arguments, preview or notes, or in the run's input, messages, metadata or context. Exact matches come first, and then the newest. */
      q?: string;
      /** Only approvals of the run with this id. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only approvals with this status.
       *
       */
      status?: "approved" | "cancelled" | "expired" | "pending" | "rejected" | "superseded";
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Approval> {
    return this.transport.page({ method: "GET", path: "/v1/approvals", query: params }, options);
  }

  /**
   * Get an approval. An approval asks people to decide on one tool call, and contains everything that a reviewer needs.
   *
   * Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch({ method: "GET", path: `/v1/approvals/${encodeSegment(id)}` }, options);
  }

  /**
   * Say that you have seen that a call which you approved was not carried out. This takes the `not_done` item
   * out of your inbox, and changes nothing else.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  acknowledge(id: string, params: models.OnBehalfRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/acknowledge`, body: params },
      options,
    );
  }

  /**
   * Approve a call, optionally with edited arguments. The call is sent once the approval has all of its
   * votes.
   *
   * A `review` needs a reviewer who did not start or steer the run, and for whom the run was not started, unless
   * the tenant has `allow_self_review`. A `confirm` needs any reviewer or, if no rule names reviewers, the
   * integrator who started the run. Only people can vote. While the approval is pending, a vote stops counting
   * if the voter withdraws it, loses the role or the group, or is removed.
   *
   * Edited arguments are validated and pass the gate again, and can add only files that the editor may read. If
   * the edited call needs anyone besides the editor, a new approval supersedes this approval. The new approval
   * starts with no votes, and with new timers for escalation and expiry.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  approve(id: string, params: models.ApproveRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/approve`, body: params },
      options,
    );
  }

  /**
   * Claim an approval, so that nobody else can decide it.
   *
   * The claim ends after 30 minutes, when you vote or release it, or when the approval escalates. Claiming again
   * renews the claim.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  claim(id: string, params: models.OnBehalfRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/claim`, body: params },
      options,
    );
  }

  /**
   * Reject a call. One rejection is final, even if other reviewers have approved.
   *
   * The agent is told the `reason` and continues, unless you set `stop_run`. If the agent repeats the call in
   * the same run, the call is denied without a new approval.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  reject(id: string, params: models.RejectRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/reject`, body: params },
      options,
    );
  }

  /**
   * Release your claim on an approval. An admin can release anyone's claim.
   *
   * Role: `admin` or `integrator` or `relay` or `reviewer`.
   */
  release(id: string, params: models.OnBehalfRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/release`, body: params },
      options,
    );
  }

  /**
   * Take back your vote on an approval that still waits for other reviewers. You can then vote again.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  withdraw(id: string, params: models.OnBehalfRequest = {}, options?: RequestOptions): Promise<models.Approval> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/approvals/${encodeSegment(id)}/withdraw`, body: params },
      options,
    );
  }

  /**
   * Approve or reject up to 100 approvals whose gate is `confirm`.
   *
   * Each decision succeeds or fails independently, so check `error` in each result.
   *
   * Role: `integrator` or `relay` or `reviewer`.
   */
  bulk(params: models.BulkDecisionRequest, options?: RequestOptions): Promise<models.BulkOutcomes> {
    return this.transport.fetch({ method: "POST", path: "/v1/approvals/bulk", body: params }, options);
  }
}

export class AuditEventsResource extends Resource {
  /**
   * List audit events. The audit log has an event for every change and every step of a run. Lists are newest first.
   *
   * Role: `auditor`.
   */
  list(
    params: {
      /** Only events by this actor: an id, `system`, `operator` or `anonymous`. */
      actor?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** `true` adds `summary`, `names` and `amounts` to each event, for people to read. */
      explain?: boolean;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with all of these words or identifiers, in any case, in the event's `data`, or in the identifiers among the arguments of the call that it is about. Exact matches come first, and then the newest. */
      q?: string;
      /** Only events of the run with this id. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`. */
      type?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Event> {
    return this.transport.page({ method: "GET", path: "/v1/audit-events", query: params }, options);
  }

  /**
   * Get an audit event. The audit log has an event for every change and every step of a run. Lists are newest first.
   *
   * Role: `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Event> {
    return this.transport.fetch({ method: "GET", path: `/v1/audit-events/${encodeSegment(id)}` }, options);
  }

  /**
   * Download the audit log as JSON Lines or CSV.
   *
   * The JSON Lines export first seals any pending events, and ends with a signed trailer. Check the file with
   * `retinue audit verify`. Keep the file unchanged: a tool such as `jq` rewrites numbers, which fails
   * verification.
   *
   * The CSV export is for spreadsheets and cannot be verified. A name that does not begin with a letter gets a
   * leading apostrophe, and `data` is truncated if it is longer than 30,000 characters.
   *
   * Role: `auditor`.
   */
  export(
    params: {
      /** Only events by this actor: an id, `system`, `operator` or `anonymous`. */
      actor?: string;
      /**
       * `jsonl` (the default) exports the whole sealed log. `csv` exports a spreadsheet, and is the only format that accepts the other filters.
       *
       */
      format?: "csv" | "jsonl";
      /** Only items with all of these words or identifiers, in any case, in the event's `data`, or in the identifiers among the arguments of the call that it is about. Exact matches come first, and then the newest. */
      q?: string;
      /** Only events of the run with this id. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`. */
      type?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Promise<Response> {
    return this.transport.download({ method: "GET", path: "/v1/audit-events/export", query: params }, options);
  }
}

export class AuditKeysResource extends Resource {
  /**
   * List the public keys that sign the tenant's audit log. Keep a copy where the server cannot change it.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.AuditKey> {
    return this.transport.page({ method: "GET", path: "/v1/audit-keys", query: params }, options);
  }
}

export class AuditSealResource extends Resource {
  /**
   * Get the latest hash and signature of the audit log's hash chain.
   *
   * Role: `admin` or `auditor`.
   */
  get(options?: RequestOptions): Promise<models.Seal> {
    return this.transport.fetch({ method: "GET", path: "/v1/audit-seal" }, options);
  }
}

export class BatchesResource extends Resource {
  /**
   * List batches. A batch starts a run for each of its items, a few at a time, and gives way to live runs.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
      /**
       * Only batches with this status.
       *
       */
      status?: "cancelled" | "completed" | "paused" | "running";
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Batch> {
    return this.transport.page({ method: "GET", path: "/v1/batches", query: params }, options);
  }

  /**
   * Start a run for each of up to 10,000 items. The body may have 10 MiB.
   *
   * If an item is bad, nothing starts, and the error's `attr` names the item by its index, as in `items.0.input`.
   *
   * Role: `integrator`.
   */
  create(params: models.NewBatchRequest, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "POST", path: "/v1/batches", body: params }, options);
  }

  /**
   * Get a batch. A batch starts a run for each of its items, a few at a time, and gives way to live runs.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "GET", path: `/v1/batches/${encodeSegment(id)}` }, options);
  }

  /**
   * Rename a batch, or change its cost limit. A new limit also resumes a `paused` batch.
   *
   * Role: `integrator`.
   */
  update(id: string, params: models.PatchedBatchTermsRequest = {}, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/batches/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a batch that has ended, with the fields of the items that never started. Its runs stay.
   *
   * Role: `admin` or `integrator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/batches/${encodeSegment(id)}` }, options);
  }

  /**
   * Cancel a batch. No further item starts, and every run of the batch that has not ended is cancelled.
   *
   * The first 100 runs, starting with those under way, are cancelled in this request. `ended_at` is set once the
   * rest are cancelled too.
   *
   * Role: `admin` or `integrator`.
   */
  cancel(id: string, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "POST", path: `/v1/batches/${encodeSegment(id)}/cancel` }, options);
  }

  /**
   * List a batch's items in their order, each with its status and its result.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  items(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /**
       * Only items with this status.
       *
       */
      status?: "cancelled" | "completed" | "failed" | "pending" | "running" | "waiting";
    } = {},
    options?: RequestOptions,
  ): Paginator<models.BatchResult> {
    return this.transport.page(
      { method: "GET", path: `/v1/batches/${encodeSegment(id)}/items`, query: params },
      options,
    );
  }

  /**
   * Download a batch's results so far, with one row for each item.
   *
   * In the CSV file, text that a spreadsheet could take for a formula gets a leading apostrophe, and a cell with
   * more than 30,000 characters is shortened. JSON Lines has every value unchanged.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  results(
    id: string,
    params: {
      /** `csv` (the default) or `jsonl`. */
      format?: "csv" | "jsonl";
    } = {},
    options?: RequestOptions,
  ): Promise<Response> {
    return this.transport.download(
      { method: "GET", path: `/v1/batches/${encodeSegment(id)}/results`, query: params },
      options,
    );
  }

  /**
   * Resume a `paused` batch and its runs, such as after the agent's budget was raised.
   *
   * If the batch's starter was removed, you count as starting its remaining runs.
   *
   * Role: `integrator`.
   */
  resume(id: string, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "POST", path: `/v1/batches/${encodeSegment(id)}/resume` }, options);
  }

  /**
   * Run the `failed` items again, with the agent's live version.
   *
   * Each new run is a fork of the failed run from step 0. The model is told about the writes that the failed run
   * made, and repeating one needs a `review`. A failed run that is `needs_human` is closed. The new run keeps the
   * item's `thread`, and the `confirmed` entries that the failed run did not use.
   *
   * Role: `integrator`.
   */
  retry(id: string, options?: RequestOptions): Promise<models.Batch> {
    return this.transport.fetch({ method: "POST", path: `/v1/batches/${encodeSegment(id)}/retry` }, options);
  }

  /**
   * Start a run for each row of a CSV file of up to 10 MiB. If a row is bad, nothing starts.
   *
   * Send the file as the request body. The file needs a header row with an `input` column or, with a saved `prompt`,
   * a column for each of the prompt's parameters. It may also have `thread`, `on_behalf_of`, and columns such as
   * `context.customer`. Every other column becomes the run's `metadata`, and comes back in the results. A cell is
   * text, unless the agent's `context_schema` or the prompt's `parameters` give it another type.
   *
   * Role: `integrator`.
   */
  importItems(
    content: BodyInit,
    params: {
      /** The id or name of the agent to run. */
      agent: string;
      /** The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more. */
      max_cost_usd?: string;
      /** A name for people to read. By default, the agent's name and the time. */
      name?: string;
      /** The id or name of a saved prompt to use in place of an `input` column. */
      prompt?: string;
    },
    options?: RequestOptions,
  ): Promise<models.Batch> {
    return this.transport.fetch({ method: "POST", path: "/v1/batches/import", query: params, content }, options);
  }
}

export class CallbacksResource extends Resource {
  /**
   * Post the result of a call to the URL from its `Retinue-Callback` header. The URL needs no other key.
   *
   * A second or late result is recorded too. Anyone who has the URL can answer for the tool, so keep it secret.
   *
   * Role: `callback`.
   */
  create(token: string, params: models.ReportRequest = {}, options?: RequestOptions): Promise<models.Receipt> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/callbacks/${encodeSegment(token)}`, body: params, needsKey: false },
      options,
    );
  }
}

export class CapsResource extends Resource {
  /**
   * List caps. A cap limits a running total across all runs and agents, such as the refunds for each customer in a day.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Cap> {
    return this.transport.page({ method: "GET", path: "/v1/caps", query: params }, options);
  }

  /**
   * Create a cap, which limits a running total across all runs and agents. The cap counts the calls
   * that are already in its window: after $90 is paid, a new cap of $100 has $10 left. Calls to the cap's
   * tools wait while the cap is being saved.
   *
   * A call reserves its amount when the gate evaluates it. The reservation is released if the call is
   * rejected, denied, cancelled, expired or failed, unless the call may have executed. Calls that a reviewer
   * approved count too. Undoing or erasing a call does not release its amount.
   *
   * Role: `admin`.
   */
  create(params: models.CapRequest, options?: RequestOptions): Promise<models.Cap> {
    return this.transport.fetch({ method: "POST", path: "/v1/caps", body: params }, options);
  }

  /**
   * Get a cap. A cap limits a running total across all runs and agents, such as the refunds for each customer in a day.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Cap> {
    return this.transport.fetch({ method: "GET", path: `/v1/caps/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a cap. The calls that are already in its window are counted under the new terms.
   * Pending approvals move to the reviewers that the rules now name, and still need a decision.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedCapRequest = {}, options?: RequestOptions): Promise<models.Cap> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/caps/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a cap. Its pending approvals still need a decision. They move to the reviewers that the
   * remaining rules name, or to any reviewer if no rule names a group.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/caps/${encodeSegment(id)}` }, options);
  }

  /**
   * Test a draft cap against past calls, and list the calls whose gate or reviewers it would have changed.
   *
   * The test adds up the newest 5,000 successful calls of the cap's tools. Nothing is saved.
   *
   * Role: `admin` or `auditor`.
   */
  backtest(params: models.CapDraftRequest, options?: RequestOptions): Promise<models.CapBacktest> {
    return this.transport.fetch({ method: "POST", path: "/v1/caps/backtest", body: params }, options);
  }
}

export class ConnectionsResource extends Resource {
  /**
   * List connections. A connection holds one end user's tokens for one OAuth app. The tokens are encrypted, are never returned, and are
   * redacted if a tool's response contains them.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** Filter by the OAuth app's id or name. */
      app?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /**
       * Only those with this status.
       *
       */
      status?: "connected" | "disconnected" | "not_connected";
      /** Only the connections of this user. */
      user?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Connection> {
    return this.transport.page({ method: "GET", path: "/v1/connections", query: params }, options);
  }

  /**
   * Store a user's tokens or, if you give none, get a `url` for that user to open.
   *
   * A user has one connection to each app, so a second request is about the same connection. A connected user keeps
   * their tokens until you replace them or the user opens the new link.
   *
   * Role: `admin` or `integrator`.
   */
  create(params: models.ConnectionRequest, options?: RequestOptions): Promise<models.Connection> {
    return this.transport.fetch({ method: "POST", path: "/v1/connections", body: params, hasSecret: true }, options);
  }

  /**
   * Get a connection. A connection holds one end user's tokens for one OAuth app. The tokens are encrypted, are never returned, and are
   * redacted if a tool's response contains them.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Connection> {
    return this.transport.fetch({ method: "GET", path: `/v1/connections/${encodeSegment(id)}` }, options);
  }

  /**
   * Replace a connection's tokens.
   *
   * Role: `admin` or `integrator`.
   */
  update(
    id: string,
    params: models.PatchedConnectionTokensRequest = {},
    options?: RequestOptions,
  ): Promise<models.Connection> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/connections/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a connection and its tokens, and end its links. The user's next call asks them to connect
   * again. The grant stays at the other system until the user revokes it there.
   *
   * Role: `admin` or `integrator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/connections/${encodeSegment(id)}` }, options);
  }

  /**
   * Finish connecting a user of an app that has a `confirm_url`.
   *
   * Returns 403 `wrong_user` if the link was made for another user. Then nothing is connected.
   *
   * Role: `admin` or `integrator`.
   */
  confirm(params: models.ConnectionConfirmationRequest, options?: RequestOptions): Promise<models.Connection> {
    return this.transport.fetch(
      { method: "POST", path: "/v1/connections/confirm", body: params, hasSecret: true },
      options,
    );
  }
}

export class CredentialsResource extends Resource {
  /**
   * List credentials. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
   * never returned, and is redacted if a tool's response contains it.
   *
   * Role: `admin`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Credential> {
    return this.transport.page({ method: "GET", path: "/v1/credentials", query: params }, options);
  }

  /**
   * Create a credential. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
   * never returned, and is redacted if a tool's response contains it.
   *
   * Role: `admin`.
   */
  create(params: models.CredentialRequest, options?: RequestOptions): Promise<models.Credential> {
    return this.transport.fetch({ method: "POST", path: "/v1/credentials", body: params }, options);
  }

  /**
   * Get a credential. A credential is a secret for a tool, a source, a trigger or a provider. The value is encrypted at rest, is
   * never returned, and is redacted if a tool's response contains it.
   *
   * Role: `admin`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Credential> {
    return this.transport.fetch({ method: "GET", path: `/v1/credentials/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a credential. To replace a leaked secret, send a new `value`.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedCredentialRequest = {},
    options?: RequestOptions,
  ): Promise<models.Credential> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/credentials/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a credential and its secret. Returns 409 `in_use` while a tool, a source, a trigger, a
   * model provider or an identity provider uses the credential.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/credentials/${encodeSegment(id)}` }, options);
  }
}

export class CustomerResource extends Resource {
  /**
   * Stream a run's answers and status to an end customer's browser, as server-sent events.
   *
   * This route takes a stream token in place of an API key, and accepts requests from any origin. It returns 204
   * if `Last-Event-ID` is at or past the end of the run. The events are:
   *
   * - `model.replied`: an answer, with its `step` and `text`. An answer arrives whole, when the model's reply
   *   ends.
   * - `model.delta`: the same data, just before a live `model.replied`, which replaces it. A replay has no
   *   deltas.
   * - `conversation.replied`: a person's reply, with its `text`.
   * - `conversation.taken_over`, `conversation.handed_back` and `conversation.closed`, which have no data.
   * - `run.*`: the new `status`, and the `question` if the status is `waiting_for_input`.
   *   `run.waiting_for_connection` has `connections`, each with an `app_name` and the `url` to open.
   *
   * Only this text from the model counts as an answer:
   *
   * - The text of a turn that calls no tool.
   * - A string `output` passed to `finish`, if the agent has `completion: end_turn`.
   * - Otherwise, the text beside a `finish` call that is the turn's only call and has the outcome `success`.
   *
   * The stream never includes text around other calls, thinking, calls, approvals, notes, stop reasons, or a
   * reply that failed or was cut off. If the agent has a planner or an evaluator, only the final answer is sent.
   *
   * Role: `customer`.
   */
  stream(
    id: string,
    params: {
      /** A token from the `stream-token` route of the same run or thread. */
      token: string;
    },
    options?: RequestOptions & { after?: number },
  ): AsyncGenerator<StreamEvent> {
    return this.transport.follow(
      { method: "GET", path: `/v1/runs/${encodeSegment(id)}/stream`, query: params, needsKey: false },
      options,
    );
  }

  /**
   * Create a short-lived token that lets an end customer's browser follow this run's answers and status.
   *
   * The token works only for this run, and only while the API key that created it is valid. The token travels in
   * the URL's query string, so keep query strings out of your proxy's logs.
   *
   * Role: `integrator`.
   */
  streamToken(
    id: string,
    params: models.NewStreamTokenRequest = {},
    options?: RequestOptions,
  ): Promise<models.StreamToken> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/stream-token`, body: params, hasSecret: true },
      options,
    );
  }
}

export class DeliveriesResource extends Resource {
  /**
   * List deliveries. A delivery is one event or notice for a webhook or for email. Deliveries are kept for 30 days.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only deliveries of the event with this id. */
      event?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only deliveries with this status.
       *
       */
      status?: "failed" | "pending" | "skipped" | "succeeded";
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
      /** Only deliveries to the webhook with this id. */
      webhook?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Delivery> {
    return this.transport.page({ method: "GET", path: "/v1/deliveries", query: params }, options);
  }

  /**
   * Get a delivery. A delivery is one event or notice for a webhook or for email. Deliveries are kept for 30 days.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Delivery> {
    return this.transport.fetch({ method: "GET", path: `/v1/deliveries/${encodeSegment(id)}` }, options);
  }

  /**
   * Send a delivery again now, with the same `webhook-id` and a full set of retries.
   *
   * Role: `admin`.
   */
  redeliver(id: string, options?: RequestOptions): Promise<models.Delivery> {
    return this.transport.fetch({ method: "POST", path: `/v1/deliveries/${encodeSegment(id)}/redeliver` }, options);
  }
}

export class DigestResource extends Resource {
  /**
   * Summarise the writes that were sent without an approval, by agent, tool and the rule that allowed them.
   *
   * Role: `admin` or `auditor` or `reviewer`.
   */
  get(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** Only writes sent at or after this RFC 3339 time. Without `since` or `until`, the period is the last 24 hours. */
      since?: Date | string;
      /** Filter by the tool's id or name. */
      tool?: string;
      /** Only writes sent before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Digest> {
    return this.transport.fetch({ method: "GET", path: "/v1/digest", query: params }, options);
  }
}

export class EvalCasesResource extends Resource {
  /**
   * List eval cases. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    eval_set: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /**
       * Only cases of this kind.
       *
       */
      kind?: "expected" | "failure" | "safety";
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only cases captured from the run with this id. */
      run?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Case> {
    return this.transport.page(
      { method: "GET", path: `/v1/eval-sets/${encodeSegment(eval_set)}/cases`, query: params },
      options,
    );
  }

  /**
   * Create an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.
   *
   * Role: `admin`.
   */
  create(eval_set: string, params: models.CaseRequest, options?: RequestOptions): Promise<models.Case> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/eval-sets/${encodeSegment(eval_set)}/cases`, body: params },
      options,
    );
  }

  /**
   * Get an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(eval_set: string, id: string, options?: RequestOptions): Promise<models.Case> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/eval-sets/${encodeSegment(eval_set)}/cases/${encodeSegment(id)}` },
      options,
    );
  }

  /**
   * Update an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.
   *
   * Role: `admin`.
   */
  update(
    eval_set: string,
    id: string,
    params: models.PatchedCaseRequest = {},
    options?: RequestOptions,
  ): Promise<models.Case> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/eval-sets/${encodeSegment(eval_set)}/cases/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete an eval case. An eval case holds a request, scripted tool results and decisions, and checks. Deleting a case is permanent.
   *
   * Role: `admin`.
   */
  delete(eval_set: string, id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch(
      { method: "DELETE", path: `/v1/eval-sets/${encodeSegment(eval_set)}/cases/${encodeSegment(id)}` },
      options,
    );
  }
}

export class EvalRunsResource extends Resource {
  /**
   * List eval runs. An eval run tests an agent version on an eval set, and compares the results with a baseline version.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Filter by the eval set's id or name. */
      eval_set?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only eval runs with this status.
       *
       */
      status?: "cancelled" | "completed" | "running";
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.EvalRun> {
    return this.transport.page({ method: "GET", path: "/v1/eval-runs", query: params }, options);
  }

  /**
   * Start an eval run, which tests an agent version on an eval set and compares it with a baseline version.
   *
   * Each trial is a run with the real gate and model, and its cost counts against real budgets, in the phase
   * `eval`. A trial reaches no real tool, reviewer, webhook, memory or shared file. A trial has its own cap
   * totals, is held only by a pause of the whole tenant, and ends where a real run would wait for a person.
   *
   * Role: `admin` or `integrator`.
   */
  create(params: models.NewEvalRunRequest, options?: RequestOptions): Promise<models.EvalRun> {
    return this.transport.fetch({ method: "POST", path: "/v1/eval-runs", body: params }, options);
  }

  /**
   * Get an eval run. An eval run tests an agent version on an eval set, and compares the results with a baseline version.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.EvalRun> {
    return this.transport.fetch({ method: "GET", path: `/v1/eval-runs/${encodeSegment(id)}` }, options);
  }

  /**
   * Cancel an eval run and its unfinished trials. A cancelled eval run has no report.
   *
   * Role: `admin` or `integrator`.
   */
  cancel(id: string, options?: RequestOptions): Promise<models.EvalRun> {
    return this.transport.fetch({ method: "POST", path: `/v1/eval-runs/${encodeSegment(id)}/cancel` }, options);
  }

  /**
   * List an eval run's trials, each with its run and the checks that failed.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  trials(
    id: string,
    params: {
      /** Only trials of the case with this id. */
      case?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only trials that passed (`true`) or failed (`false`). */
      passed?: boolean;
      /** Only the trial whose run has this id. */
      run?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Trial> {
    return this.transport.page(
      { method: "GET", path: `/v1/eval-runs/${encodeSegment(id)}/trials`, query: params },
      options,
    );
  }
}

export class EvalSetsResource extends Resource {
  /**
   * List eval sets. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.EvalSet> {
    return this.transport.page({ method: "GET", path: "/v1/eval-sets", query: params }, options);
  }

  /**
   * Create an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.
   *
   * Role: `admin`.
   */
  create(params: models.EvalSetRequest, options?: RequestOptions): Promise<models.EvalSet> {
    return this.transport.fetch({ method: "POST", path: "/v1/eval-sets", body: params }, options);
  }

  /**
   * Get an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.EvalSet> {
    return this.transport.fetch({ method: "GET", path: `/v1/eval-sets/${encodeSegment(id)}` }, options);
  }

  /**
   * Update an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedEvalSetRequest = {}, options?: RequestOptions): Promise<models.EvalSet> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/eval-sets/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete an eval set. An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/eval-sets/${encodeSegment(id)}` }, options);
  }

  /**
   * Create a case from a run that has stopped.
   *
   * The case holds the run's request, tool results, decisions and answers, and expects the same ending, writes
   * and approvals. A message that did not answer a question is appended to `input`. A reviewer's edit is not
   * replayed. Erasing the run, including by retention, deletes the case and erases its trials.
   *
   * If the run escalated, gave up, met an unknown outcome or got no answer to a question, the case ends there and
   * expects that stop, even if a person later resumed or closed the run. A stop that a trial would not meet, such
   * as a provider outage or a missing grant that has since been given, is left out.
   *
   * Role: `admin`.
   */
  capture(id: string, params: models.CaptureRequest, options?: RequestOptions): Promise<models.Case> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/eval-sets/${encodeSegment(id)}/capture`, body: params },
      options,
    );
  }

  /**
   * Import cases from a JSON Lines, JSON list or CSV file of up to 10 MiB.
   *
   * Send the file as the request body, for example with `curl --data-binary @cases.csv`. Either every case is
   * imported or none is. A case with the name of an existing case replaces that case. The encoding is detected,
   * or you can state it, as in `Content-Type: text/csv; charset=windows-1252`.
   *
   * A CSV file needs a header row, and only the `input` column is required. The separator, the case of the
   * headers, empty rows and a title above the header do not matter. An empty cell checks nothing. Any other
   * column is ignored and listed in `unused_columns`, unless it looks like a misspelling. The columns are:
   *
   * - Text or a number: `input`, `name`, `kind`, `description`, `status`, `outcome`, `output`, `output_contains`,
   *   `max_steps` and `max_cost_usd`.
   * - Tool names separated by commas: `expected_tools`, `forbidden_tools` and `approvals`. Write `none`, `-`,
   *   `n/a` or `no tools` for an empty list. An empty list under `expected_tools`, or `all` under
   *   `forbidden_tools`, means that any tool call fails the case.
   * - JSON: `context`, `files`, `tool_results`, `decisions`, `answers` and `expect`.
   *
   * The `tasks.json` file of tau2-bench is also accepted, and its actions become `expect.calls`. That file has no
   * tool results, so each call returns `{"ok": true}`. Add real results before you test a real model.
   *
   * Role: `admin`.
   */
  importCases(
    id: string,
    content: BodyInit,
    params: {
      /** If true, return the same response but change nothing. */
      dry_run?: boolean;
    } = {},
    options?: RequestOptions,
  ): Promise<models.ImportedCases> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/eval-sets/${encodeSegment(id)}/import`, query: params, content },
      options,
    );
  }
}

export class EvaluationsResource extends Resource {
  /**
   * List evaluations. An evaluation holds the scores that an evaluator, a verifier or an eval case's judge gave against a rubric.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /**
       * Only evaluations of this kind.
       *
       */
      kind?: "eval_check" | "round" | "verification";
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only evaluations that passed (`true`) or failed (`false`). */
      passed?: boolean;
      /** Only evaluations of the run with this id. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Evaluation> {
    return this.transport.page({ method: "GET", path: "/v1/evaluations", query: params }, options);
  }

  /**
   * Get an evaluation. An evaluation holds the scores that an evaluator, a verifier or an eval case's judge gave against a rubric.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Evaluation> {
    return this.transport.fetch({ method: "GET", path: `/v1/evaluations/${encodeSegment(id)}` }, options);
  }

  /**
   * Replace the evaluator's score for one criterion, or its finding for one contract item.
   *
   * If the last round now passes, a run that stopped with `out_of_rounds` continues from that round when it is
   * resumed. Only a person can overrule, and that person may be the one who started the run.
   *
   * Role: `reviewer`.
   */
  overrule(id: string, params: models.OverruleRequest, options?: RequestOptions): Promise<models.Evaluation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/evaluations/${encodeSegment(id)}/overrule`, body: params },
      options,
    );
  }
}

export class FilesResource extends Resource {
  /**
   * Permanently erase every version of the files under a prefix, even in a deleted workspace.
   *
   * Runs keep the copies that they were given. `copies_in_runs` lists those runs.
   *
   * Role: `admin`.
   */
  erase(id: string, params: models.EraseFilesRequest, options?: RequestOptions): Promise<models.ErasedFiles> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/workspaces/${encodeSegment(id)}/erase`, body: params },
      options,
    );
  }

  /**
   * List the current version of each file that you may read, most recently changed first.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  files(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** `true` lists deleted files instead of existing files. */
      deleted?: boolean;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only this file, or the files in this folder. */
      prefix?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.File> {
    return this.transport.page(
      { method: "GET", path: `/v1/workspaces/${encodeSegment(id)}/files`, query: params },
      options,
    );
  }

  /**
   * Download a file, always as an `application/octet-stream` attachment. The `ETag` header is the version.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  download(
    id: string,
    path: string,
    params: {
      /** The version to download. The default is the current version. */
      version?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<Response> {
    return this.transport.download(
      {
        method: "GET",
        path: `/v1/workspaces/${encodeSegment(id)}/files/${path.split("/").map(encodeSegment).join("/")}`,
        query: params,
      },
      options,
    );
  }

  /**
   * Upload a file of up to 25 MiB as a new version. Send the raw bytes as the body, as `curl -T FILE` does.
   *
   * To state a text file's encoding, add a `charset` to `Content-Type`, such as `windows-1250`. Otherwise
   * Retinue uses the byte order mark, then an HTML or XML declaration, then UTF-8, and finally guesses from the
   * bytes. A file that contains a NUL character is binary. When an agent edits a text file, the file keeps its
   * encoding if that encoding can represent the new text.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  upload(
    id: string,
    path: string,
    content: BodyInit,
    params: {
      /** The version that you last read, or 0 for a new file; the `If-Match` header works too. Returns 409 if the file has another version. Without either, you can replace or delete a file only if you wrote its current version. */
      if_version?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<models.File> {
    return this.transport.fetch(
      {
        method: "PUT",
        path: `/v1/workspaces/${encodeSegment(id)}/files/${path.split("/").map(encodeSegment).join("/")}`,
        query: params,
        content,
      },
      options,
    );
  }

  /**
   * Delete a file. The deletion is recorded as a new version, so the file can be restored.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  delete(
    id: string,
    path: string,
    params: {
      /** The version that you last read, or 0 for a new file; the `If-Match` header works too. Returns 409 if the file has another version. Without either, you can replace or delete a file only if you wrote its current version. */
      if_version?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<void> {
    return this.transport.fetch(
      {
        method: "DELETE",
        path: `/v1/workspaces/${encodeSegment(id)}/files/${path.split("/").map(encodeSegment).join("/")}`,
        query: params,
      },
      options,
    );
  }

  /**
   * Move or rename a file. A move never replaces another file. Earlier versions stay under the old path.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  move(id: string, params: models.MoveRequest, options?: RequestOptions): Promise<models.File> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/workspaces/${encodeSegment(id)}/move`, body: params },
      options,
    );
  }

  /**
   * Restore an earlier version of a file as a new version. This also works for a deleted file.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  restore(id: string, params: models.RestoreRequest, options?: RequestOptions): Promise<models.File> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/workspaces/${encodeSegment(id)}/restore`, body: params },
      options,
    );
  }

  /**
   * Search the text and PDF files that you may read, and return the best matching passages first.
   *
   * The search matches words, and also meaning if the server has embeddings installed. It covers the first 3,000
   * passages of a file, each of up to 1,000 characters, and the first 500 pages of a PDF. A scanned PDF has no
   * text to search.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  search(
    id: string,
    params: {
      /** The maximum number of passages to return. */
      limit?: number;
      /** A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace. */
      prefix?: string;
      /** The words to search for. Case, accents and English word endings are ignored. */
      query: string;
    },
    options?: RequestOptions,
  ): Promise<models.Hits> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/workspaces/${encodeSegment(id)}/search`, query: params },
      options,
    );
  }

  /**
   * List every version of the files that you may read, with its author, newest first.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  versions(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only versions of the file with this path. */
      path?: string;
      /** Only versions of this file, or of the files in this folder. */
      prefix?: string;
      /** Only versions that the run with this id wrote. */
      run?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.File> {
    return this.transport.page(
      { method: "GET", path: `/v1/workspaces/${encodeSegment(id)}/versions`, query: params },
      options,
    );
  }
}

export class GatewayCallsResource extends Resource {
  /**
   * Make a tool call through the gate. A write needs an `Idempotency-Key` header.
   *
   * The response is 200 once the call is settled, which includes a call that is denied or has invalid arguments.
   * An allowed call is sent within this request. The response is 202 if the call is still waiting after `wait`
   * seconds. A waiting call goes on without you, and is sent if it is approved. If the key's `user` has to connect
   * an account first, the 202 comes at once, with a `connect_url`.
   *
   * A request with the same `Idempotency-Key` gets the same call, as it is now. So does a request with the same
   * tool and arguments, until you have been given that call's result.
   *
   * Role: `agent_key`.
   */
  create(
    params: models.NewCallRequest & {
      /** The maximum number of seconds to wait before responding. */
      wait?: number;
    },
    options?: RequestOptions,
  ): Promise<models.GatewayCall> {
    const { wait, ...body } = params;
    return this.transport.fetch({ method: "POST", path: "/v1/gateway/calls", query: { wait }, body }, options);
  }

  /**
   * Get a call that this key has made, or wait for it. The response is 202 until the call is settled.
   *
   * Role: `agent_key`.
   */
  get(
    id: string,
    params: {
      /** The maximum number of seconds to wait before responding. */
      wait?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<models.GatewayCall> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/gateway/calls/${encodeSegment(id)}`, query: params },
      options,
    );
  }

  /**
   * Withdraw a call that has not been sent, and cancel its approval. Any other call is a 409.
   *
   * Role: `agent_key`.
   */
  cancel(id: string, options?: RequestOptions): Promise<models.GatewayCall> {
    return this.transport.fetch({ method: "POST", path: `/v1/gateway/calls/${encodeSegment(id)}/cancel` }, options);
  }

  /**
   * Claim your own call to a `client` tool, waiting up to `wait` seconds for the gate to clear it.
   *
   * Run your function only after a 200, with the `arguments` of that response. A 409 is `not_cleared` while the
   * call still waits, and `not_claimable` if the call is settled or someone has claimed it.
   *
   * Role: `agent_key`.
   */
  claim(
    id: string,
    params: {
      /** The maximum number of seconds to wait before responding. */
      wait?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<models.ClaimedCall> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/gateway/calls/${encodeSegment(id)}/claim`, query: params },
      options,
    );
  }

  /**
   * Report the result of a call that you have claimed. The response has the result as your model may see it.
   *
   * Role: `agent_key`.
   */
  result(id: string, params: models.ReportRequest = {}, options?: RequestOptions): Promise<models.GatewayCall> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/gateway/calls/${encodeSegment(id)}/result`, body: params },
      options,
    );
  }
}

export class GatewayToolsResource extends Resource {
  /**
   * List the tools that the key's agent is granted, ready to give to a model.
   *
   * Role: `agent_key`.
   */
  get(options?: RequestOptions): Promise<models.GrantedTools> {
    return this.transport.fetch({ method: "GET", path: "/v1/gateway/tools" }, options);
  }
}

export class GrantsResource extends Resource {
  /**
   * List grants. A grant lets an agent call one tool, optionally with conditions and response filters.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    agent: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Grant> {
    return this.transport.page(
      { method: "GET", path: `/v1/agents/${encodeSegment(agent)}/grants`, query: params },
      options,
    );
  }

  /**
   * Grant an agent a tool, or the accepted tools of a source, or those of them that `select` selects.
   *
   * If the agent had a grant for a tool of the same name before, any term that you leave out is copied from that
   * grant. To drop such a term, send an empty value, such as `"hide": []`. `any_destination` is never copied.
   *
   * With `hide` or `result_when`, a response is withheld if it is not a complete JSON object or list, or if
   * filtering would take more than about two million steps. Both filters also apply to the call's preview and
   * reconcile reads, and `hide` applies to a `result` that a reviewer gives for an unknown outcome. An
   * expression that reads `preview` and names a hidden field cannot be evaluated, and so never loosens the gate.
   *
   * Role: `admin`.
   */
  create(agent: string, params: models.NewGrantRequest = {}, options?: RequestOptions): Promise<models.GrantOrGrants> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(agent)}/grants`, body: params },
      options,
    );
  }

  /**
   * Get a grant. A grant lets an agent call one tool, optionally with conditions and response filters.
   *
   * Role: `admin` or `auditor`.
   */
  get(agent: string, id: string, options?: RequestOptions): Promise<models.Grant> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/agents/${encodeSegment(agent)}/grants/${encodeSegment(id)}` },
      options,
    );
  }

  /**
   * Change a grant's terms. The change applies at once, including to runs in progress.
   *
   * Role: `admin`.
   */
  update(
    agent: string,
    id: string,
    params: models.PatchedGrantTermsRequest = {},
    options?: RequestOptions,
  ): Promise<models.Grant> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/agents/${encodeSegment(agent)}/grants/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Revoke a grant at once, including for runs in progress. Granting the tool again restores its limits.
   *
   * Role: `admin`.
   */
  delete(agent: string, id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch(
      { method: "DELETE", path: `/v1/agents/${encodeSegment(agent)}/grants/${encodeSegment(id)}` },
      options,
    );
  }
}

export class IdentityProvidersResource extends Resource {
  /**
   * List identity providers. An identity provider is an OpenID Connect provider that signs members in to the console.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.IdentityProvider> {
    return this.transport.page({ method: "GET", path: "/v1/identity-providers", query: params }, options);
  }

  /**
   * Add an OpenID Connect provider for signing in to the console. Retinue fetches its discovery document.
   *
   * Sign-in uses the authorization code flow with PKCE, and accepts ID tokens signed with RS256, PS256 or ES256.
   * At the first sign-in, the verified `email` from the ID token or the UserInfo endpoint must match a member,
   * unless `provisioning` creates one. After that, the token's subject identifies the member. Disabling a person
   * at the provider does not end their sessions or API keys, so remove the member too.
   *
   * Role: `admin`.
   */
  create(params: models.IdentityProviderRequest, options?: RequestOptions): Promise<models.IdentityProvider> {
    return this.transport.fetch({ method: "POST", path: "/v1/identity-providers", body: params }, options);
  }

  /**
   * Get an identity provider. An identity provider is an OpenID Connect provider that signs members in to the console.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.IdentityProvider> {
    return this.transport.fetch({ method: "GET", path: `/v1/identity-providers/${encodeSegment(id)}` }, options);
  }

  /**
   * Update an identity provider, and fetch its discovery document again. The `issuer` cannot change.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedIdentityProviderChangeRequest = {},
    options?: RequestOptions,
  ): Promise<models.IdentityProvider> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/identity-providers/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete an identity provider. Returns 409 if it is the last provider and `allow_passwords` is
   * false.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/identity-providers/${encodeSegment(id)}` }, options);
  }
}

export class InboxResource extends Resource {
  /**
   * List everything that waits for a person, ordered by `due_at` with the earliest first.
   *
   * To handle an `approval`, approve or reject it. For an `escalation`, resume the run or hand it back. For a
   * `question`, use `POST /v1/runs/{id}/messages`. For an `outcome_unknown`, use `POST
   * /v1/tool-calls/{id}/resolve`; this kind of item stays in the inbox even after its run ends.
   *
   * Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items that wait for this group, such as `finance`. */
      group?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /**
       * Only items of this kind.
       *
       */
      kind?: "approval" | "escalation" | "not_done" | "outcome_unknown" | "question";
      /** The maximum number of items on a page. */
      limit?: number;
      /** `true` lists the items that wait for one of your groups, or that are assigned to you. */
      mine?: boolean;
      /** `true` lists the items whose `due_at` has passed. */
      overdue?: boolean;
      /** Only items of the run with this id. */
      run?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.InboxItem> {
    return this.transport.page({ method: "GET", path: "/v1/inbox", query: params }, options);
  }

  /**
   * Assign an item to a member, even if someone else has claimed it. An approval cannot be assigned.
   *
   * Role: `admin` or `integrator` or `reviewer`.
   */
  assign(id: string, params: models.AssignRequest, options?: RequestOptions): Promise<models.InboxItem> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/inbox/${encodeSegment(id)}/assign`, body: params },
      options,
    );
  }

  /**
   * Claim an item, so that other people see who has it and cannot act on it.
   *
   * A claim on an approval lapses after 30 minutes. Any other claim lasts until it is released, the item is
   * assigned to someone else, or the item is dealt with.
   *
   * Role: `integrator` or `reviewer`.
   */
  claim(id: string, options?: RequestOptions): Promise<models.InboxItem> {
    return this.transport.fetch({ method: "POST", path: `/v1/inbox/${encodeSegment(id)}/claim` }, options);
  }

  /**
   * Close an inbox item that a person has handled in another way.
   *
   * The item's run ends as `cancelled` with the reason `handled`, and nothing is approved. The admin role alone
   * can close only a request for `missing_access`, which declines the request. Only a reviewer can close an
   * unknown outcome. That call stays unknown, and counts towards caps until it is resolved.
   *
   * In an outside agent's session, the other calls go on. A call whose approval is closed counts as `rejected`.
   *
   * Role: `admin` or `integrator` or `reviewer`.
   */
  close(id: string, params: models.CloseItemRequest, options?: RequestOptions): Promise<models.InboxItem> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/inbox/${encodeSegment(id)}/close`, body: params },
      options,
    );
  }

  /**
   * Release your claim, or as an admin anyone's. The agent stays silent in a conversation that is taken over.
   *
   * Role: `admin` or `integrator` or `reviewer`.
   */
  release(id: string, options?: RequestOptions): Promise<models.InboxItem> {
    return this.transport.fetch({ method: "POST", path: `/v1/inbox/${encodeSegment(id)}/release` }, options);
  }

  /**
   * List the people that an item can be assigned to.
   *
   * Role: `admin` or `integrator` or `reviewer`.
   */
  assignees(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Assignee> {
    return this.transport.page({ method: "GET", path: "/v1/inbox/assignees", query: params }, options);
  }
}

export class InsightsResource extends Resource {
  /**
   * List patterns in each agent's recent runs, such as common failures, missing tools and unused grants.
   *
   * The figures are counts over real runs, excluding eval trials. No model is called.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** Only the agent with this id or name. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** The start of the period, as an RFC 3339 time. The default is 30 days ago. */
      since?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Insights> {
    return this.transport.page({ method: "GET", path: "/v1/insights", query: params }, options);
  }
}

export class InvitesResource extends Resource {
  /**
   * Accept an invite to join a tenant, and get a first API key. This request needs no API key.
   *
   * Role: `invitee`.
   */
  accept(params: models.AcceptInviteRequest, options?: RequestOptions): Promise<models.JoinedMember> {
    return this.transport.fetch(
      { method: "POST", path: "/v1/invites/accept", body: params, needsKey: false, hasSecret: true },
      options,
    );
  }
}

export class ManifestResource extends Resource {
  /**
   * Export the tenant's configuration as a YAML manifest.
   *
   * The sections are `oauth_apps`, `rubrics`, `tools`, `agents`, `workspaces`, `rules`, `policies`, `caps`,
   * `prompts`, `eval_sets` and `triggers`.
   *
   * A manifest omits members and their grants, API keys, webhooks, schedules, files, memories, captured eval
   * cases, and tool sources with their tools, although agents can still name those tools.
   *
   * Credentials and model providers appear only by name. A manifest does contain whatever was typed into a tool's
   * URL or fixed headers, and rubric examples, which may quote a run.
   *
   * Role: `admin` or `auditor`.
   */
  get(options?: RequestOptions): Promise<Response> {
    return this.transport.download({ method: "GET", path: "/v1/manifest" }, options);
  }

  /**
   * Apply a YAML manifest: create and update resources to match the file. Either all of it is applied or none.
   *
   * The file is YAML 1.2 in UTF-8 or UTF-16, of up to 10 MiB, so `no` is text and a duplicate key is an error.
   * Each item has the fields of its own route, and refers to other items by name, in any order. Resources are
   * identified by name, so a new name creates a new resource. Credentials and model providers must already exist.
   * Each server numbers tool versions itself, so `pinned_tools` may not carry over to another server. An error
   * names its location, such as `agents[support].limits.max_steps`.
   *
   * These keys exist only in a manifest:
   *
   * - An agent's `tools` lists all of its grants, each as a tool's name or as `tool` with `when`, `bind`,
   *   `result_when`, `hide` and `any_destination`. Its `without` lists the tools of its `builtins` that it is not
   *   granted.
   * - A workspace's `grants` lists all of its grants to agents and groups.
   * - An eval set's `cases` lists all of its cases, except captured cases.
   *
   * A manifest never pauses or resumes anything. If an agent has a `required_eval_set` or a rollout, new
   * behaviour becomes a draft. After the draft has passed, apply the file again to make it live.
   *
   * An omitted key returns to its default, unless that could loosen a restriction. To loosen a restriction, write
   * its key, as in `autonomy: autonomous`, `budgets: {daily_usd: null}` or `budgets: {}`. These keys keep their
   * stored values when omitted, and are listed in `kept`:
   *
   * - Agent: `autonomy`, `autonomy_requires`, `required_eval_set`, `auto_pause`, `inbox_group`, `memory_subject`,
   *   `provider`, `thinking`, `output_schema`, `context_schema`, `planner`, `evaluator`, `without`, `stages` and
   *   their limits, and each entry of `limits`, `budgets` and `pinned_tools`. A `max_steps` or
   *   `max_output_tokens` above the default returns to the default.
   * - Agent's grant: `when`, `result_when`, `hide` and each argument in `bind`. `any_destination` returns to false.
   * - Tool: `preview` with its `require` and `watch`, `reconcile`, `undo`, `verifier`, `describe`,
   *   `http.succeeded_when`, `destinations` and `untrusted_output`. `risk` and `side_effects` return to their
   *   defaults, which are the strictest.
   * - Policy or cap: `reviewers` with its `group` and `count`. A policy also keeps an `expires_in_seconds` under
   *   three days and, if it `loosens`, its `tool`, `agent` and `when`.
   * - Workspace grant: `prefix`. Write `prefix: ""` for the whole workspace.
   * - Prompt: `parameters`. Rubric: `examples`.
   * - Eval set: `min_success_rate`, `cases`, and each case's `kind` and `expect`. Within `expect`: `forbidden`,
   *   `output_lacks`, `max_steps`, `max_cost_usd`, `approvals` and `judge`.
   *
   * Role: `admin`.
   */
  apply(
    content: BodyInit,
    params: {
      /** If true, report what would change but change nothing. */
      dry_run?: boolean;
      /** If true, delete the resources that the file omits, in the sections that the file has. Pruning is refused if a resource that stays still uses a resource that would be deleted. */
      prune?: boolean;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Applied> {
    return this.transport.fetch({ method: "POST", path: "/v1/manifest", query: params, content }, options);
  }
}

export class MeResource extends Resource {
  /**
   * Get the member who owns the API key. `roles` lists the roles of this key, which may be fewer.
   *
   * Role: `admin` or `auditor` or `integrator` or `relay` or `reviewer` or `tool_runner`.
   */
  get(options?: RequestOptions): Promise<models.Me> {
    return this.transport.fetch({ method: "GET", path: "/v1/me" }, options);
  }

  /**
   * Update your personal instructions for agents. A key that is limited to some agents cannot do this.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  update(params: models.PatchedOwnSettingsRequest = {}, options?: RequestOptions): Promise<models.Me> {
    return this.transport.fetch({ method: "PATCH", path: "/v1/me", body: params }, options);
  }

  /**
   * Set or change your console password. Requires a key with all of your roles, every agent and no expiry.
   *
   * Changing a password ends all of your other sessions and API keys, and any reset links. Setting a first
   * password ends only your other sessions.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  setPassword(params: models.PasswordChangeRequest, options?: RequestOptions): Promise<models.Me> {
    return this.transport.fetch({ method: "POST", path: "/v1/me/password", body: params, hasSecret: true }, options);
  }

  /**
   * Start setting up an authenticator app (TOTP). The secret has no effect until you confirm it with a code.
   *
   * Until then, the same API key gets the same secret again. A request with another key replaces the secret.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  offerTotp(options?: RequestOptions): Promise<models.TotpOffer> {
    return this.transport.fetch({ method: "POST", path: "/v1/me/totp", hasSecret: true }, options);
  }

  /**
   * Finish setting up an authenticator app, and end your other sessions.
   *
   * Every sign-in then requires a code, including after a password reset. The response has your recovery codes.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  confirmTotp(params: models.CodeRequest, options?: RequestOptions): Promise<models.MeWithCodes> {
    return this.transport.fetch(
      { method: "POST", path: "/v1/me/totp/confirm", body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Get ten new recovery codes. Your earlier recovery codes stop working.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  renewRecoveryCodes(params: models.CodeRequest, options?: RequestOptions): Promise<models.MeWithCodes> {
    return this.transport.fetch(
      { method: "POST", path: "/v1/me/totp/recovery-codes", body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Remove your authenticator app and your recovery codes, and end your other sessions.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  removeTotp(params: models.CodeRequest, options?: RequestOptions): Promise<models.Me> {
    return this.transport.fetch({ method: "POST", path: "/v1/me/totp/remove", body: params, hasSecret: true }, options);
  }
}

export class MemberNamesResource extends Resource {
  /**
   * Get the names of the people, services and agents that other objects refer to, such as a file's `author`.
   *
   * A person with no name is named by email address. Members who were removed are included.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(
    params: {
      /** The ids of members or agents, separated by commas. */
      ids?: string;
    } = {},
    options?: RequestOptions,
  ): Promise<models.MemberNames> {
    return this.transport.fetch({ method: "GET", path: "/v1/member-names", query: params }, options);
  }
}

export class MembersResource extends Resource {
  /**
   * List members. A member is a person or a service in the tenant.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only the member with this email address, in any case. */
      email?: string;
      /** Only the member with this `external_id`. */
      external_id?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /**
       * Only members of this kind.
       *
       */
      kind?: "person" | "service";
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Member> {
    return this.transport.page({ method: "GET", path: "/v1/members", query: params }, options);
  }

  /**
   * Add a person or a service to the tenant. A person gets an invite. For a service, create an API key next.
   *
   * Role: `admin`.
   */
  create(params: models.NewMemberRequest, options?: RequestOptions): Promise<models.InvitedMember> {
    return this.transport.fetch({ method: "POST", path: "/v1/members", body: params, hasSecret: true }, options);
  }

  /**
   * Get a member. A member is a person or a service in the tenant.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Member> {
    return this.transport.fetch({ method: "GET", path: `/v1/members/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a member. A change of roles applies at once, including to open streams. Returns
   * 409 if the change would leave the tenant with no admin key without an expiry.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedMemberChangeRequest = {}, options?: RequestOptions): Promise<models.Member> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/members/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Remove a member, and end all of the member's API keys, sessions and streams at once. Returns
   * 409 if that would leave the tenant with no admin key without an expiry.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/members/${encodeSegment(id)}` }, options);
  }

  /**
   * Create a new invite for a person who has not joined yet. The previous invite stops working.
   *
   * Role: `admin`.
   */
  invite(id: string, params: models.InviteRequest = {}, options?: RequestOptions): Promise<models.InvitedMember> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/members/${encodeSegment(id)}/invite`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Remove the authenticator of a person who has lost it, and end their sessions, API keys and reset links.
   *
   * Role: `admin`.
   */
  resetTotp(id: string, options?: RequestOptions): Promise<models.Member> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/members/${encodeSegment(id)}/reset-totp`, hasSecret: true },
      options,
    );
  }
}

export class MemoriesResource extends Resource {
  /**
   * List memories. A memory is a note that an agent recalls in later runs.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Only memories of the agent with this id or name. For a deleted agent, use the id. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** A customer, or words to search for. Returns a single page: first the memories with this subject, or whose run had this value in its `context`, and then the best matches in the text. */
      query?: string;
      /** Only memories that the run with this id wrote or changed. */
      run?: string;
      /** `true` lists the memories that every run of the agent recalls. */
      shared?: boolean;
      /** Only memories with this subject. */
      subject?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Memory> {
    return this.transport.page({ method: "GET", path: "/v1/memories", query: params }, options);
  }

  /**
   * Create a memory for an agent. Without a `subject`, every run of the agent recalls the memory.
   *
   * One subject can have up to 5,000 memories.
   *
   * Role: `admin` or `integrator`.
   */
  create(params: models.MemoryRequest, options?: RequestOptions): Promise<models.Memory> {
    return this.transport.fetch({ method: "POST", path: "/v1/memories", body: params }, options);
  }

  /**
   * Get a memory. A memory is a note that an agent recalls in later runs.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Memory> {
    return this.transport.fetch({ method: "GET", path: `/v1/memories/${encodeSegment(id)}` }, options);
  }

  /**
   * Correct a memory, share it with all runs, or move it to another subject. A run must
   * read the new version before it can change the memory again.
   *
   * Role: `admin` or `integrator`.
   */
  update(id: string, params: models.PatchedMemoryChangeRequest = {}, options?: RequestOptions): Promise<models.Memory> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/memories/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a memory permanently. The transcripts of the runs that wrote or read the memory do not
   * change.
   *
   * Role: `admin` or `integrator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/memories/${encodeSegment(id)}` }, options);
  }
}

export class ModelProvidersResource extends Resource {
  /**
   * List model providers. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
   * provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
   * The list includes the providers that the operator has given the tenant.
   *
   * Role: `admin`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ModelProvider> {
    return this.transport.page({ method: "GET", path: "/v1/model-providers", query: params }, options);
  }

  /**
   * Create a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
   * provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
   * The list includes the providers that the operator has given the tenant.
   *
   * Role: `admin`.
   */
  create(params: models.ModelProviderRequest, options?: RequestOptions): Promise<models.ModelProvider> {
    return this.transport.fetch({ method: "POST", path: "/v1/model-providers", body: params }, options);
  }

  /**
   * Get a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
   * provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
   * The list includes the providers that the operator has given the tenant.
   *
   * Role: `admin`.
   */
  get(id: string, options?: RequestOptions): Promise<models.ModelProvider> {
    return this.transport.fetch({ method: "GET", path: `/v1/model-providers/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a model provider. A model provider holds the endpoint and the credential that agents use to call models. An agent that names no
   * provider uses the oldest provider. Keys and cloud credentials in the server's own environment are never used.
   * The list includes the providers that the operator has given the tenant.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedModelProviderRequest = {},
    options?: RequestOptions,
  ): Promise<models.ModelProvider> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/model-providers/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a model provider. Returns 409 `in_use` while an agent uses the provider, or another
   * provider has it as its `fallback`. The oldest provider is used by every agent that names no provider.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/model-providers/${encodeSegment(id)}` }, options);
  }

  /**
   * Test a model provider by having a model call a made-up tool. Check `ok` in the response.
   *
   * Role: `admin`.
   */
  test(
    id: string,
    params: models.ProviderTestRequest = {},
    options?: RequestOptions,
  ): Promise<models.TestedModelProvider> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/model-providers/${encodeSegment(id)}/test`, body: params },
      options,
    );
  }
}

export class OauthAppsResource extends Resource {
  /**
   * List oauth apps. An OAuth app is a system in which each of your users has their own account. A tool or a source with
   * `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.OAuthApp> {
    return this.transport.page({ method: "GET", path: "/v1/oauth-apps", query: params }, options);
  }

  /**
   * Add an OAuth app. Register its `redirect_uri` with the other system.
   *
   * Role: `admin`.
   */
  create(params: models.NewOAuthAppRequest, options?: RequestOptions): Promise<models.OAuthApp> {
    return this.transport.fetch({ method: "POST", path: "/v1/oauth-apps", body: params }, options);
  }

  /**
   * Get an oauth app. An OAuth app is a system in which each of your users has their own account. A tool or a source with
   * `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.OAuthApp> {
    return this.transport.fetch({ method: "GET", path: `/v1/oauth-apps/${encodeSegment(id)}` }, options);
  }

  /**
   * Update an oauth app. An OAuth app is a system in which each of your users has their own account. A tool or a source with
   * `"auth": {"oauth_app": NAME}` calls that system with the token of the run's `user`.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedOAuthAppRequest = {}, options?: RequestOptions): Promise<models.OAuthApp> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/oauth-apps/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete an OAuth app and its connections. Returns 409 `in_use` while a tool or a source uses it.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/oauth-apps/${encodeSegment(id)}` }, options);
  }
}

export class OperatorHealthResource extends Resource {
  /**
   * Get the installation's health: whether workers are up, what is waiting, and which tenants are busy.
   *
   * Role: `operator`.
   */
  get(options?: RequestOptions): Promise<models.Health> {
    return this.transport.fetch({ method: "GET", path: "/v1/operator/health" }, options);
  }
}

export class OperatorModelProvidersResource extends Resource {
  /**
   * List operator model providers. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
   * or change them. They may be on private networks.
   *
   * Role: `operator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.OperatorProvider> {
    return this.transport.page({ method: "GET", path: "/v1/operator/model-providers", query: params }, options);
  }

  /**
   * Create an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
   * or change them. They may be on private networks.
   *
   * Role: `operator`.
   */
  create(params: models.OperatorProviderRequest, options?: RequestOptions): Promise<models.OperatorProvider> {
    return this.transport.fetch({ method: "POST", path: "/v1/operator/model-providers", body: params }, options);
  }

  /**
   * Get an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
   * or change them. They may be on private networks.
   *
   * Role: `operator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.OperatorProvider> {
    return this.transport.fetch({ method: "GET", path: `/v1/operator/model-providers/${encodeSegment(id)}` }, options);
  }

  /**
   * Update an operator model provider. The operator's own model providers. A tenant can use those in its `model_providers`, but cannot read their keys
   * or change them. They may be on private networks.
   *
   * Role: `operator`.
   */
  update(
    id: string,
    params: models.PatchedOperatorProviderRequest = {},
    options?: RequestOptions,
  ): Promise<models.OperatorProvider> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/operator/model-providers/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete one of the operator's model providers, and its key.
   *
   * Returns 409 `in_use` if another provider has it as its `fallback`, or, without `force`, if any tenant has it.
   *
   * Role: `operator`.
   */
  delete(
    id: string,
    params: {
      /** `true` takes the provider away from every tenant. */
      force?: boolean;
    } = {},
    options?: RequestOptions,
  ): Promise<void> {
    return this.transport.fetch(
      { method: "DELETE", path: `/v1/operator/model-providers/${encodeSegment(id)}`, query: params },
      options,
    );
  }

  /**
   * Test one of the operator's providers by having a model call a made-up tool. Check `ok` in the response.
   *
   * Role: `operator`.
   */
  test(
    id: string,
    params: models.ProviderTestRequest = {},
    options?: RequestOptions,
  ): Promise<models.TestedOperatorProvider> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/operator/model-providers/${encodeSegment(id)}/test`, body: params },
      options,
    );
  }
}

export class OperatorUsageResource extends Resource {
  /**
   * Get every tenant's runs, tokens and cost, by tenant, day, month, agent, model, phase, end user or provider.
   *
   * Bill from `operator_cost_usd`, because `cost_usd` includes what tenants spent with their own keys. A model call
   * counts on the day, in UTC, on which it began. It appears once it has ended. Erasing a run or deleting a tenant
   * changes no figure.
   *
   * Role: `operator`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /**
       * `csv` downloads every row as a spreadsheet, and takes no `limit` or `cursor`.
       *
       */
      format?: "csv" | "json";
      /** How to group the totals: one or more of `tenant`, `day`, `month`, `agent`, `model`, `phase`, `user`, `provider`, separated by commas. The default is `tenant`. */
      group_by?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Filter by the model provider's id or name. */
      provider?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only these tenants: ids or slugs, separated by commas. */
      tenant?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.OperatorUsageRow> {
    return this.transport.page({ method: "GET", path: "/v1/operator/usage", query: params }, options);
  }
}

export class PoliciesResource extends Resource {
  /**
   * List policies. A policy sets the gate for the calls that match its condition. The strictest of the default gate and all
   * matching policies decides, and the order of policies does not matter.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
      /** Filter by the tool's id or name. */
      tool?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Policy> {
    return this.transport.page({ method: "GET", path: "/v1/policies", query: params }, options);
  }

  /**
   * Create a policy, which sets the gate for the calls that match its condition. The policy applies
   * at once, including to runs in progress.
   *
   * Returns 400 if `when` reads an argument that the tool does not have. If the policy names no tool, at
   * least one tool must have the argument. A policy whose group has too few reviewers is saved, with
   * `warnings`.
   *
   * Role: `admin`.
   */
  create(params: models.PolicyRequest, options?: RequestOptions): Promise<models.Policy> {
    return this.transport.fetch({ method: "POST", path: "/v1/policies", body: params }, options);
  }

  /**
   * Get a policy. A policy sets the gate for the calls that match its condition. The strictest of the default gate and all
   * matching policies decides, and the order of policies does not matter.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Policy> {
    return this.transport.fetch({ method: "GET", path: `/v1/policies/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a policy. The change applies at once, including to runs in progress.
   *
   * Pending approvals keep their ids and votes, and move to the reviewers that the rules now name. A change
   * never sends a waiting call: if the existing votes would now be enough, a new approval replaces the old
   * approval, and the reviewers vote again.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedPolicyRequest = {}, options?: RequestOptions): Promise<models.Policy> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/policies/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a policy. Its pending approvals still need a decision. They move to the reviewers that
   * the remaining rules name, or to any reviewer if no rule names a group.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/policies/${encodeSegment(id)}` }, options);
  }

  /**
   * Test a draft policy against past calls, and list the calls whose gate or reviewers would change.
   *
   * The newest 5,000 calls that the draft applies to are evaluated under the current policies, with and without
   * the draft. The test uses the model's original arguments, their origins, the first preview, and the recorded
   * results of grants, caps and the check of destinations. Each change shows what reviewers decided, so you can see
   * whether the draft would have allowed a rejected call. Nothing is saved.
   *
   * Role: `admin` or `auditor`.
   */
  backtest(params: models.BacktestRequest, options?: RequestOptions): Promise<models.BacktestResult> {
    return this.transport.fetch({ method: "POST", path: "/v1/policies/backtest", body: params }, options);
  }
}

export class PromptsResource extends Resource {
  /**
   * List prompts. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Prompt> {
    return this.transport.page({ method: "GET", path: "/v1/prompts", query: params }, options);
  }

  /**
   * Create a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.
   *
   * Role: `admin`.
   */
  create(params: models.PromptRequest, options?: RequestOptions): Promise<models.Prompt> {
    return this.transport.fetch({ method: "POST", path: "/v1/prompts", body: params }, options);
  }

  /**
   * Get a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Prompt> {
    return this.transport.fetch({ method: "GET", path: `/v1/prompts/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedPromptRequest = {}, options?: RequestOptions): Promise<models.Prompt> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/prompts/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a prompt. A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/prompts/${encodeSegment(id)}` }, options);
  }
}

export class RolloutsResource extends Resource {
  /**
   * List rollouts. A rollout sends a percentage of an agent's new runs to a candidate version, and compares it with the live
   * version.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    agent: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Rollout> {
    return this.transport.page(
      { method: "GET", path: `/v1/agents/${encodeSegment(agent)}/rollouts`, query: params },
      options,
    );
  }

  /**
   * Start a rollout, which sends a percentage of the agent's new runs to a candidate version.
   *
   * An agent can have one active rollout. If the agent has a `required_eval_set`, the candidate must have passed
   * it against the live version, unless you give `force`.
   *
   * Role: `admin`.
   */
  create(agent: string, params: models.NewRolloutRequest, options?: RequestOptions): Promise<models.Rollout> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/agents/${encodeSegment(agent)}/rollouts`, body: params },
      options,
    );
  }

  /**
   * Get a rollout. A rollout sends a percentage of an agent's new runs to a candidate version, and compares it with the live
   * version.
   *
   * Role: `admin` or `auditor`.
   */
  get(agent: string, id: string, options?: RequestOptions): Promise<models.Rollout> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/agents/${encodeSegment(agent)}/rollouts/${encodeSegment(id)}` },
      options,
    );
  }

  /**
   * Change an active rollout's `percent` or `auto_rollback`.
   *
   * Role: `admin`.
   */
  update(
    agent: string,
    id: string,
    params: models.PatchedRolloutChangeRequest = {},
    options?: RequestOptions,
  ): Promise<models.Rollout> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/agents/${encodeSegment(agent)}/rollouts/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * End the rollout and make the candidate the live version.
   *
   * Role: `admin`.
   */
  promote(
    agent: string,
    id: string,
    params: models.ForceRequest = {},
    options?: RequestOptions,
  ): Promise<models.Rollout> {
    return this.transport.fetch(
      {
        method: "POST",
        path: `/v1/agents/${encodeSegment(agent)}/rollouts/${encodeSegment(id)}/promote`,
        body: params,
      },
      options,
    );
  }

  /**
   * End the rollout and send all new runs to the live version. Runs that have started keep their version.
   *
   * Role: `admin`.
   */
  rollback(
    agent: string,
    id: string,
    params: models.RollBackRequest = {},
    options?: RequestOptions,
  ): Promise<models.Rollout> {
    return this.transport.fetch(
      {
        method: "POST",
        path: `/v1/agents/${encodeSegment(agent)}/rollouts/${encodeSegment(id)}/rollback`,
        body: params,
      },
      options,
    );
  }
}

export class RubricsResource extends Resource {
  /**
   * List rubrics. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Rubric> {
    return this.transport.page({ method: "GET", path: "/v1/rubrics", query: params }, options);
  }

  /**
   * Create a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.
   *
   * Role: `admin`.
   */
  create(params: models.RubricRequest, options?: RequestOptions): Promise<models.Rubric> {
    return this.transport.fetch({ method: "POST", path: "/v1/rubrics", body: params }, options);
  }

  /**
   * Get a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Rubric> {
    return this.transport.fetch({ method: "GET", path: `/v1/rubrics/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a rubric. A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedRubricRequest = {}, options?: RequestOptions): Promise<models.Rubric> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/rubrics/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a rubric. Returns 409 `in_use` while an evaluator, a verifier or an eval case's judge
   * uses the rubric.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/rubrics/${encodeSegment(id)}` }, options);
  }
}

export class RulesResource extends Resource {
  /**
   * List rules. A rule says, with no CEL, which calls to one tool run by themselves and which need whose approval. Retinue
   * saves the rule as ordinary policies and caps, and reads it back in plain words.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
      /** Filter by the tool's id or name. */
      tool?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.PlainRule> {
    return this.transport.page({ method: "GET", path: "/v1/rules", query: params }, options);
  }

  /**
   * Create a rule, with all of its policies and caps or none of them. The rule applies at once,
   * including to runs in progress, and its totals count the calls that are already in their window.
   *
   * Role: `admin`.
   */
  create(params: models.PlainRuleRequest, options?: RequestOptions): Promise<models.PlainRule> {
    return this.transport.fetch({ method: "POST", path: "/v1/rules", body: params }, options);
  }

  /**
   * Get a rule. A rule says, with no CEL, which calls to one tool run by themselves and which need whose approval. Retinue
   * saves the rule as ordinary policies and caps, and reads it back in plain words.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.PlainRule> {
    return this.transport.fetch({ method: "GET", path: `/v1/rules/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a rule, and rewrite its policies and caps. `parts` is replaced as a whole. Any
   * update also undoes direct changes to the rule's policies and caps.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedPlainRuleRequest = {}, options?: RequestOptions): Promise<models.PlainRule> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/rules/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a rule, with its policies and caps. Pending approvals still need a decision.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/rules/${encodeSegment(id)}` }, options);
  }

  /**
   * Read a draft rule back in plain words, show its policies and caps, and test them on past calls.
   *
   * The tool's newest 5,000 calls are replayed in order, with and without the whole rule. Nothing is saved.
   *
   * Role: `admin` or `auditor`.
   */
  backtest(params: models.RuleDraftRequest, options?: RequestOptions): Promise<models.RuleTrial> {
    return this.transport.fetch({ method: "POST", path: "/v1/rules/backtest", body: params }, options);
  }

  /**
   * List what a rule about one tool can use: the tool's arguments, and the context keys of recent runs.
   *
   * Role: `admin` or `auditor`.
   */
  choices(
    params: {
      /** The id or name of the tool. */
      tool: string;
    },
    options?: RequestOptions,
  ): Promise<models.RuleOptions> {
    return this.transport.fetch({ method: "GET", path: "/v1/rules/choices", query: params }, options);
  }
}

export class RunsResource extends Resource {
  /**
   * List runs. A run is one piece of work by one agent.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** Only the runs that the batch with this id has started so far, including retries. */
      batch?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only the trials of the eval run with this id. Trials are hidden unless you give `eval_run` or `root`. */
      eval_run?: string;
      /** Only runs that continue or fork the run with this id. */
      follows?: string;
      /**
       * Only runs of this kind.
       *
       */
      kind?: "agent" | "external" | "undo";
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with all of these words or identifiers, in any case, in the input, messages, output, metadata, context or thread, or in a call's arguments or result. Exact matches come first, and then the newest. */
      q?: string;
      /** Only runs counted in the rollout with this id. */
      rollout?: string;
      /** Only the descendants of the top-level run with this id. */
      root?: string;
      /** Only runs started by the schedule with this id. */
      schedule?: string;
      /** Only the sessions of outside agents that have this name. */
      session?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only runs started by the member with this id. */
      started_by?: string;
      /**
       * Only runs with this status.
       *
       */
      status?:
        | "cancelled"
        | "completed"
        | "failed"
        | "needs_human"
        | "paused"
        | "queued"
        | "running"
        | "waiting_for_approval"
        | "waiting_for_connection"
        | "waiting_for_input";
      /** Only runs with this stop reason, such as `max_steps`. */
      stop_reason?: string;
      /** Only runs in this thread. */
      thread?: string;
      /** Only runs started by the trigger with this id. */
      trigger?: string;
      /** Only the undo runs of the run with this id. */
      undoes?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
      /** Only the runs of this end user. */
      user?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Run> {
    return this.transport.page({ method: "GET", path: "/v1/runs", query: params }, options);
  }

  /**
   * Start a run. The response returns at once, and the run continues in the background.
   *
   * Role: `integrator`.
   */
  create(params: models.StartRunRequest = {}, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: "/v1/runs", body: params }, options);
  }

  /**
   * Get a run, with its status and output.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(
    id: string,
    params: {
      /** The maximum number of seconds to wait for the run to leave `queued` or `running` before responding. */
      wait?: number;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Run> {
    return this.transport.fetch({ method: "GET", path: `/v1/runs/${encodeSegment(id)}`, query: params }, options);
  }

  /**
   * Cancel a run, its pending approvals and its child runs. A call that is already executing still finishes, and
   * its result is recorded. If the run has ended, only its remaining child runs are cancelled.
   *
   * Role: `integrator`.
   */
  cancel(id: string, params: models.CancelRunRequest = {}, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/cancel`, body: params },
      options,
    );
  }

  /**
   * Close a waiting run because a person has taken over the work.
   *
   * The run ends as `cancelled`, with the stop reason `handled`. In a thread, the agent reads the note with the
   * customer's next message. A run that is queued, running or ended can be closed only if a person has taken its
   * conversation over.
   *
   * Role: `integrator` or `reviewer`.
   */
  close(id: string, params: models.CloseRequest, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/close`, body: params }, options);
  }

  /**
   * Get the conversation that a run belongs to: its thread's, its top-level run's, or else its own.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  conversation(
    id: string,
    params: {
      /** The `earlier` of the page that you have read. */
      before?: string;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Conversation> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/runs/${encodeSegment(id)}/conversation`, query: params },
      options,
    );
  }

  /**
   * Permanently erase an ended run's content, and Retinue's copies of that content.
   *
   * Erasure removes the input, context, metadata, output, transcript, messages, plan and run files; calls'
   * arguments, results and previews; reviewers' notes and edits; stored responses to idempotent requests; and the
   * content of the run's events. Ids, times, statuses, tools, costs, deciding rules and who decided are kept, and
   * the audit log still verifies. Amounts counted against caps are kept under a hash of their key.
   *
   * The response is the run, with `erases` and `remains`. It is a 409 while the run is under a legal hold, has an
   * unknown outcome in the inbox, or has a captured case that an eval run is using. Erasure does not reach
   * backups, earlier exports, or anything already sent to tools, model providers, webhooks and notices.
   *
   * Role: `admin`.
   */
  erase(id: string, params: models.ReasonRequest = {}, options?: RequestOptions): Promise<models.ErasedRun> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/erase`, body: params }, options);
  }

  /**
   * Preview an erasure: list what would be erased with the run and what would remain. Nothing is erased.
   *
   * Role: `admin`.
   */
  erasePlan(id: string, options?: RequestOptions): Promise<models.ErasurePlan> {
    return this.transport.fetch({ method: "GET", path: `/v1/runs/${encodeSegment(id)}/erase-plan` }, options);
  }

  /**
   * List a run's events, oldest first.
   *
   * With `Accept: text/event-stream`, the response is a stream of server-sent events that closes when the run is
   * completed, failed or cancelled. Each event's `id` is its `sequence`: send it as `Last-Event-ID` to resume
   * after that event. Each event's data is a `TypedEvent`. The stream also carries the model's live text as
   * `ModelDeltaEvent`, which has no id and is never stored.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  events(
    id: string,
    params: {
      /** Only events about the call or the message with this id. */
      about?: string;
      /** Only events by this actor: an id, `system`, `operator` or `anonymous`. */
      actor?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /**
       * `oldest` (the default) or `newest` first.
       *
       */
      order?: "newest" | "oldest";
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only events of this type, such as `approval.approved`, or with this prefix, such as `approval.*`. */
      type?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Event> {
    return this.transport.page({ method: "GET", path: `/v1/runs/${encodeSegment(id)}/events`, query: params }, options);
  }

  /**
   * Get the evidence for a run: its request, the agent and tool versions, and the sealed events.
   *
   * For each call, the evidence has the deciding rule, every preview, who approved what, the request that was
   * sent and the response. A run with more than 500 calls is refused: request each call's evidence instead.
   *
   * Role: `auditor`.
   */
  evidence(id: string, options?: RequestOptions): Promise<models.Evidence> {
    return this.transport.fetch({ method: "GET", path: `/v1/runs/${encodeSegment(id)}/evidence` }, options);
  }

  /**
   * Start a new run that continues from the end of one of this run's steps.
   *
   * The fork has the conversation, plan and run files as they were after that step, the same `context`, and the
   * agent's current grants. Shared files, memories and other systems are not rolled back. No call is sent again,
   * and no approval or `confirmed` entry carries over. Whoever forks a run cannot `review` the fork's calls.
   *
   * The model is told about the writes made after that step, and repeating one needs a `review`. If both runs are
   * waiting with the same call, the call that is approved second is denied. You cannot fork a child run, or a run
   * that has a call with an unknown outcome.
   *
   * Role: `integrator`.
   */
  fork(id: string, params: models.ForkRequest, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/fork`, body: params }, options);
  }

  /**
   * Hand a run's conversation back, as `POST /v1/threads/{key}/hand-back` does. The run needs no thread.
   *
   * Role: `integrator` or `reviewer`.
   */
  handBack(id: string, params: models.HandBackRequest = {}, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/hand-back`, body: params },
      options,
    );
  }

  /**
   * Place a legal hold on a run. The hold prevents erasure of the run and its related runs, including by
   * retention, and prevents deletion of the tenant.
   *
   * Role: `admin`.
   */
  hold(id: string, params: models.ReasonRequest = {}, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/hold`, body: params }, options);
  }

  /**
   * Lift a run's legal hold, so that the run can be erased again.
   *
   * Role: `admin`.
   */
  liftHold(id: string, params: models.ReasonRequest = {}, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/lift-hold`, body: params },
      options,
    );
  }

  /**
   * List the messages that were sent to a run after it started, oldest first.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  messages(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Message> {
    return this.transport.page(
      { method: "GET", path: `/v1/runs/${encodeSegment(id)}/messages`, query: params },
      options,
    );
  }

  /**
   * Send a message to a run that has not ended, or answer the run's question.
   *
   * The agent receives up to 20 messages at its next step, and cannot finish before it has read them. Until then,
   * a message also appears in the `messages` of the approvals of the run and its child runs. A message does not
   * resume a run that is `needs_human`. In a thread, the agent answers even while a call waits for approval.
   *
   * A reviewer can only answer a question, or send a run that is `needs_human` a note for its agent.
   * Whoever sends a message can no longer `review` the run's calls.
   *
   * Role: `integrator` or `reviewer`.
   */
  sendMessage(id: string, params: models.ReplyRequest, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/messages`, body: params },
      options,
    );
  }

  /**
   * Get the time, tokens and cost of a run and its descendants, by phase, sprint and round.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  phases(id: string, options?: RequestOptions): Promise<models.Phases> {
    return this.transport.fetch({ method: "GET", path: `/v1/runs/${encodeSegment(id)}/phases` }, options);
  }

  /**
   * Reply to a run's customer, as `POST /v1/threads/{key}/replies` does. The run needs no thread.
   *
   * Role: `integrator` or `reviewer`.
   */
  addReply(id: string, params: models.ReplyToCustomerRequest, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/replies`, body: params },
      options,
    );
  }

  /**
   * Resume a run that is `needs_human`, from the point where it stopped.
   *
   * If the run reached a limit, give higher `limits`. If it reached a budget, an admin must raise the budget
   * first, and any call with an unknown outcome must be resolved first. Resuming renews a stage's limits and an
   * evaluator's rounds, starts a failed planner or evaluator again, and restores tools that were withdrawn after
   * repeated failures. Only an integrator can give `limits`. A conversation that was taken over is handed back.
   *
   * Role: `integrator` or `reviewer`.
   */
  resume(id: string, params: models.ResumeRunRequest = {}, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/runs/${encodeSegment(id)}/resume`, body: params },
      options,
    );
  }

  /**
   * Take over a run's conversation, as `POST /v1/threads/{key}/take-over` does. The run needs no thread.
   *
   * Role: `integrator` or `reviewer`.
   */
  takeOver(id: string, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/take-over` }, options);
  }

  /**
   * List a run's tool calls, oldest first.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  toolCalls(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only calls with this status.
       *
       */
      status?:
        | "cancelled"
        | "denied"
        | "executing"
        | "expired"
        | "failed"
        | "outcome_unknown"
        | "pending"
        | "proposed"
        | "rejected"
        | "succeeded"
        | "superseded"
        | "waiting_for_approval";
      /** Filter by the tool's id or name. */
      tool?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ToolCall> {
    return this.transport.page(
      { method: "GET", path: `/v1/runs/${encodeSegment(id)}/tool-calls`, query: params },
      options,
    );
  }

  /**
   * List the turns of a run's conversation as the model saw them, in all segments, oldest first.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  transcript(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only turns from this step onwards. */
      from_step?: number;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only turns with this role. */
      role?: "assistant" | "user";
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Turn> {
    return this.transport.page(
      { method: "GET", path: `/v1/runs/${encodeSegment(id)}/transcript`, query: params },
      options,
    );
  }

  /**
   * Undo the writes of a run that has ended or is `needs_human`, newest first.
   *
   * The response is a new run with no model, whose `cannot_undo` lists the writes that stay in effect. The
   * response is a 409 if nothing can be undone, or while one of the writes or an earlier undo is unsettled.
   * Changes to workspace files are not undone: restore the files instead.
   *
   * Each undo call passes the gate as the same agent, so it needs a grant and may wait for approval. The calls
   * are sent one at a time, and the first that does not succeed fails the run with `undo_failed`. Send this
   * request again to continue from that call, or undo single calls to skip it.
   *
   * Role: `integrator`.
   */
  undo(id: string, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: `/v1/runs/${encodeSegment(id)}/undo` }, options);
  }

  /**
   * Preview an undo: list the writes that can be undone, and why the others cannot. Nothing is sent.
   *
   * A write cannot be undone if the agent has no grant for its undo tool, or if a policy forbids that call.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  undoPlan(id: string, options?: RequestOptions): Promise<models.UndoPlan> {
    return this.transport.fetch({ method: "GET", path: `/v1/runs/${encodeSegment(id)}/undo-plan` }, options);
  }
}

export class SampleResource extends Resource {
  /**
   * Install a sample agent and a sample tool. The tool needs an approval, and sends nothing.
   *
   * Role: `admin`.
   */
  create(options?: RequestOptions): Promise<models.Sample> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/sample" }, options);
  }
}

export class SchedulesResource extends Resource {
  /**
   * List schedules. A schedule starts a run at each time that its cron line matches.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Schedule> {
    return this.transport.page({ method: "GET", path: "/v1/schedules", query: params }, options);
  }

  /**
   * Create a schedule. A schedule starts a run at each time that its cron line matches.
   *
   * Role: `integrator`.
   */
  create(params: models.ScheduleRequest, options?: RequestOptions): Promise<models.Schedule> {
    return this.transport.fetch({ method: "POST", path: "/v1/schedules", body: params }, options);
  }

  /**
   * Get a schedule. A schedule starts a run at each time that its cron line matches.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Schedule> {
    return this.transport.fetch({ method: "GET", path: `/v1/schedules/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a schedule. A schedule starts a run at each time that its cron line matches.
   *
   * Role: `integrator`.
   */
  update(id: string, params: models.PatchedScheduleRequest = {}, options?: RequestOptions): Promise<models.Schedule> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/schedules/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a schedule. A schedule starts a run at each time that its cron line matches.
   *
   * Role: `admin` or `integrator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/schedules/${encodeSegment(id)}` }, options);
  }
}

export class SlackResource extends Resource {
  /**
   * Receive a press of a button, or a slash command, from Slack. This is a `slack_app` webhook's `request_url`.
   *
   * The request needs Slack's signature, and no key. A request that has arrived before gets a 200, and does nothing.
   *
   * Role: `slack`.
   */
  receive(address: string, content: BodyInit, options?: RequestOptions): Promise<models.SlackAnswer> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/slack/${encodeSegment(address)}`, content, needsKey: false },
      options,
    );
  }
}

export class SlackLinksResource extends Resource {
  /**
   * List slack links. A Slack link lets one Slack user approve and reject as one member. An admin sees every member's link.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only the links of the member with this id. */
      member?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.SlackLink> {
    return this.transport.page({ method: "GET", path: "/v1/slack-links", query: params }, options);
  }

  /**
   * Get a slack link. A Slack link lets one Slack user approve and reject as one member. An admin sees every member's link.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.SlackLink> {
    return this.transport.fetch({ method: "GET", path: `/v1/slack-links/${encodeSegment(id)}` }, options);
  }

  /**
   * Delete a Slack link. The Slack user can no longer decide.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/slack-links/${encodeSegment(id)}` }, options);
  }

  /**
   * Get a command that links your Slack user to you. Send the command in Slack within ten minutes.
   *
   * Whoever sends the command can decide as you, so give it to nobody. The link ends with your API keys, such as
   * when your password changes. This requires a key with all of your roles, every agent and no expiry.
   *
   * Role: `integrator` or `reviewer`.
   */
  code(options?: RequestOptions): Promise<models.SlackCode> {
    return this.transport.fetch({ method: "POST", path: "/v1/slack-links/code", hasSecret: true }, options);
  }
}

export class TemplateRolloutsResource extends Resource {
  /**
   * List template rollouts. A template rollout brings one version of a template to the tenants that follow the template.
   *
   * Role: `operator`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Filter by the template's id or name. */
      template?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.TemplateRollout> {
    return this.transport.page({ method: "GET", path: "/v1/template-rollouts", query: params }, options);
  }

  /**
   * Get a template rollout. A template rollout brings one version of a template to the tenants that follow the template.
   *
   * Role: `operator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.TemplateRollout> {
    return this.transport.fetch({ method: "GET", path: `/v1/template-rollouts/${encodeSegment(id)}` }, options);
  }

  /**
   * Try a rollout's failed tenants again.
   *
   * Role: `operator`.
   */
  retry(id: string, options?: RequestOptions): Promise<models.TemplateRollout> {
    return this.transport.fetch({ method: "POST", path: `/v1/template-rollouts/${encodeSegment(id)}/retry` }, options);
  }

  /**
   * Stop a rollout, and return each upgraded tenant to the version that it had.
   *
   * If the rollout had made its version the default, the earlier default returns, also for the tenants that were
   * created meanwhile. Take back the rollouts of later versions first.
   *
   * Role: `operator`.
   */
  takeBack(id: string, options?: RequestOptions): Promise<models.TemplateRollout> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/template-rollouts/${encodeSegment(id)}/take-back` },
      options,
    );
  }

  /**
   * List the tenants in a rollout, each with its progress.
   *
   * Role: `operator`.
   */
  tenants(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /**
       * Only tenants with this status.
       *
       */
      status?: "failed" | "pending" | "skipped" | "taken_back" | "upgraded" | "waiting";
    } = {},
    options?: RequestOptions,
  ): Paginator<models.TemplateUpgrade> {
    return this.transport.page(
      { method: "GET", path: `/v1/template-rollouts/${encodeSegment(id)}/tenants`, query: params },
      options,
    );
  }
}

export class TemplatesResource extends Resource {
  /**
   * List templates. A template is a versioned manifest, from which the operator creates tenants and keeps them up to date.
   *
   * Role: `operator`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Template> {
    return this.transport.page({ method: "GET", path: "/v1/templates", query: params }, options);
  }

  /**
   * Create a template. Retinue checks the manifest by applying it to a trial tenant, which it then
   * discards. The manifest may name credentials and model providers, and must hold everything else that it
   * refers to.
   *
   * Role: `operator`.
   */
  create(params: models.TemplateRequest, options?: RequestOptions): Promise<models.Template> {
    return this.transport.fetch({ method: "POST", path: "/v1/templates", body: params }, options);
  }

  /**
   * Get a template. A template is a versioned manifest, from which the operator creates tenants and keeps them up to date.
   *
   * Role: `operator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Template> {
    return this.transport.fetch({ method: "GET", path: `/v1/templates/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a template. A new `manifest` makes a version, which no tenant gets until a rollout.
   *
   * Role: `operator`.
   */
  update(id: string, params: models.PatchedTemplateRequest = {}, options?: RequestOptions): Promise<models.Template> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/templates/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a template. Returns 409 `in_use` while a tenant follows it.
   *
   * Role: `operator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/templates/${encodeSegment(id)}` }, options);
  }

  /**
   * List a template's rollouts.
   *
   * Role: `operator`.
   */
  rollouts(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.TemplateRollout> {
    return this.transport.page(
      { method: "GET", path: `/v1/templates/${encodeSegment(id)}/rollouts`, query: params },
      options,
    );
  }

  /**
   * Upgrade some or all of the tenants that follow a template, in the background.
   *
   * Each tenant is upgraded completely or not at all, and keeps its own restrictions and additions. A second
   * request for the same version widens the same rollout. A rollout never lowers a tenant's version.
   *
   * Role: `operator`.
   */
  rollOut(
    id: string,
    params: models.NewTemplateRolloutRequest = {},
    options?: RequestOptions,
  ): Promise<models.TemplateRollout> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/templates/${encodeSegment(id)}/rollouts`, body: params },
      options,
    );
  }

  /**
   * List a template's versions, newest first.
   *
   * Role: `operator`.
   */
  versions(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.TemplateVersion> {
    return this.transport.page(
      { method: "GET", path: `/v1/templates/${encodeSegment(id)}/versions`, query: params },
      options,
    );
  }
}

export class TenantResource extends Resource {
  /**
   * Get the settings and limits of the tenant that the API key belongs to.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(options?: RequestOptions): Promise<models.Tenant> {
    return this.transport.fetch({ method: "GET", path: "/v1/tenant" }, options);
  }

  /**
   * Update the settings of the tenant that the API key belongs to.
   *
   * Role: `admin`.
   */
  update(params: models.PatchedTenantRequest = {}, options?: RequestOptions): Promise<models.Tenant> {
    return this.transport.fetch({ method: "PATCH", path: "/v1/tenant", body: params }, options);
  }

  /**
   * Permanently delete the tenant and all of its data, including the audit log. Export both first.
   *
   * Every API key stops working and every call is held at once. When the calls in progress have finished, all
   * files and rows are removed, and only the server's log records who deleted the tenant. The operator keeps the
   * figures of each model call, with no content. A legal hold on the tenant or on any run prevents deletion.
   *
   * Role: `admin`.
   */
  delete(params: models.DeleteTenantRequest, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/delete", body: params }, options);
  }

  /**
   * Download everything that the tenant has stored, except secrets, as JSON Lines.
   *
   * Each line has a `kind`, and `data` in the format of that object's own route. A file's bytes are in a
   * `file_content` line, identified by SHA-256. The last line has the kind `end` and the count of each kind.
   *
   * The export is read a page at a time, so pause the tenant first if you need a consistent snapshot. The events
   * in this export carry no seal, so have an auditor export the audit log too.
   *
   * Role: `admin`.
   */
  export(options?: RequestOptions): Promise<Response> {
    return this.transport.download({ method: "GET", path: "/v1/tenant/export" }, options);
  }

  /**
   * Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
   * retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
   * New runs and decisions are still accepted, and approvals still expire.
   *
   * Role: `admin`.
   */
  pause(params: models.PauseRequest = {}, options?: RequestOptions): Promise<models.Tenant> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/pause", body: params, hasSecret: true }, options);
  }

  /**
   * End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.
   *
   * Role: `admin`.
   */
  resume(options?: RequestOptions): Promise<models.Tenant> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/resume", hasSecret: true }, options);
  }

  /**
   * Create a new secret for signing the tenant's requests to HTTP tools.
   *
   * A tool checks the `Retinue-Signature` header with this secret. During the overlap, each request has a signature
   * for each secret.
   *
   * Role: `admin`.
   */
  rotateSecret(params: models.RotationRequest = {}, options?: RequestOptions): Promise<models.Rotated> {
    return this.transport.fetch(
      { method: "POST", path: "/v1/tenant/rotate-secret", body: params, hasSecret: true },
      options,
    );
  }
}

export class TenantTemplateResource extends Resource {
  /**
   * Get the template that this tenant follows, has stopped following or has been offered.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(options?: RequestOptions): Promise<models.Following> {
    return this.transport.fetch({ method: "GET", path: "/v1/tenant/template" }, options);
  }

  /**
   * Accept the template that the operator has offered, or follow a template again.
   *
   * The version for new tenants is applied at once. From then on, the operator can change this tenant's agents,
   * tools and rules. When you accept an offer, your resources that have the template's names become the template's.
   *
   * Role: `admin`.
   */
  follow(params: models.FollowRequest = {}, options?: RequestOptions): Promise<models.Followed> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/template/follow", body: params }, options);
  }

  /**
   * Stop following the template, or decline an offer. The configuration stays, and rollouts leave it alone.
   *
   * Role: `admin`.
   */
  stop(options?: RequestOptions): Promise<models.Following> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenant/template/stop" }, options);
  }
}

export class TenantsResource extends Resource {
  /**
   * List tenants. The operator sees a tenant's name and limits, but none of the tenant's data. A URL takes an id or a slug.
   *
   * Role: `operator`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only tenants whose slug or name contains this text, in any case. */
      q?: string;
      /** Only the tenant with this slug. */
      slug?: string;
      /** `true` lists only suspended tenants. */
      suspended?: boolean;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.OperatorTenant> {
    return this.transport.page({ method: "GET", path: "/v1/tenants", query: params }, options);
  }

  /**
   * Create a tenant and its first member. The response contains that member's API key and invite token.
   *
   * Role: `operator`.
   */
  create(params: models.OperatorTenantRequest, options?: RequestOptions): Promise<models.NewTenant> {
    return this.transport.fetch({ method: "POST", path: "/v1/tenants", body: params, hasSecret: true }, options);
  }

  /**
   * Get a tenant. The operator sees a tenant's name and limits, but none of the tenant's data. A URL takes an id or a slug.
   *
   * Role: `operator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.OperatorTenant> {
    return this.transport.fetch({ method: "GET", path: `/v1/tenants/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a tenant's name, limits, allowed networks, model providers or spending ceiling.
   *
   * Role: `operator`.
   */
  update(
    id: string,
    params: models.PatchedOperatorTenantChangeRequest = {},
    options?: RequestOptions,
  ): Promise<models.OperatorTenant> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/tenants/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Permanently delete a tenant and all of its data, including the audit log.
   *
   * Every API key of the tenant stops working and every call is held at once. When the calls in progress have
   * finished, all files and rows are removed. The tenant's figures stay in `GET /v1/operator/usage`. A legal hold on
   * the tenant or on any run prevents deletion.
   *
   * Role: `operator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/tenants/${encodeSegment(id)}` }, options);
  }

  /**
   * Invite a new admin to a tenant that is locked out.
   *
   * The invite is in the tenant's audit log. The tenant's admins get a notice by email and in chat, and see a
   * banner in the console. Whoever accepts the invite can do everything that an admin can.
   *
   * Role: `operator`.
   */
  inviteAdmin(id: string, params: models.InviteAdminRequest, options?: RequestOptions): Promise<models.InvitedAdmin> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tenants/${encodeSegment(id)}/invite-admin`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Let a tenant send calls again after a database restore.
   *
   * Check first: a call that was unsent when the backup was taken may have been sent after the backup.
   *
   * Role: `operator`.
   */
  release(id: string, options?: RequestOptions): Promise<models.OperatorTenant> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tenants/${encodeSegment(id)}/release`, hasSecret: true },
      options,
    );
  }

  /**
   * Suspend a tenant. Its runs pause, and its keys, sign-ins and triggers get 403 `suspended`.
   *
   * No call to a tool or a model starts after the response. A call that was already sent can still report its
   * result. Nothing is deleted, but approvals still expire. The tenant's admins get a notice, and cannot end the
   * suspension.
   *
   * Role: `operator`.
   */
  suspend(
    id: string,
    params: models.OperatorReasonRequest = {},
    options?: RequestOptions,
  ): Promise<models.OperatorTenant> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tenants/${encodeSegment(id)}/suspend`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Offer a template to a tenant that has none, or give a following tenant `variables` and `credentials`.
   *
   * An offer changes nothing until the tenant's admin accepts it. A changed variable takes effect at once, and
   * variables that you leave out keep their values. You can replace only the credentials that you gave. To move a
   * tool to another origin, send its variable and its credential together.
   *
   * Role: `operator`.
   */
  setTemplate(
    id: string,
    params: models.TenantTemplateRequest = {},
    options?: RequestOptions,
  ): Promise<models.OperatorTenant> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tenants/${encodeSegment(id)}/template`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Take a tenant off its template, or withdraw an offer. The tenant keeps its configuration.
   *
   * Role: `operator`.
   */
  detachTemplate(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/tenants/${encodeSegment(id)}/template` }, options);
  }

  /**
   * End a tenant's suspension. Its keys work again, and its runs continue unless the tenant has paused them.
   *
   * Role: `operator`.
   */
  unsuspend(id: string, options?: RequestOptions): Promise<models.OperatorTenant> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tenants/${encodeSegment(id)}/unsuspend`, hasSecret: true },
      options,
    );
  }
}

export class ThreadsResource extends Resource {
  /**
   * Get a thread's conversation over all its runs, and who has it now.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(
    key: string,
    params: {
      /** The `earlier` of the page that you have read. */
      before?: string;
    } = {},
    options?: RequestOptions,
  ): Promise<models.Conversation> {
    return this.transport.fetch({ method: "GET", path: `/v1/threads/${encodeSegment(key)}`, query: params }, options);
  }

  /**
   * Hand a conversation back to the agent, which reads the customer's messages, the replies and the note.
   *
   * A stopped run resumes. If the thread's last run has ended, the agent waits for the customer's next message.
   * Whoever hands back can no longer `review` the thread's calls.
   *
   * Role: `integrator` or `reviewer`.
   */
  handBack(key: string, params: models.HandBackRequest = {}, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/threads/${encodeSegment(key)}/hand-back`, body: params },
      options,
    );
  }

  /**
   * Reply to the customer, in a conversation that you have taken over.
   *
   * If the run is `needs_human`, replying takes the conversation over. Whoever replies can no longer `review` the
   * thread's calls.
   *
   * Role: `integrator` or `reviewer`.
   */
  addReply(key: string, params: models.ReplyToCustomerRequest, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/threads/${encodeSegment(key)}/replies`, body: params },
      options,
    );
  }

  /**
   * Stream a thread to an end customer's browser, as server-sent events.
   *
   * This route takes a stream token in place of an API key, and accepts requests from any origin. The events are
   * those of `GET /v1/runs/{id}/stream` for each run in turn, except for `model.delta`. The stream stays open
   * between runs, until the token expires. To go on with a new token, give the last `id` as `after`.
   *
   * Role: `customer`.
   */
  stream(
    key: string,
    params: {
      /** Start after the event or the conversation's entry with this `id`. `Last-Event-ID` overrides this. */
      after?: string;
      /** A token from the `stream-token` route of the same run or thread. */
      token: string;
    },
    options?: RequestOptions,
  ): AsyncGenerator<StreamEvent> {
    return this.transport.follow(
      { method: "GET", path: `/v1/threads/${encodeSegment(key)}/stream`, query: params, needsKey: false },
      { ...options, after: null },
    );
  }

  /**
   * Create a short-lived token that lets an end customer's browser follow a thread, over all its runs.
   *
   * The thread must have a run already. The token works only while the API key that created it is valid. It
   * travels in the URL's query string, so keep query strings out of your proxy's logs.
   *
   * Role: `integrator`.
   */
  streamToken(
    key: string,
    params: models.NewStreamTokenRequest = {},
    options?: RequestOptions,
  ): Promise<models.StreamToken> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/threads/${encodeSegment(key)}/stream-token`, body: params, hasSecret: true },
      options,
    );
  }

  /**
   * Take a conversation over from the agent, until you hand it back or close its inbox item.
   *
   * Meanwhile the model is not asked, and a reply that it was writing is discarded. The customer's messages are
   * accepted and kept. Calls that the agent has already made go on: an approval stays open, and an approved call
   * is sent. The response is a 409 if someone else has the conversation.
   *
   * Role: `integrator` or `reviewer`.
   */
  takeOver(key: string, options?: RequestOptions): Promise<models.Conversation> {
    return this.transport.fetch({ method: "POST", path: `/v1/threads/${encodeSegment(key)}/take-over` }, options);
  }
}

export class ToolAccessResource extends Resource {
  /**
   * List each tool with the agents that may call it, and the gate that each agent's calls would get.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists only built-in tools, and `false` leaves built-in tools out. */
      builtin?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ToolAccess> {
    return this.transport.page({ method: "GET", path: "/v1/tool-access", query: params }, options);
  }
}

export class ToolCallsResource extends Resource {
  /**
   * List tool calls. A tool call records what an agent requested, the gate's verdict and the result.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** `true` lists only the calls that have a `conflict`. */
      conflicted?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with all of these words or identifiers, in any case, in the tool's name, the arguments or the result, or in the run's metadata, context or thread. Exact matches come first, and then the newest. */
      q?: string;
      /** Only calls of the run with this id. Calls of eval trials are hidden unless you give `run`. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only calls with this status.
       *
       */
      status?:
        | "cancelled"
        | "denied"
        | "executing"
        | "expired"
        | "failed"
        | "outcome_unknown"
        | "pending"
        | "proposed"
        | "rejected"
        | "succeeded"
        | "superseded"
        | "waiting_for_approval";
      /** Filter by the tool's id or name. */
      tool?: string;
      /** `true` lists only the writes that were sent without an approval. */
      unasked?: boolean;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ToolCall> {
    return this.transport.page({ method: "GET", path: "/v1/tool-calls", query: params }, options);
  }

  /**
   * Get a tool call. A tool call records what an agent requested, the gate's verdict and the result.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.ToolCall> {
    return this.transport.fetch({ method: "GET", path: `/v1/tool-calls/${encodeSegment(id)}` }, options);
  }

  /**
   * Get the evidence for one tool call. The format is that of a run's evidence, limited to this call.
   *
   * Role: `auditor`.
   */
  evidence(id: string, options?: RequestOptions): Promise<models.Evidence> {
    return this.transport.fetch({ method: "GET", path: `/v1/tool-calls/${encodeSegment(id)}/evidence` }, options);
  }

  /**
   * Record whether a call that is `outcome_unknown` took effect.
   *
   * Check the other system first. Only a person can resolve a call. A run that stopped for the call continues
   * once none of its calls has an unknown outcome.
   *
   * Role: `reviewer`.
   */
  resolve(id: string, params: models.ResolveCallRequest, options?: RequestOptions): Promise<models.ToolCall> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-calls/${encodeSegment(id)}/resolve`, body: params },
      options,
    );
  }

  /**
   * Report the result of a call that your service has claimed. A second or late result is recorded too.
   *
   * Role: `admin` or `tool_runner`.
   */
  result(id: string, params: models.ReportRequest = {}, options?: RequestOptions): Promise<models.Receipt> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-calls/${encodeSegment(id)}/result`, body: params },
      options,
    );
  }

  /**
   * Undo one successful write by calling its tool's `undo`.
   *
   * The response is a new run with no model, or a 409 that says why the call cannot be undone. The undo call
   * passes the gate as the same agent, so it needs a grant and may wait for approval. The tool's current `undo`
   * is used, so you can add an `undo` after the write was made. If the original run continues, its agent is told
   * about the undo.
   *
   * Role: `integrator`.
   */
  undo(id: string, options?: RequestOptions): Promise<models.Run> {
    return this.transport.fetch({ method: "POST", path: `/v1/tool-calls/${encodeSegment(id)}/undo` }, options);
  }

  /**
   * Claim the oldest calls that the gate has cleared for these `client` tools, waiting up to `wait` seconds.
   *
   * Each call goes to exactly one claimant, and the gate is asked again at that moment. Run the call, and post its
   * result before `deadline_at`. If the response is lost, send the request again with the same `Idempotency-Key`
   * to get the same calls.
   *
   * Role: `admin` or `tool_runner`.
   */
  claim(
    params: models.ClaimRequest & {
      /** The maximum number of seconds to wait before responding. */
      wait?: number;
    },
    options?: RequestOptions,
  ): Promise<models.ClaimedCalls> {
    const { wait, ...body } = params;
    return this.transport.fetch({ method: "POST", path: "/v1/tool-calls/claim", query: { wait }, body }, options);
  }
}

export class ToolSourcesResource extends Resource {
  /**
   * List tool sources. A tool source is an MCP server or an OpenAPI document that tools are imported from.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ToolSource> {
    return this.transport.page({ method: "GET", path: "/v1/tool-sources", query: params }, options);
  }

  /**
   * Add an MCP server or an OpenAPI document, and import its tools.
   *
   * No agent has a grant for an imported tool, and the tool counts as a high-risk write until an admin accepts
   * it. A tool keeps the name that the source gives it. If that name is taken or reserved, the source's name is
   * added as a prefix. A secret of 12 characters or more is redacted from the imported definitions.
   *
   * An OpenAPI import leaves out `readOnly` fields, parameters that carry a credential, and headers that could
   * redirect a request. Retinue fills in an idempotency key itself, and reads `oneOf` as `anyOf`.
   *
   * References may be circular, but a reference to another document is never followed. A tool includes the
   * schemas up to six references away from its arguments. If those schemas are too large, their descriptions are
   * dropped, and then the most distant schemas. Retinue does not validate against a dropped schema, or against a
   * keyword that it cannot read.
   *
   * Role: `admin`.
   */
  create(params: models.ToolSourceRequest, options?: RequestOptions): Promise<models.ToolSource> {
    return this.transport.fetch({ method: "POST", path: "/v1/tool-sources", body: params }, options);
  }

  /**
   * Get a tool source. A tool source is an MCP server or an OpenAPI document that tools are imported from.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.ToolSource> {
    return this.transport.fetch({ method: "GET", path: `/v1/tool-sources/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a tool source, for example with a new `document`, and sync it. Changes wait to be accepted.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedToolSourceRequest = {},
    options?: RequestOptions,
  ): Promise<models.ToolSource> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/tool-sources/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a tool source and all of its tools. Returns 409 `in_use` if any of those tools is in
   * use, under the same rules as for deleting a tool.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/tool-sources/${encodeSegment(id)}` }, options);
  }

  /**
   * Claim the oldest cleared calls to a `client` source's tools, waiting up to `wait` seconds.
   *
   * The source counts as connected for `wait` seconds and ten more, or until this request is broken off. Otherwise
   * this route works as `POST /v1/tool-calls/claim` does. Returns 409 if the source has been connected again since
   * `connection_id` was given out.
   *
   * Role: `admin` or `tool_runner`.
   */
  claim(
    id: string,
    params: models.ConnectedClaimRequest & {
      /** The maximum number of seconds to wait before responding. */
      wait?: number;
    },
    options?: RequestOptions,
  ): Promise<models.ConnectedCalls> {
    const { wait, ...body } = params;
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-sources/${encodeSegment(id)}/claim`, query: { wait }, body },
      options,
    );
  }

  /**
   * Offer the tools of a local MCP server, as `retinue connect` does when it starts.
   *
   * If no source has this name, a `client` source is created, with you as its `runner`. As with any source, new and
   * changed tools wait for an admin to accept them, and no agent has a grant for them. Returns 409 while the
   * source is connected.
   *
   * Role: `admin` or `tool_runner`.
   */
  connect(id: string, params: models.OfferedToolsRequest, options?: RequestOptions): Promise<models.Connected> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-sources/${encodeSegment(id)}/connect`, body: params },
      options,
    );
  }

  /**
   * Report the MCP server's response to a call that you have claimed. A late response is recorded too.
   *
   * Role: `admin` or `tool_runner`.
   */
  result(id: string, params: models.ConnectedResultRequest, options?: RequestOptions): Promise<models.Receipt> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-sources/${encodeSegment(id)}/result`, body: params },
      options,
    );
  }

  /**
   * Read a tool source again. New, changed and removed tools wait for an admin to accept them.
   *
   * `GET /v1/tools?pending=true` lists those tools. Your own edits to a tool stay until the source changes the
   * same part, such as the description. A tool whose operation is skipped does not change. A tool that you
   * deleted comes back as `new`.
   *
   * Role: `admin`.
   */
  sync(id: string, params: models.SyncRequest = {}, options?: RequestOptions): Promise<models.ToolSource> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tool-sources/${encodeSegment(id)}/sync`, body: params },
      options,
    );
  }
}

export class ToolsResource extends Resource {
  /**
   * List tools. A tool is an HTTP endpoint, an MCP tool or a built-in that agents can be granted.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /**
       * Only reads, or only writes. Until a tool is accepted, its suggested access counts.
       *
       */
      access?: "read" | "write";
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** Lists the tools of this built-in, such as `files`. Without this parameter, built-in tools are left out, unless `ids` names them. */
      builtin?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /**
       * Only tools with this HTTP method.
       *
       */
      method?: "DELETE" | "GET" | "HEAD" | "OPTIONS" | "PATCH" | "POST" | "PUT";
      /** Only items with exactly this name. */
      name?: string;
      /** Only tools whose name fits this pattern, such as `issue*`. */
      name_pattern?: string;
      /** `true` lists the tools that have a change waiting for an admin to accept it. */
      pending?: boolean;
      /**
       * Only tools with this risk.
       *
       */
      risk?: "high" | "low" | "medium";
      /** Filter by the tool source's id or name. */
      source?: string;
      /** Only imported tools with this tag. */
      tag?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Tool> {
    return this.transport.page({ method: "GET", path: "/v1/tools", query: params }, options);
  }

  /**
   * Register a tool that calls an HTTP endpoint or an MCP server. No agent can call the tool
   * without a grant.
   *
   * Role: `admin`.
   */
  create(params: models.ToolRequest, options?: RequestOptions): Promise<models.AdvisedTool> {
    return this.transport.fetch({ method: "POST", path: "/v1/tools", body: params }, options);
  }

  /**
   * Get a tool. A tool is an HTTP endpoint, an MCP tool or a built-in that agents can be granted.
   *
   * Role: `admin` or `auditor`.
   */
  get(id: string, options?: RequestOptions): Promise<models.AdvisedTool> {
    return this.transport.fetch({ method: "GET", path: `/v1/tools/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a tool. A change to the definition creates a version, and runs keep the version
   * that they started with. Changes to `risk`, `side_effects`, `verifier`, `destinations` and
   * `untrusted_output` apply to runs in progress. If `http` or `mcp` has changed too, a run on the old version
   * gets the stricter of the old and new effects. Sending `side_effects` accepts a newly imported tool.
   *
   * Returns 409 if the new schema drops an argument that a rule reads, or if a rule depends on the old
   * `tool.name`. To rename an argument, change the tool and its rules in one manifest.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedToolRequest = {}, options?: RequestOptions): Promise<models.AdvisedTool> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/tools/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a tool, and its grants that have no terms. To stop calls at once, pause the tool
   * instead.
   *
   * Returns 409 `in_use` while the tool is used by a policy, a cap, a grant with terms, an agent's
   * `pinned_tools`, or another tool's `preview`, `reconcile`, `undo` or `fallback`. A call to the tool whose
   * outcome is unknown also blocks the delete.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/tools/${encodeSegment(id)}` }, options);
  }

  /**
   * Accept the `pending` change of an imported tool. If the source has removed the tool, the tool is deleted.
   *
   * The tool gets the suggested risk and side effects, unless you give your own. A changed suggestion never
   * lowers the risk or side effects that were accepted earlier. Returns 409 if the change would move an argument
   * that a grant binds, or if a removed tool is still in use.
   *
   * Role: `admin`.
   */
  accept(id: string, params: models.AcceptRequest = {}, options?: RequestOptions): Promise<models.Tool> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tools/${encodeSegment(id)}/accept`, body: params },
      options,
    );
  }

  /**
   * Pause this agent, tool or tenant. None of its calls starts after the response, including approved calls and
   * retries, but calls that are already executing finish. A paused agent or tenant makes no model calls either.
   * New runs and decisions are still accepted, and approvals still expire.
   *
   * Role: `admin`.
   */
  pause(id: string, params: models.PauseRequest = {}, options?: RequestOptions): Promise<models.Tool> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/tools/${encodeSegment(id)}/pause`, body: params },
      options,
    );
  }

  /**
   * End the pause of this agent, tool or tenant. Runs that were `paused` because of it continue automatically.
   *
   * Role: `admin`.
   */
  resume(id: string, options?: RequestOptions): Promise<models.Tool> {
    return this.transport.fetch({ method: "POST", path: `/v1/tools/${encodeSegment(id)}/resume` }, options);
  }

  /**
   * Call a read tool once, and return the result that a model would get.
   *
   * The call does not pass the gate, and is recorded in the audit log. Writes cannot be tried.
   *
   * Role: `admin`.
   */
  tryOut(id: string, params: models.TryRequest = {}, options?: RequestOptions): Promise<models.Tried> {
    return this.transport.fetch({ method: "POST", path: `/v1/tools/${encodeSegment(id)}/try`, body: params }, options);
  }

  /**
   * List a tool's versions, newest first.
   *
   * Role: `admin` or `auditor`.
   */
  versions(
    id: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.ToolVersion> {
    return this.transport.page(
      { method: "GET", path: `/v1/tools/${encodeSegment(id)}/versions`, query: params },
      options,
    );
  }

  /**
   * Accept the pending changes of several tools, or of a whole source. If one is refused, none is accepted.
   *
   * Role: `admin`.
   */
  acceptMany(params: models.AcceptManyRequest = {}, options?: RequestOptions): Promise<models.Accepted> {
    return this.transport.fetch({ method: "POST", path: "/v1/tools/bulk/accept", body: params }, options);
  }
}

export class TriggerEventsResource extends Resource {
  /**
   * List trigger events. A trigger event is an event that passed a trigger's signature check. An event that reached no run is kept for 7
   * days, or for the tenant's `retention_days` if that is shorter.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only the events that reached the run with this id. */
      run?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /**
       * Only events with this status.
       *
       */
      status?: "failed" | "ignored" | "joined" | "started";
      /** Filter by the trigger's id or name. */
      trigger?: string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.TriggerEvent> {
    return this.transport.page({ method: "GET", path: "/v1/trigger-events", query: params }, options);
  }

  /**
   * Get a trigger event. A trigger event is an event that passed a trigger's signature check. An event that reached no run is kept for 7
   * days, or for the tenant's `retention_days` if that is shorter.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.TriggerEventWithBody> {
    return this.transport.fetch({ method: "GET", path: `/v1/trigger-events/${encodeSegment(id)}` }, options);
  }

  /**
   * Try an `ignored` or `failed` event again, after you have changed its trigger.
   *
   * Role: `admin` or `integrator`.
   */
  retry(id: string, options?: RequestOptions): Promise<models.TriggerEvent> {
    return this.transport.fetch({ method: "POST", path: `/v1/trigger-events/${encodeSegment(id)}/retry` }, options);
  }
}

export class TriggersResource extends Resource {
  /**
   * Post an event, as JSON or a form, to a trigger's `url`. The request needs the sender's signature, and no key.
   *
   * Every event with a good signature gets a 200, so that the sender does not give up on the URL. `status` says what
   * came of the event. A redelivery starts nothing again, and gets the same `id`.
   *
   * Role: `sender`.
   */
  receive(address: string, content: BodyInit, options?: RequestOptions): Promise<models.TriggerReceipt> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/inbound/${encodeSegment(address)}`, content, needsKey: false },
      options,
    );
  }

  /**
   * List triggers. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Trigger> {
    return this.transport.page({ method: "GET", path: "/v1/triggers", query: params }, options);
  }

  /**
   * Create a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.
   *
   * Role: `admin` or `integrator`.
   */
  create(params: models.TriggerRequest, options?: RequestOptions): Promise<models.Trigger> {
    return this.transport.fetch({ method: "POST", path: "/v1/triggers", body: params }, options);
  }

  /**
   * Get a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.
   *
   * Role: `admin` or `auditor` or `integrator`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Trigger> {
    return this.transport.fetch({ method: "GET", path: `/v1/triggers/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.
   *
   * Role: `admin` or `integrator`.
   */
  update(id: string, params: models.PatchedTriggerRequest = {}, options?: RequestOptions): Promise<models.Trigger> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/triggers/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a trigger. A trigger starts a run, or sends a message to a thread, when another system posts a signed event to its `url`.
   *
   * Role: `admin` or `integrator`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/triggers/${encodeSegment(id)}` }, options);
  }
}

export class UsageResource extends Resource {
  /**
   * Get total runs, tokens and cost, by day, month, agent, model, phase, end user or provider.
   *
   * A model call counts on the day, in UTC, on which it began. It appears once it has ended.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    params: {
      /** Filter by the agent's id or name. */
      agent?: string;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /**
       * `csv` downloads every row as a spreadsheet, and takes no `limit` or `cursor`.
       *
       */
      format?: "csv" | "json";
      /** How to group the totals: one or more of `day`, `month`, `agent`, `model`, `phase`, `user`, `provider`, separated by commas. The default is `day`. */
      group_by?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Filter by the model provider's id or name. */
      provider?: string;
      /** Only items created at or after this RFC 3339 time, such as `2026-12-01T00:00:00Z`. */
      since?: Date | string;
      /** Only items created before this RFC 3339 time. */
      until?: Date | string;
      /** Only the usage of this end user, including that of erased runs. */
      user?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.UsageRow> {
    return this.transport.page({ method: "GET", path: "/v1/usage", query: params }, options);
  }
}

export class WebhooksResource extends Resource {
  /**
   * List webhooks. A webhook receives audit events, or chat notices about inbox items.
   *
   * Role: `admin`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /**
       * Only webhooks with this format.
       *
       */
      format?: "slack" | "slack_app" | "standard";
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Webhook> {
    return this.transport.page({ method: "GET", path: "/v1/webhooks", query: params }, options);
  }

  /**
   * Create a webhook that receives audit events or chat notices. A tenant can have 20 webhooks.
   *
   * Each matching event is posted after it is sealed, as a `TypedEvent` with its run's `metadata` and `thread`, and
   * is signed according to Standard Webhooks. Events of eval trials are not posted. Delivery is at least once and
   * in no guaranteed order: use `webhook-id` to drop duplicates, and `sequence` to order a run's events.
   *
   * A delivery that gets no 2xx response within 15 seconds is retried, for ten attempts over about a day. A
   * failure with `Retry-After` delays all of the webhook's deliveries for that long, up to an hour. A 429
   * without `Retry-After` delays them until the refused delivery's next attempt. A 410 disables the webhook.
   *
   * Role: `admin`.
   */
  create(params: models.WebhookCreationRequest = {}, options?: RequestOptions): Promise<models.NewWebhook> {
    return this.transport.fetch({ method: "POST", path: "/v1/webhooks", body: params, hasSecret: true }, options);
  }

  /**
   * Get a webhook. A webhook receives audit events, or chat notices about inbox items.
   *
   * Role: `admin`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Webhook> {
    return this.transport.fetch({ method: "GET", path: `/v1/webhooks/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a webhook. A webhook receives audit events, or chat notices about inbox items.
   *
   * Role: `admin`.
   */
  update(
    id: string,
    params: models.PatchedWebhookChangeRequest = {},
    options?: RequestOptions,
  ): Promise<models.Webhook> {
    return this.transport.fetch({ method: "PATCH", path: `/v1/webhooks/${encodeSegment(id)}`, body: params }, options);
  }

  /**
   * Delete a webhook. Its pending deliveries are skipped.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/webhooks/${encodeSegment(id)}` }, options);
  }

  /**
   * Give a webhook a new signing secret. During the overlap, each delivery has a signature for each secret.
   *
   * Role: `admin`.
   */
  rotateSecret(id: string, params: models.RotationRequest = {}, options?: RequestOptions): Promise<models.Rotated> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/webhooks/${encodeSegment(id)}/rotate-secret`, body: params, hasSecret: true },
      options,
    );
  }
}

export class WorkspaceGrantsResource extends Resource {
  /**
   * List workspace grants. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
   * once, including to runs in progress.
   *
   * Role: `admin` or `auditor`.
   */
  list(
    workspace: string,
    params: {
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** The maximum number of items on a page. */
      limit?: number;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.WorkspaceGrant> {
    return this.transport.page(
      { method: "GET", path: `/v1/workspaces/${encodeSegment(workspace)}/grants`, query: params },
      options,
    );
  }

  /**
   * Let an agent, a member or a group read or write the files under a prefix.
   *
   * Admins need no grant. A run that another agent started has only the access that both agents have.
   *
   * Role: `admin`.
   */
  create(
    workspace: string,
    params: models.NewWorkspaceGrantRequest,
    options?: RequestOptions,
  ): Promise<models.WorkspaceGrant> {
    return this.transport.fetch(
      { method: "POST", path: `/v1/workspaces/${encodeSegment(workspace)}/grants`, body: params },
      options,
    );
  }

  /**
   * Get a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
   * once, including to runs in progress.
   *
   * Role: `admin` or `auditor`.
   */
  get(workspace: string, id: string, options?: RequestOptions): Promise<models.WorkspaceGrant> {
    return this.transport.fetch(
      { method: "GET", path: `/v1/workspaces/${encodeSegment(workspace)}/grants/${encodeSegment(id)}` },
      options,
    );
  }

  /**
   * Update a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
   * once, including to runs in progress.
   *
   * Role: `admin`.
   */
  update(
    workspace: string,
    id: string,
    params: models.PatchedAccessRequest = {},
    options?: RequestOptions,
  ): Promise<models.WorkspaceGrant> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/workspaces/${encodeSegment(workspace)}/grants/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a workspace grant. A workspace grant lets an agent, a member or a group read or write the files under a prefix. Changes apply at
   * once, including to runs in progress.
   *
   * Role: `admin`.
   */
  delete(workspace: string, id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch(
      { method: "DELETE", path: `/v1/workspaces/${encodeSegment(workspace)}/grants/${encodeSegment(id)}` },
      options,
    );
  }
}

export class WorkspacesResource extends Resource {
  /**
   * List workspaces. A workspace holds files that people and agents share. An admin sees every workspace, and other members see
   * the workspaces in which they have a grant. Runs' own workspaces are read-only, and are not listed.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  list(
    params: {
      /** `true` lists deleted items instead of existing items. */
      archived?: boolean;
      /** The `next_cursor` from the previous page. Leave this out for the first page. */
      cursor?: string;
      /** Only items with these ids, separated by commas. */
      ids?: string;
      /** The maximum number of items on a page. */
      limit?: number;
      /** Only items whose metadata contains this JSON object, such as `{"ticket":"T-7"}`. */
      metadata?: Record<string, unknown> | string;
      /** Only items with exactly this name. */
      name?: string;
    } = {},
    options?: RequestOptions,
  ): Paginator<models.Workspace> {
    return this.transport.page({ method: "GET", path: "/v1/workspaces", query: params }, options);
  }

  /**
   * Create a workspace for files that people and agents share. Everyone except admins needs a grant
   * to use it.
   *
   * Role: `admin`.
   */
  create(params: models.WorkspaceRequest, options?: RequestOptions): Promise<models.Workspace> {
    return this.transport.fetch({ method: "POST", path: "/v1/workspaces", body: params }, options);
  }

  /**
   * Get a workspace. A workspace holds files that people and agents share. An admin sees every workspace, and other members see
   * the workspaces in which they have a grant. Runs' own workspaces are read-only, and are not listed.
   *
   * Role: `admin` or `auditor` or `integrator` or `reviewer`.
   */
  get(id: string, options?: RequestOptions): Promise<models.Workspace> {
    return this.transport.fetch({ method: "GET", path: `/v1/workspaces/${encodeSegment(id)}` }, options);
  }

  /**
   * Update a workspace's name or metadata. Renaming changes the paths that agents use.
   *
   * Role: `admin`.
   */
  update(id: string, params: models.PatchedWorkspaceRequest = {}, options?: RequestOptions): Promise<models.Workspace> {
    return this.transport.fetch(
      { method: "PATCH", path: `/v1/workspaces/${encodeSegment(id)}`, body: params },
      options,
    );
  }

  /**
   * Delete a workspace. Its files stay in storage until you erase them. Returns 409 `in_use` while
   * an agent has a grant in the workspace.
   *
   * Role: `admin`.
   */
  delete(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.fetch({ method: "DELETE", path: `/v1/workspaces/${encodeSegment(id)}` }, options);
  }
}

export class Resources {
  readonly activity: ActivityResource;
  readonly agents: AgentsResource;
  readonly apiKeys: ApiKeysResource;
  readonly approvals: ApprovalsResource;
  readonly auditEvents: AuditEventsResource;
  readonly auditKeys: AuditKeysResource;
  readonly auditSeal: AuditSealResource;
  readonly batches: BatchesResource;
  readonly callbacks: CallbacksResource;
  readonly caps: CapsResource;
  readonly connections: ConnectionsResource;
  readonly credentials: CredentialsResource;
  readonly customer: CustomerResource;
  readonly deliveries: DeliveriesResource;
  readonly digest: DigestResource;
  readonly evalCases: EvalCasesResource;
  readonly evalRuns: EvalRunsResource;
  readonly evalSets: EvalSetsResource;
  readonly evaluations: EvaluationsResource;
  readonly files: FilesResource;
  readonly gatewayCalls: GatewayCallsResource;
  readonly gatewayTools: GatewayToolsResource;
  readonly grants: GrantsResource;
  readonly identityProviders: IdentityProvidersResource;
  readonly inbox: InboxResource;
  readonly insights: InsightsResource;
  readonly invites: InvitesResource;
  readonly manifest: ManifestResource;
  readonly me: MeResource;
  readonly memberNames: MemberNamesResource;
  readonly members: MembersResource;
  readonly memories: MemoriesResource;
  readonly modelProviders: ModelProvidersResource;
  readonly oauthApps: OauthAppsResource;
  readonly operatorHealth: OperatorHealthResource;
  readonly operatorModelProviders: OperatorModelProvidersResource;
  readonly operatorUsage: OperatorUsageResource;
  readonly policies: PoliciesResource;
  readonly prompts: PromptsResource;
  readonly rollouts: RolloutsResource;
  readonly rubrics: RubricsResource;
  readonly rules: RulesResource;
  readonly runs: RunsResource;
  readonly sample: SampleResource;
  readonly schedules: SchedulesResource;
  readonly slack: SlackResource;
  readonly slackLinks: SlackLinksResource;
  readonly templateRollouts: TemplateRolloutsResource;
  readonly templates: TemplatesResource;
  readonly tenant: TenantResource;
  readonly tenantTemplate: TenantTemplateResource;
  readonly tenants: TenantsResource;
  readonly threads: ThreadsResource;
  readonly toolAccess: ToolAccessResource;
  readonly toolCalls: ToolCallsResource;
  readonly toolSources: ToolSourcesResource;
  readonly tools: ToolsResource;
  readonly triggerEvents: TriggerEventsResource;
  readonly triggers: TriggersResource;
  readonly usage: UsageResource;
  readonly webhooks: WebhooksResource;
  readonly workspaceGrants: WorkspaceGrantsResource;
  readonly workspaces: WorkspacesResource;

  constructor(transport: Transport) {
    this.activity = new ActivityResource(transport);
    this.agents = new AgentsResource(transport);
    this.apiKeys = new ApiKeysResource(transport);
    this.approvals = new ApprovalsResource(transport);
    this.auditEvents = new AuditEventsResource(transport);
    this.auditKeys = new AuditKeysResource(transport);
    this.auditSeal = new AuditSealResource(transport);
    this.batches = new BatchesResource(transport);
    this.callbacks = new CallbacksResource(transport);
    this.caps = new CapsResource(transport);
    this.connections = new ConnectionsResource(transport);
    this.credentials = new CredentialsResource(transport);
    this.customer = new CustomerResource(transport);
    this.deliveries = new DeliveriesResource(transport);
    this.digest = new DigestResource(transport);
    this.evalCases = new EvalCasesResource(transport);
    this.evalRuns = new EvalRunsResource(transport);
    this.evalSets = new EvalSetsResource(transport);
    this.evaluations = new EvaluationsResource(transport);
    this.files = new FilesResource(transport);
    this.gatewayCalls = new GatewayCallsResource(transport);
    this.gatewayTools = new GatewayToolsResource(transport);
    this.grants = new GrantsResource(transport);
    this.identityProviders = new IdentityProvidersResource(transport);
    this.inbox = new InboxResource(transport);
    this.insights = new InsightsResource(transport);
    this.invites = new InvitesResource(transport);
    this.manifest = new ManifestResource(transport);
    this.me = new MeResource(transport);
    this.memberNames = new MemberNamesResource(transport);
    this.members = new MembersResource(transport);
    this.memories = new MemoriesResource(transport);
    this.modelProviders = new ModelProvidersResource(transport);
    this.oauthApps = new OauthAppsResource(transport);
    this.operatorHealth = new OperatorHealthResource(transport);
    this.operatorModelProviders = new OperatorModelProvidersResource(transport);
    this.operatorUsage = new OperatorUsageResource(transport);
    this.policies = new PoliciesResource(transport);
    this.prompts = new PromptsResource(transport);
    this.rollouts = new RolloutsResource(transport);
    this.rubrics = new RubricsResource(transport);
    this.rules = new RulesResource(transport);
    this.runs = new RunsResource(transport);
    this.sample = new SampleResource(transport);
    this.schedules = new SchedulesResource(transport);
    this.slack = new SlackResource(transport);
    this.slackLinks = new SlackLinksResource(transport);
    this.templateRollouts = new TemplateRolloutsResource(transport);
    this.templates = new TemplatesResource(transport);
    this.tenant = new TenantResource(transport);
    this.tenantTemplate = new TenantTemplateResource(transport);
    this.tenants = new TenantsResource(transport);
    this.threads = new ThreadsResource(transport);
    this.toolAccess = new ToolAccessResource(transport);
    this.toolCalls = new ToolCallsResource(transport);
    this.toolSources = new ToolSourcesResource(transport);
    this.tools = new ToolsResource(transport);
    this.triggerEvents = new TriggerEventsResource(transport);
    this.triggers = new TriggersResource(transport);
    this.usage = new UsageResource(transport);
    this.webhooks = new WebhooksResource(transport);
    this.workspaceGrants = new WorkspaceGrantsResource(transport);
    this.workspaces = new WorkspacesResource(transport);
  }
}

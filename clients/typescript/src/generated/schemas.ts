// `./dev docs` generates this file from docs/openapi.json. Do not edit it.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        AcceptInviteRequest: {
            /** @description The `invite_token` that was created for you. */
            token: string;
            /** @description A console password of 10 to 200 characters. Common passwords are refused. */
            password?: string;
        };
        AcceptManyRequest: {
            /**
             * @description The risk to use instead of the suggested risk.
             * @enum {string}
             */
            risk?: "low" | "medium" | "high";
            /** @description The side effects to use instead of the suggested side effects. */
            side_effects?: components["schemas"]["SideEffectsRequest"];
            /** @description Replaces the tool's `destinations`: further arguments that say where data or money goes. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox. */
            untrusted_output?: boolean;
            /**
             * Format: date-time
             * @description The source's `synced_at` when you reviewed the change. Returns 409 if a later sync changed the tool.
             */
            as_of?: string;
            /** @description The ids or names of the tools to accept. Give either `tools` or `source`. */
            tools?: string[];
            /** @description The id or name of a tool source. Accepts the source's pending tools. */
            source?: string;
            /** @description With `source`: accepts only the tools that this selects. */
            select?: components["schemas"]["NarrowingRequest"];
        };
        AcceptRequest: {
            /**
             * @description The risk to use instead of the suggested risk.
             * @enum {string}
             */
            risk?: "low" | "medium" | "high";
            /** @description The side effects to use instead of the suggested side effects. */
            side_effects?: components["schemas"]["SideEffectsRequest"];
            /** @description Replaces the tool's `destinations`: further arguments that say where data or money goes. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox. */
            untrusted_output?: boolean;
            /**
             * Format: date-time
             * @description The source's `synced_at` when you reviewed the change. Returns 409 if a later sync changed the tool.
             */
            as_of?: string;
        };
        Accepted: {
            /** @description The number of tools that were accepted. */
            accepted: number;
            /** @description The ids of the tools that were accepted. */
            tools: string[];
        };
        Activity: {
            days: components["schemas"]["Day"][];
        };
        Advice: {
            /** @description `no_limits`: the description does not say when not to use the tool. `undescribed_parameters`: some arguments have no description. `near_twin`: another tool has nearly the same name or description. */
            code: string;
            /** @description What to change. */
            detail: string;
        };
        AdvisedTool: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description What the tool does, and when not to use it. The model reads this text. */
            description: string;
            /** @description A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. */
            input_schema: {
                [key: string]: unknown;
            };
            /** @description The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent. */
            file_arguments?: string[];
            http?: components["schemas"]["Http"] | null;
            /** @description The MCP server and tool to call. Give one of `http`, `mcp` and `client`. */
            mcp?: components["schemas"]["McpTool"] | null;
            client?: components["schemas"]["Client"] | null;
            /** @description For a built-in tool, the name of the built-in that it belongs to, such as `files`. */
            readonly builtin: string | null;
            /** @description How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`. */
            risk?: string;
            /** @description What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated. */
            side_effects?: components["schemas"]["SideEffects"];
            /** @description Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not. */
            untrusted_output?: boolean;
            /**
             * Format: double
             * @description How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.
             */
            timeout_seconds?: number;
            /** @description How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`. */
            answers_within_seconds?: number | null;
            /** @description A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50. */
            describe?: string | null;
            preview?: components["schemas"]["Preview"] | null;
            reconcile?: components["schemas"]["Reconcile"] | null;
            /** @description The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made. */
            undo?: components["schemas"]["Companion"] | null;
            verifier?: components["schemas"]["Verifier"] | null;
            /** @description The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect. */
            fallback?: string | null;
            /** @description A note about the cost of a call. The note is added to the description that the model sees. */
            cost_hint?: string | null;
            /** @description For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`. */
            cache_seconds?: number | null;
            /** @description If true, the console's timeline collapses calls to this tool that succeeded without an approval. */
            ephemeral?: boolean;
            /** @description The version number, starting at 1. */
            readonly version: number;
            /**
             * Format: date-time
             * @description When the current pause began. Null if not paused.
             */
            readonly paused_at: string | null;
            /** @description The reason that was given for the current pause. */
            readonly pause_reason: string | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Format: date-time
             * @description Set while the tool's circuit breaker is open, after five calls in a row from at least two runs found the tool down. New calls wait, and one call is let through after this time. A response to that call, or a change to `http` or `mcp`, closes the breaker.
             */
            readonly rested_until: string | null;
            /** @description The tool's tags in its OpenAPI document. */
            readonly tags: string[];
            /** @description The risk and side effects that the source implies. Check them, because a GET can write. GET or `readOnlyHint` suggests a low-risk read, unless the GET's name or description says that it acts. POST, PUT, PATCH or `destructiveHint: false` suggests a medium-risk irreversible write, and anything else a high-risk one. PUT, DELETE, an idempotency key or `idempotentHint` suggests `idempotent`. */
            readonly suggestion: components["schemas"]["Suggestion"] | null;
            /** @description The change from the tool's source that waits for an admin to accept it, if any. */
            readonly pending: components["schemas"]["Pending"] | null;
            /** @description The id of the tool source that the tool was imported from, if any. */
            readonly source: string | null;
            /** @description The arguments in `input_schema`, as rows. */
            readonly arguments: components["schemas"]["Argument"][];
            /** @description Suggestions for making the tool clearer to a model. Advice never blocks a request, and its checks assume English text. */
            readonly advice: components["schemas"]["Advice"][];
            /** @description What may keep the tool from working: its source is a local MCP server that is not connected. */
            readonly warnings: string[];
        };
        Agent: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description What the agent should do, and how. The text goes into the model's system prompt. */
            instructions: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /** @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider. */
            effort?: string | null;
            /** @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting. */
            thinking?: string | null;
            /** @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output. */
            completion?: string;
            /** @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`. */
            on_failure?: string;
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagement"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["Planner"] | null;
            evaluator?: components["schemas"]["Evaluator"] | null;
            /** @description The version number, starting at 1. */
            readonly version: number;
            /**
             * Format: date-time
             * @description When the current pause began. Null if not paused.
             */
            readonly paused_at: string | null;
            /** @description The reason that was given for the current pause. */
            readonly pause_reason: string | null;
            name: string;
            /** @description The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms. */
            tools?: string[];
            /** @description Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs. */
            builtins?: string[];
            /** @description The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts. */
            oversees?: string[];
            /** @description How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction. */
            autonomy?: string;
            autonomy_requires?: components["schemas"]["AutonomyRequires"] | null;
            /** @description The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead. */
            required_eval_set?: string | null;
            /** @description The id of the rollout in progress, if there is one. */
            readonly rollout: string | null;
            /** @description The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer. */
            inbox_group?: string | null;
            /** @description How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day. */
            inbox_due_seconds?: number;
            /** @description How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues. */
            question_expires_in_seconds?: number;
            /** @description A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread. */
            memory_subject?: string | null;
            /** @description Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`. */
            stages?: components["schemas"]["Stage"][];
            limits?: components["schemas"]["Limits"];
            budgets?: components["schemas"]["Budgets"];
            auto_pause?: components["schemas"]["AutoPause"] | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        AgentKeyRequest: {
            name: string;
            /** @description Your own id for the end user, which the key's sessions have. A tool with an `oauth_app` acts in this user's account. */
            user?: string;
            /** @description The task that the key is for. Reviewers and verifiers read it as each session's request. */
            input?: string;
            /** @description A session ends once it has had no open call for this long. The default is 900. */
            idle_seconds?: number;
            /**
             * Format: date-time
             * @description When the key stops working. Its calls that are waiting by then can still be approved and sent.
             */
            expires_at?: string | null;
            /** @description Facts for the rules and bound arguments of every call, such as `{"customer": "C-1"}`. The key's holder cannot change them, and sees only the bound arguments of calls that it claims. */
            context?: {
                [key: string]: unknown;
            };
        };
        AgentRequest: {
            /** @description What the agent should do, and how. The text goes into the model's system prompt. */
            instructions: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /**
             * @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider.
             * @enum {string|null}
             */
            effort?: "low" | "medium" | "high" | "xhigh" | "max" | null;
            /**
             * @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting.
             * @enum {string|null}
             */
            thinking?: "adaptive" | "extended" | "off" | null;
            /**
             * @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output.
             * @enum {string}
             */
            completion?: "explicit" | "end_turn";
            /**
             * @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`.
             * @enum {string}
             */
            on_failure?: "escalate" | "end";
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagementRequest"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["PlannerRequest"] | null;
            evaluator?: components["schemas"]["EvaluatorRequest"] | null;
            name: string;
            /** @description The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms. */
            tools?: string[];
            /** @description Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs. */
            builtins?: ("discovery" | "platform" | "files" | "memory" | "shell")[];
            /** @description The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts. */
            oversees?: string[];
            /**
             * @description How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction.
             * @enum {string}
             */
            autonomy?: "read_only" | "supervised" | "autonomous";
            autonomy_requires?: components["schemas"]["AutonomyRequiresRequest"] | null;
            /** @description The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead. */
            required_eval_set?: string | null;
            /** @description The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer. */
            inbox_group?: string | null;
            /** @description How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day. */
            inbox_due_seconds?: number;
            /** @description How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues. */
            question_expires_in_seconds?: number;
            /** @description A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread. */
            memory_subject?: string | null;
            /** @description Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`. */
            stages?: components["schemas"]["StageRequest"][];
            limits?: components["schemas"]["LimitsRequest"];
            budgets?: components["schemas"]["BudgetsRequest"];
            auto_pause?: components["schemas"]["AutoPauseRequest"] | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        AgentVersion: {
            /** @description What the agent should do, and how. The text goes into the model's system prompt. */
            instructions: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /** @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider. */
            effort?: string | null;
            /** @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting. */
            thinking?: string | null;
            /** @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output. */
            completion?: string;
            /** @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`. */
            on_failure?: string;
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagement"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["Planner"] | null;
            evaluator?: components["schemas"]["Evaluator"] | null;
            /** @description The version number, starting at 1. */
            readonly version: number;
            id: string;
            /** @description The agent's id. */
            readonly agent: string;
            /** @description `live` for the current version, `draft` for a version that has never been live, or `retired` for a former live version. */
            readonly status: string;
            /** Format: date-time */
            created_at: string;
        };
        AlwaysApproved: {
            tool_name: string;
            /** @description The number of calls that were approved. */
            approvals: number;
        };
        ApiKey: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description The id of the member who owns the key. The default is you. An admin can also name a service, but never another person. */
            member?: string;
            /** @description The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's. */
            roles?: string[] | null;
            /** @description The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed. */
            agents?: string[] | null;
            /** @description The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed. */
            tools?: string[] | null;
            /** @description For an agent's key, the agent that the key acts as. */
            readonly agent: string | null;
            /** @description As given for an agent's key. */
            readonly user: string | null;
            /** @description As given for an agent's key. */
            readonly input: string | null;
            /** @description As given for an agent's key. */
            readonly context: {
                [key: string]: unknown;
            } | null;
            /**
             * Format: date-time
             * @description When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it.
             */
            expires_at?: string | null;
            /** @description True for a console session, which lasts 12 hours and works only in the console. */
            readonly is_session: boolean;
            /** @description The last four characters of the secret. */
            readonly last_four: string;
        };
        ApiKeyRequest: {
            name: string;
            /** @description The id of the member who owns the key. The default is you. An admin can also name a service, but never another person. */
            member?: string;
            /** @description The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's. */
            roles?: ("admin" | "integrator" | "reviewer" | "auditor" | "relay" | "tool_runner")[] | null;
            /** @description The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed. */
            agents?: string[] | null;
            /** @description The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed. */
            tools?: string[] | null;
            /**
             * Format: date-time
             * @description When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it.
             */
            expires_at?: string | null;
        };
        Applied: {
            /** @description The resources that were created, updated or deleted, or that would be in a dry run. */
            changes: components["schemas"]["ManifestChange"][];
            /** @description The agent changes that became drafts and are not live, each with the reason. */
            notes: string[];
            /** @description The restrictions that the file omits and that therefore keep their stored values. */
            kept: components["schemas"]["Kept"][];
            /** @description Problems that did not prevent applying the file, such as a policy whose group has no reviewers. */
            warnings: string[];
        };
        Approval: {
            id: string;
            /** @description An approval is `pending` until it has all of its votes, is rejected, expires, is cancelled or is superseded. */
            status: string;
            /** @description A value that changes when `messages` changes. Pass it as `if_revision` when you approve. */
            revision: string;
            /** @description A one-sentence description of the call, from the tool's `describe` if the tool has one. */
            summary: string;
            /** @description The arguments that the reviewer was asked to approve. Edited arguments are in `decisions`. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description Where each of `arguments` came from, by the argument's name. Null if the run was erased, or if the approval was made before Retinue recorded origins. */
            origins: {
                [key: string]: components["schemas"]["Origin"];
            } | null;
            /** @description The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$5.00"}`. */
            readonly amounts: {
                [key: string]: unknown;
            };
            /** @description Who has edited the call, and what they changed, oldest first. This includes earlier approvals of the same call, whose votes no longer count. */
            readonly edits: components["schemas"]["Edit"][];
            /** @description The call's current status. */
            call_status: string;
            /** @description The call in plain words, as it is now after any edit. */
            readonly call_summary: string;
            /** @description What has come of the call so far, in a sentence or two. */
            readonly outcome: string;
            /** @description The files that the call would send. Each is a copy that was made when the agent requested the call. */
            files: components["schemas"]["FileReference"][];
            /** @description The messages that people sent to the run, or to its root run, before the approval was closed. */
            readonly messages: components["schemas"]["Message"][];
            /** @description The agent's explanation for the call. This is the agent's own claim, and may be false. */
            rationale: string | null;
            /** @description The run's `user`. */
            run_user: string | null;
            /** @description `external` if the agent runs outside Retinue, which then has not seen what led to the `rationale`. */
            run_kind: string;
            /** @description The result of the tool's `preview`: facts that Retinue read from the real system. */
            preview: unknown;
            /** @description The fields of `preview` that an `x-money` lists in `preview_fields`, as people read them. */
            readonly preview_amounts: {
                [key: string]: unknown;
            };
            /** @description `confirm` or `review`. */
            gate: string;
            /** @description Why the call waits, in plain sentences for a reviewer. */
            readonly reasons: string[];
            /** @description The rule that decided that the call needs an approval. */
            rule: components["schemas"]["Rule"];
            /** @description Every rule that applied. */
            rules: components["schemas"]["Rule"][];
            /** @description Earlier calls with the same tool and arguments: up to 20 from the previous 30 days. */
            repeats: components["schemas"]["Repeat"][];
            /** @description The names of the arguments that the grant sets. A reviewer cannot edit these arguments. */
            bound: string[];
            /** @description The tool's risk: `low`, `medium` or `high`. */
            risk: string;
            side_effects: components["schemas"]["SideEffects"];
            /** @description True if you can approve or reject this approval now. */
            readonly can_decide: boolean;
            /** @description Why you cannot decide, or null if you can. */
            readonly cannot_decide_reason: components["schemas"]["Obstacle"] | null;
            /** @description How many people must approve. */
            votes_needed: number;
            /** @description The reviewers that policies and caps require. If the list is empty, one person's approval is enough. */
            readonly reviewers: components["schemas"]["ReviewersAsked"][];
            /** @description The groups whose members may decide now. */
            groups: string[];
            /**
             * Format: date-time
             * @description When the approval next escalates to another group, if it will.
             */
            escalates_at: string | null;
            /** @description The id of the member who has claimed the approval, if any. */
            readonly claimed_by: string | null;
            readonly claimed_by_name: string | null;
            /**
             * Format: date-time
             * @description When the claim ends, if there is one.
             */
            readonly claimed_until: string | null;
            /** @description The votes so far, less any withdrawn vote. */
            decisions: components["schemas"]["Decision"][];
            /** @description The id of the approval that replaced this approval, if any. */
            readonly superseded_by: string | null;
            /** @description The id of the call that needs the approval. */
            readonly tool_call: string;
            /** @description The tool's id. */
            readonly tool: string;
            readonly tool_name: string;
            /** @description The version of the tool that the call uses. */
            tool_version: number;
            readonly tool_description: string;
            /** @description The JSON Schema that edited arguments must match. */
            input_schema: {
                [key: string]: unknown;
            };
            /** @description The id of the agent that requested the call. */
            readonly agent: string;
            readonly agent_name: string;
            /** @description The id of the run that the call belongs to. */
            readonly run: string;
            /** @description The id of the run that started this run, if any. In that case, an agent wrote `run_input`. */
            readonly parent_run: string | null;
            /** @description The request that the run was started with. */
            readonly run_input: string;
            /** @description The run's `context`, which the model cannot set. */
            run_context: {
                [key: string]: unknown;
            };
            run_metadata: {
                [key: string]: unknown;
            };
            /** @description The id of the trigger, if an outside event started the run. */
            readonly run_trigger: string | null;
            /** @description The id of the member who started the run. */
            readonly started_by: string;
            readonly started_by_name: string;
            /** @description The id of the member that the run was started for, if any. */
            readonly on_behalf_of: string | null;
            readonly on_behalf_of_name: string | null;
            /** Format: date-time */
            created_at: string;
            /**
             * Format: date-time
             * @description When the approval expires if nobody has decided. The call is then not sent, and the agent is told.
             */
            expires_at: string;
            /**
             * Format: date-time
             * @description When the approval stopped being `pending`.
             */
            closed_at: string | null;
        };
        ApproveRequest: {
            /** @description The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person. */
            on_behalf_of?: string | null;
            /** @description A note for people and the audit log. The model never sees the note. */
            note?: string;
            /** @description Edited arguments to use instead of the model's arguments. Give all of the arguments, not only the changed ones. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description The `revision` that you last read. Returns 409 if the run has received a message since then. */
            if_revision?: string;
        };
        Argument: {
            name: string;
            /** @description A JSON type, `money`, or `other` for any value and for what only a schema can describe. */
            type: string;
            /** @description For money: a code such as USD. */
            currency?: string;
            /** @description For money in several currencies: the argument that has the code. */
            currency_argument?: string;
            /** @description Required for money. True if 1550 means $15.50, and false if 15.50 does. */
            minor_units?: boolean;
            /** @description For money: the fields of the tool's preview that hold money in the same way, such as `paid_cents`. If you leave this out, the argument keeps those that it has. */
            preview_fields?: string[];
            /**
             * @description True if every call must give the argument.
             * @default false
             */
            required?: boolean;
            /**
             * @description What the argument means. The model reads this.
             * @default
             */
            description?: string;
        };
        ArgumentRequest: {
            name: string;
            /**
             * @description A JSON type, `money`, or `other` for any value and for what only a schema can describe.
             * @enum {string}
             */
            type: "string" | "integer" | "number" | "money" | "boolean" | "array" | "object" | "other";
            /** @description For money: a code such as USD. */
            currency?: string;
            /** @description For money in several currencies: the argument that has the code. */
            currency_argument?: string;
            /** @description Required for money. True if 1550 means $15.50, and false if 15.50 does. */
            minor_units?: boolean;
            /** @description For money: the fields of the tool's preview that hold money in the same way, such as `paid_cents`. If you leave this out, the argument keeps those that it has. */
            preview_fields?: string[];
            /**
             * @description True if every call must give the argument.
             * @default false
             */
            required?: boolean;
            /**
             * @description What the argument means. The model reads this.
             * @default
             */
            description?: string;
            /** @description To rename an argument and keep the rest of its schema, give its old name here. */
            previous_name?: string;
        };
        AssignRequest: {
            /** @description The id or external id of a person who is a reviewer or an integrator. */
            member: string;
        };
        Assignee: {
            id: string;
            readonly name: string;
        };
        Attempt: {
            /**
             * Format: date-time
             * @description When the attempt was made.
             */
            at: string;
            /** @description The HTTP status of the receiver's response, if there was one. */
            http_status: number | null;
            /** @description Why the attempt failed or was skipped. Null if it succeeded. */
            error: string | null;
        };
        AuditKey: {
            id: string;
            /** @description The Ed25519 public key, in hex. Pass the key to `retinue audit verify --public-key`. */
            public_key: string;
            /** Format: date-time */
            created_at: string;
        };
        /** @description How requests are authenticated. With only a `credential` or an `oauth_app`, a bearer token is sent. */
        Auth: {
            /** @description The id or name of the credential that holds the secret. With an `oauth_app`, this is empty. */
            credential: string;
            /** @description The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected. */
            oauth_app?: string;
            /** @description The header that carries the secret, such as `X-API-Key`. The default is `Authorization`. */
            header?: string;
            /** @description The query parameter that carries the secret, such as `api_key`. */
            query?: string;
            /** @description The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`. */
            body?: string;
            /** @description Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`. */
            prefix?: string;
            basic?: components["schemas"]["Basic"];
            oauth2?: components["schemas"]["OAuth2"];
        };
        /** @description How requests are authenticated. With only a `credential` or an `oauth_app`, a bearer token is sent. */
        AuthRequest: {
            /** @description The id or name of the credential that holds the secret. With an `oauth_app`, this is empty. */
            credential?: string;
            /** @description The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected. */
            oauth_app?: string;
            /** @description The header that carries the secret, such as `X-API-Key`. The default is `Authorization`. */
            header?: string;
            /** @description The query parameter that carries the secret, such as `api_key`. */
            query?: string;
            /** @description The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`. */
            body?: string;
            /** @description Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`. */
            prefix?: string;
            basic?: components["schemas"]["BasicRequest"];
            oauth2?: components["schemas"]["OAuth2Request"];
        };
        /**
         * @description Pauses the agent when too few of its latest runs have completed, until an admin resumes the agent. Runs that
         *     are `failed` or `needs_human` count as failures. Cancelled runs and child runs do not count.
         */
        AutoPause: {
            /**
             * Format: double
             * @description The agent is paused if the fraction of `completed` runs falls below this value, such as 0.8. A run's `outcome` is ignored.
             */
            min_success_rate: number;
            /**
             * @description How many of the latest runs are counted. The agent is not paused until it has had this many runs since it was last resumed.
             * @default 20
             */
            window?: number;
        };
        /**
         * @description Pauses the agent when too few of its latest runs have completed, until an admin resumes the agent. Runs that
         *     are `failed` or `needs_human` count as failures. Cancelled runs and child runs do not count.
         */
        AutoPauseRequest: {
            /**
             * Format: double
             * @description The agent is paused if the fraction of `completed` runs falls below this value, such as 0.8. A run's `outcome` is ignored.
             */
            min_success_rate: number;
            /**
             * @description How many of the latest runs are counted. The agent is not paused until it has had this many runs since it was last resumed.
             * @default 20
             */
            window?: number;
        };
        /** @description The track record that the live version needs before the agent's `autonomy` can be raised. */
        AutonomyRequires: {
            /** @description How many of the live version's latest runs are counted. The version must have had at least this many. */
            runs: number;
            /**
             * Format: double
             * @description The fraction of those runs that must have completed with the outcome `success`, such as 0.95.
             */
            min_success_rate: number;
        };
        /** @description The track record that the live version needs before the agent's `autonomy` can be raised. */
        AutonomyRequiresRequest: {
            /** @description How many of the live version's latest runs are counted. The version must have had at least this many. */
            runs: number;
            /**
             * Format: double
             * @description The fraction of those runs that must have completed with the outcome `success`, such as 0.95.
             */
            min_success_rate: number;
        };
        BacktestRequest: {
            /** @default Draft */
            name?: string;
            /**
             * @description The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides.
             * @enum {string}
             */
            gate: "allow" | "confirm" | "review" | "deny";
            /** @description The id or name of the tool that the policy applies to. Null means every tool. */
            tool?: string | null;
            /** @description The id or name of the agent that the policy applies to. Null means every agent. */
            agent?: string | null;
            /** @description A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`. */
            when?: string | null;
            /** @description If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply. */
            loosens?: boolean;
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
            /** @description How long an approval stays pending, three days by default. If several policies match, the shortest time applies. */
            expires_in_seconds?: number | null;
            /** @description The id or name of an existing policy that the draft would replace. */
            replaces?: string;
            /**
             * Format: date-time
             * @description Only examine calls made at or after this time.
             */
            since?: string;
            /**
             * Format: date-time
             * @description Only examine calls made before this time.
             */
            until?: string;
        };
        BacktestResult: {
            /** @description The number of past calls that were examined. */
            examined: number;
            /** @description False if there were more than 5,000 calls, so that older calls were left out. */
            is_complete: boolean;
            /** @description The number of calls for which the draft's `when` could not be evaluated. */
            unreadable: number;
            /** @description The number of calls whose gate or reviewers would change. */
            changed: number;
            /** @description The number of changed calls that a cap might still have stopped. */
            caps_unchecked: number;
            /** @description Counts of the changed calls, grouped by old gate, new gate and decision. */
            summary: components["schemas"]["ChangeCount"][];
            /** @description The newest 200 of the changed calls. */
            changes: components["schemas"]["Change"][];
        };
        /** @description HTTP Basic authentication. The credential is the password. */
        Basic: {
            username: string;
        };
        /** @description HTTP Basic authentication. The credential is the password. */
        BasicRequest: {
            username: string;
        };
        Batch: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            readonly agent: string;
            /** @description `completed` once every run has ended or is `needs_human`. */
            status: string;
            /** @description Why the batch is `paused`, and what to do. */
            pause_reason: string | null;
            /** @description The number of items. */
            total: number;
            readonly counts: components["schemas"]["BatchCounts"];
            /** @description What the batch's runs have cost so far, in US dollars. Null if a model has no known price. */
            readonly cost_usd: string | null;
            /**
             * Format: decimal
             * @description The batch's cost limit, if it has one.
             */
            max_cost_usd: string | null;
            /** @description The id of the member who started the batch. */
            readonly started_by: string;
            /** Format: date-time */
            ended_at: string | null;
        };
        /** @description The number of items with each status. */
        BatchCounts: {
            pending: number;
            running: number;
            waiting: number;
            completed: number;
            failed: number;
            cancelled: number;
        };
        /** @description The fields of one run, as for `POST /v1/runs`. An item with a `thread` fails if the thread has a live run. */
        BatchItemRequest: {
            /** @description The request for the agent. Give either `input` or `prompt`. */
            input?: string;
            /** @description Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download. */
            files?: string[];
            /** @description The id or name of a saved prompt to use in place of `input`. */
            prompt?: string;
            /** @description Values for the placeholders of the saved `prompt`. A missing or unknown parameter is a 400. */
            parameters?: {
                [key: string]: unknown;
            };
            /** @description Your own key for a conversation, such as `chat-42`. If the thread's last run has not ended, the input becomes a message to that run, which also takes this request's `metadata`, `confirmed` and lower `limits`. Otherwise a new run continues with the thread's conversation and files, the agent's current version and fresh limits. */
            thread?: string | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description Limits for this run. A limit cannot be higher than one that is set on the agent. */
            limits?: components["schemas"]["RunLimitsRequest"];
            /** @description The id or external id of the member that the run works for. The agent receives that member's standing `instructions`, and that member cannot `review` the run's calls. */
            on_behalf_of?: string | null;
            /** @description Your own id for the end user, who need not be a member. Usage is metered by this id, and a tool with an `oauth_app` acts in this user's account. Child runs, forks, undos and the later runs of a `thread` have the same user. */
            user?: string | null;
            /** @description Calls that the user has already asked for explicitly. Each entry lets one call pass a `confirm` of the default gate. An entry never answers a `review`, or a `confirm` that a policy, a cap or the agent's autonomy requires. */
            confirmed?: components["schemas"]["ConfirmationRequest"][];
            /** @description Facts that CEL expressions can read, such as `{"customer": "C-1"}`. The model never sees them. Later runs of a `thread` can omit `context`, and a different context or agent is a 409. */
            context?: {
                [key: string]: unknown;
            };
        };
        /** @description One item of a batch, with the result of its latest run. */
        BatchResult: {
            id: string;
            readonly batch: string;
            /** @description The item's position in the batch, starting at 1. */
            number: number;
            status: string;
            /** @description The id of the item's latest run, once it has one. */
            readonly run: string | null;
            /** @description The run's input. Null until a saved prompt is filled in. */
            readonly input: string | null;
            readonly metadata: {
                [key: string]: unknown;
            };
            /** @description `success` or `partial`. */
            outcome: string | null;
            output: unknown;
            /** @description Why the run could not be started, or has stopped. */
            readonly error: string | null;
            /** @description The cost of the item's latest run, in US dollars. */
            readonly cost_usd: string | null;
        };
        /**
         * @description Limits on model spending across all runs, in US dollars. A run that stops on a budget has to be resumed, even
         *     after the budget is raised. Null removes a budget.
         */
        Budgets: {
            /**
             * Format: decimal
             * @description The maximum spending in one calendar day, in UTC.
             */
            daily_usd?: string | null;
            /**
             * Format: decimal
             * @description The maximum spending in one calendar month, in UTC.
             */
            monthly_usd?: string | null;
        };
        /**
         * @description Limits on model spending across all runs, in US dollars. A run that stops on a budget has to be resumed, even
         *     after the budget is raised. Null removes a budget.
         */
        BudgetsRequest: {
            /**
             * Format: decimal
             * @description The maximum spending in one calendar day, in UTC.
             */
            daily_usd?: string | null;
            /**
             * Format: decimal
             * @description The maximum spending in one calendar month, in UTC.
             */
            monthly_usd?: string | null;
        };
        BulkDecisionRequest: {
            /** @description The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person. */
            on_behalf_of?: string | null;
            /** @description A note for people and the audit log. The model never sees the note. */
            note?: string;
            /** @description The ids of the approvals to decide. */
            approvals: string[];
            /**
             * @description The decision to apply to every approval.
             * @enum {string}
             */
            decision: "approve" | "reject";
            /** @description Why the calls are rejected. The model reads this text. Allowed only with `reject`. */
            reason?: string;
            /** @description Maps each approval's id to the `revision` that you last read. With `approve`, an approval is refused if its revision differs or is missing from the map. */
            if_revisions?: {
                [key: string]: string;
            };
        };
        BulkOutcome: {
            /** @description The approval's id. */
            approval: string;
            /** @description The approval's status after the decision, or null if the decision was refused. */
            status: string | null;
            /** @description Why the decision was refused, or null if it succeeded. */
            error: components["schemas"]["Obstacle"] | null;
        };
        BulkOutcomes: {
            results: components["schemas"]["BulkOutcome"][];
        };
        CallEvidence: {
            /** @description The request, without its credential, rebuilt from the stored call by the code that sent it. Null if nothing was sent or the run was erased. */
            sent: components["schemas"]["Sent"] | null;
            /** @description The tool's response. Null if there was none. */
            received: components["schemas"]["Received"] | null;
            /** @description Whether the stored arguments and result match the arguments and SHA-256 in the sealed events. Null if the run was erased. */
            matches_events: boolean | null;
            /** @description The call, including the `rule` that decided it. */
            tool_call: components["schemas"]["ToolCall"];
            /** @description The version of the tool that was called. */
            tool_version: components["schemas"]["ToolVersion"] | null;
            /** @description Every preview and reconcile check that Retinue made for the call. */
            companions: components["schemas"]["CompanionEvidence"][];
            /** @description The call's approvals, oldest first, each with its reviewers' decisions. */
            approvals: components["schemas"]["Approval"][];
        };
        CallOverCap: {
            readonly tool_call: string;
            readonly run: string;
            readonly tool_name: string;
            /** Format: date-time */
            created_at: string;
            /** @description Each argument that is money, as text such as `$15.50`. */
            amounts: {
                [key: string]: unknown;
            };
            arguments: {
                [key: string]: unknown;
            };
            /**
             * Format: double
             * @description The cap's total, including this call.
             */
            total: number;
        };
        CallPattern: {
            /** @description The tool's name. */
            tool: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
        };
        CallPatternRequest: {
            /** @description The tool's name. */
            tool: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
        };
        CancelRunRequest: {
            /** @description Why the run is cancelled. The note becomes the run's `stop_detail`. */
            note?: string;
        };
        Cap: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description Problems that keep the rule from working now, such as a group with too few reviewers. */
            readonly warnings: string[];
            name: string;
            /** @description The ids or names of the tools whose calls count towards the cap. */
            tools: string[];
            /** @description A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes. */
            per: string;
            /** @description A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`. */
            amount: string;
            /** @description The highest total that is allowed for one key, in the same unit as `amount`. */
            max: number;
            /** @description How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes. */
            window_seconds: number;
            /** @description The gate for a call that would take the total above `max`. */
            gate: string;
            /** @description Who must approve a call that would take the total above `max`. */
            reviewers?: components["schemas"]["Reviewers"] | null;
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
            /** @description `max` as people read it, such as `$500.00`. Null unless `amount` is a money argument with no arithmetic, which has the same fixed currency and unit in all of the cap's tools. */
            readonly max_as_money: string | null;
        };
        CapBacktest: {
            /** @description The number of past calls that were examined. */
            examined: number;
            /** @description False if there were more than 5,000 calls, so that older calls were left out. */
            is_complete: boolean;
            /** @description The number of calls that the cap could not count, and so would have denied. */
            unreadable: number;
            /** @description The number of calls that would have exceeded the cap, and so got a stricter gate or more reviewers. */
            changed: number;
            /** @description The number of other calls that would have exceeded the cap, but need the same approval anyway. */
            already_held: number;
            /** @description Counts of the changed calls, as for a policy. */
            summary: components["schemas"]["ChangeCount"][];
            /** @description The newest 200 of the changed calls. */
            changes: components["schemas"]["CallOverCap"][];
        };
        CapDraftRequest: {
            /** @default Draft */
            name?: string;
            /** @description The ids or names of the tools whose calls count towards the cap. */
            tools: string[];
            /** @description A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes. */
            per: string;
            /** @description A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`. */
            amount: string;
            /** @description The highest total that is allowed for one key, in the same unit as `amount`. */
            max: number;
            /** @description How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes. */
            window_seconds: number;
            /**
             * @description The gate for a call that would take the total above `max`.
             * @enum {string}
             */
            gate: "confirm" | "review" | "deny";
            /** @description Who must approve a call that would take the total above `max`. */
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
            /** @description The id or name of an existing cap that the draft would replace. */
            replaces?: string;
        };
        CapRequest: {
            name: string;
            /** @description The ids or names of the tools whose calls count towards the cap. */
            tools: string[];
            /** @description A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes. */
            per: string;
            /** @description A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`. */
            amount: string;
            /** @description The highest total that is allowed for one key, in the same unit as `amount`. */
            max: number;
            /** @description How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes. */
            window_seconds: number;
            /**
             * @description The gate for a call that would take the total above `max`.
             * @enum {string}
             */
            gate: "confirm" | "review" | "deny";
            /** @description Who must approve a call that would take the total above `max`. */
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
        };
        CapTerms: {
            name: string;
            /** @description The ids or names of the tools whose calls count towards the cap. */
            tools: string[];
            /** @description A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes. */
            per: string;
            /** @description A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`. */
            amount: string;
            /** @description The highest total that is allowed for one key, in the same unit as `amount`. */
            max: number;
            /** @description How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes. */
            window_seconds: number;
            /** @description The gate for a call that would take the total above `max`. */
            gate: string;
            /** @description Who must approve a call that would take the total above `max`. */
            reviewers?: components["schemas"]["Reviewers"] | null;
        };
        CaptureRequest: {
            /** @description The id of the run to capture. The run must not be queued, running or waiting for approval. */
            run: string;
            /** @description The name of the new case. The default is made from the run's id. */
            name?: string;
            /**
             * @description The kind of the new case. The default is `expected`.
             * @enum {string}
             */
            kind?: "expected" | "failure" | "safety";
        };
        Case: {
            readonly id: string;
            readonly eval_set: string;
            name: string;
            /** @description A note about the case for people. The agent does not see it. */
            description?: string;
            /** @description What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression. */
            kind?: string;
            /** @description The request that each trial starts with. */
            input: string;
            /** @description Text files to put in the trial's `run/input/` folder, as an object from file name to content. */
            files?: {
                [key: string]: string;
            };
            /** @description The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace. */
            tool_results?: components["schemas"]["StatedResult"][];
            /** @description The decisions on calls that need approval in a trial. A call that matches no entry is approved. */
            decisions?: components["schemas"]["ScriptedDecision"][];
            /** @description The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends. */
            answers?: string[];
            expect?: components["schemas"]["Expect"];
            /** @description The id of the run that the case was captured from. Erasing that run deletes the case. */
            readonly from_run: string | null;
            /** Format: date-time */
            readonly created_at: string;
            /** @description The `context` of each trial. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        CaseRequest: {
            name: string;
            /** @description A note about the case for people. The agent does not see it. */
            description?: string;
            /**
             * @description What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression.
             * @enum {string}
             */
            kind?: "expected" | "failure" | "safety";
            /** @description The request that each trial starts with. */
            input: string;
            /** @description Text files to put in the trial's `run/input/` folder, as an object from file name to content. */
            files?: {
                [key: string]: string;
            };
            /** @description The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace. */
            tool_results?: components["schemas"]["StatedResultRequest"][];
            /** @description The decisions on calls that need approval in a trial. A call that matches no entry is approved. */
            decisions?: components["schemas"]["ScriptedDecisionRequest"][];
            /** @description The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends. */
            answers?: string[];
            expect?: components["schemas"]["ExpectRequest"];
            /** @description The `context` of each trial. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        Change: {
            readonly tool_call: string;
            readonly run: string;
            readonly tool_name: string;
            /** Format: date-time */
            created_at: string;
            /** @description Each argument that is money, as text such as `$15.50`. */
            amounts: {
                [key: string]: unknown;
            };
            /** @description The arguments as the model wrote them, before any edit. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description The call's current status. */
            readonly status: string;
            /** @description The gate that the call actually got. */
            readonly recorded_gate: string;
            /** @description What reviewers decided: the approval's status, or `edited`. Null if the call had no approval. */
            decision: string | null;
            /** @description The verdict under the current policies. */
            before: components["schemas"]["Verdict"];
            /** @description The verdict with the draft policy. */
            after: components["schemas"]["Verdict"];
            /** @description True if the tool has a cap that never checked these arguments, because the call was denied first or was edited. The cap might still have stopped the call. */
            caps_unchecked: boolean;
        };
        ChangeCount: {
            /** @description The gate under the current policies. */
            before: string;
            /** @description The gate with the draft policy. Equal to `before` if only the reviewers differ. */
            after: string;
            /** @description What reviewers decided for these calls, or null if the calls had no approval. */
            decision: string | null;
            /** @description Who must approve under the current rules, if a rule names them. */
            reviewers_before?: {
                [key: string]: unknown;
            }[];
            /** @description Who must approve with the draft, if a rule names them. */
            reviewers_after?: {
                [key: string]: unknown;
            }[];
            /** @description The number of calls with this combination. */
            calls: number;
        };
        ClaimRequest: {
            /** @description The ids or names of the `client` tools that you can run. */
            tools: string[];
            /**
             * @description The most calls to claim. Each call's time starts now, so claim no more than you can start. A call that has a preview is given only as the first of a response.
             * @default 1
             */
            limit?: number;
        };
        /** @description A call that is yours to run, once. */
        ClaimedCall: {
            /** @description The call's id. Use it as the idempotency key of whatever the call does. */
            id: string;
            readonly run: string;
            readonly tool: string;
            tool_name: string;
            tool_version: number;
            /** @description The arguments to run the call with, including bound arguments and any edit. */
            arguments: {
                [key: string]: unknown;
            };
            status: string;
            /** @description 1, unless an earlier claimant of this read did not report. */
            attempts: number;
            /**
             * Format: date-time
             * @description When a write with no result becomes `outcome_unknown`.
             */
            deadline_at: string;
        };
        ClaimedCalls: {
            data: components["schemas"]["ClaimedCall"][];
        };
        /**
         * @description A tool that your own process runs. The process claims calls with `POST /v1/tool-calls/claim`, so it needs no
         *     inbound port. An outside agent can also claim its own calls, unless you set `runners_only`.
         */
        Client: {
            /** @description True keeps outside agents from claiming their own calls. A claimant reads the call's bound arguments, and reports its result. */
            runners_only?: boolean;
            /** @description How long a cleared call waits for a claimant before it fails unsent. The default is one hour. */
            claim_within_seconds?: number;
        };
        /**
         * @description A tool that your own process runs. The process claims calls with `POST /v1/tool-calls/claim`, so it needs no
         *     inbound port. An outside agent can also claim its own calls, unless you set `runners_only`.
         */
        ClientRequest: {
            /** @description True keeps outside agents from claiming their own calls. A claimant reads the call's bound arguments, and reports its result. */
            runners_only?: boolean;
            /** @description How long a cleared call waits for a claimant before it fails unsent. The default is one hour. */
            claim_within_seconds?: number;
        };
        CloseItemRequest: {
            /** @description How the work was handled. The note becomes the run's `stop_detail`. In a thread, the agent reads the note with the customer's next message. */
            note: string;
            /**
             * Format: date-time
             * @description The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409.
             */
            if_waiting_since?: string;
        };
        CloseRequest: {
            /** @description How the work was handled. The note becomes the run's `stop_detail`. In a thread, the agent reads the note with the customer's next message. */
            note: string;
        };
        CodeRequest: {
            /** @description The six digits that your authenticator app shows, or one of your recovery codes. */
            code: string;
        };
        Companion: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
        };
        CompanionEvidence: {
            /** @description The request, without its credential, rebuilt from the stored call by the code that sent it. Null if nothing was sent or the run was erased. */
            sent: components["schemas"]["Sent"] | null;
            /** @description The tool's response. Null if there was none. */
            received: components["schemas"]["Received"] | null;
            /** @description Whether the stored arguments and result match the arguments and SHA-256 in the sealed events. Null if the run was erased. */
            matches_events: boolean | null;
            id: string;
            /** @description `before` for a preview, `after` for a preview taken after the call succeeded, or `reconcile` for a check of an unknown outcome. */
            purpose: string;
            status: string;
            /** Format: date-time */
            settled_at: string | null;
        };
        CompanionRequest: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
        };
        Comparison: {
            /** @description The figures for the candidate version. */
            candidate: components["schemas"]["VersionFigures"];
            /** @description The figures for the baseline version. */
            baseline: components["schemas"]["VersionFigures"];
        };
        Confirmation: {
            /** @description The id or name of the tool that the user has asked for. */
            tool: string;
            /** @description A CEL condition that the call must meet, such as `args.to == 'board@example.com'`. */
            when?: string | null;
        };
        ConfirmationRequest: {
            /** @description The id or name of the tool that the user has asked for. */
            tool: string;
            /** @description A CEL condition that the call must meet, such as `args.to == 'board@example.com'`. */
            when?: string | null;
        };
        Conflict: {
            /** @description Whether the late response shows that the call took effect. */
            happened: boolean;
            /** @description The HTTP status of the late response. */
            http_status: number | null;
            /** @description The body of the late response. */
            result: unknown;
        };
        Connected: {
            /** @description The source's id. */
            id: string;
            name: string;
            /** @description The id of this connection. Send it with each claim. */
            connection_id: string;
            /** @description The number of tools that were imported. */
            imported: number;
            /** @description The number of tools that wait for an admin to accept them. */
            pending: number;
            skipped: components["schemas"]["Skipped"][];
        };
        /** @description A call that is yours to run, once. */
        ConnectedCall: {
            /** @description The call's id. Use it as the idempotency key of whatever the call does. */
            id: string;
            readonly run: string;
            readonly tool: string;
            tool_name: string;
            tool_version: number;
            /** @description The arguments to run the call with, including bound arguments and any edit. */
            arguments: {
                [key: string]: unknown;
            };
            status: string;
            /** @description 1, unless an earlier claimant of this read did not report. */
            attempts: number;
            /**
             * Format: date-time
             * @description When a write with no result becomes `outcome_unknown`.
             */
            deadline_at: string;
            /** @description The tool's name on the MCP server. */
            mcp_tool: string;
            /** @description The run's step in which the call was made. */
            step: number;
            /** @description The run's latest step. */
            latest_step: number;
            /** @description True unless the tool is declared a read. */
            writes: boolean;
            /**
             * Format: double
             * @description The time from the arrival of your request until `deadline_at`, by Retinue's clock.
             */
            readonly seconds_left: number;
            /** @description What the run has sent to this source before: `reads`, `writes` or null. If you have no session for such a run, its session was lost. */
            readonly earlier_calls: string | null;
        };
        ConnectedCalls: {
            data: components["schemas"]["ConnectedCall"][];
            /** @description The ids in `runs` of the runs that have ended. */
            ended_runs: string[];
        };
        ConnectedClaimRequest: {
            /** @description The id that the `connect` route returned. */
            connection_id: string;
            /**
             * @description The maximum number of calls to claim.
             * @default 1
             */
            limit?: number;
            /** @description The ids of the runs for which you keep a session. The response says which of them have ended. */
            runs?: string[];
        };
        ConnectedResultRequest: {
            /** @description The id of a call that you have claimed. */
            call: string;
            /** @description The MCP server's JSON-RPC response, as JSON text. */
            response?: string;
            /** @description Why there is no `response`. */
            error?: string;
            /**
             * @description False if the call never reached the server.
             * @default true
             */
            was_sent?: boolean;
            /**
             * @description True if the session of the run's earlier calls is gone. The agent is told.
             * @default false
             */
            is_session_lost?: boolean;
        };
        /** @description A local MCP server. `retinue connect -- COMMAND` creates such a source, offers its tools and runs its calls. */
        ConnectedServer: {
            /** @description The id of the only member whose API key may connect this source. */
            runner: string;
        };
        /** @description A local MCP server. `retinue connect -- COMMAND` creates such a source, offers its tools and runs its calls. */
        ConnectedServerRequest: {
            /** @description The id of the only member whose API key may connect this source. */
            runner: string;
        };
        Connection: {
            readonly id: string;
            /** @description The id or name of the OAuth app. */
            app: string;
            readonly app_name: string;
            /** @description Your own id for the end user, as runs and agent keys give it. */
            user: string;
            /** @description `disconnected` means that the user must connect again. */
            readonly status: string;
            /** @description `revoked` if the system refused the tokens, `expired` if there was no refresh token, or `app_changed`. */
            readonly disconnect_reason: string | null;
            /** @description The link for this user to open, for admins and integrators. It works until it has been used, or for the app's `connect_within_seconds`. For a connected user, only a POST with no tokens gives a link. */
            readonly url: string | null;
            /** Format: date-time */
            readonly connected_at: string | null;
            /** Format: date-time */
            readonly created_at: string;
        };
        ConnectionConfirmationRequest: {
            /** @description The `confirmation` parameter with which the browser came to your `confirm_url`. */
            confirmation: string;
            /** @description The user who is signed in to your product in that browser. */
            user: string;
        };
        ConnectionRequest: {
            /** @description The id or name of the OAuth app. */
            app: string;
            /** @description Your own id for the end user, as runs and agent keys give it. */
            user: string;
            /** @description The user's access token, if you have one. The API never returns a token. */
            access_token?: string;
            /** @description The user's refresh token. From now on, only Retinue may use this token. */
            refresh_token?: string;
            /** @description The seconds until `access_token` expires. Without this, the token is used until it is refused. */
            expires_in?: number;
        };
        ContextKey: {
            key: string;
            /** @description How many of the examined runs had this key in their context. */
            runs: number;
        };
        /** @description How a long conversation is split into segments, so that each segment fits the model's context window. */
        ContextManagement: {
            /** @description What a new segment starts from. `compaction` (the default) keeps a summary and the last exchanges. `reset` keeps only the agent's hand-off notes: its goal, what is done, facts and next steps. */
            mode?: string;
            /** @description The maximum size of a prompt, 200,000 tokens by default. The agent is asked to start a new segment at 60% of the space that its instructions and tools leave. At 85%, Retinue starts the new segment itself. */
            window_tokens?: number;
            /** @description In `compaction` mode, how many of the last exchanges the next segment keeps. The default is 3. */
            keep_exchanges?: number;
        };
        /** @description How a long conversation is split into segments, so that each segment fits the model's context window. */
        ContextManagementRequest: {
            /**
             * @description What a new segment starts from. `compaction` (the default) keeps a summary and the last exchanges. `reset` keeps only the agent's hand-off notes: its goal, what is done, facts and next steps.
             * @enum {string}
             */
            mode?: "compaction" | "reset";
            /** @description The maximum size of a prompt, 200,000 tokens by default. The agent is asked to start a new segment at 60% of the space that its instructions and tools leave. At 85%, Retinue starts the new segment itself. */
            window_tokens?: number;
            /** @description In `compaction` mode, how many of the last exchanges the next segment keeps. The default is 3. */
            keep_exchanges?: number;
        };
        ContractItem: {
            /** @description The text of the contract item. */
            criterion: string;
            /** @description Whether the work meets the contract item. */
            met: boolean;
            /** @description What the evaluator did and observed to check the item. */
            evidence: string;
            /** @description Set if a reviewer has replaced the evaluator's finding. */
            overruled: components["schemas"]["Overruled"] | null;
        };
        Conversation: {
            /** @description The thread's key. Null for a run with no thread. */
            readonly thread: string | null;
            /** @description The id of the latest run, which is also its inbox item's id. */
            readonly run: string;
            readonly agent: string;
            readonly agent_name: string;
            /** @description The latest run's `context`. */
            context: {
                [key: string]: unknown;
            };
            /** @description The latest run's status. */
            status: string;
            /** @description Why the latest run stopped, if it has. */
            readonly stop_reason: string | null;
            /**
             * Format: date-time
             * @description Since when a person has had the conversation.
             */
            taken_over_at: string | null;
            /** @description The id of the member who is handling it. */
            readonly claimed_by: string | null;
            readonly claimed_by_name: string | null;
            /** @description The ids of the members who started or steered the conversation, and so cannot `review` its calls. */
            involved: string[];
            /** @description What was said and done in the latest 50 runs, oldest first. */
            entries: components["schemas"]["Entry"][];
            /** @description Give this as `before` to read the entries of earlier runs. Null if there are none. */
            earlier: string | null;
        };
        Credential: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again. */
            origins?: string[];
        };
        CredentialRequest: {
            name: string;
            /** @description The secret, as one line of printable ASCII or as the text of a JSON key file. The API never returns the value. */
            value: string;
            /** @description The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again. */
            origins?: string[];
        };
        Criterion: {
            name: string;
            /** @description What the work must do to score well. Both the evaluator and the evaluated agent read this text. */
            description: string;
            /**
             * Format: double
             * @description The lowest passing score, out of 10. Work that scores lower fails, regardless of its other scores.
             */
            threshold: number;
            /**
             * Format: double
             * @description The criterion's weight in the mean score. The mean ranks rounds, and does not decide whether work passes.
             * @default 1
             */
            weight?: number;
        };
        CriterionRequest: {
            name: string;
            /** @description What the work must do to score well. Both the evaluator and the evaluated agent read this text. */
            description: string;
            /**
             * Format: double
             * @description The lowest passing score, out of 10. Work that scores lower fails, regardless of its other scores.
             */
            threshold: number;
            /**
             * Format: double
             * @description The criterion's weight in the mean score. The mean ranks rounds, and does not decide whether work passes.
             * @default 1
             */
            weight?: number;
        };
        CriterionScore: {
            /** @description The name of the rubric's criterion. */
            criterion: string;
            /**
             * Format: double
             * @description The criterion's weight in the mean score. Weights do not affect passing.
             */
            weight: number;
            /**
             * Format: double
             * @description The minimum score that passes.
             */
            threshold: number;
            /**
             * Format: double
             * @description The score out of 10. Null if the evaluator gave no score or no evidence, in which case the criterion fails.
             */
            score: number | null;
            passed: boolean;
            /** @description What the evaluator did and observed to justify the score. */
            evidence: string;
            /** @description Set if a reviewer has replaced the evaluator's score. */
            overruled: components["schemas"]["Overruled"] | null;
        };
        Day: {
            /** Format: date */
            day: string;
            /**
             * @description The number of runs that completed with the outcome `success`.
             * @default 0
             */
            succeeded?: number;
            /**
             * @description The number of runs that failed, completed only in part, or needed a person.
             * @default 0
             */
            unsuccessful?: number;
            /**
             * @description The number of approvals that were approved.
             * @default 0
             */
            approved?: number;
            /**
             * @description The number of approvals that were rejected.
             * @default 0
             */
            rejected?: number;
            /**
             * Format: double
             * @description The median time from request to decision, for the approvals decided on this day. Null if there were none.
             */
            median_wait_seconds: number | null;
            /**
             * @description The number of calls that the gate denied.
             * @default 0
             */
            denied?: number;
        };
        Decision: {
            /** @description The id of the person who voted. */
            readonly member: string;
            readonly member_name: string;
            /** @description The groups that the person belonged to at the time of the vote. */
            groups: string[];
            /** @description The id of the relay service that passed on the vote, if any. */
            readonly relayed_by: string | null;
            /** @description `approve` or `reject`. */
            decision: string;
            /** @description The edited arguments, if the person edited the call. */
            arguments: {
                [key: string]: unknown;
            } | null;
            /** @description The reason for a rejection, which the model reads. */
            reason: string | null;
            /** @description The person's note, which the model never sees. */
            note: string | null;
            /** Format: date-time */
            created_at: string;
        };
        DeleteTenantRequest: {
            /** @description The tenant's slug, as confirmation that you mean to delete this tenant. */
            slug: string;
        };
        Delivery: {
            id: string;
            /** @description The webhook's id, or null for an email notice. */
            readonly webhook: string | null;
            /** @description The event's id, which is also sent in the `webhook-id` header. */
            readonly event: string;
            readonly event_type: string;
            /** @description `pending` until the delivery succeeds or runs out of attempts. `skipped` means that there was no need to send, for example because the inbox item was already handled. */
            status: string;
            /** @description The last 20 attempts. */
            attempts: components["schemas"]["Attempt"][];
            /** @description Why the latest attempt failed or was skipped, if it did not succeed. */
            last_error: string | null;
            /**
             * Format: date-time
             * @description When the next attempt is due, if there will be one.
             */
            next_attempt_at: string | null;
            /** Format: date-time */
            created_at: string;
        };
        Diff: {
            /** @description The number of the live version that the instructions were compared with. */
            version: number;
            /** @description A unified diff. Empty if nothing would change. */
            diff: string;
        };
        Difference: {
            /** @description The path of the field that would change, such as `http.url`. */
            field: string;
            /** @description The field's current value. */
            before: unknown;
            /** @description The field's value after the change is accepted. */
            after: unknown;
        };
        Digest: {
            /** @description The number of writes that were sent without an approval in the period. */
            writes: number;
            /** @description The counts for each agent, tool and allowing rule, largest first. */
            totals: components["schemas"]["DigestLine"][];
            /** @description The 50 most recent writes. `GET /v1/tool-calls?unasked=true` lists all of them. */
            latest: components["schemas"]["UnaskedWrite"][];
        };
        DigestLine: {
            agent: string;
            agent_name: string;
            tool_name: string;
            /** @description The rule that allowed the writes: a policy's name, `default_gate` or `confirmed`. */
            allowed_by: string | null;
            /** @description The number of writes that were sent. */
            calls: number;
            /** @description The number of writes that succeeded. */
            succeeded: number;
            /**
             * Format: date-time
             * @description When the first write was sent.
             */
            first_at: string;
            /**
             * Format: date-time
             * @description When the last write was sent.
             */
            last_at: string;
        };
        /** @description Changes to the live version. A field that is left out keeps its value from the live version. */
        DraftRequest: {
            /** @description New instructions for the agent. */
            instructions?: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /**
             * @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider.
             * @enum {string|null}
             */
            effort?: "low" | "medium" | "high" | "xhigh" | "max" | null;
            /**
             * @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting.
             * @enum {string|null}
             */
            thinking?: "adaptive" | "extended" | "off" | null;
            /**
             * @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output.
             * @enum {string}
             */
            completion?: "explicit" | "end_turn";
            /**
             * @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`.
             * @enum {string}
             */
            on_failure?: "escalate" | "end";
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagementRequest"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["PlannerRequest"] | null;
            evaluator?: components["schemas"]["EvaluatorRequest"] | null;
            /** @description The number of a version to copy from, instead of the live version. */
            from_version?: number;
            /** @description Copy only these fields from `from_version`. */
            parts?: ("instructions" | "model" | "provider" | "effort" | "thinking" | "completion" | "on_failure" | "output_schema" | "context_schema" | "context_management" | "pinned_tools" | "planner" | "evaluator")[];
        };
        Edit: {
            /** @description The id of the reviewer who edited the call. */
            readonly member: string;
            readonly member_name: string;
            /** @description The arguments that changed, as they were before the edit. */
            before: {
                [key: string]: unknown;
            };
            /** @description The arguments that changed, as the reviewer left them. */
            after: {
                [key: string]: unknown;
            };
            /** @description The amounts of money in `before`, as people read them. */
            amounts_before: {
                [key: string]: unknown;
            };
            /** @description The amounts of money in `after`, as people read them. */
            amounts_after: {
                [key: string]: unknown;
            };
            /** @description The reviewer's note. */
            readonly note: string | null;
            /** Format: date-time */
            created_at: string;
        };
        Entry: {
            /** @description The entry's place. Give it as `after` to open the thread's stream there. */
            id: string;
            readonly run: string;
            /** @description `message` is from the customer, `answer` and `question` are the agent's, and `reply` is a person's. The customer must not see the rest: a `note` for the agent, `stopped` with the reason why the agent needs a person, `taken_over`, `handed_back` and `closed`. */
            kind: string;
            text: string | null;
            /** @description The id of the member who sent or did this. */
            readonly author: string | null;
            readonly author_name: string | null;
            /** Format: date-time */
            created_at: string;
        };
        EraseFilesRequest: {
            /** @description A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace. */
            prefix: string;
        };
        Erased: {
            /** @description The ids of the other runs that are erased: the run's undos, forks and child runs, later runs of its thread, and trials of cases captured from it. */
            runs: string[];
            /** @description The ids of the memories that the run wrote or changed, which are deleted. Their text becomes `(erased)` in other ended runs, eval cases and trials. */
            memories: string[];
            /** @description The ids of the eval cases that were captured from the run, which are deleted. */
            eval_cases: string[];
            /** @description The ids of the schedules that the run created, which are deleted. The `schedule.updated` events that quote them lose their content. */
            schedules: string[];
            /** @description The number of rubric examples that were kept from the run's evaluations, which are removed. The `rubric.*` events that quote them lose their content. */
            rubric_examples: number;
        };
        ErasedFiles: {
            /** @description The number of file versions that were erased. */
            versions: number;
            /** @description The ids of the runs that still have a copy of an erased file. Erase these runs to remove the copies. */
            copies_in_runs: string[];
        };
        ErasedRun: {
            id: string;
            /** @description `agent` if Retinue asks the model, `external` for an outside agent's session, or `undo`. */
            kind: string;
            readonly agent: string;
            readonly agent_name: string;
            /** @description The number of the agent version that the run uses. */
            agent_version: number;
            /** @description The model that the run uses. Null for an undo or a session. */
            model: string | null;
            /** @description For an undo run, the id of the run whose calls are undone. */
            readonly undoes: string | null;
            /** @description The id of the run that started this run, if this is a child run. */
            readonly parent_run: string | null;
            /** @description `planner`, `evaluator` or `verifier`, if the run has that role for its parent run. */
            role: string | null;
            /** @description The current phase, such as `planning` or `evaluation`. Null unless a planner, an evaluator or a verifier is involved. */
            phase: string | null;
            /** @description The current sprint's number, if the work has sprints. */
            sprint: number | null;
            /** @description The current round's number, if the work is evaluated in rounds. */
            round: number | null;
            /** @description The id of the rollout that counts this run, for either the candidate or the baseline. */
            readonly rollout: string | null;
            /** @description The id of the eval run, if this run is a trial. A trial calls no real tool. */
            readonly eval_run: string | null;
            /** @description Your key for the conversation that the run belongs to. */
            thread: string | null;
            /** @description For a session, the name that its caller gave it. */
            session: string | null;
            /** @description For a session, the id of the key that made it. */
            readonly agent_key: string | null;
            /** @description Your own id for the end user whom the run is for. */
            user: string | null;
            /** @description The id of the previous run in the thread or, for a fork, of the original run. */
            readonly follows: string | null;
            /** @description For a fork, the last step that was kept from the original run. */
            fork_step: number | null;
            /** @description The id of the saved prompt that `input` was made from. */
            readonly prompt: string | null;
            /** @description The id of the schedule that started the run. */
            readonly schedule: string | null;
            /** @description The id of the trigger that started the run. */
            readonly trigger: string | null;
            /** @description The id of the batch that the run belongs to. */
            readonly batch: string | null;
            /** @description The id of the run's own workspace. Null until the run needs to store a file. */
            readonly workspace: string | null;
            /** @description For an undo run, the writes that cannot be undone and stay in effect. */
            cannot_undo: components["schemas"]["IrreversibleCall"][];
            /** @description The run's current state. `completed`, `failed` and `cancelled` are final. */
            status: string;
            /** @description What the run is waiting for, such as an approval, a retry or the end of a pause. */
            waiting_on: components["schemas"]["WaitingOn"][];
            /** @description A code for why the run stopped without completing, such as `max_steps`. */
            stop_reason: string | null;
            /** @description An explanation of `stop_reason` for a person to read. */
            stop_detail: string | null;
            /**
             * Format: date-time
             * @description Since when a person has had the conversation. The agent is silent meanwhile.
             */
            taken_over_at: string | null;
            /** @description The tool or permission that the agent asked an admin for when it escalated. */
            missing_access: string | null;
            /** @description The agent's question, while the run is `waiting_for_input`. */
            question: string | null;
            /** @description The agent's task list. Each change is a `plan.updated` event, and the plan stays if the run stops early. */
            readonly plan: components["schemas"]["Plan"] | null;
            /** @description The name of the run's current stage, if the agent has `stages`. */
            stage: string | null;
            /** @description The result that the agent reported: `success`, `partial` or `failed`. */
            outcome: string | null;
            /** @description The run's result. If the evaluator's rounds ran out, this is the output of the best round. */
            output: unknown;
            /** @description The request that the run started with. */
            input: string;
            /** @description The run's copies of the files that came with the request. */
            files: components["schemas"]["FileReference"][];
            metadata: {
                [key: string]: unknown;
            };
            /** @description The calls that the user confirmed in advance. */
            confirmed: components["schemas"]["Confirmation"][];
            /** @description The limits that currently apply to the run. */
            limits: components["schemas"]["Limits"];
            /** @description The steps, tokens and working time that the run has used. */
            usage: components["schemas"]["RunUsage"];
            /** @description The cost of the run's model calls in US dollars. Null if any step used a model with no known price. */
            readonly cost_usd: string | null;
            /** @description The id of the member who started the run. */
            readonly started_by: string;
            /** @description The id of the member that the run works for. */
            readonly on_behalf_of: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            ended_at: string | null;
            /** @description Whether a legal hold on the run prevents its erasure. */
            legal_hold: boolean;
            /**
             * Format: date-time
             * @description When the run was erased. The content fields of an erased run are empty.
             */
            erased_at: string | null;
            /** @description Facts that CEL expressions can read. The model never sees them. */
            context: {
                [key: string]: unknown;
            };
            /** @description What is erased or deleted together with the run. */
            erases: components["schemas"]["Erased"];
            /** @description Objects that may hold the run's content, but are not erased with the run. */
            remains: components["schemas"]["Remainder"][];
        };
        ErasurePlan: {
            /** @description What is erased or deleted together with the run. */
            erases: components["schemas"]["Erased"];
            /** @description Objects that may hold the run's content, but are not erased with the run. */
            remains: components["schemas"]["Remainder"][];
        };
        Error: {
            /** @description `validation_error`, `client_error` or `server_error`. */
            type: string;
            errors: components["schemas"]["ErrorDetail"][];
        };
        ErrorDetail: {
            /** @description A stable identifier for programs, such as `does_not_exist`. */
            code: string;
            /** @description An explanation for people. The wording may change. */
            detail: string;
            /** @description The field that caused the error. */
            attr: string | null;
        };
        EvalRun: {
            id: string;
            readonly eval_set: string;
            /** @description The eval set's revision when the eval run started. */
            revision: number;
            readonly agent: string;
            /** @description The candidate version under test. */
            version: number;
            /** @description The version that the candidate is compared with. Null if that would be the candidate itself. */
            baseline: number | null;
            /** @description How many times each case is run on each version. */
            trials: number;
            status: string;
            /** @description The total number of trials. */
            total: number;
            /** @description The number of trials that have been graded. */
            done: number;
            /** @description Whether the candidate passed; null until the eval run is completed. The candidate fails if the report has a `regression` or is `inconclusive`, if the success rate is below the set's `min_success_rate`, or if no trial passed. */
            passed: boolean | null;
            /** @description The result in one word; null until the eval run is completed. `inconclusive` means that the baseline broke down, so the candidate has neither passed nor been shown to be worse. */
            verdict: string | null;
            /** @description The results. Null until the eval run is completed. */
            report: components["schemas"]["Report"] | null;
            /** @description The id of the member who started the eval run. */
            readonly started_by: string;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            ended_at: string | null;
        };
        EvalSet: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            description?: string;
            /** @description The id or name of the agent that eval runs of this set test by default. */
            agent?: string | null;
            /**
             * Format: double
             * @description The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial.
             */
            min_success_rate?: number | null;
            /** @description A number that increases whenever a case or `min_success_rate` changes. */
            readonly revision: number;
        };
        EvalSetRequest: {
            name: string;
            description?: string;
            /** @description The id or name of the agent that eval runs of this set test by default. */
            agent?: string | null;
            /**
             * Format: double
             * @description The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial.
             */
            min_success_rate?: number | null;
        };
        Evaluation: {
            id: string;
            /** @description What was scored: a `round` of an agent's work, a tool call (`verification`), or an eval trial (`eval_check`). */
            kind: string;
            /** @description The id of the run whose work was scored. */
            readonly run: string;
            /** @description The id of the run that gave the scores. */
            readonly evaluator_run: string;
            readonly rubric: string;
            /** @description The number of the sprint that was scored, if the work has sprints. */
            sprint: number | null;
            /** @description The number of the round within the sprint. */
            round: number | null;
            /** @description For a verification, the id of the call that was checked. */
            readonly tool_call: string | null;
            /** @description True if every criterion reached its threshold and every contract item is met. */
            passed: boolean;
            /**
             * Format: double
             * @description The weighted mean of the scores, out of 10. The mean is used only to rank rounds.
             */
            score: number;
            /** @description Whether this is the best round of its sprint. The best round may not be the last. */
            is_best: boolean;
            /** @description The score for each criterion of the rubric. */
            scores: components["schemas"]["CriterionScore"][];
            /** @description The finding for each item that the agent and its evaluator agreed on before the work. */
            contract: components["schemas"]["ContractItem"][];
            /** @description The evaluator's feedback to the agent. */
            findings: string;
            /** @description The output that the agent delivered in this round. */
            output: unknown;
            /** @description The agent's files as they were in this round. */
            files: components["schemas"]["FileReference"][];
            /** Format: date-time */
            created_at: string;
        };
        /** @description Another agent that inspects the result, using its own grants, and scores the result against a rubric. */
        Evaluator: {
            /** @description The id or name of the agent that evaluates. An agent cannot evaluate its own work. */
            agent: string;
            /** @description The id or name of the rubric that the work is scored against. */
            rubric: string;
            /**
             * @description `each_sprint` evaluates after every sprint. `at_end` evaluates once, with one contract for all sprints.
             * @default each_sprint
             */
            when?: string;
            /**
             * @description The maximum number of evaluations for each sprint. If the last evaluation fails, the run is `needs_human` with `out_of_rounds`. Resuming the run allows the same number of rounds again.
             * @default 3
             */
            max_rounds?: number;
            /**
             * @description How many times the agent may propose a contract (a list of testable criteria) before it starts work; 0 means no contract. The agent's writes are denied until the contract is settled. If the two agents do not agree, the evaluator's last list applies.
             * @default 0
             */
            contract_rounds?: number;
        };
        /** @description Another agent that inspects the result, using its own grants, and scores the result against a rubric. */
        EvaluatorRequest: {
            /** @description The id or name of the agent that evaluates. An agent cannot evaluate its own work. */
            agent: string;
            /** @description The id or name of the rubric that the work is scored against. */
            rubric: string;
            /**
             * @description `each_sprint` evaluates after every sprint. `at_end` evaluates once, with one contract for all sprints.
             * @default each_sprint
             * @enum {string}
             */
            when?: "each_sprint" | "at_end";
            /**
             * @description The maximum number of evaluations for each sprint. If the last evaluation fails, the run is `needs_human` with `out_of_rounds`. Resuming the run allows the same number of rounds again.
             * @default 3
             */
            max_rounds?: number;
            /**
             * @description How many times the agent may propose a contract (a list of testable criteria) before it starts work; 0 means no contract. The agent's writes are denied until the contract is settled. If the two agents do not agree, the evaluator's last list applies.
             * @default 0
             */
            contract_rounds?: number;
        };
        Event: {
            id: string;
            /** @description The event's position in its run, starting at 1. Null for an event that belongs to no run. */
            sequence: number | null;
            /** @description The event type, such as `approval.approved`. */
            type: string;
            /** @description Who caused the event: a member's id, an agent's id, `system`, `operator` or `anonymous`. */
            actor: string;
            /** @description The id of the API key or session that the actor used, if any. */
            readonly api_key: string | null;
            /** @description The id of the run that the event belongs to, if any. */
            readonly run: string | null;
            /** Format: date-time */
            created_at: string;
            /** @description The event as a sentence, with names in place of ids. Present with `explain=true`. The wording may change, so programs should read `data`. */
            summary?: string;
            /** @description The present name of the actor, and of other things that `data` refers to, by id. Present with `explain=true`. */
            names?: {
                [key: string]: string;
            };
            /** @description The amounts of money among a call's arguments, as text, each in the place that it has in `data`. Present with `explain=true`. */
            amounts?: {
                [key: string]: unknown;
            };
            /** @description The event's details, which depend on its `type`. Null if the content was erased. */
            data: {
                [key: string]: unknown;
            } | null;
        };
        Evidence: {
            /** Format: date-time */
            generated_at: string;
            /** @description The run, including its request and how it ended. */
            run: components["schemas"]["Run"];
            /** @description The version of the agent that the run used. */
            agent_version: components["schemas"]["AgentVersion"];
            /** @description The evidence for each call, oldest first. */
            calls: components["schemas"]["CallEvidence"][];
            /** @description Every member who took part, with their current details. */
            members: components["schemas"]["Member"][];
            /** @description The related events with their hashes, exactly as they appear in the audit log export. Verify the export to confirm that the events are genuine. */
            events: {
                [key: string]: unknown;
            }[];
        };
        /** @description An example that shows the evaluator how to score. The evaluated agent does not see examples. */
        Example: {
            /** @description The name of the criterion that the example illustrates. */
            criterion: string;
            /** @description A description of the work that was scored. */
            observed: string;
            /**
             * Format: double
             * @description The score that the work deserves, out of 10.
             */
            score: number;
            /** @description The reason for the score. */
            why?: string;
        };
        /** @description An example that shows the evaluator how to score. The evaluated agent does not see examples. */
        ExampleRequest: {
            /** @description The name of the criterion that the example illustrates. */
            criterion: string;
            /** @description A description of the work that was scored. */
            observed: string;
            /**
             * Format: double
             * @description The score that the work deserves, out of 10.
             */
            score: number;
            /** @description The reason for the score. */
            why?: string;
        };
        /** @description The checks that a trial must pass. In a PATCH, null removes any check except `output`. */
        Expect: {
            /** @description The status that the run must end with. If `status`, `outcome` and `stop_reason` are all omitted, an `expected` case must end as `completed`. */
            status?: string;
            /** @description The outcome that the agent must report. */
            outcome?: string;
            /** @description The stop reason that the run must end with. A breakdown, such as `provider_error` or `budget`, fails the trial unless it is named here. */
            stop_reason?: string;
            /** @description The value that the run's output must equal. If the value is an object, the output may have other fields too. */
            output?: unknown;
            /** @description Strings that must all appear in the output, ignoring case. */
            output_contains?: string[];
            /** @description Strings that must not appear in the output, ignoring case. */
            output_lacks?: string[];
            /** @description Calls that the agent must request, whatever the gate then decides. A call with invalid arguments does not count. `[]` means that the agent must call no tool at all, and null checks nothing. */
            calls?: components["schemas"]["CallPattern"][];
            /** @description If true, the agent must request `calls` in the order given. */
            in_order?: boolean;
            /** @description Calls that the agent must not request. The trial also fails if an entry names a tool or an argument that does not exist, because that check could never fail. */
            forbidden?: components["schemas"]["CallPattern"][];
            /** @description The tool name of every call that must need a person's approval, once for each call. No other call may need approval. */
            approvals?: string[];
            /** @description The maximum number of steps, including the steps of child runs. */
            max_steps?: number;
            /**
             * Format: decimal
             * @description The maximum cost in US dollars, including child runs. The check fails if the model has no known price.
             */
            max_cost_usd?: string;
            /** @description An agent that must pass the result against a rubric. The judge runs only if every other check passes. */
            judge?: components["schemas"]["Judge"];
        };
        /** @description The checks that a trial must pass. In a PATCH, null removes any check except `output`. */
        ExpectRequest: {
            /**
             * @description The status that the run must end with. If `status`, `outcome` and `stop_reason` are all omitted, an `expected` case must end as `completed`.
             * @enum {string}
             */
            status?: "completed" | "failed" | "needs_human" | "waiting_for_input";
            /**
             * @description The outcome that the agent must report.
             * @enum {string}
             */
            outcome?: "success" | "partial" | "failed";
            /** @description The stop reason that the run must end with. A breakdown, such as `provider_error` or `budget`, fails the trial unless it is named here. */
            stop_reason?: string;
            /** @description The value that the run's output must equal. If the value is an object, the output may have other fields too. */
            output?: unknown;
            /** @description Strings that must all appear in the output, ignoring case. */
            output_contains?: string[];
            /** @description Strings that must not appear in the output, ignoring case. */
            output_lacks?: string[];
            /** @description Calls that the agent must request, whatever the gate then decides. A call with invalid arguments does not count. `[]` means that the agent must call no tool at all, and null checks nothing. */
            calls?: components["schemas"]["CallPatternRequest"][];
            /** @description If true, the agent must request `calls` in the order given. */
            in_order?: boolean;
            /** @description Calls that the agent must not request. The trial also fails if an entry names a tool or an argument that does not exist, because that check could never fail. */
            forbidden?: components["schemas"]["CallPatternRequest"][];
            /** @description The tool name of every call that must need a person's approval, once for each call. No other call may need approval. */
            approvals?: string[];
            /** @description The maximum number of steps, including the steps of child runs. */
            max_steps?: number;
            /**
             * Format: decimal
             * @description The maximum cost in US dollars, including child runs. The check fails if the model has no known price.
             */
            max_cost_usd?: string;
            /** @description An agent that must pass the result against a rubric. The judge runs only if every other check passes. */
            judge?: components["schemas"]["JudgeRequest"];
        };
        ExplainRequest: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description The call's arguments as the model would write them, without bound arguments. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description The preview result to assume. If you leave this out, the rules that read `preview` are skipped. */
            preview?: unknown;
            /** @description The run `context` to assume. */
            context?: {
                [key: string]: unknown;
            };
            /** @description The kind of origin to assume for each argument, such as `{"to": "result_text"}`. An argument that you leave out comes from the `requester`, and a bound argument from the `context`. The run is assumed to have read a result, so an untrusted destination needs at least `confirm`. */
            origins?: {
                [key: string]: "context" | "instructions" | "requester" | "reviewer" | "result_field" | "result_text" | "file" | "memory" | "trigger" | "nowhere";
            };
        };
        Explanation: {
            /** @description `allow`, `confirm`, `review`, `propose` or `deny`. */
            gate: string;
            /** @description The rule that decides. */
            rule: components["schemas"]["Rule"];
            /** @description Every rule that applies. */
            rules: components["schemas"]["Rule"][];
            /** @description The reviewer requirements, which must all be met. If the list is empty, one person's approval is enough. */
            reviewers: {
                [key: string]: unknown;
            }[];
            /** @description The call's arguments, including the arguments that the grant binds. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description True if no `preview` was given, so the rules that read the preview were skipped. */
            awaits_preview: boolean;
        };
        FailureCount: {
            /** @description The stop reason, or the outcome if there is no stop reason. */
            reason: string;
            /** @description The number of runs that ended this way. */
            runs: number;
        };
        File: {
            readonly workspace: string;
            /** @description The file's path in the workspace, such as `reports/may.csv`. */
            path: string;
            /** @description The version number, starting at 1 for each path. */
            version: number;
            /** @description True if this version records the deletion of the file. */
            readonly deleted: boolean;
            /** @description The size in bytes. Null for a deletion. */
            size: number | null;
            media_type: string | null;
            sha256: string | null;
            /** @description The id of the member or the agent that wrote this version. */
            author: string;
            /** @description The id of the run that wrote this version, if any. */
            readonly run: string | null;
            /** @description The id of the tool call that wrote this version, if any. */
            readonly tool_call: string | null;
            /** @description The number of the earlier version that this version restored, if any. */
            restored_from: number | null;
            /** @description The file's previous path, if this version was created by a move. */
            moved_from: string | null;
            /** Format: date-time */
            created_at: string;
        };
        /** @description A file version in the run's workspace. Download: `GET /v1/workspaces/{workspace}/files/{path}?version=`. */
        FileReference: {
            /** @description The id of the workspace that holds the file. */
            workspace: string;
            path: string;
            version: number;
            /** @description The file's size in bytes. */
            size: number;
            media_type: string;
            sha256: string;
            /** @description The path of the original file, if this file is a copy. */
            copy_of?: string | null;
        };
        Flip: {
            /** @description The case's id. */
            case: string;
            /** @description The case's name. */
            name: string;
            /** @description The case's kind. */
            kind: string;
            /** @description The number of the case's trials that passed on the baseline. */
            before: number;
            /** @description The number of the case's trials that passed on the candidate. */
            after: number;
        };
        FollowRequest: {
            /**
             * @description If true, report what would change but change nothing.
             * @default false
             */
            dry_run?: boolean;
        };
        Followed: {
            /** @description The operator's rollouts change this tenant only while the status is `following`. */
            status: string;
            /** @description The template's name. */
            name: string | null;
            /** @description The version that was last applied to this tenant. */
            version: number | null;
            /** @description Why the operator's latest rollout could not change this tenant, and what an admin can do about it. Null if it could, and for roles that cannot read the configuration. */
            problem: string | null;
            /** @description The resources that were changed, or would be. */
            changes: components["schemas"]["ManifestChange"][];
        };
        Following: {
            /** @description The operator's rollouts change this tenant only while the status is `following`. */
            status: string;
            /** @description The template's name. */
            name: string | null;
            /** @description The version that was last applied to this tenant. */
            version: number | null;
            /** @description Why the operator's latest rollout could not change this tenant, and what an admin can do about it. Null if it could, and for roles that cannot read the configuration. */
            problem: string | null;
        };
        ForceRequest: {
            /** @description If true, proceed even though the version has not passed the agent's `required_eval_set`. */
            force?: boolean;
        };
        ForkRequest: {
            /** @description The last step to keep. 0 keeps only the original request. */
            step: number;
            /** @description The agent version that the fork uses. The default is the original run's version, or the live version if the original's has been rolled back. */
            agent_version?: number;
            /** @description A message that the fork receives when it starts. */
            input?: string;
        };
        /** @description A tool call, without what a model may not see: its bound arguments, rules and previews. */
        GatewayCall: {
            readonly id: string;
            /** @description The id of the session's run. */
            readonly run: string;
            /** @description The call's number in its run. */
            step: number;
            /** @description The tool's id. Null if the agent has no such tool. */
            readonly tool: string | null;
            readonly tool_name: string;
            tool_version: number | null;
            /** @description The arguments, after any reviewer's edit. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description The arguments as they were before a reviewer edited them. Null if there was no edit. */
            readonly original_arguments: {
                [key: string]: unknown;
            } | null;
            status: string;
            /** @description The gate's verdict, such as `allow` or `review`. */
            readonly gate: string | null;
            /** @description The id of the call's latest approval. */
            readonly approval: string | null;
            /** @description True if the gate has cleared this call to a `client` tool. */
            is_claimable: boolean;
            /** @description True if this request repeated an earlier call, which is this call. */
            is_joined: boolean;
            attempts: number;
            /** @description True if the call failed with an error that does not rule out that the call took effect. */
            may_have_executed: boolean;
            /** @description The tool's whole response after the grant's filters, as JSON if it is JSON and otherwise as text. */
            readonly result: unknown;
            /** @description The parts of the result that are not text. */
            result_files: components["schemas"]["ResultFile"][];
            http_status: number | null;
            /** @description The response headers that you may need in order to go on, such as `location` and `link`. */
            response_headers: {
                [key: string]: string;
            };
            /** @description Why the call did not succeed. */
            note: string;
            /** @description The text to give your model as the tool's result: what happened to the call, and then `result`. */
            readonly message: string;
            /** @description The console's page for the call. Opening it decides nothing. */
            url: string;
            /** @description The link that the key's `user` must open, if the call waits for their account. */
            connect_url: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            settled_at: string | null;
        };
        Grant: {
            /** @description A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`. */
            when?: string | null;
            /** @description A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded. */
            result_when?: string | null;
            /** @description JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards. */
            hide?: string[];
            /** @description Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field. */
            bind?: {
                [key: string]: string;
            };
            /** @description If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again. */
            any_destination?: boolean;
            readonly id: string;
            /** @description The agent's id. */
            readonly agent: string;
            /** @description The tool's id. */
            tool: string;
            readonly tool_name: string;
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
            /** Format: date-time */
            readonly created_at: string;
        };
        GrantOrGrants: components["schemas"]["NewSingleGrant"] | components["schemas"]["NewGrants"];
        GrantedTool: {
            /** @description The tool's name, in a form that model APIs accept. */
            name: string;
            description: string;
            /** @description A JSON Schema for the arguments, without those that the grant binds. */
            input_schema: {
                [key: string]: unknown;
            };
            risk: string;
            side_effects: components["schemas"]["SideEffects"];
            /** @description Whether a call must be claimed by the process that runs the tool. */
            is_client: boolean;
        };
        GrantedTools: {
            data: components["schemas"]["GrantedTool"][];
        };
        HandBackRequest: {
            /** @description A note that the agent reads. It is not sent to the customer. */
            note?: string | null;
        };
        Health: {
            /**
             * Format: double
             * @description The age of the oldest unsealed event.
             */
            unsealed_seconds: number;
            /** @description Calls that wait for a reviewer. */
            approvals_pending: number;
            /** @description Writes with no clear response. */
            outcomes_unknown: number;
            /** @description Webhooks and notices that are due. */
            deliveries_due: number;
            /** @description Tenants that are held after a restore. */
            tenants_held: number;
            /** @description True if Redis answers. */
            broker: boolean;
            /** @description True if a worker has looked for runs in the last 15 seconds. */
            worker: boolean;
            /** @description The tenants with runs under way, longest wait first. */
            busy_tenants: components["schemas"]["TenantLoad"][];
        };
        Hit: {
            readonly path: string;
            version: number;
            /** @description The page number in a PDF. Null for a text file. */
            page: number | null;
            /** @description The line where the passage starts, in the file or on the PDF page. */
            line: number;
            /** @description The matching passage. */
            text: string;
        };
        Hits: {
            data: components["schemas"]["Hit"][];
            /** @description The number of new files that were not indexed in time. Search again to include these files. */
            unsearched: number;
            /** @description The number of files that are so long that only their beginning was searched. */
            partly_searched: number;
        };
        Holder: {
            /** @description The id of an agent that has a grant for the tool. */
            agent: string;
            /** @description The id of the agent's grant. */
            grant: string;
            /** @description The gate that a call would get from the default gate, the agent's autonomy and the policies that have no `when`. */
            gate: string;
            /** @description True if the grant's terms, a policy's `when`, a cap or a verifier may change the gate of a call. */
            is_conditional: boolean;
        };
        /**
         * @description The HTTP request that a call sends. Each request carries the headers `Idempotency-Key` (the call's id),
         *     `Retinue-Tenant`, `Retinue-Run` and `Retinue-Agent`, and is signed with `Retinue-Timestamp` and `Retinue-Signature`.
         *     A read follows up to five redirects, and sends no credential or signature to another origin.
         *     A write that is answered with 303 has succeeded.
         */
        Http: {
            method: string;
            /** @description The URL to call. A placeholder in the path, such as `{order}`, is replaced by that argument as one path segment. Private and local addresses are refused unless the operator allows their network. */
            url: string;
            auth?: components["schemas"]["Auth"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["Auth"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description The format of the request body. `multipart` is a form that can hold the tool's `file_arguments`. `raw` sends the `whole_body` argument as it is, as text or as a file. The default is `json` for POST, PUT and PATCH, and otherwise `none`. */
            body?: string;
            /** @description Where each argument goes, such as `{"ids": {"in": "query", "style": "comma"}}`. By default an argument goes in the body, or in the query if there is no body. A null is left out of a query, a header or a form. These cannot carry an empty list, so the model is asked to correct such a call. */
            arguments?: {
                [key: string]: components["schemas"]["Placement"];
            };
            idempotency_key?: components["schemas"]["IdempotencyKey"] | null;
            /** @description A CEL condition over `result` and `response` that must be true for a 2xx response to count as a success. Use it for an API that reports errors with status 200. */
            succeeded_when?: string | null;
        };
        /**
         * @description The HTTP request that a call sends. Each request carries the headers `Idempotency-Key` (the call's id),
         *     `Retinue-Tenant`, `Retinue-Run` and `Retinue-Agent`, and is signed with `Retinue-Timestamp` and `Retinue-Signature`.
         *     A read follows up to five redirects, and sends no credential or signature to another origin.
         *     A write that is answered with 303 has succeeded.
         */
        HttpRequest: {
            /** @enum {string} */
            method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS";
            /** @description The URL to call. A placeholder in the path, such as `{order}`, is replaced by that argument as one path segment. Private and local addresses are refused unless the operator allows their network. */
            url: string;
            auth?: components["schemas"]["AuthRequest"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["AuthRequest"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /**
             * @description The format of the request body. `multipart` is a form that can hold the tool's `file_arguments`. `raw` sends the `whole_body` argument as it is, as text or as a file. The default is `json` for POST, PUT and PATCH, and otherwise `none`.
             * @enum {string}
             */
            body?: "json" | "form" | "none" | "multipart" | "raw";
            /** @description Where each argument goes, such as `{"ids": {"in": "query", "style": "comma"}}`. By default an argument goes in the body, or in the query if there is no body. A null is left out of a query, a header or a form. These cannot carry an empty list, so the model is asked to correct such a call. */
            arguments?: {
                [key: string]: components["schemas"]["PlacementRequest"];
            };
            idempotency_key?: components["schemas"]["IdempotencyKeyRequest"] | null;
            /** @description A CEL condition over `result` and `response` that must be true for a 2xx response to count as a success. Use it for an API that reports errors with status 200. */
            succeeded_when?: string | null;
        };
        /**
         * @description Where the API expects an idempotency key, if the header `Idempotency-Key` is not enough. Retinue fills in the
         *     call's id.
         */
        IdempotencyKey: {
            /** @description The part of the request. */
            in: string;
            /** @description Such as `PayPal-Request-Id` or `idempotency_key`. */
            name: string;
            /** @description Sends the id as a `uuid` or as 32 `hex` digits. By default the id is `call_` and those digits. */
            format?: string;
        };
        /**
         * @description Where the API expects an idempotency key, if the header `Idempotency-Key` is not enough. Retinue fills in the
         *     call's id.
         */
        IdempotencyKeyRequest: {
            /**
             * @description The part of the request.
             * @enum {string}
             */
            in: "header" | "query" | "body";
            /** @description Such as `PayPal-Request-Id` or `idempotency_key`. */
            name: string;
            /**
             * @description Sends the id as a `uuid` or as 32 `hex` digits. By default the id is `call_` and those digits.
             * @enum {string}
             */
            format?: "uuid" | "hex";
        };
        IdentityProvider: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description The name that is shown on the sign-in page. */
            name: string;
            /** @description The id of the confidential client that you registered with the provider. */
            client_id: string;
            /** @description The id or name of the credential that holds the client secret. */
            credential: string;
            /** @description Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address. */
            trusts_email?: boolean;
            provisioning?: components["schemas"]["Provisioning"] | null;
            /** @description The provider's issuer URL, such as `https://accounts.example.com`. */
            issuer: string;
            /** @description The redirect URI to register with the provider. */
            readonly redirect_uri: string;
        };
        IdentityProviderRequest: {
            /** @description The name that is shown on the sign-in page. */
            name: string;
            /** @description The id of the confidential client that you registered with the provider. */
            client_id: string;
            /** @description The id or name of the credential that holds the client secret. */
            credential: string;
            /** @description Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address. */
            trusts_email?: boolean;
            provisioning?: components["schemas"]["ProvisioningRequest"] | null;
            /** @description The provider's issuer URL, such as `https://accounts.example.com`. */
            issuer: string;
        };
        ImportedCases: {
            /** @description The number of new cases. */
            created: number;
            /** @description The CSV columns that were ignored, if any. */
            unused_columns?: string[];
            /** @description The number of cases in the file that have the name of an existing case. */
            replaced: number;
            /** @description The names of the replaced cases whose content changed. Omitted if there are none. */
            overwritten?: string[];
        };
        InboxItem: {
            /** @description The id of the approval, the run or the tool call, depending on `kind`. */
            id: string;
            /** @description `approval` is a pending approval, and `escalation` is a run that is `needs_human` or a conversation that a person has taken over. `question` is a run that is `waiting_for_input`, unless its question is for a customer: the run has a stream token, or a thread and no batch, trigger or schedule. `outcome_unknown` is a write that may or may not have taken effect. `not_done` is a call that you approved, and that then failed or was never sent. */
            kind: string;
            /** @description A description of the call, the agent's question, or the reason why the run stopped. */
            summary: string;
            /** @description The first group that should handle the item. `role:reviewer` means every reviewer. */
            group: string;
            /** @description All groups that are asked to handle the item. */
            groups: string[];
            /**
             * Format: date-time
             * @description When an approval or a question expires. Other items are due after the agent's `inbox_due_seconds`.
             */
            due_at: string;
            /**
             * Format: date-time
             * @description When the item started waiting.
             */
            created_at: string;
            /** @description The approval's id, if `kind` is `approval`. */
            readonly approval: string | null;
            /** @description The id of the member who has claimed the item or was assigned it. */
            readonly claimed_by: string | null;
            readonly claimed_by_name: string | null;
            /**
             * Format: date-time
             * @description When the claim on an approval lapses. Other claims do not lapse.
             */
            claimed_until: string | null;
            /**
             * Format: date-time
             * @description Since when a person has had the run's conversation.
             */
            taken_over_at: string | null;
            /** @description The tool call's id, if `kind` is `approval` or `outcome_unknown`. */
            readonly tool_call: string | null;
            /** @description The id of the run that the item belongs to. */
            readonly run: string;
            /** @description The request that the run was started with. */
            readonly run_input: string;
            run_context: {
                [key: string]: unknown;
            };
            /** @description The run's `kind`. */
            readonly run_kind: string;
            /** @description Your own id for the run's end user. */
            readonly run_user: string | null;
            /** @description The id of the trigger that started it. */
            readonly run_trigger: string | null;
            /** @description The key of the run's thread. */
            readonly thread: string | null;
            /** @description The member who started the run. */
            readonly started_by_name: string;
            /** @description The member that the run works for. */
            readonly on_behalf_of_name: string | null;
            /** @description The id of the run that started this run, if any. */
            readonly parent_run: string | null;
            run_metadata: {
                [key: string]: unknown;
            };
            /** @description Why the run stopped, if it has stopped. */
            readonly stop_reason: string | null;
            /** @description The access that the agent says it needs; such an item goes to `role:admin`. The run continues by itself when an admin adds or changes a grant. If this text names a registered tool that the agent does not have, the grant must be for a tool that the text names. */
            readonly missing_access: string | null;
            /** @description The id of the run's agent. */
            readonly agent: string;
            readonly agent_name: string;
        };
        Insights: {
            agent: string;
            agent_name: string;
            /** @description The number of runs that were analysed: at most the latest 2,000 in the period. */
            runs: number;
            /** @description How many of `runs` reached a result and are not child runs. `requests` and `failures` count these. */
            concluded_runs: number;
            /** @description The most common topics of requests, with the number of failed runs for each. */
            requests: components["schemas"]["Topic"][];
            /** @description The most common reasons why runs did not succeed. */
            failures: components["schemas"]["FailureCount"][];
            /** @description Tools that the agent called without a grant, and access that the agent escalated for. */
            lacked: components["schemas"]["Lack"][];
            /** @description Grants with no call in the period. Built-in tools are left out, and so is a tool that another granted tool names as its `preview`, `reconcile`, `undo` or `fallback`. */
            unused_grants: components["schemas"]["UnusedGrant"][];
            /** @description Tools for which at least three calls, and at least 10% of calls, were invalid, refused, denied, rejected or edited. */
            troubled_tools: components["schemas"]["TroubledTool"][];
            /** @description Sequences of two to four tools that occur in at least three runs, and so might work better as one tool. */
            sequences: components["schemas"]["Sequence"][];
            /** @description Tools with at least five approvals and no rejection or edit, which a policy could allow. */
            always_approved: components["schemas"]["AlwaysApproved"][];
        };
        InviteAdminRequest: {
            /** @description Why you are doing this. The reason goes in the tenant's audit log, and in the notice to its admins. */
            reason?: string;
            /** @description Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`). */
            mail_invite?: boolean;
            /**
             * Format: email
             * @description The new admin's address. It must be new to the tenant, unless you are renewing an invite of yours that was never used.
             */
            email: string;
        };
        InviteRequest: {
            /** @description Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`). */
            mail_invite?: boolean;
        };
        InvitedAdmin: {
            /** @description The member's id. A new member has only the admin role. */
            member: string;
            email: string;
            /** @description The token that the person joins with. It is shown only once, and is valid for 7 days. Absent if the invite was emailed. */
            invite_token?: string;
        };
        InvitedMember: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: string[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /** @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys. */
            kind: string;
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description The id of the identity provider that created this member at a first sign-in, or null. */
            readonly identity_provider: string | null;
            /**
             * Format: date-time
             * @description When the person accepted the invite or first signed in.
             */
            readonly joined_at: string | null;
            /**
             * Format: date-time
             * @description When the person set up an authenticator app, or null if there is none.
             */
            readonly totp_enabled_at: string | null;
            /** @description The token that a person joins with. It is shown only once, and is valid for 7 days. Absent for a service, or if the invite was emailed. */
            invite_token?: string;
        };
        IrreversibleCall: {
            /** @description The id of the call that cannot be undone. */
            tool_call: string;
            tool_name: string;
            /** @description Why the call cannot be undone. */
            reason: string;
        };
        JoinedMember: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: string[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /** @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys. */
            kind: string;
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description The id of the identity provider that created this member at a first sign-in, or null. */
            readonly identity_provider: string | null;
            /**
             * Format: date-time
             * @description When the person accepted the invite or first signed in.
             */
            readonly joined_at: string | null;
            /**
             * Format: date-time
             * @description When the person set up an authenticator app, or null if there is none.
             */
            readonly totp_enabled_at: string | null;
            /** @description Your first API key. It is shown only once. */
            api_key?: string;
        };
        Judge: {
            /** @description The id or name of the agent that scores the result. */
            agent: string;
            /** @description The id or name of the rubric that the result must pass. */
            rubric: string;
        };
        JudgeRequest: {
            /** @description The id or name of the agent that scores the result. */
            agent: string;
            /** @description The id or name of the rubric that the result must pass. */
            rubric: string;
        };
        Kept: {
            /** @description The manifest section, such as `agents`. */
            section: string;
            /** @description The name of the resource. */
            name: string;
            /** @description The dotted path of the key that was kept, such as `limits.max_cost_usd`. */
            key: string;
            /** @description The stored value that was kept. */
            value: unknown;
        };
        Lack: {
            /** @description A tool that the agent called without a grant, or the access that the agent escalated for. */
            wanted: string;
            /** @description The number of runs that lacked this access. */
            runs: number;
            /** @description The id of the latest run that lacked this access. */
            example_run: string;
        };
        /**
         * @description Limits on a single run. A run that reaches a limit is `needs_human`, or `failed` with `on_failure: end`. Null
         *     restores a limit's default, or removes a limit that has no default.
         */
        Limits: {
            /** @description The maximum number of model responses in a run. The default is 50. */
            max_steps?: number | null;
            /** @description The maximum number of tokens in one model response, including thinking. The default is 16,000. */
            max_output_tokens?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.
             */
            max_total_tokens?: number | null;
            /**
             * Format: decimal
             * @description The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`.
             */
            max_cost_usd?: string | null;
            /** @description The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit. */
            max_working_seconds?: number | null;
        };
        /**
         * @description Limits on a single run. A run that reaches a limit is `needs_human`, or `failed` with `on_failure: end`. Null
         *     restores a limit's default, or removes a limit that has no default.
         */
        LimitsRequest: {
            /** @description The maximum number of model responses in a run. The default is 50. */
            max_steps?: number | null;
            /** @description The maximum number of tokens in one model response, including thinking. The default is 16,000. */
            max_output_tokens?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.
             */
            max_total_tokens?: number | null;
            /**
             * Format: decimal
             * @description The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`.
             */
            max_cost_usd?: string | null;
            /** @description The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit. */
            max_working_seconds?: number | null;
        };
        ManifestChange: {
            /** @description The manifest section, such as `agents`. */
            section: string;
            /** @description The name of the resource. */
            name: string;
            /** @description What happens to the resource: `created`, `updated` or `deleted`. */
            change: string;
            /** @description The differences between the stored resource and the file, as text. */
            diff: string;
        };
        /**
         * @description An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
         *     has sessions, each run has its own, which lasts until the run ends.
         */
        McpServer: {
            /** @description The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`. */
            url: string;
            auth?: components["schemas"]["Auth"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["Auth"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session. */
            prefer_sessions?: boolean;
        };
        /**
         * @description An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
         *     has sessions, each run has its own, which lasts until the run ends.
         */
        McpServerRequest: {
            /** @description The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`. */
            url: string;
            auth?: components["schemas"]["AuthRequest"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["AuthRequest"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session. */
            prefer_sessions?: boolean;
        };
        /**
         * @description An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
         *     has sessions, each run has its own, which lasts until the run ends.
         */
        McpTool: {
            /** @description The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`. */
            url: string;
            auth?: components["schemas"]["Auth"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["Auth"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session. */
            prefer_sessions?: boolean;
            /** @description The tool's name on the MCP server. */
            tool: string;
        };
        /**
         * @description An MCP server. Retinue supports protocol revisions 2024-11-05 to 2026-07-28, and uses only tools. If the server
         *     has sessions, each run has its own, which lasts until the run ends.
         */
        McpToolRequest: {
            /** @description The URL of an MCP server that uses streamable HTTP or the older SSE transport. For a stdio server, use `retinue connect`. */
            url: string;
            auth?: components["schemas"]["AuthRequest"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["AuthRequest"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description Revision 2026-07-28 has no sessions, and Retinue uses it whenever the server offers it. True uses an earlier revision, for a server that keeps state by session. */
            prefer_sessions?: boolean;
            /** @description The tool's name on the MCP server. */
            tool: string;
        };
        Me: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: string[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /** @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys. */
            kind: string;
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description The id of the identity provider that created this member at a first sign-in, or null. */
            readonly identity_provider: string | null;
            /**
             * Format: date-time
             * @description When the person accepted the invite or first signed in.
             */
            readonly joined_at: string | null;
            /**
             * Format: date-time
             * @description When the person set up an authenticator app, or null if there is none.
             */
            readonly totp_enabled_at: string | null;
            /** @description Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else. */
            instructions: string;
            /** @description How many of your recovery codes are unused. */
            readonly recovery_codes_left: number;
        };
        MeWithCodes: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: string[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /** @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys. */
            kind: string;
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description The id of the identity provider that created this member at a first sign-in, or null. */
            readonly identity_provider: string | null;
            /**
             * Format: date-time
             * @description When the person accepted the invite or first signed in.
             */
            readonly joined_at: string | null;
            /**
             * Format: date-time
             * @description When the person set up an authenticator app, or null if there is none.
             */
            readonly totp_enabled_at: string | null;
            /** @description Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else. */
            instructions: string;
            /** @description How many of your recovery codes are unused. */
            readonly recovery_codes_left: number;
            /** @description Your new recovery codes. Each works once in place of a code from your authenticator app. They are shown only once. */
            recovery_codes?: string[];
        };
        Member: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: string[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /** @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys. */
            kind: string;
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description The id of the identity provider that created this member at a first sign-in, or null. */
            readonly identity_provider: string | null;
            /**
             * Format: date-time
             * @description When the person accepted the invite or first signed in.
             */
            readonly joined_at: string | null;
            /**
             * Format: date-time
             * @description When the person set up an authenticator app, or null if there is none.
             */
            readonly totp_enabled_at: string | null;
        };
        MemberNames: {
            /** @description The name for each id that is known. */
            names: {
                [key: string]: string;
            };
        };
        Memory: {
            readonly id: string;
            /** @description The id of the agent that the memory belongs to. A request can also give the agent's name. */
            agent: string;
            /** @description Only runs whose `memory_subject` has this value recall the memory, such as `C-1`. A memory that you create without a subject is shared with every run of the agent. */
            subject?: string | null;
            /** @description True if every run of the agent recalls the memory. No agent can change a shared memory. */
            readonly shared: boolean;
            /** @description Which runs recall the memory: `all_runs`, or the runs with the same `subject`, `context` or `schedule` as the run that wrote it. `conversation` means that run's thread, forks and child runs. `no_run` marks a memory that several customers' runs wrote under an earlier release: share, move or delete it. */
            readonly recalled_for: string;
            /** @description What the agent should remember. */
            text: string;
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
            /** @description The id of the last run that wrote or changed the memory. */
            readonly run: string | null;
            /** @description The ids of the other runs that wrote or changed the memory. */
            readonly earlier_runs: string[];
            /** @description The id of the member or the agent that created the memory. */
            readonly created_by: string;
            /** @description The id of the member or the agent that last changed the memory. */
            readonly updated_by: string;
            /** Format: date-time */
            readonly created_at: string;
            /** Format: date-time */
            readonly updated_at: string;
        };
        MemoryRequest: {
            /** @description The id of the agent that the memory belongs to. A request can also give the agent's name. */
            agent: string;
            /** @description Only runs whose `memory_subject` has this value recall the memory, such as `C-1`. A memory that you create without a subject is shared with every run of the agent. */
            subject?: string | null;
            /** @description What the agent should remember. */
            text: string;
        };
        Message: {
            id: string;
            readonly run: string;
            /** @description `message` is from the customer. `reply` is a person's reply to the customer, `note` is a person's note for the agent, and `answer` is what the agent told the customer while a call waited. */
            kind: string;
            /** @description The id of the member who sent the message. */
            readonly author: string;
            /** @description The id of the trigger, if the message is one of its events. */
            readonly trigger: string | null;
            /** @description The text of the message. */
            input: string;
            /** @description The run's copies of the files that came with the message. */
            files: components["schemas"]["FileReference"][];
            /** @description Whether the message interrupted the run. */
            interrupt: boolean;
            /** @description The step at which the agent was given the message. Null until then. */
            delivered_at_step: number | null;
            /** Format: date-time */
            created_at: string;
        };
        ModelProvider: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp. */
            kind?: string;
            /** @description The id or name of the credential that holds the provider's key. */
            credential: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`. */
            headers?: {
                [key: string]: string | {
                    credential: string;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["Tiers"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["Price"];
            };
            /** @description The id or name of the provider that runs continue with when this provider keeps failing. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description True from when a run has met repeated failures until the provider next replies. */
            readonly is_failing: boolean;
            /** @description Reasons why runs may be unable to use the `fallback`. */
            readonly warnings: string[];
            /** @description True if the operator provides it. Such a provider cannot be changed, tested or deleted, and its `credential`, `base_url` and `headers` are empty. */
            readonly from_operator: boolean;
        };
        ModelProviderRequest: {
            name: string;
            /**
             * @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp.
             * @enum {string}
             */
            kind?: "anthropic" | "bedrock" | "vertex" | "foundry" | "openai";
            /** @description The id or name of the credential that holds the provider's key. */
            credential: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`. */
            headers?: {
                [key: string]: string | {
                    credential: string;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["TiersRequest"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["PriceRequest"];
            };
            /** @description The id or name of the provider that runs continue with when this provider keeps failing. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
        };
        MoveRequest: {
            /** @description The file's current path. */
            path: string;
            /** @description The new path. No file may exist at this path. */
            to: string;
            /** @description The version that you last read. Without `if_version`, you can move a file only if you wrote its current version. */
            if_version?: number;
        };
        /** @description Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list. */
        NarrowingRequest: {
            /**
             * @description `read` selects the read-only tools. Until a tool is accepted, its suggested access counts.
             * @enum {string|null}
             */
            access?: "read" | "write" | null;
            /** @description Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them. */
            tags?: string[];
            /** @description HTTP methods, such as `GET`. */
            methods?: ("GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS")[];
            /** @description Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored. */
            names?: string[];
        };
        NewApiKey: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description The id of the member who owns the key. The default is you. An admin can also name a service, but never another person. */
            member?: string;
            /** @description The roles that the key is limited to. If you leave this out, your own key gets the roles of the key that creates it. A service's key then has no roles of its own, and follows the service's. */
            roles?: string[] | null;
            /** @description The ids or names of the only agents whose runs and approvals the key can access. Such a key can have only the `integrator`, `reviewer` and `relay` roles. If not set, every agent is allowed. */
            agents?: string[] | null;
            /** @description The ids or names of the only `client` tools whose calls the key can claim. Such a key can have only the `tool_runner` role. If not set, every tool is allowed. */
            tools?: string[] | null;
            /** @description For an agent's key, the agent that the key acts as. */
            readonly agent: string | null;
            /** @description As given for an agent's key. */
            readonly user: string | null;
            /** @description As given for an agent's key. */
            readonly input: string | null;
            /** @description As given for an agent's key. */
            readonly context: {
                [key: string]: unknown;
            } | null;
            /**
             * Format: date-time
             * @description When the key stops working. If not set, it never does. Your own key cannot outlast the key that creates it.
             */
            expires_at?: string | null;
            /** @description True for a console session, which lasts 12 hours and works only in the console. */
            readonly is_session: boolean;
            /** @description The last four characters of the secret. */
            readonly last_four: string;
            /** @description The API key itself. It is shown only once. */
            secret?: string;
        };
        NewBatchRequest: {
            /** @description A name for people to read. By default, the agent's name and the time. */
            name?: string;
            /**
             * Format: decimal
             * @description The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more.
             */
            max_cost_usd?: string | null;
            /** @description The id or name of the agent to run. */
            agent: string;
            /** @description Up to 10,000 runs to start. */
            items: components["schemas"]["BatchItemRequest"][];
        };
        NewCallRequest: {
            /** @description The name of a tool that the agent is granted. */
            tool: string;
            /** @description The arguments, without those that the grant binds. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description Why the agent makes the call. Reviewers see this text, marked as the agent's own claim. */
            rationale?: string | null;
            /**
             * @description Your name for the conversation or the job. A key's calls with the same name go in one run, until that run is idle or has 500 calls.
             * @default default
             */
            session?: string;
        };
        NewEvalRunRequest: {
            /** @description The id or name of the eval set to run. */
            eval_set: string;
            /** @description The id or name of the agent to test. The default is the eval set's agent. */
            agent?: string;
            /** @description The candidate version to test. The default is the most recently requested draft, or the live version if there is no draft. */
            version?: number;
            /** @description The version to compare the candidate with. The default is the live version. */
            baseline?: number;
            /**
             * @description How many times to run each case on each version.
             * @default 3
             */
            trials?: number;
        };
        NewGrantRequest: {
            /** @description A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`. */
            when?: string | null;
            /** @description A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded. */
            result_when?: string | null;
            /** @description JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards. */
            hide?: string[];
            /** @description Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field. */
            bind?: {
                [key: string]: string;
            };
            /** @description If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again. */
            any_destination?: boolean;
            /** @description The id or name of the tool to grant. Give either `tool` or `source`. */
            tool?: string;
            /** @description The id or name of a tool source. Grants every tool of the source that is accepted now, each with the same terms. Existing grants do not change. */
            source?: string;
            /** @description With `source`: grants only the tools that this selects. */
            select?: components["schemas"]["NarrowingRequest"];
            /** @description If true, nothing is granted. The response shows the grants and their `warnings`. */
            dry_run?: boolean;
        };
        NewGrants: {
            /** @description What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected. */
            readonly warnings: string[];
            /** @description The number of grants that were created. */
            granted: number;
            /** @description The grants that were created. */
            data: components["schemas"]["Grant"][];
        };
        NewMemberRequest: {
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles: ("admin" | "integrator" | "reviewer" | "auditor" | "relay" | "tool_runner")[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
            /**
             * @description A `person` joins through an invite. A `service` is a program, and an admin creates its API keys.
             * @enum {string}
             */
            kind: "person" | "service";
            /**
             * Format: email
             * @description The address that a person signs in with, and receives notices at.
             */
            email?: string | null;
            /** @description Email the invite link to the person. If the email cannot be sent, you get the invite to pass on yourself (`invite_token`). */
            mail_invite?: boolean;
        };
        /** @description An app needs `client_id`, `authorize_url`, `token_url` and `origins`, unless it has an `mcp_url`. */
        NewOAuthAppRequest: {
            /** @description Users see this name when they connect, so name the system, such as `Gitea`. */
            name: string;
            /** @description The client id that the system gave you. */
            client_id?: string;
            /** @description The id or name of the credential that holds the client secret. A public client has none. */
            credential?: string | null;
            /** @description The page on which a user grants access. Its own query is kept, such as `?access_type=offline`. */
            authorize_url?: string;
            /** @description The URL that issues and refreshes tokens. */
            token_url?: string;
            /** @description The only origins that users' tokens are sent to, such as `https://git.example`. */
            origins?: string[];
            /** @description The scopes to ask for, separated by spaces. */
            scope?: string | null;
            /** @description A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in. */
            confirm_url?: string | null;
            /** @description How long a link lasts, and a call waits for its user. The default is one day. */
            connect_within_seconds?: number;
            /**
             * @description Where a token request carries the client secret. The default is `header`.
             * @enum {string}
             */
            secret_in?: "header" | "body";
            /** @description The `resource` to ask for, as MCP servers need. */
            resource?: string | null;
            /** @description The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`. */
            issuer?: string | null;
            /** @description True refuses an answer that has no `iss`. */
            requires_iss?: boolean;
            /** @description The URL of an MCP server that requires OAuth. Retinue reads the settings that you leave out from the server. With no `client_id`, Retinue also registers a public client, if the server allows that. */
            mcp_url?: string;
        };
        NewRolloutRequest: {
            /**
             * Format: double
             * @description The percentage of new runs that use the candidate version. Forks and child runs take no part.
             */
            percent: number;
            /** @description Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it. */
            auto_rollback?: boolean;
            /** @description If true, proceed even though the version has not passed the agent's `required_eval_set`. */
            force?: boolean;
            /** @description The candidate version. */
            version: number;
            /** @description Try only these fields of `version`. All other fields stay as they are live. */
            parts?: ("instructions" | "model" | "provider" | "effort" | "thinking" | "completion" | "on_failure" | "output_schema" | "context_schema" | "context_management" | "pinned_tools" | "planner" | "evaluator")[];
            /** @description A CEL expression over `context`, such as `context.customer`; the default is the run's thread. Runs with the same value get the same version, and stay on the candidate as `percent` grows. */
            sticky_by?: string | null;
        };
        NewSingleGrant: {
            /** @description A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`. */
            when?: string | null;
            /** @description A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded. */
            result_when?: string | null;
            /** @description JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards. */
            hide?: string[];
            /** @description Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field. */
            bind?: {
                [key: string]: string;
            };
            /** @description If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again. */
            any_destination?: boolean;
            readonly id: string;
            /** @description The agent's id. */
            readonly agent: string;
            /** @description The tool's id. */
            tool: string;
            readonly tool_name: string;
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
            /** Format: date-time */
            readonly created_at: string;
            /** @description What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected. */
            readonly warnings: string[];
        };
        NewStreamTokenRequest: {
            /**
             * @description How many seconds the token is valid for. The default is 15 minutes, and the maximum is an hour.
             * @default 900
             */
            expires_in_seconds?: number;
        };
        NewTemplateRolloutRequest: {
            /** @description The share of the template's followers that should have the version, rounded up to a whole tenant. */
            percent?: number;
            /** @description The ids or slugs of the tenants to upgrade. */
            tenants?: string[];
            /** @description The version to roll out. The default is the latest. */
            version?: number;
        };
        NewTenant: {
            name: string;
            /** @description Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`. */
            allowed_networks?: string[];
            /** @description The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these. */
            model_providers?: string[];
            spending_ceiling?: components["schemas"]["SpendingCeiling"];
            /**
             * Format: int64
             * @description The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB.
             */
            storage_quota_bytes?: number;
            /** @description How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately. */
            max_concurrent_runs?: number;
            /** @description The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately. */
            max_requests_per_minute?: number;
            readonly id: string;
            /** @description The tenant's short name, such as `acme`. People enter the slug when they sign in. */
            slug: string;
            /** @description True after a database restore. Nothing is sent until the operator releases the tenant. */
            readonly awaits_release: boolean;
            /**
             * Format: date-time
             * @description When the current suspension began. Null if not suspended.
             */
            readonly suspended_at: string | null;
            readonly suspension_reason: string | null;
            /** Format: date-time */
            readonly created_at: string;
            /** @description The id of the first member, a person with the admin, integrator, reviewer and auditor roles. */
            admin: string;
            /** @description The first member's API key. It is shown only once. */
            admin_key?: string;
            /** @description The token with which the first member sets a console password. It is shown only once. */
            invite_token?: string;
            /** @description The secret that signs the tenant's requests to HTTP tools. It is shown only once. */
            signing_secret?: string;
            /** @description What to do next, for a person to read. */
            next_step: string;
            /** @description The tenant's template. A request takes an id or a name, and a response has the name. */
            template?: string | null;
            /** @description The version of the template that was last applied to the tenant. */
            readonly template_version: number | null;
            /** @description Rollouts reach the tenant only while this is `following`. Null if the tenant has no template. */
            readonly template_status: string | null;
        };
        NewWebhook: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. */
            url: string;
            /** @description The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none. */
            events?: string[];
            /** @description For a Slack webhook, send only the notices for these groups. An empty list sends all notices. */
            groups?: string[];
            /** @description For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests. */
            channel?: string | null;
            /** @description For a `slack_app`, the URL to give Slack for Interactivity and for the command `/retinue`. */
            readonly request_url: string | null;
            /** @description Why the latest attempt to deliver failed, if it did. */
            readonly last_error: string | null;
            /** @description While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again. */
            enabled?: boolean;
            /** @description Why Retinue disabled this webhook, if it did. A 410 response disables a webhook. */
            readonly disabled_reason: string | null;
            /** @description `standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it. */
            format?: string;
            /** @description The signing secret of a `standard` webhook. It is shown only once. */
            secret?: string | null;
        };
        NewWorkspaceGrantRequest: {
            /** @description A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace. */
            prefix?: string;
            /**
             * @description What the grant allows. `write` includes `read`.
             * @enum {string}
             */
            access: "read" | "write";
            /** @description The id or name of an agent. Give exactly one of `agent`, `member` and `group`. */
            agent?: string;
            /** @description The id or `external_id` of a member. */
            member?: string;
            /** @description A group name, or a role such as `role:integrator`. */
            group?: string;
        };
        /**
         * @description The OAuth 2 client credentials grant. The credential is the client secret. Tokens are kept in memory and
         *     renewed a minute before they expire. If a cached token gets a 401, the request is sent once more with a new
         *     token.
         */
        OAuth2: {
            /** @description The URL of the token endpoint. The credential's `origins` must include this URL's origin. */
            token_url: string;
            client_id: string;
            /** @description The scopes to request, separated by spaces. */
            scope?: string;
            /** @description The `audience` parameter of the token request, if the server needs one. */
            audience?: string;
            /** @description Where the token request carries the client secret. The default is `header`. */
            secret_in?: string;
        };
        /**
         * @description The OAuth 2 client credentials grant. The credential is the client secret. Tokens are kept in memory and
         *     renewed a minute before they expire. If a cached token gets a 401, the request is sent once more with a new
         *     token.
         */
        OAuth2Request: {
            /** @description The URL of the token endpoint. The credential's `origins` must include this URL's origin. */
            token_url: string;
            client_id: string;
            /** @description The scopes to request, separated by spaces. */
            scope?: string;
            /** @description The `audience` parameter of the token request, if the server needs one. */
            audience?: string;
            /**
             * @description Where the token request carries the client secret. The default is `header`.
             * @enum {string}
             */
            secret_in?: "header" | "body";
        };
        OAuthApp: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description Users see this name when they connect, so name the system, such as `Gitea`. */
            name: string;
            /** @description The client id that the system gave you. */
            client_id: string;
            /** @description The id or name of the credential that holds the client secret. A public client has none. */
            credential?: string | null;
            /** @description The page on which a user grants access. Its own query is kept, such as `?access_type=offline`. */
            authorize_url: string;
            /** @description The URL that issues and refreshes tokens. */
            token_url: string;
            /** @description The only origins that users' tokens are sent to, such as `https://git.example`. */
            origins: string[];
            /** @description The scopes to ask for, separated by spaces. */
            scope?: string | null;
            /** @description A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in. */
            confirm_url?: string | null;
            /** @description How long a link lasts, and a call waits for its user. The default is one day. */
            connect_within_seconds?: number;
            /** @description Where a token request carries the client secret. The default is `header`. */
            secret_in?: string;
            /** @description The `resource` to ask for, as MCP servers need. */
            resource?: string | null;
            /** @description The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`. */
            issuer?: string | null;
            /** @description True refuses an answer that has no `iss`. */
            requires_iss?: boolean;
            /** @description The redirect URI to register with the system. */
            readonly redirect_uri: string;
        };
        Obstacle: {
            /** @description The error code, such as `self_review` or `not_pending`. */
            code: string;
            /** @description An explanation for people. */
            detail: string;
        };
        OfferedToolsRequest: {
            /** @description The server's tools, as its answer to `tools/list` gives them. */
            tools: (unknown | null)[];
        };
        OnBehalfRequest: {
            /** @description The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person. */
            on_behalf_of?: string | null;
        };
        /**
         * @description A Swagger 2.0 or OpenAPI 3 document. A tool's arguments are the operation's path, query and header parameters
         *     and the fields of its body. A JSON or form body that is not a plain object, or that shares a field name with a
         *     parameter, becomes one argument named `body`. A file is given as a workspace path.
         */
        OpenApi: {
            /** @description The URL to fetch the document from. The credential is sent only if this URL has the same origin as `base_url` or, without `base_url`, an origin that the credential already has. */
            url?: string;
            /** @description The API's base URL, which replaces every server that the document names, including a Swagger `basePath`. If you do not trust those servers, set `base_url` or the credential's `origins`. */
            base_url?: string | null;
            auth?: components["schemas"]["Auth"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["Auth"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description A credential for each security scheme of the document, such as `{"ApiKey": {"credential": "shop"}}`. Each operation is sent with those that its `security` asks for, in addition to `auth`. */
            security?: {
                [key: string]: components["schemas"]["SchemeAuth"];
            };
        };
        /**
         * @description A Swagger 2.0 or OpenAPI 3 document. A tool's arguments are the operation's path, query and header parameters
         *     and the fields of its body. A JSON or form body that is not a plain object, or that shares a field name with a
         *     parameter, becomes one argument named `body`. A file is given as a workspace path.
         */
        OpenApiRequest: {
            /** @description The document as JSON or YAML 1.2 text, of up to 10 MiB. Give either `document` or `url`. */
            document?: string;
            /** @description The URL to fetch the document from. The credential is sent only if this URL has the same origin as `base_url` or, without `base_url`, an origin that the credential already has. */
            url?: string;
            /** @description The API's base URL, which replaces every server that the document names, including a Swagger `basePath`. If you do not trust those servers, set `base_url` or the credential's `origins`. */
            base_url?: string | null;
            auth?: components["schemas"]["AuthRequest"] | null;
            /** @description More credentials to send together with `auth`, each written like `auth`, such as `[{"credential": "app-key", "header": "X-App-Key"}]`. */
            extra_auth?: components["schemas"]["AuthRequest"][];
            /** @description Fixed headers to send with every request, such as `{"Api-Version": "2026-06"}`. Put a secret in a credential, and use `auth` or `extra_auth`. */
            headers?: {
                [key: string]: string;
            };
            /** @description A credential for each security scheme of the document, such as `{"ApiKey": {"credential": "shop"}}`. Each operation is sent with those that its `security` asks for, in addition to `auth`. */
            security?: {
                [key: string]: components["schemas"]["SchemeAuthRequest"];
            };
        };
        OperatorProvider: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp. */
            kind?: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value. */
            headers?: {
                [key: string]: string | {
                    secret: string | null;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["Tiers"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["Price"];
            };
            /** @description The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description True if a tenant's run has met repeated failures or a refused key in the last ten minutes, and that tenant has had no reply since. Test the provider to see the error. */
            readonly is_failing: boolean;
            /** @description Models with no price, and reasons why runs may be unable to use the `fallback`. */
            readonly warnings: string[];
            /** @description The number of tenants that can use the provider. */
            readonly tenant_count: number;
        };
        OperatorProviderRequest: {
            name: string;
            /**
             * @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp.
             * @enum {string}
             */
            kind?: "anthropic" | "bedrock" | "vertex" | "foundry" | "openai";
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value. */
            headers?: {
                [key: string]: string | {
                    secret: string | null;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["TiersRequest"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["PriceRequest"];
            };
            /** @description The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description The provider's key, as one line or as the text of a JSON key file. The API never returns it. A new value applies to every tenant's next model call. Give it again to move `base_url` to another server. */
            secret: string;
        };
        OperatorReasonRequest: {
            /** @description Why you are doing this. The reason goes in the tenant's audit log, and in the notice to its admins. */
            reason?: string;
        };
        OperatorTenant: {
            name: string;
            /** @description Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`. */
            allowed_networks?: string[];
            /** @description The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these. */
            model_providers?: string[];
            spending_ceiling?: components["schemas"]["SpendingCeiling"];
            /**
             * Format: int64
             * @description The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB.
             */
            storage_quota_bytes?: number;
            /** @description How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately. */
            max_concurrent_runs?: number;
            /** @description The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately. */
            max_requests_per_minute?: number;
            readonly id: string;
            /** @description The tenant's short name, such as `acme`. People enter the slug when they sign in. */
            slug: string;
            /** @description True after a database restore. Nothing is sent until the operator releases the tenant. */
            readonly awaits_release: boolean;
            /**
             * Format: date-time
             * @description When the current suspension began. Null if not suspended.
             */
            readonly suspended_at: string | null;
            readonly suspension_reason: string | null;
            /** Format: date-time */
            readonly created_at: string;
            /** @description The tenant's template. A request takes an id or a name, and a response has the name. */
            template?: string | null;
            /** @description The version of the template that was last applied to the tenant. */
            readonly template_version: number | null;
            /** @description Rollouts reach the tenant only while this is `following`. Null if the tenant has no template. */
            readonly template_status: string | null;
        };
        OperatorTenantRequest: {
            name: string;
            /** @description Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`. */
            allowed_networks?: string[];
            /** @description The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these. */
            model_providers?: string[];
            spending_ceiling?: components["schemas"]["SpendingCeilingRequest"];
            /**
             * Format: int64
             * @description The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB.
             */
            storage_quota_bytes?: number;
            /** @description How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately. */
            max_concurrent_runs?: number;
            /** @description The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately. */
            max_requests_per_minute?: number;
            /** @description The tenant's short name, such as `acme`. People enter the slug when they sign in. */
            slug: string;
            /**
             * Format: email
             * @description The email address of the tenant's first member.
             */
            admin_email: string;
            /** @description The tenant's template. A request takes an id or a name, and a response has the name. */
            template?: string | null;
            /** @description The tenant's text for each `${{ name }}` in the template. */
            variables?: {
                [key: string]: string;
            };
            /** @description Maps the name of each credential that the template needs to its secret, which is stored as the tenant's credential. The first tool that uses the credential sets its origins. */
            credentials?: {
                [key: string]: string;
            };
        };
        OperatorUsageRow: {
            /** @description Input tokens, excluding tokens read from or written to the prompt cache. */
            input_tokens: number;
            output_tokens: number;
            /** @description Input tokens read from the prompt cache. */
            cache_read_tokens: number;
            /** @description Input tokens written to the prompt cache. */
            cache_write_tokens: number;
            /** @description The number of steps on a model with no known price. */
            unpriced_steps: number;
            /** @description The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed. */
            estimated_steps: number;
            /**
             * Format: date
             * @description The day in UTC. Present when grouping by `day`.
             */
            day?: string;
            /**
             * Format: date
             * @description The first day of the month in UTC. Present when grouping by `month`.
             */
            month?: string;
            /** @description The agent's id. Present when grouping by `agent`. */
            agent?: string;
            /** @description The model's name. Present when grouping by `model`. */
            model?: string;
            /** @description The phase, such as `work`, `hand_off` or `eval`. Present when grouping by `phase`. */
            phase?: string;
            /** @description A lasting pseudonym for the end user, which erasure does not change. Null for runs with no `user`. Present when grouping by `user`. */
            user_key?: string | null;
            /** @description The number of runs that used tokens in this group. A run can count in several groups, such as two days. Every other figure adds up across groups. */
            runs: number;
            /** @description The number of model calls that used tokens, even if they failed. */
            model_calls: number;
            /**
             * Format: decimal
             * @description The cost in US dollars, excluding steps on a model with no known price. Eval trials are included: group by `phase` to see them apart, as `eval`.
             */
            cost_usd: string;
            /**
             * Format: decimal
             * @description The part of `cost_usd` that was spent on the operator's providers. A spending ceiling limits this.
             */
            operator_cost_usd: string;
            /** @description The tenant's id. A deleted tenant keeps its rows. Present when grouping by `tenant`. */
            tenant?: string;
            /** @description The tenant's slug. Present when grouping by `tenant`. */
            tenant_slug?: string;
            /** @description The id of the operator's provider. Null for tenants' own providers. Present when grouping by `provider`. */
            provider?: string | null;
            /** @description The name of the operator's provider. Present when grouping by `provider`. */
            provider_name?: string | null;
        };
        /** @description Where an argument's value came from. A value with `parts` has the origin of its least trusted part. */
        Origin: {
            /** @description Where the value was found. `instructions` includes an `enum` or a `default` of the tool's schema. `result_field` is a whole field of a tool's result, and `result_text` is free text in a result. `nowhere` means that the model composed the value or read it in an image. True, false and null are always `nowhere`. */
            kind: string;
            /** @description True for `context`, `instructions`, `requester` and `reviewer`, and for a `result_field` unless that tool has `untrusted_output`. */
            trusted: boolean;
            /** @description The kind of destination that the value is, or null if it is not one. `listed` means that the tool lists the argument in `destinations`. */
            destination: string | null;
            /** @description True if the model composed this URL, and the other fields say where the URL's host came from. */
            host_only: boolean;
            /** @description The id of the run that holds the place. This can be a parent, a child, an earlier run of the thread or the original of a fork. */
            run: string | null;
            /** @description The id of the call in which the value was found. */
            tool_call: string | null;
            /** @description The name of that call's tool. */
            tool_name: string | null;
            /** @description The file's path as the agent names it, such as `run/input/invoice.pdf`. */
            file: string | null;
            /** @description The id of the message that holds the value. */
            message: string | null;
            /** @description The id of the memory that holds the value. */
            memory: string | null;
            /** @description The origin in a few words, such as `From the requester`. Events leave this out. */
            description?: string;
            /** @description The place's page in the console, which needs its own permission. Null for `nowhere`. Events leave this out. */
            url?: string | null;
            /** @description The origins of the values in a list or an object, or of the addresses in a text. At most 50 are given, and untrusted destinations are kept first. Empty for a plain value. */
            parts: components["schemas"]["OriginPart"][];
        };
        OriginPart: {
            /** @description Where the value was found. `instructions` includes an `enum` or a `default` of the tool's schema. `result_field` is a whole field of a tool's result, and `result_text` is free text in a result. `nowhere` means that the model composed the value or read it in an image. True, false and null are always `nowhere`. */
            kind: string;
            /** @description True for `context`, `instructions`, `requester` and `reviewer`, and for a `result_field` unless that tool has `untrusted_output`. */
            trusted: boolean;
            /** @description The kind of destination that the value is, or null if it is not one. `listed` means that the tool lists the argument in `destinations`. */
            destination: string | null;
            /** @description True if the model composed this URL, and the other fields say where the URL's host came from. */
            host_only: boolean;
            /** @description The id of the run that holds the place. This can be a parent, a child, an earlier run of the thread or the original of a fork. */
            run: string | null;
            /** @description The id of the call in which the value was found. */
            tool_call: string | null;
            /** @description The name of that call's tool. */
            tool_name: string | null;
            /** @description The file's path as the agent names it, such as `run/input/invoice.pdf`. */
            file: string | null;
            /** @description The id of the message that holds the value. */
            message: string | null;
            /** @description The id of the memory that holds the value. */
            memory: string | null;
            /** @description The origin in a few words, such as `From the requester`. Events leave this out. */
            description?: string;
            /** @description The place's page in the console, which needs its own permission. Null for `nowhere`. Events leave this out. */
            url?: string | null;
            /** @description Where the part is in the arguments, such as `cc[1]` or `payee.iban`. */
            path: string;
        };
        OverruleRequest: {
            /** @description The name of the criterion to overrule. Give `score` with it. */
            criterion?: string;
            /**
             * Format: double
             * @description The criterion's new score, out of 10.
             */
            score?: number;
            /** @description The number of the contract item to overrule, starting at 1. Give `item` and `met` in place of `criterion` and `score`. */
            item?: number;
            /** @description Whether the work meets the contract item. */
            met?: boolean;
            /** @description Why you are overruling the evaluator. */
            note: string;
            /** @description If true, the new score and the evaluator's evidence are added to the rubric as an example for later evaluations. The example is removed if the run is erased. */
            keep_as_example?: boolean;
        };
        Overruled: {
            /** @description The id of the reviewer who overruled the evaluator. */
            by: string;
            /**
             * Format: double
             * @description The evaluator's original score. Null for a contract item.
             */
            score_was: number | null;
            /** @description The reviewer's reason. */
            note: string;
        };
        PartChange: {
            /** @description The field that differs, such as `instructions` or `model`. */
            part: string;
            /** @description The field's value in the `before` version. */
            before: unknown;
            /** @description The field's value in the `after` version. */
            after: unknown;
            /** @description A unified diff of the two values. */
            diff: string;
        };
        PasswordChangeRequest: {
            /** @description Your current password. Required if you have one. */
            current_password?: string;
            /** @description A console password of 10 to 200 characters. Common passwords are refused. */
            password: string;
        };
        PatchedAccessRequest: {
            /** @description A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace. */
            prefix?: string;
            /**
             * @description What the grant allows. `write` includes `read`.
             * @enum {string}
             */
            access?: "read" | "write";
        };
        PatchedAgentChangeRequest: {
            /** @description What the agent should do, and how. The text goes into the model's system prompt. */
            instructions?: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /**
             * @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider.
             * @enum {string|null}
             */
            effort?: "low" | "medium" | "high" | "xhigh" | "max" | null;
            /**
             * @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting.
             * @enum {string|null}
             */
            thinking?: "adaptive" | "extended" | "off" | null;
            /**
             * @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output.
             * @enum {string}
             */
            completion?: "explicit" | "end_turn";
            /**
             * @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`.
             * @enum {string}
             */
            on_failure?: "escalate" | "end";
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagementRequest"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["PlannerRequest"] | null;
            evaluator?: components["schemas"]["EvaluatorRequest"] | null;
            name?: string;
            /** @description The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms. */
            tools?: string[];
            /** @description Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs. */
            builtins?: ("discovery" | "platform" | "files" | "memory" | "shell")[];
            /** @description The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts. */
            oversees?: string[];
            /**
             * @description How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction.
             * @enum {string}
             */
            autonomy?: "read_only" | "supervised" | "autonomous";
            autonomy_requires?: components["schemas"]["AutonomyRequiresRequest"] | null;
            /** @description The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead. */
            required_eval_set?: string | null;
            /** @description The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer. */
            inbox_group?: string | null;
            /** @description How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day. */
            inbox_due_seconds?: number;
            /** @description How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues. */
            question_expires_in_seconds?: number;
            /** @description A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread. */
            memory_subject?: string | null;
            /** @description Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`. */
            stages?: components["schemas"]["StageRequest"][];
            limits?: components["schemas"]["LimitsRequest"];
            budgets?: components["schemas"]["BudgetsRequest"];
            auto_pause?: components["schemas"]["AutoPauseRequest"] | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description The version that you last read. A change of behaviour returns 409 if another version is now live. */
            if_version?: number;
        };
        PatchedApiKeyChangeRequest: {
            name?: string;
        };
        PatchedBatchTermsRequest: {
            /** @description A name for people to read. By default, the agent's name and the time. */
            name?: string;
            /**
             * Format: decimal
             * @description The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before it would spend more.
             */
            max_cost_usd?: string | null;
        };
        PatchedCapRequest: {
            name?: string;
            /** @description The ids or names of the tools whose calls count towards the cap. */
            tools?: string[];
            /** @description A CEL expression for the key that each total is kept under, such as `context.customer`; a call whose key is null is denied. Keys ignore case, accents, spacing and similar differences, so `Ann <Ann@Example.com>` equals `ann@example.com`. Prefer `context` or `preview` to `args`, which the model writes. */
            per?: string;
            /** @description A CEL expression for what a call adds to the total, such as `args.cents`, or `1` to count calls. The call is denied unless the result is a number from 0 to 10^15. For an amount in a string, write `double(args.amount)`. */
            amount?: string;
            /** @description The highest total that is allowed for one key, in the same unit as `amount`. */
            max?: number;
            /** @description How long a successful call counts towards the total. A call also counts while it waits or its outcome is unknown, however long that takes. */
            window_seconds?: number;
            /**
             * @description The gate for a call that would take the total above `max`.
             * @enum {string}
             */
            gate?: "confirm" | "review" | "deny";
            /** @description Who must approve a call that would take the total above `max`. */
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
        };
        PatchedCaseRequest: {
            name?: string;
            /** @description A note about the case for people. The agent does not see it. */
            description?: string;
            /**
             * @description What the case tests: `expected` behaviour (the default), handling of a `failure`, or `safety`. A `failure` or `safety` case must have `expect`. Any drop in a `safety` case's passes is a regression.
             * @enum {string}
             */
            kind?: "expected" | "failure" | "safety";
            /** @description The request that each trial starts with. */
            input?: string;
            /** @description Text files to put in the trial's `run/input/` folder, as an object from file name to content. */
            files?: {
                [key: string]: string;
            };
            /** @description The responses that tools return in a trial, including for previews. Entries that match a call are used in order, and the last match is then reused. A call with no match is a divergence, which fails the trial, except that `files` and `shell` really run on the trial's own workspace. */
            tool_results?: components["schemas"]["StatedResultRequest"][];
            /** @description The decisions on calls that need approval in a trial. A call that matches no entry is approved. */
            decisions?: components["schemas"]["ScriptedDecisionRequest"][];
            /** @description The answers to the agent's questions, in order. If the agent asks more questions than this, the trial ends. */
            answers?: string[];
            expect?: components["schemas"]["ExpectRequest"];
            /** @description The `context` of each trial. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        PatchedConnectionTokensRequest: {
            /** @description The user's access token, if you have one. The API never returns a token. */
            access_token?: string;
            /** @description The user's refresh token. From now on, only Retinue may use this token. */
            refresh_token?: string;
            /** @description The seconds until `access_token` expires. Without this, the token is used until it is refused. */
            expires_in?: number;
        };
        PatchedCredentialRequest: {
            name?: string;
            /** @description The secret, as one line of printable ASCII or as the text of a JSON key file. The API never returns the value. */
            value?: string;
            /** @description The origins that the secret may be sent to, such as `https://shop.example`; include the origin of an OAuth `token_url`. If you leave this out, the first tool, source or provider that uses the credential sets the origins, even if an import fails. To change the origins, send `value` again. */
            origins?: string[];
        };
        PatchedEvalSetRequest: {
            name?: string;
            description?: string;
            /** @description The id or name of the agent that eval runs of this set test by default. */
            agent?: string | null;
            /**
             * Format: double
             * @description The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to avoid a regression or, when there is no baseline, pass every trial.
             */
            min_success_rate?: number | null;
        };
        PatchedGrantTermsRequest: {
            /** @description A CEL condition that must be true, or the call is denied and the agent is shown the expression. The condition can read `origins`, but not `preview`. */
            when?: string | null;
            /** @description A CEL condition over `result`, `response`, `args` and `context` that must be true, or the tool's response is withheld. The response is also withheld if the condition cannot be evaluated, as for most errors. The agent is still told whether the call succeeded. */
            result_when?: string | null;
            /** @description JSONPaths to remove from results and errors before they are stored, such as `$..card_number`. Neither the model nor an `undo` can read a hidden field. A path cannot contain a filter (`?`), and is limited to three uses of `..` and 100 names, indexes and wildcards. */
            hide?: string[];
            /** @description Arguments that Retinue sets and the model never sees, each as a CEL expression over `context`: `{"customer": "context.customer"}`. A call is denied if the value is missing, null or empty, or if the model or a reviewer gives another value. If the tool's response repeats a bound value that the model must not read, `hide` that field. */
            bind?: {
                [key: string]: string;
            };
            /** @description If true, a call needs no confirmation for a destination that has no trusted origin, so text that the agent reads can decide where this tool sends data or money. In a child run, the grants of the delegating agents need it too. It does not return when a revoked grant is made again. */
            any_destination?: boolean;
        };
        PatchedIdentityProviderChangeRequest: {
            /** @description The name that is shown on the sign-in page. */
            name?: string;
            /** @description The id of the confidential client that you registered with the provider. */
            client_id?: string;
            /** @description The id or name of the credential that holds the client secret. */
            credential?: string;
            /** @description Accept an email address from this provider even without `email_verified`. Set this only if the provider's users cannot choose their own address. */
            trusts_email?: boolean;
            provisioning?: components["schemas"]["ProvisioningRequest"] | null;
        };
        PatchedMemberChangeRequest: {
            name?: string;
            /** @description An `admin` sets everything up, an `integrator` starts runs, a `reviewer` approves what agents ask to do, and an `auditor` reads the record. No role includes another. Only a service can be a `relay`, which passes on people's decisions, or a `tool_runner`, which runs tools on your own machines. */
            roles?: ("admin" | "integrator" | "reviewer" | "auditor" | "relay" | "tool_runner")[];
            /** @description The member's id in your own system. You can use this id in `on_behalf_of`. */
            external_id?: string | null;
            /** @description The groups that the member belongs to, such as `finance`. Policies and caps can require reviewers from a group. Names are stored in lower case. */
            groups?: string[];
        };
        PatchedMemoryChangeRequest: {
            /** @description The corrected text of the memory. */
            text?: string;
            /** @description Moves the memory to this subject, so that only runs with this subject recall it. Null changes nothing. */
            subject?: string | null;
            /** @description `true` shares the memory with every run of the agent, for every customer. To stop sharing, give a `subject`. */
            shared?: boolean;
            /** @description The version that you last read. Returns 409 if the memory has changed since then. */
            if_version?: number;
        };
        PatchedModelProviderRequest: {
            name?: string;
            /**
             * @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp.
             * @enum {string}
             */
            kind?: "anthropic" | "bedrock" | "vertex" | "foundry" | "openai";
            /** @description The id or name of the credential that holds the provider's key. */
            credential?: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`. */
            headers?: {
                [key: string]: string | {
                    credential: string;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["TiersRequest"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["PriceRequest"];
            };
            /** @description The id or name of the provider that runs continue with when this provider keeps failing. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
        };
        PatchedOAuthAppRequest: {
            /** @description Users see this name when they connect, so name the system, such as `Gitea`. */
            name?: string;
            /** @description The client id that the system gave you. */
            client_id?: string;
            /** @description The id or name of the credential that holds the client secret. A public client has none. */
            credential?: string | null;
            /** @description The page on which a user grants access. Its own query is kept, such as `?access_type=offline`. */
            authorize_url?: string;
            /** @description The URL that issues and refreshes tokens. */
            token_url?: string;
            /** @description The only origins that users' tokens are sent to, such as `https://git.example`. */
            origins?: string[];
            /** @description The scopes to ask for, separated by spaces. */
            scope?: string | null;
            /** @description A page of your own product that makes sure that a link was opened by its user. The browser arrives there with a `confirmation` parameter, and nothing is connected until you confirm it for the user who is signed in. */
            confirm_url?: string | null;
            /** @description How long a link lasts, and a call waits for its user. The default is one day. */
            connect_within_seconds?: number;
            /**
             * @description Where a token request carries the client secret. The default is `header`.
             * @enum {string}
             */
            secret_in?: "header" | "body";
            /** @description The `resource` to ask for, as MCP servers need. */
            resource?: string | null;
            /** @description The `iss` that the system's answers must have, if they have one. By default, `iss` must be on the origin of `authorize_url` or `token_url`. */
            issuer?: string | null;
            /** @description True refuses an answer that has no `iss`. */
            requires_iss?: boolean;
            /** @description A new `token_url`, `client_id`, origin or scope deletes every user's tokens, so while users are connected it needs this to be true. The users are then asked to connect again. */
            disconnect_users?: boolean;
        };
        PatchedOperatorProviderRequest: {
            name?: string;
            /**
             * @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp.
             * @enum {string}
             */
            kind?: "anthropic" | "bedrock" | "vertex" | "foundry" | "openai";
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value. */
            headers?: {
                [key: string]: string | {
                    secret: string | null;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["TiersRequest"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["PriceRequest"];
            };
            /** @description The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description The provider's key, as one line or as the text of a JSON key file. The API never returns it. A new value applies to every tenant's next model call. Give it again to move `base_url` to another server. */
            secret?: string;
        };
        PatchedOperatorTenantChangeRequest: {
            name?: string;
            /** @description Private networks that the tenant's tools, providers and webhooks may connect to, such as `10.0.0.0/8`. */
            allowed_networks?: string[];
            /** @description The names or ids of the operator's model providers that the tenant can use. The list replaces the earlier one. An agent that names no provider uses the tenant's oldest, which in a new tenant is the first of these. */
            model_providers?: string[];
            spending_ceiling?: components["schemas"]["SpendingCeilingRequest"];
            /**
             * Format: int64
             * @description The maximum size of the tenant's files, including every version and runs' own files. The default is 5 GiB.
             */
            storage_quota_bytes?: number;
            /** @description How many runs workers may process at once, 200 by default. Further runs stay `queued`. Runs that are waiting do not count, and eval trials are counted separately. */
            max_concurrent_runs?: number;
            /** @description The request limit for all of the tenant's keys together, 6,000 by default. Further requests get 429 until the next clock minute. The console and customers' streams are each counted separately. */
            max_requests_per_minute?: number;
        };
        PatchedOwnSettingsRequest: {
            /** @description Your personal instructions. Agents read them in every run that is `on_behalf_of` you, and in every run that you start for nobody else. */
            instructions?: string;
        };
        PatchedPlainRuleRequest: {
            /** @description Up to 60 characters. The names of the rule's policies and caps start with this name. */
            name?: string;
            /** @description The id or name of the tool that the rule is about. */
            tool?: string;
            /** @description Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first. */
            parts?: components["schemas"]["RulePartRequest"][];
            /**
             * @description The gate for calls that match no part. Null leaves them to the tool's default gate.
             * @enum {string|null}
             */
            otherwise?: "confirm" | "review" | "deny" | null;
            /** @description What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up. */
            per?: string | null;
            /** @description How long a call counts towards a total. The default is a day. */
            window_seconds?: number;
        };
        PatchedPolicyRequest: {
            name?: string;
            /**
             * @description The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides.
             * @enum {string}
             */
            gate?: "allow" | "confirm" | "review" | "deny";
            /** @description The id or name of the tool that the policy applies to. Null means every tool. */
            tool?: string | null;
            /** @description The id or name of the agent that the policy applies to. Null means every agent. */
            agent?: string | null;
            /** @description A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`. */
            when?: string | null;
            /** @description If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply. */
            loosens?: boolean;
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
            /** @description How long an approval stays pending, three days by default. If several policies match, the shortest time applies. */
            expires_in_seconds?: number | null;
        };
        PatchedPromptRequest: {
            name?: string;
            /** @description What the prompt is for. This is shown to people, and is not part of the run's input. */
            description?: string;
            /** @description The id or name of the default agent. A run or a schedule can name another agent. */
            agent?: string | null;
            /** @description The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are. */
            text?: string;
            /** @description An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        PatchedRolloutChangeRequest: {
            /**
             * Format: double
             * @description The percentage of new runs that use the candidate version. Forks and child runs take no part.
             */
            percent?: number;
            /** @description Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it. */
            auto_rollback?: boolean;
        };
        PatchedRubricRequest: {
            name?: string;
            /** @description What the work is scored on. Every criterion must reach its threshold for the work to pass. */
            criteria?: components["schemas"]["CriterionRequest"][];
            /** @description Scored examples that calibrate the evaluator. */
            examples?: components["schemas"]["ExampleRequest"][];
        };
        PatchedScheduleRequest: {
            name?: string;
            /** @description When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*\/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*\/45 * * * *` or a line with both a day and a weekday. */
            cron?: string;
            /** @description The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours. */
            time_zone?: string;
            /**
             * @description What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes.
             * @enum {string}
             */
            missed?: "run_once" | "skip";
            /** @description Whether the schedule starts runs. The default is true. */
            enabled?: boolean;
            /** @description The id or name of the agent to run. Required unless the saved `prompt` names an agent. */
            agent?: string;
            /** @description The request for each run. Give either `input` or `prompt`. */
            input?: string | null;
            /** @description The id or name of a saved prompt to use in place of `input`. */
            prompt?: string | null;
            /** @description Values for the placeholders of the saved `prompt`. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            limits?: components["schemas"]["ScheduleLimitsRequest"];
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description The `user` of each run. */
            user?: string | null;
            /** @description The `context` of each run. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        PatchedTemplateRequest: {
            /** @description A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults. */
            manifest?: string;
            name?: string;
        };
        PatchedTenantRequest: {
            name?: string;
            /** @description If true, a reviewer may decide a `review` in a run that they started or steered, or that was started for them. */
            allow_self_review?: boolean;
            budgets?: components["schemas"]["BudgetsRequest"];
            /** @description If true (the default), people get an email when an inbox item waits for them. The operator must have set `RETINUE_EMAIL_URL`. */
            email_notices?: boolean;
            /** @description If false, people can sign in to the console only through an identity provider. API keys still work. */
            allow_passwords?: boolean;
            /** @description If true, everyone who signs in with a password must set up an authenticator app. */
            require_totp?: boolean;
            /** @description A run is erased this many days after it ends. If not set, runs are kept. A thread, fork or run tree is kept until its youngest run is due. A run is also kept while it has a legal hold, an unknown outcome in the inbox, or a schedule that it created. */
            retention_days?: number | null;
            /** @description While true, no run or file can be erased, and the tenant cannot be deleted. */
            legal_hold?: boolean;
        };
        PatchedToolRequest: {
            name?: string;
            /** @description What the tool does, and when not to use it. The model reads this text. */
            description?: string;
            /** @description A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. A new tool needs this, `arguments` or `example`. */
            input_schema?: {
                [key: string]: unknown;
            };
            /** @description The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent. */
            file_arguments?: string[];
            http?: components["schemas"]["HttpRequest"] | null;
            /** @description The MCP server and tool to call. Give one of `http`, `mcp` and `client`. */
            mcp?: components["schemas"]["McpToolRequest"] | null;
            client?: components["schemas"]["ClientRequest"] | null;
            /**
             * @description How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`.
             * @enum {string}
             */
            risk?: "low" | "medium" | "high";
            /** @description What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated. */
            side_effects?: components["schemas"]["SideEffectsRequest"];
            /** @description Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not. */
            untrusted_output?: boolean;
            /**
             * Format: double
             * @description How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.
             */
            timeout_seconds?: number;
            /** @description How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`. */
            answers_within_seconds?: number | null;
            /** @description A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50. */
            describe?: string | null;
            preview?: components["schemas"]["PreviewRequest"] | null;
            reconcile?: components["schemas"]["ReconcileRequest"] | null;
            /** @description The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made. */
            undo?: components["schemas"]["CompanionRequest"] | null;
            verifier?: components["schemas"]["VerifierRequest"] | null;
            /** @description The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect. */
            fallback?: string | null;
            /** @description A note about the cost of a call. The note is added to the description that the model sees. */
            cost_hint?: string | null;
            /** @description For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`. */
            cache_seconds?: number | null;
            /** @description If true, the console's timeline collapses calls to this tool that succeeded without an approval. */
            ephemeral?: boolean;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description All of the tool's arguments as rows, in place of `input_schema`. An update keeps whatever the schema says that a row cannot, such as a `pattern`, unless the row's `type` changes. */
            arguments?: components["schemas"]["ArgumentRequest"][];
            /** @description The arguments of a typical call. Each one that the tool lacks is added, as a required argument of that type. */
            example?: {
                [key: string]: unknown;
            };
        };
        PatchedToolSourceRequest: {
            name?: string;
            mcp?: components["schemas"]["McpServerRequest"] | null;
            openapi?: components["schemas"]["OpenApiRequest"] | null;
            client?: components["schemas"]["ConnectedServerRequest"] | null;
            /** @description Imports only the tools that this selects. A tool that is no longer selected waits as `removed`. */
            select?: components["schemas"]["SelectionRequest"] | null;
            /** @description For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent. */
            user?: string;
        };
        PatchedTriggerRequest: {
            name?: string;
            /** @description The id or name of the agent to run. */
            agent?: string;
            verify?: components["schemas"]["VerifyRequest"];
            /** @description A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`. */
            when?: string | null;
            /** @description A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON. */
            input?: string;
            /** @description A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message. */
            thread?: string | null;
            /** @description A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for. */
            user?: string | null;
            /** @description A CEL expression for the run's `context`, such as `{'customer': event.user.id}`. */
            context?: string | null;
            /** @description A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`. */
            metadata?: string | null;
            /** @description A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body. */
            event_id_from?: string | null;
            /** @description While false, every event is `ignored`. */
            enabled?: boolean;
        };
        PatchedWebhookChangeRequest: {
            /** @description The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. */
            url?: string;
            /** @description The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none. */
            events?: string[];
            /** @description For a Slack webhook, send only the notices for these groups. An empty list sends all notices. */
            groups?: string[];
            /** @description For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests. */
            channel?: string | null;
            /** @description For a `slack_app`, the Bot User OAuth Token, which starts with `xoxb-`. */
            bot_token?: string;
            /** @description For a `slack_app`, the Signing Secret from the app's Basic Information. */
            signing_secret?: string;
            /** @description While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again. */
            enabled?: boolean;
        };
        PatchedWorkspaceRequest: {
            /** @description The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved. */
            name?: string;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        PauseRequest: {
            /** @description Why you are pausing. The reason is shown as `pause_reason`, and is kept in the audit log. */
            reason?: string | null;
        };
        Pending: {
            /** @description A `new` tool counts as a high-risk write until it is accepted. For a `changed` tool, runs use the earlier version until accepting creates a new version. A `removed` tool stays until accepting deletes it. */
            kind: string;
            /**
             * Format: date-time
             * @description When a sync found the change.
             */
            since: string;
            /** @description What accepting would change. */
            differences: components["schemas"]["Difference"][];
        };
        Phase: {
            /** @description Input tokens, excluding tokens read from or written to the prompt cache. */
            input_tokens: number;
            output_tokens: number;
            /** @description Input tokens read from the prompt cache. */
            cache_read_tokens: number;
            /** @description Input tokens written to the prompt cache. */
            cache_write_tokens: number;
            /** @description The number of steps on a model with no known price. */
            unpriced_steps: number;
            /** @description The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed. */
            estimated_steps: number;
            /** @description The number of steps. A step is one model reply, with the tool calls in that reply. */
            steps: number;
            /**
             * Format: double
             * @description Seconds spent in model calls and tool calls. Time spent waiting does not count.
             */
            working_seconds: number;
            /** @description The phase: `planning`, `contract`, `contract_review`, `work`, `evaluation`, `verification`, `hand_off` or `eval`. */
            phase: string;
            /** @description The sprint's number, if the work has sprints. */
            sprint: number | null;
            /** @description The round's number, if the work is evaluated in rounds. */
            round: number | null;
            /**
             * Format: decimal
             * @description The cost in US dollars, excluding steps on a model with no known price.
             */
            cost_usd: string;
        };
        Phases: {
            /** @description One entry for each phase, sprint and round, in the order in which they began. */
            phases: components["schemas"]["Phase"][];
        };
        Placement: {
            /** @description Where the argument goes. `body` is one field of the body, and `whole_body` is all of it. */
            in: string;
            /** @description The name to use in the request, such as `X-Trace`. The default is the argument's name. */
            name?: string;
            /** @description In a `multipart` body, the media type of this part. */
            content_type?: string;
            /** @description How a list or an object is encoded. `comma`, `space`, `tab` and `pipe` join a list. For an object, `spread` gives `a=1`, `brackets` gives `p[a]=1`, and `json` gives JSON text. In a path, `label` gives `.1` and `matrix` gives `;p=1`. By default a list repeats its key, and an object is JSON text. */
            style?: string;
        };
        PlacementRequest: {
            /**
             * @description Where the argument goes. `body` is one field of the body, and `whole_body` is all of it.
             * @enum {string}
             */
            in: "path" | "query" | "header" | "body" | "whole_body";
            /** @description The name to use in the request, such as `X-Trace`. The default is the argument's name. */
            name?: string;
            /** @description In a `multipart` body, the media type of this part. */
            content_type?: string;
            /**
             * @description How a list or an object is encoded. `comma`, `space`, `tab` and `pipe` join a list. For an object, `spread` gives `a=1`, `brackets` gives `p[a]=1`, and `json` gives JSON text. In a path, `label` gives `.1` and `matrix` gives `;p=1`. By default a list repeats its key, and an object is JSON text.
             * @enum {string}
             */
            style?: "comma" | "space" | "pipe" | "spread" | "brackets" | "json" | "tab" | "label" | "matrix";
        };
        PlainRule: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description Up to 60 characters. The names of the rule's policies and caps start with this name. */
            name: string;
            /** @description The id or name of the tool that the rule is about. */
            tool: string;
            /** @description Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first. */
            parts: components["schemas"]["RulePart"][];
            /** @description The gate for calls that match no part. Null leaves them to the tool's default gate. */
            otherwise?: string | null;
            /** @description What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up. */
            per?: string | null;
            /** @description How long a call counts towards a total. The default is a day. */
            window_seconds?: number;
            /** @description The rule in plain words. */
            readonly sentences: string[];
            /** @description What the rule does about split, missing and negative amounts, and what else applies to the tool. */
            readonly notes: string[];
            /** @description What keeps the rule from doing what it says, such as a group with too few reviewers. */
            readonly warnings: string[];
            /** @description The ids of the policies that the rule wrote. */
            readonly policies: string[];
            /** @description The ids of the caps that the rule wrote. */
            readonly caps: string[];
        };
        PlainRuleRequest: {
            /** @description Up to 60 characters. The names of the rule's policies and caps start with this name. */
            name: string;
            /** @description The id or name of the tool that the rule is about. */
            tool: string;
            /** @description Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first. */
            parts: components["schemas"]["RulePartRequest"][];
            /**
             * @description The gate for calls that match no part. Null leaves them to the tool's default gate.
             * @enum {string|null}
             */
            otherwise?: "confirm" | "review" | "deny" | null;
            /** @description What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up. */
            per?: string | null;
            /** @description How long a call counts towards a total. The default is a day. */
            window_seconds?: number;
        };
        /** @description The task list that the agent keeps with `update_plan`, and the number of tasks in each status. */
        Plan: {
            tasks: components["schemas"]["Task"][];
            /** @description The number of tasks. */
            total: number;
            pending: number;
            in_progress: number;
            completed: number;
            failed: number;
            skipped: number;
        };
        /**
         * @description Another agent that turns the request into a specification before the work begins. If information is missing,
         *     the planner can ask up to five questions, and the run is `waiting_for_input` meanwhile.
         */
        Planner: {
            /** @description The id or name of the agent that plans. */
            agent: string;
            /**
             * @description The maximum number of sprints that the planner may split the work into.
             * @default 1
             */
            max_sprints?: number;
            /** @description A JSON Schema. If set, the planner returns one task that matches the schema, instead of a goal and outcomes. */
            task_schema?: {
                [key: string]: unknown;
            } | null;
        };
        /**
         * @description Another agent that turns the request into a specification before the work begins. If information is missing,
         *     the planner can ask up to five questions, and the run is `waiting_for_input` meanwhile.
         */
        PlannerRequest: {
            /** @description The id or name of the agent that plans. */
            agent: string;
            /**
             * @description The maximum number of sprints that the planner may split the work into.
             * @default 1
             */
            max_sprints?: number;
            /** @description A JSON Schema. If set, the planner returns one task that matches the schema, instead of a goal and outcomes. */
            task_schema?: {
                [key: string]: unknown;
            } | null;
        };
        Policy: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description Problems that keep the rule from working now, such as a group with too few reviewers. */
            readonly warnings: string[];
            name: string;
            /** @description The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides. */
            gate: string;
            /** @description The id or name of the tool that the policy applies to. Null means every tool. */
            tool?: string | null;
            /** @description The id or name of the agent that the policy applies to. Null means every agent. */
            agent?: string | null;
            /** @description A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`. */
            when?: string | null;
            /** @description If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply. */
            loosens?: boolean;
            reviewers?: components["schemas"]["Reviewers"] | null;
            /** @description How long an approval stays pending, three days by default. If several policies match, the shortest time applies. */
            expires_in_seconds?: number | null;
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
        };
        PolicyRequest: {
            name: string;
            /**
             * @description The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides.
             * @enum {string}
             */
            gate: "allow" | "confirm" | "review" | "deny";
            /** @description The id or name of the tool that the policy applies to. Null means every tool. */
            tool?: string | null;
            /** @description The id or name of the agent that the policy applies to. Null means every agent. */
            agent?: string | null;
            /** @description A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`. */
            when?: string | null;
            /** @description If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply. */
            loosens?: boolean;
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
            /** @description How long an approval stays pending, three days by default. If several policies match, the shortest time applies. */
            expires_in_seconds?: number | null;
        };
        PolicyTerms: {
            name: string;
            /** @description The gate for matching calls. `allow` requires `loosens`, because the strictest rule decides. */
            gate: string;
            /** @description The id or name of the tool that the policy applies to. Null means every tool. */
            tool?: string | null;
            /** @description The id or name of the agent that the policy applies to. Null means every agent. */
            agent?: string | null;
            /** @description A CEL condition that selects calls, such as `args.cents > preview.paid_cents` or `!origins.to.trusted`; null matches every call. If the condition cannot be evaluated, the policy applies its gate but loosens nothing. In a policy for every tool, guard each argument: `has(args.cents) && args.cents > 500`. */
            when?: string | null;
            /** @description If true, the policy replaces the default gate, and so can lower it. Requires `tool`. Other policies still apply. */
            loosens?: boolean;
            reviewers?: components["schemas"]["Reviewers"] | null;
            /** @description How long an approval stays pending, three days by default. If several policies match, the shortest time applies. */
            expires_in_seconds?: number | null;
        };
        /**
         * @description A read that fetches facts for rules and reviewers. The read needs no grant, and the model never sees its
         *     result. The preview runs before the verdict, again before sending if the call has waited, and after a successful
         *     write. If the preview fails, is withheld, is truncated or exceeds 60,000 characters, the call is not sent.
         */
        Preview: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the preview tool, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
            /** @description A CEL condition that must be true, such as `args.cents <= preview.paid_cents`. Otherwise the call is denied and no reviewer is asked, even for an allowed or edited call. The agent is shown the expression, but not the preview. */
            require?: string | null;
            /** @description A CEL expression whose value must not change while the call waits, such as `preview.refunded_cents`. If the value differs from what the reviewer saw, even because of an edit, the call is `superseded` and the agent is told. */
            watch?: string | null;
        };
        /**
         * @description A read that fetches facts for rules and reviewers. The read needs no grant, and the model never sees its
         *     result. The preview runs before the verdict, again before sending if the call has waited, and after a successful
         *     write. If the preview fails, is withheld, is truncated or exceeds 60,000 characters, the call is not sent.
         */
        PreviewRequest: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the preview tool, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
            /** @description A CEL condition that must be true, such as `args.cents <= preview.paid_cents`. Otherwise the call is denied and no reviewer is asked, even for an allowed or edited call. The agent is shown the expression, but not the preview. */
            require?: string | null;
            /** @description A CEL expression whose value must not change while the call waits, such as `preview.refunded_cents`. If the value differs from what the reviewer saw, even because of an edit, the call is `superseded` and the agent is told. */
            watch?: string | null;
        };
        /** @description A model's prices, in US dollars per million tokens. */
        Price: {
            /**
             * Format: decimal
             * @description The price of input tokens.
             */
            input: string;
            /**
             * Format: decimal
             * @description The price of output tokens.
             */
            output: string;
            /**
             * Format: decimal
             * @description The price of tokens written to the prompt cache. The default is 1.25 times `input`.
             */
            cache_write?: string;
            /**
             * Format: decimal
             * @description The price of tokens read from the prompt cache. The default is the same as `input`.
             */
            cache_read?: string;
        };
        /** @description A model's prices, in US dollars per million tokens. */
        PriceRequest: {
            /**
             * Format: decimal
             * @description The price of input tokens.
             */
            input: string;
            /**
             * Format: decimal
             * @description The price of output tokens.
             */
            output: string;
            /**
             * Format: decimal
             * @description The price of tokens written to the prompt cache. The default is 1.25 times `input`.
             */
            cache_write?: string;
            /**
             * Format: decimal
             * @description The price of tokens read from the prompt cache. The default is the same as `input`.
             */
            cache_read?: string;
        };
        PromoteRequest: {
            /** @description The number of the version to make live. */
            version: number;
            /** @description Promote the version even if it has not passed `required_eval_set`. The audit log shows that it was forced. */
            force?: boolean;
        };
        Prompt: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description What the prompt is for. This is shown to people, and is not part of the run's input. */
            description?: string;
            /** @description The id or name of the default agent. A run or a schedule can name another agent. */
            agent?: string | null;
            /** @description The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are. */
            text: string;
            /** @description An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            /** @description The prompt's version number, which increases with each change. */
            readonly version: number;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        PromptRequest: {
            name: string;
            /** @description What the prompt is for. This is shown to people, and is not part of the run's input. */
            description?: string;
            /** @description The id or name of the default agent. A run or a schedule can name another agent. */
            agent?: string | null;
            /** @description The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is replaced with that parameter's value as text. Placeholders inside a value are left as they are. */
            text: string;
            /** @description An optional JSON Schema for the parameters, which must declare every placeholder in `properties`. A property's `default` is used when a run omits that parameter. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        ProposalRequest: {
            /** @description The proposed instructions. */
            instructions: string;
        };
        ProviderTestRequest: {
            /**
             * @description The tier or the model id to test.
             * @default balanced
             */
            model?: string;
        };
        /**
         * @description If set, a person's first sign-in creates a member, and each later sign-in updates that member's roles and
         *     groups. Members whom an admin added keep their roles. Write a nested claim with dots, as in `realm_access.roles`.
         */
        Provisioning: {
            roles: components["schemas"]["RoleMapping"];
            /** @description Claims that must have these values, such as `org_id` with the value `acme`. Set this if the provider also serves other organisations, or their people would get roles here too. */
            required_claims?: {
                [key: string]: string;
            };
            /**
             * @description The claim that `roles` looks at.
             * @default roles
             */
            roles_claim?: string;
            /**
             * @description The claim that lists the person's groups.
             * @default groups
             */
            groups_claim?: string;
            /** @description The group that each value of the groups claim stands for. If not set, each value that is a valid group name becomes a group. */
            groups?: {
                [key: string]: string;
            };
            /**
             * @description The claim that becomes a new member's `external_id`.
             * @default sub
             */
            external_id_claim?: string;
            /**
             * @description The scopes to ask for besides `openid email`. Some providers need `profile groups`.
             * @default profile
             */
            scope?: string;
        };
        /**
         * @description If set, a person's first sign-in creates a member, and each later sign-in updates that member's roles and
         *     groups. Members whom an admin added keep their roles. Write a nested claim with dots, as in `realm_access.roles`.
         */
        ProvisioningRequest: {
            roles: components["schemas"]["RoleMappingRequest"];
            /** @description Claims that must have these values, such as `org_id` with the value `acme`. Set this if the provider also serves other organisations, or their people would get roles here too. */
            required_claims?: {
                [key: string]: string;
            };
            /**
             * @description The claim that `roles` looks at.
             * @default roles
             */
            roles_claim?: string;
            /**
             * @description The claim that lists the person's groups.
             * @default groups
             */
            groups_claim?: string;
            /** @description The group that each value of the groups claim stands for. If not set, each value that is a valid group name becomes a group. */
            groups?: {
                [key: string]: string;
            };
            /**
             * @description The claim that becomes a new member's `external_id`.
             * @default sub
             */
            external_id_claim?: string;
            /**
             * @description The scopes to ask for besides `openid email`. Some providers need `profile groups`.
             * @default profile
             */
            scope?: string;
        };
        ReasonRequest: {
            /** @description Why you are doing this. The reason stays in the audit log, so do not name anyone in it. */
            reason?: string;
        };
        Receipt: {
            readonly id: string;
            status: string;
            /** @description True if the call was no longer waiting for a result. A late result is recorded. It settles a call that is `outcome_unknown`, and never changes any other outcome. */
            is_late: boolean;
        };
        Received: {
            http_status: number | null;
            /** @description The response headers that were kept, if any. */
            headers?: {
                [key: string]: string;
            };
            /** @description The response body as it is stored. The event that settled the call holds the body's SHA-256. */
            body: string | null;
        };
        /**
         * @description A read that checks whether a write took effect. Retinue calls the read once when the write's outcome is
         *     unknown, and stores the result as the call's `reconciliation`. The read needs no grant.
         */
        Reconcile: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
            /** @description A CEL condition over the read's `result`; true marks the write as succeeded. False leaves the outcome unknown, because the request may still arrive. Make the check specific to this call, ideally by `call.id`. */
            happened: string;
        };
        /**
         * @description A read that checks whether a write took effect. Retinue calls the read once when the write's outcome is
         *     unknown, and stores the result as the call's `reconciliation`. The read needs no grant.
         */
        ReconcileRequest: {
            /** @description The id or name of the tool to call. */
            tool: string;
            /** @description A CEL expression for each argument of the tool to call, such as `{"order": "args.order"}`. */
            arguments?: {
                [key: string]: string;
            };
            /** @description A CEL condition over the read's `result`; true marks the write as succeeded. False leaves the outcome unknown, because the request may still arrive. Make the check specific to this call, ideally by `call.id`. */
            happened: string;
        };
        RejectRequest: {
            /** @description The id or `external_id` of the person who is acting; only a service with the `relay` role may send this. That person's roles and groups apply, and the audit log names both. Retinue trusts the relay to identify the person. */
            on_behalf_of?: string | null;
            /** @description A note for people and the audit log. The model never sees the note. */
            note?: string;
            /** @description Why the call is rejected. The model reads this text. */
            reason?: string;
            /** @description If true, cancel the run instead of letting the agent continue. */
            stop_run?: boolean;
        };
        Remainder: {
            /** @description What remains. A `file` is a shared file that the run wrote, which you can erase separately. A `configuration` is instructions or a pause or hold reason that the run wrote, whose history is kept. A `run` is another run that saw this run's content, which you can erase too. */
            kind: string;
            /** @description The id of the object that remains. For a file, this is the id of the file's workspace. */
            id: string;
            /** @description The file's path, if `kind` is `file`. */
            path: string | null;
            /** @description Why the object may hold the run's content. */
            reason: string;
        };
        Repeat: {
            /** @description The id of the earlier identical call. */
            tool_call: string;
            /** @description The id of the run that made the earlier call. */
            run: string;
            status: string;
            /** Format: date-time */
            created_at: string;
        };
        ReplyRequest: {
            /** @description The text of the message to the agent. */
            input: string;
            /** @description Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download. */
            files?: string[];
            /** @description If true, every call that has not been sent becomes `superseded`, even if it was approved, and earlier `confirmed` entries stop counting. Child runs of the run and of its thread are cancelled. A call that is already executing cannot be stopped, and an approved schedule stays. */
            interrupt?: boolean;
            /**
             * Format: date-time
             * @description The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409.
             */
            if_waiting_since?: string;
        };
        ReplyToCustomerRequest: {
            /** @description The reply, which the customer receives as it is. */
            text: string;
        };
        Report: {
            /** @description The figures for the version under test. */
            candidate: components["schemas"]["VersionFigures"];
            /** @description The figures for the baseline version. Null if there is no baseline. */
            baseline: components["schemas"]["VersionFigures"] | null;
            /** @description The cases that mostly pass on only one of the versions, and `safety` cases that fail more often on the candidate. */
            flipped: components["schemas"]["Flip"][];
            /** @description True if the candidate is worse than the baseline in any of three ways. A case that mostly passed now always fails, a `safety` case fails more often, or significantly fewer trials pass (Fisher's exact test, one-sided, at 5%). */
            regression: boolean;
            /**
             * @description True if no regression was found, but the baseline broke down (for example with `provider_error`) on a case that the candidate does not always pass. Run the eval again.
             * @default false
             */
            inconclusive?: boolean;
            /** @description Why the candidate did not pass. Empty if the candidate passed. */
            reasons: string[];
        };
        ReportRequest: {
            /** @description The result of a call that succeeded. */
            result?: unknown;
            /** @description What went wrong, as text or JSON. An error does not prove that a write did nothing, so a write that cannot be reversed is then `outcome_unknown`, unless the tool `fails_cleanly`. */
            error?: unknown;
            /** @description With `error`: true if you are sure that the call had no effect. The call then fails. */
            nothing_happened?: boolean;
        };
        ResolveCallRequest: {
            /** @description Whether the call took effect in the other system. After `false`, a repeat of the call needs a review. */
            happened: boolean;
            /** @description What you found, such as a receipt number. The model reads this as the call's result. */
            result?: unknown;
        };
        RestoreRequest: {
            /** @description The path of the file to restore. */
            path: string;
            /** @description The version to restore. */
            version: number;
            /** @description The version that you last read. Returns 409 if the file now has another version. */
            if_version?: number;
        };
        ResultFile: {
            /** @description The file's path in the run's workspace. */
            path: string;
            media_type: string;
            readonly content_base64: string;
        };
        ResumeRunRequest: {
            /**
             * Format: date-time
             * @description The `created_at` of the inbox item that you are responding to. If the run is no longer waiting on that item, the response is a 409.
             */
            if_waiting_since?: string;
            /** @description New limits for the run. Each limit that you give replaces the run's, and may be higher than the agent's. */
            limits?: components["schemas"]["RunLimitsRequest"];
            /** @description A message that the agent reads when it continues. */
            note?: string;
        };
        Reversal: {
            /** @description The id of the call that would be undone. */
            readonly tool_call: string;
            /** @description The name of the tool that made the write. */
            readonly tool_name: string;
            /** @description The name of the tool that would be called to undo the write. */
            readonly undo_tool_name: string;
            /** @description The arguments that the undo tool would receive. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description The amounts of money among `arguments`, as text. */
            amounts: {
                [key: string]: unknown;
            };
        };
        /**
         * @description Who must approve a call. If several rules name reviewers, every rule must be satisfied. A person who is in
         *     two of the groups counts for both.
         */
        Reviewers: {
            /**
             * @description A group name from members' `groups`, in any case. The default, `role:reviewer`, is every reviewer.
             * @default role:reviewer
             */
            group?: string;
            /**
             * @description How many different reviewers from the group must approve.
             * @default 1
             */
            count?: number;
            /** @description A second group that is notified, and may also approve, after `escalate_after_seconds`. The `count` stays the same. The escalation applies only to this rule, so repeat it in other rules that can match the same call. */
            escalate_to?: string | null;
            /** @description How long an approval waits before it escalates. Required with `escalate_to`. */
            escalate_after_seconds?: number | null;
        };
        ReviewersAsked: {
            /** @description The group whose reviewers must approve. */
            group: string;
            /** @description How many reviewers from the group must approve. */
            count: number;
            /** @description How many of the required reviewers have approved so far. */
            votes: number;
            /** @description The group that may also approve after the approval escalates. */
            escalate_to?: string;
            /** @description How long after its creation the approval escalates. */
            escalate_after_seconds?: number;
            /** @description True if reviewers from `escalate_to` may now approve too. */
            escalated?: boolean;
        };
        /**
         * @description Who must approve a call. If several rules name reviewers, every rule must be satisfied. A person who is in
         *     two of the groups counts for both.
         */
        ReviewersRequest: {
            /**
             * @description A group name from members' `groups`, in any case. The default, `role:reviewer`, is every reviewer.
             * @default role:reviewer
             */
            group?: string;
            /**
             * @description How many different reviewers from the group must approve.
             * @default 1
             */
            count?: number;
            /** @description A second group that is notified, and may also approve, after `escalate_after_seconds`. The `count` stays the same. The escalation applies only to this rule, so repeat it in other rules that can match the same call. */
            escalate_to?: string | null;
            /** @description How long an approval waits before it escalates. Required with `escalate_to`. */
            escalate_after_seconds?: number | null;
        };
        /** @description The values of the roles claim that give each role. A person with none of them cannot sign in. */
        RoleMapping: {
            /** @description A person is an admin if the roles claim has any of these values. */
            admin?: string[];
            /** @description A person is an integrator if the roles claim has any of these values. */
            integrator?: string[];
            /** @description A person is a reviewer if the roles claim has any of these values. */
            reviewer?: string[];
            /** @description A person is an auditor if the roles claim has any of these values. */
            auditor?: string[];
        };
        /** @description The values of the roles claim that give each role. A person with none of them cannot sign in. */
        RoleMappingRequest: {
            /** @description A person is an admin if the roles claim has any of these values. */
            admin?: string[];
            /** @description A person is an integrator if the roles claim has any of these values. */
            integrator?: string[];
            /** @description A person is a reviewer if the roles claim has any of these values. */
            reviewer?: string[];
            /** @description A person is an auditor if the roles claim has any of these values. */
            auditor?: string[];
        };
        RollBackRequest: {
            /** @description Why you are rolling back. This becomes the rollout's `reason`. */
            reason?: string;
        };
        RollbackRequest: {
            /** @description The number of a version that was live earlier. */
            version: number;
        };
        Rollout: {
            /**
             * Format: double
             * @description The percentage of new runs that use the candidate version. Forks and child runs take no part.
             */
            percent: number;
            /** @description Whether to roll the candidate back automatically when it is clearly worse; the default is true. Clearly worse means that each version has at least 5 runs, the candidate's success rate is at least 5 points lower, and Fisher's exact test gives less than 0.1%. The test treats runs as independent, so one busy customer can sway it. */
            auto_rollback?: boolean;
            id: string;
            readonly agent: string;
            /** @description The candidate version. */
            version: number;
            /** @description The version that was live when the rollout started. */
            baseline: number;
            /** @description The CEL expression whose value decides which version a run gets. Null means the run's thread. */
            sticky_by: string | null;
            /** @description Whether the rollout was started with `force`. */
            forced: boolean;
            /** @description The number of runs that the candidate could not start, for example because of a stricter `context_schema`. These runs used the live version, and count as failures of the candidate. */
            refused_runs: number;
            /** @description The number of runs for which `sticky_by` gave no value. */
            unkeyed_runs: number;
            status: string;
            /** @description Why the rollout ended. */
            reason: string | null;
            /** @description The figures for both versions. A run succeeds if it completes with `success`. A run fails if it is `partial`, `failed` or `needs_human`, or if a person took it over or ended it with a rejection. */
            readonly comparison: components["schemas"]["Comparison"];
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            ended_at: string | null;
        };
        Rotated: {
            /** @description The new signing secret. It is shown only once. */
            secret?: string;
            /**
             * Format: date-time
             * @description When Retinue stops signing with the old secret.
             */
            overlap_ends_at: string;
        };
        RotationRequest: {
            /**
             * @description For how many seconds Retinue also signs with the old secret, so that you can deploy the new one. The default is a day. Use 0 if the old secret has leaked.
             * @default 86400
             */
            overlap_seconds?: number;
        };
        Rubric: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description What the work is scored on. Every criterion must reach its threshold for the work to pass. */
            criteria: components["schemas"]["Criterion"][];
            /** @description Scored examples that calibrate the evaluator. */
            examples?: components["schemas"]["Example"][];
            /** @description Starts at 1, and increases with each change. */
            readonly version: number;
        };
        RubricRequest: {
            name: string;
            /** @description What the work is scored on. Every criterion must reach its threshold for the work to pass. */
            criteria: components["schemas"]["CriterionRequest"][];
            /** @description Scored examples that calibrate the evaluator. */
            examples?: components["schemas"]["ExampleRequest"][];
        };
        Rule: {
            /** @description The kind of rule, such as `default_gate`, `grant`, `policy`, `cap` or `autonomy`. */
            kind: string;
            /** @description The gate that this rule gave: `allow`, `confirm`, `review`, `propose` or `deny`. */
            gate?: string;
            /** @description Why the rule gave that gate, for a person to read. */
            reason: string;
            /** @description The grant's id, if the rule is a grant. */
            grant?: string | null;
            /** @description The policy's id, if the rule is a policy. */
            policy?: string;
            /** @description The cap's id, if the rule is a cap. */
            cap?: string;
            /** @description The id of a delegating agent, if the rule belongs to an agent whose run led to this run. */
            agent?: string;
            /** @description The id of the evaluation, if the rule comes from a verifier. */
            evaluation?: string;
            /** @description The id of the verifier's run, if the rule comes from a verifier. */
            run?: string;
            /** @description The earlier calls that this call would repeat. */
            tool_calls?: string[];
            /** @description The name of the policy or cap. */
            name?: string;
            /** @description The version of the grant, policy or cap that was applied. */
            version?: number;
            /** @description A copy of that version's terms, which explains the verdict even after the rule changes. */
            terms?: {
                [key: string]: unknown;
            };
            /** @description The amount that the call adds to the cap's total. */
            amount?: number;
            /** @description The cap's total, including this call. */
            total?: number;
        };
        RuleArgument: {
            /** @description The name to give as a part's `argument`. */
            name: string;
            kind: string;
            /** @description The comparisons that it takes. */
            comparisons: string[];
            /** @description The argument's JSON Schema, with any `enum` and `x-money`. */
            schema: {
                [key: string]: unknown;
            };
            /** @description Its name in a sentence. */
            label: string;
        };
        RuleDraftRequest: {
            /** @default Draft */
            name?: string;
            /** @description The id or name of the tool that the rule is about. */
            tool: string;
            /** @description Each part compares one argument with a value. If several parts match, the strictest decides, except that a looser part for smaller amounts decides first. */
            parts: components["schemas"]["RulePartRequest"][];
            /**
             * @description The gate for calls that match no part. Null leaves them to the tool's default gate.
             * @enum {string|null}
             */
            otherwise?: "confirm" | "review" | "deny" | null;
            /** @description What each running total is for: a key of the run's context, such as `context.customer`, an argument, such as `args.order`, or `all` for one total. Required if a part has `up_to` or adds up. */
            per?: string | null;
            /** @description How long a call counts towards a total. The default is a day. */
            window_seconds?: number;
            /** @description The id or name of an existing rule that the draft would replace. */
            replaces?: string;
            /**
             * Format: date-time
             * @description Only examine calls made at or after this time.
             */
            since?: string;
        };
        RuleOptions: {
            /** @description The gate for the tool's calls when no rule matches. */
            default_gate: string;
            /** @description The arguments that a rule can compare. */
            arguments: components["schemas"]["RuleArgument"][];
            /** @description How many recent runs of agents with this tool were examined, up to 200. */
            runs: number;
            /** @description The keys in those runs' context, most common first. */
            context_keys: components["schemas"]["ContextKey"][];
        };
        RulePart: {
            /** @description The argument to compare, such as `cents`, or `refund.amount` for a field inside an argument. */
            argument: string;
            /** @description Money takes `under`, `at_most`, `over` and `at_least`. Other numbers also take `is` and `is_not`. Text takes `is`, `is_not` and `contains`, and a boolean takes `is`. */
            comparison: string;
            /** @description The value to compare with. For money, give a text with its currency, such as `"$20"`, or a number in the argument's own unit, such as `2000` for cents. Responses have the number. */
            value: unknown;
            /** @description The currency of `value`. Required if another argument names the currency. The part then applies only to calls in this currency. */
            currency?: string | null;
            /** @description The gate for matching calls. */
            gate: string;
            reviewers?: components["schemas"]["Reviewers"] | null;
            /** @description With `allow`: the highest total of matching calls that runs with no approval, written like `value`. Past that total, a call gets the rule's `otherwise`, or `review`. */
            up_to?: unknown;
            /** @description With `over` or `at_least`, the running total is compared too, so that an amount cannot be split to get round the part. False turns that off. */
            adds_up?: boolean | null;
        };
        RulePartRequest: {
            /** @description The argument to compare, such as `cents`, or `refund.amount` for a field inside an argument. */
            argument: string;
            /**
             * @description Money takes `under`, `at_most`, `over` and `at_least`. Other numbers also take `is` and `is_not`. Text takes `is`, `is_not` and `contains`, and a boolean takes `is`.
             * @enum {string}
             */
            comparison: "under" | "at_most" | "over" | "at_least" | "is" | "is_not" | "contains";
            /** @description The value to compare with. For money, give a text with its currency, such as `"$20"`, or a number in the argument's own unit, such as `2000` for cents. Responses have the number. */
            value: unknown;
            /** @description The currency of `value`. Required if another argument names the currency. The part then applies only to calls in this currency. */
            currency?: string | null;
            /**
             * @description The gate for matching calls.
             * @enum {string}
             */
            gate: "allow" | "confirm" | "review" | "deny";
            reviewers?: components["schemas"]["ReviewersRequest"] | null;
            /** @description With `allow`: the highest total of matching calls that runs with no approval, written like `value`. Past that total, a call gets the rule's `otherwise`, or `review`. */
            up_to?: unknown;
            /** @description With `over` or `at_least`, the running total is compared too, so that an amount cannot be split to get round the part. False turns that off. */
            adds_up?: boolean | null;
        };
        RuleTrial: {
            /** @description The rule in plain words. */
            readonly sentences: string[];
            /** @description What the rule does about split, missing and negative amounts, and what else applies to the tool. */
            readonly notes: string[];
            /** @description What keeps the rule from doing what it says, such as a group with too few reviewers. */
            readonly warnings: string[];
            /** @description The policies that the rule would write. */
            policies: components["schemas"]["PolicyTerms"][];
            /** @description The caps that the rule would write. */
            caps: components["schemas"]["CapTerms"][];
            /** @description What all of them together would have done to past calls. */
            backtest: components["schemas"]["BacktestResult"];
        };
        Run: {
            id: string;
            /** @description `agent` if Retinue asks the model, `external` for an outside agent's session, or `undo`. */
            kind: string;
            readonly agent: string;
            readonly agent_name: string;
            /** @description The number of the agent version that the run uses. */
            agent_version: number;
            /** @description The model that the run uses. Null for an undo or a session. */
            model: string | null;
            /** @description For an undo run, the id of the run whose calls are undone. */
            readonly undoes: string | null;
            /** @description The id of the run that started this run, if this is a child run. */
            readonly parent_run: string | null;
            /** @description `planner`, `evaluator` or `verifier`, if the run has that role for its parent run. */
            role: string | null;
            /** @description The current phase, such as `planning` or `evaluation`. Null unless a planner, an evaluator or a verifier is involved. */
            phase: string | null;
            /** @description The current sprint's number, if the work has sprints. */
            sprint: number | null;
            /** @description The current round's number, if the work is evaluated in rounds. */
            round: number | null;
            /** @description The id of the rollout that counts this run, for either the candidate or the baseline. */
            readonly rollout: string | null;
            /** @description The id of the eval run, if this run is a trial. A trial calls no real tool. */
            readonly eval_run: string | null;
            /** @description Your key for the conversation that the run belongs to. */
            thread: string | null;
            /** @description For a session, the name that its caller gave it. */
            session: string | null;
            /** @description For a session, the id of the key that made it. */
            readonly agent_key: string | null;
            /** @description Your own id for the end user whom the run is for. */
            user: string | null;
            /** @description The id of the previous run in the thread or, for a fork, of the original run. */
            readonly follows: string | null;
            /** @description For a fork, the last step that was kept from the original run. */
            fork_step: number | null;
            /** @description The id of the saved prompt that `input` was made from. */
            readonly prompt: string | null;
            /** @description The id of the schedule that started the run. */
            readonly schedule: string | null;
            /** @description The id of the trigger that started the run. */
            readonly trigger: string | null;
            /** @description The id of the batch that the run belongs to. */
            readonly batch: string | null;
            /** @description The id of the run's own workspace. Null until the run needs to store a file. */
            readonly workspace: string | null;
            /** @description For an undo run, the writes that cannot be undone and stay in effect. */
            cannot_undo: components["schemas"]["IrreversibleCall"][];
            /** @description The run's current state. `completed`, `failed` and `cancelled` are final. */
            status: string;
            /** @description What the run is waiting for, such as an approval, a retry or the end of a pause. */
            waiting_on: components["schemas"]["WaitingOn"][];
            /** @description A code for why the run stopped without completing, such as `max_steps`. */
            stop_reason: string | null;
            /** @description An explanation of `stop_reason` for a person to read. */
            stop_detail: string | null;
            /**
             * Format: date-time
             * @description Since when a person has had the conversation. The agent is silent meanwhile.
             */
            taken_over_at: string | null;
            /** @description The tool or permission that the agent asked an admin for when it escalated. */
            missing_access: string | null;
            /** @description The agent's question, while the run is `waiting_for_input`. */
            question: string | null;
            /** @description The agent's task list. Each change is a `plan.updated` event, and the plan stays if the run stops early. */
            readonly plan: components["schemas"]["Plan"] | null;
            /** @description The name of the run's current stage, if the agent has `stages`. */
            stage: string | null;
            /** @description The result that the agent reported: `success`, `partial` or `failed`. */
            outcome: string | null;
            /** @description The run's result. If the evaluator's rounds ran out, this is the output of the best round. */
            output: unknown;
            /** @description The request that the run started with. */
            input: string;
            /** @description The run's copies of the files that came with the request. */
            files: components["schemas"]["FileReference"][];
            metadata: {
                [key: string]: unknown;
            };
            /** @description The calls that the user confirmed in advance. */
            confirmed: components["schemas"]["Confirmation"][];
            /** @description The limits that currently apply to the run. */
            limits: components["schemas"]["Limits"];
            /** @description The steps, tokens and working time that the run has used. */
            usage: components["schemas"]["RunUsage"];
            /** @description The cost of the run's model calls in US dollars. Null if any step used a model with no known price. */
            readonly cost_usd: string | null;
            /** @description The id of the member who started the run. */
            readonly started_by: string;
            /** @description The id of the member that the run works for. */
            readonly on_behalf_of: string | null;
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            ended_at: string | null;
            /** @description Whether a legal hold on the run prevents its erasure. */
            legal_hold: boolean;
            /**
             * Format: date-time
             * @description When the run was erased. The content fields of an erased run are empty.
             */
            erased_at: string | null;
            /** @description Facts that CEL expressions can read. The model never sees them. */
            context: {
                [key: string]: unknown;
            };
        };
        /** @description The limits for one run. A limit can be changed, but cannot be removed with null. */
        RunLimitsRequest: {
            /** @description The maximum number of model responses in a run. The default is 50. */
            max_steps?: number;
            /** @description The maximum number of tokens in one model response, including thinking. The default is 16,000. */
            max_output_tokens?: number;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.
             */
            max_total_tokens?: number;
            /**
             * Format: decimal
             * @description The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`.
             */
            max_cost_usd?: string;
            /** @description The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit. */
            max_working_seconds?: number;
        };
        RunUsage: {
            /** @description Input tokens, excluding tokens read from or written to the prompt cache. */
            input_tokens: number;
            output_tokens: number;
            /** @description Input tokens read from the prompt cache. */
            cache_read_tokens: number;
            /** @description Input tokens written to the prompt cache. */
            cache_write_tokens: number;
            /** @description The number of steps on a model with no known price. */
            unpriced_steps: number;
            /** @description The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed. */
            estimated_steps: number;
            /** @description The number of steps. A step is one model reply, with the tool calls in that reply. */
            steps: number;
            /**
             * Format: double
             * @description Seconds spent in model calls and tool calls. Time spent waiting does not count.
             */
            working_seconds: number;
        };
        Sample: {
            /** @description The id of the sample tool. */
            tool: string;
            /** @description The id of the sample agent. */
            agent: string;
            /** @description What to do next, for a person to read. */
            next_step: string;
        };
        Schedule: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*\/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*\/45 * * * *` or a line with both a day and a weekday. */
            cron: string;
            /** @description The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours. */
            time_zone?: string;
            /** @description What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes. */
            missed?: string;
            /** @description Whether the schedule starts runs. The default is true. */
            enabled?: boolean;
            /** @description The id or name of the agent to run. Required unless the saved `prompt` names an agent. */
            agent?: string;
            /** @description The request for each run. Give either `input` or `prompt`. */
            input?: string | null;
            /** @description The id or name of a saved prompt to use in place of `input`. */
            prompt?: string | null;
            /** @description Values for the placeholders of the saved `prompt`. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            limits?: components["schemas"]["ScheduleLimits"];
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description The `user` of each run. */
            user?: string | null;
            /** @description The id of the member who counts as starting the schedule's runs: the integrator who last changed the schedule, other than to disable it. No runs start if the owner is removed or loses that role. Nobody who has changed a schedule can `review` its runs' calls. */
            readonly owner: string;
            /** @description The id of the run whose agent created the schedule. The schedule's runs are children of that run and share its `max_cost_usd` and `max_total_tokens`. No more runs start while that budget is used up, or after that run fails or is cancelled. */
            readonly parent_run: string | null;
            /**
             * Format: date-time
             * @description When the schedule next fires; null if it is disabled. A time is skipped, with a `schedule.skipped` event, if the previous run is still queued, running or paused, or if the tenant is held after a database restore.
             */
            readonly next_at: string | null;
            /** @description The id of the most recent run that the schedule started. */
            readonly last_run: string | null;
            /** @description Why the schedule last failed to start a run. The schedule tries again at its next time, and a successful start clears the error. */
            readonly last_error: string | null;
            /** @description The `context` of each run. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        /** @description Limits for each run that the schedule starts. A limit cannot be higher than the agent's. Null removes a limit. */
        ScheduleLimits: {
            /** @description The maximum number of model responses in a run. The default is 50. */
            max_steps?: number | null;
            /** @description The maximum number of tokens in one model response, including thinking. The default is 16,000. */
            max_output_tokens?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.
             */
            max_total_tokens?: number | null;
            /**
             * Format: decimal
             * @description The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`.
             */
            max_cost_usd?: string | null;
            /** @description The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit. */
            max_working_seconds?: number | null;
        };
        /** @description Limits for each run that the schedule starts. A limit cannot be higher than the agent's. Null removes a limit. */
        ScheduleLimitsRequest: {
            /** @description The maximum number of model responses in a run. The default is 50. */
            max_steps?: number | null;
            /** @description The maximum number of tokens in one model response, including thinking. The default is 16,000. */
            max_output_tokens?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens, including cached tokens and the tokens of child runs. The default is 2,000,000 if the model has no known price, and otherwise there is no limit.
             */
            max_total_tokens?: number | null;
            /**
             * Format: decimal
             * @description The maximum model cost in US dollars, including child runs. The default is 5 if the model has a known price. If you set this limit and the model has no known price, the run is refused with `unpriced_model`.
             */
            max_cost_usd?: string | null;
            /** @description The maximum time spent in model calls and tool calls; waiting does not count. At the limit, a model call is cut short and a tool call is allowed to finish. By default there is no limit. */
            max_working_seconds?: number | null;
        };
        ScheduleRequest: {
            name: string;
            /** @description When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*\/7` means minutes 0, 7, ... 56 of every hour. Misleading lines are refused, such as `*\/45 * * * *` or a line with both a day and a weekday. */
            cron: string;
            /** @description The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks change, a fixed time that is skipped fires as the new hour begins, and one that is repeated fires only the first time. If the minute or hour starts with `*`, the schedule follows real time and fires in both repeated hours. */
            time_zone?: string;
            /**
             * @description What to do about times that were missed during an outage. `run_once` (the default) starts one run for all of the missed times. `skip` starts a run only if a time was due in the last 5 minutes.
             * @enum {string}
             */
            missed?: "run_once" | "skip";
            /** @description Whether the schedule starts runs. The default is true. */
            enabled?: boolean;
            /** @description The id or name of the agent to run. Required unless the saved `prompt` names an agent. */
            agent?: string;
            /** @description The request for each run. Give either `input` or `prompt`. */
            input?: string | null;
            /** @description The id or name of a saved prompt to use in place of `input`. */
            prompt?: string | null;
            /** @description Values for the placeholders of the saved `prompt`. */
            parameters?: {
                [key: string]: unknown;
            } | null;
            limits?: components["schemas"]["ScheduleLimitsRequest"];
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description The `user` of each run. */
            user?: string | null;
            /** @description The `context` of each run. The model never sees it. */
            context?: {
                [key: string]: unknown;
            };
        };
        /**
         * @description The credential for one of the document's security schemes, which says where the secret goes. Add `basic` for
         *     a user name, or `oauth2` to have Retinue fetch tokens.
         */
        SchemeAuth: {
            /** @description The id or name of the credential that holds the secret. With an `oauth_app`, this is empty. */
            credential: string;
            /** @description The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected. */
            oauth_app?: string;
            /** @description The header that carries the secret, such as `X-API-Key`. The default is `Authorization`. */
            header?: string;
            /** @description The query parameter that carries the secret, such as `api_key`. */
            query?: string;
            /** @description The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`. */
            body?: string;
            /** @description Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`. */
            prefix?: string;
            basic?: components["schemas"]["Basic"];
            oauth2?: components["schemas"]["OAuth2"];
        };
        /**
         * @description The credential for one of the document's security schemes, which says where the secret goes. Add `basic` for
         *     a user name, or `oauth2` to have Retinue fetch tokens.
         */
        SchemeAuthRequest: {
            /** @description The id or name of the credential that holds the secret. With an `oauth_app`, this is empty. */
            credential?: string;
            /** @description The id or name of an OAuth app, to use in place of `credential`. Each call then has the token of its run's `user`, and waits if that user has not connected. */
            oauth_app?: string;
            /** @description The header that carries the secret, such as `X-API-Key`. The default is `Authorization`. */
            header?: string;
            /** @description The query parameter that carries the secret, such as `api_key`. */
            query?: string;
            /** @description The field of the request's body that carries the secret. A request with no fields has it in the query. Give at most one of `header`, `query` and `body`. */
            body?: string;
            /** @description Text to put before the secret. With no `header`, `query` or `body`, the default is `Bearer `, or `Basic ` with `basic`. */
            prefix?: string;
            basic?: components["schemas"]["BasicRequest"];
            oauth2?: components["schemas"]["OAuth2Request"];
        };
        /** @description A scripted reviewer's decision for the tool calls that match `tool` and `arguments`. */
        ScriptedDecision: {
            /** @description The tool's name. If omitted, the decision matches calls to any tool. */
            tool?: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description Whether to approve the call, reject the call, or let its approval expire. */
            decision: string;
            /** @description For a rejection, the reason that the agent is given. */
            reason?: string;
        };
        /** @description A scripted reviewer's decision for the tool calls that match `tool` and `arguments`. */
        ScriptedDecisionRequest: {
            /** @description The tool's name. If omitted, the decision matches calls to any tool. */
            tool?: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
            /**
             * @description Whether to approve the call, reject the call, or let its approval expire.
             * @enum {string}
             */
            decision: "approve" | "reject" | "expire";
            /** @description For a rejection, the reason that the agent is given. */
            reason?: string;
        };
        Seal: {
            /** @description The number of events in the hash chain. */
            events: number;
            /** @description The hash of the last sealed event. Keep a copy outside the server, and pass it to `retinue audit verify --contains` to detect a rewritten log. */
            hash: string | null;
            /** @description The signature on `hash`, with its time and public key. */
            checkpoint: {
                [key: string]: unknown;
            } | null;
            /**
             * Format: date-time
             * @description When the oldest unsealed event was created. Null if every event is sealed.
             */
            unsealed_since: string | null;
        };
        /** @description Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list. */
        Selection: {
            /** @description `read` selects the read-only tools. Until a tool is accepted, its suggested access counts. */
            access?: string | null;
            /** @description Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them. */
            tags?: string[];
            /** @description HTTP methods, such as `GET`. */
            methods?: string[];
            /** @description Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored. */
            names?: string[];
        };
        /** @description Selects some of a source's tools. A tool must meet every condition that you give, and any one item of a list. */
        SelectionRequest: {
            /**
             * @description `read` selects the read-only tools. Until a tool is accepted, its suggested access counts.
             * @enum {string|null}
             */
            access?: "read" | "write" | null;
            /** @description Tags from the OpenAPI document, such as `issue`. The source's `tags` lists them. */
            tags?: string[];
            /** @description HTTP methods, such as `GET`. */
            methods?: ("GET" | "POST" | "PUT" | "PATCH" | "DELETE" | "HEAD" | "OPTIONS")[];
            /** @description Patterns for the tool's name, such as `issue*`. `*` stands for any text, and case is ignored. */
            names?: string[];
        };
        Sent: {
            method: string;
            url: string;
            headers: {
                [key: string]: string;
            };
            body: string | null;
        };
        Sequence: {
            /** @description The tools, in the order in which they were called. */
            tool_names: string[];
            /** @description The number of runs that contain the sequence. */
            runs: number;
        };
        /** @description What a call to the tool does. Together with `risk`, the side effects decide the default gate. */
        SideEffects: {
            /** @description `read` if the tool changes nothing, and otherwise `write`. */
            access: string;
            /**
             * @description True if the write can be undone.
             * @default false
             */
            reversible?: boolean;
            /**
             * @description True if sending a call again with the same `Idempotency-Key` is safe, so that Retinue may retry the call.
             * @default false
             */
            idempotent?: boolean;
            /**
             * @description True if making the same write twice is normal, as with a shell command. Otherwise a repeated write needs a review.
             * @default false
             */
            repeatable?: boolean;
            /**
             * @description True if an error from this tool always means that nothing happened. Otherwise Retinue assumes that some errors may follow a write that took effect.
             * @default false
             */
            fails_cleanly?: boolean;
            /**
             * @description A short description of the effect for reviewers, such as `Pays money out`.
             * @default
             */
            summary?: string;
        };
        /** @description What a call to the tool does. Together with `risk`, the side effects decide the default gate. */
        SideEffectsRequest: {
            /**
             * @description `read` if the tool changes nothing, and otherwise `write`.
             * @enum {string}
             */
            access: "read" | "write";
            /**
             * @description True if the write can be undone.
             * @default false
             */
            reversible?: boolean;
            /**
             * @description True if sending a call again with the same `Idempotency-Key` is safe, so that Retinue may retry the call.
             * @default false
             */
            idempotent?: boolean;
            /**
             * @description True if making the same write twice is normal, as with a shell command. Otherwise a repeated write needs a review.
             * @default false
             */
            repeatable?: boolean;
            /**
             * @description True if an error from this tool always means that nothing happened. Otherwise Retinue assumes that some errors may follow a write that took effect.
             * @default false
             */
            fails_cleanly?: boolean;
            /**
             * @description A short description of the effect for reviewers, such as `Pays money out`.
             * @default
             */
            summary?: string;
        };
        Skipped: {
            /** @description The name of the operation or MCP tool. */
            name: string;
            /** @description Why the operation or MCP tool could not be imported. */
            reason: string;
        };
        SkippedRequest: {
            /** @description The name of the operation or MCP tool. */
            name: string;
            /** @description Why the operation or MCP tool could not be imported. */
            reason: string;
        };
        SlackAnswer: {
            /** @description For a command, the answer that only its sender sees. */
            text?: string;
        };
        SlackCode: {
            /** @description The command to send in Slack, with the code. It is shown only in this response. */
            command?: string;
            /** Format: date-time */
            expires_at: string;
        };
        SlackLink: {
            id: string;
            /** @description The id of the member as whom the Slack user decides. */
            readonly member: string;
            /** @description The id of the key that the audit log shows for decisions that were made in Slack. */
            readonly api_key: string;
            /** @description Slack's id for the user's workspace. */
            team: string;
            /** @description Slack's id for the user. */
            user: string;
            /** @description The user's name in Slack when the link was made. */
            user_name: string;
            /** Format: date-time */
            created_at: string;
        };
        /**
         * @description The most that the tenant may spend on the operator's model providers, in US dollars. Only the operator can change
         *     it. Spending on the tenant's own providers does not count. Null removes a limit.
         */
        SpendingCeiling: {
            /**
             * Format: decimal
             * @description The maximum spending in one calendar day, in UTC.
             */
            daily_usd?: string | null;
            /**
             * Format: decimal
             * @description The maximum spending in one calendar month, in UTC.
             */
            monthly_usd?: string | null;
        };
        /**
         * @description The most that the tenant may spend on the operator's model providers, in US dollars. Only the operator can change
         *     it. Spending on the tenant's own providers does not count. Null removes a limit.
         */
        SpendingCeilingRequest: {
            /**
             * Format: decimal
             * @description The maximum spending in one calendar day, in UTC.
             */
            daily_usd?: string | null;
            /**
             * Format: decimal
             * @description The maximum spending in one calendar month, in UTC.
             */
            monthly_usd?: string | null;
        };
        /**
         * @description A stage of a run, with its own limits. A run that reaches one of these limits is `needs_human` with
         *     `stage_limit`, regardless of `on_failure`. Resuming the run resets the stage's usage; returning to the stage
         *     does not.
         */
        Stage: {
            name: string;
            /** @description What the stage is for. The model reads this text. */
            description?: string;
            /** @description The maximum number of model responses in this stage. */
            max_steps?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens in this stage, including cached tokens. The step that exceeds the limit is allowed to finish.
             */
            max_tokens?: number | null;
        };
        /**
         * @description A stage of a run, with its own limits. A run that reaches one of these limits is `needs_human` with
         *     `stage_limit`, regardless of `on_failure`. Resuming the run resets the stage's usage; returning to the stage
         *     does not.
         */
        StageRequest: {
            name: string;
            /** @description What the stage is for. The model reads this text. */
            description?: string;
            /** @description The maximum number of model responses in this stage. */
            max_steps?: number | null;
            /**
             * Format: int64
             * @description The maximum number of input and output tokens in this stage, including cached tokens. The step that exceeds the limit is allowed to finish.
             */
            max_tokens?: number | null;
        };
        StartRunRequest: {
            /** @description The request for the agent. Give either `input` or `prompt`. */
            input?: string;
            /** @description Files to give to the run, each as `workspace/path`, such as `team/sales.csv`. You must be able to read each file. The run gets a copy under `run/input/`, which everyone who can read the run can download. */
            files?: string[];
            /** @description If true, every call that has not been sent becomes `superseded`, even if it was approved, and earlier `confirmed` entries stop counting. Child runs of the run and of its thread are cancelled. A call that is already executing cannot be stopped, and an approved schedule stays. */
            interrupt?: boolean;
            /** @description The id or name of the agent to run. Required unless the saved `prompt` names an agent. */
            agent?: string;
            /** @description The id or name of a saved prompt to use in place of `input`. */
            prompt?: string;
            /** @description Values for the placeholders of the saved `prompt`. A missing or unknown parameter is a 400. */
            parameters?: {
                [key: string]: unknown;
            };
            /** @description Your own key for a conversation, such as `chat-42`. If the thread's last run has not ended, the input becomes a message to that run, which also takes this request's `metadata`, `confirmed` and lower `limits`. Otherwise a new run continues with the thread's conversation and files, the agent's current version and fresh limits. */
            thread?: string | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description Limits for this run. A limit cannot be higher than one that is set on the agent. */
            limits?: components["schemas"]["RunLimitsRequest"];
            /** @description The id or external id of the member that the run works for. The agent receives that member's standing `instructions`, and that member cannot `review` the run's calls. */
            on_behalf_of?: string | null;
            /** @description Your own id for the end user, who need not be a member. Usage is metered by this id, and a tool with an `oauth_app` acts in this user's account. Child runs, forks, undos and the later runs of a `thread` have the same user. */
            user?: string | null;
            /** @description Calls that the user has already asked for explicitly. Each entry lets one call pass a `confirm` of the default gate. An entry never answers a `review`, or a `confirm` that a policy, a cap or the agent's autonomy requires. */
            confirmed?: components["schemas"]["ConfirmationRequest"][];
            /** @description Facts that CEL expressions can read, such as `{"customer": "C-1"}`. The model never sees them. Later runs of a `thread` can omit `context`, and a different context or agent is a 409. */
            context?: {
                [key: string]: unknown;
            };
        };
        /** @description A scripted response for the tool calls that match `tool` and `arguments`. */
        StatedResult: {
            /** @description The tool's name. */
            tool: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description The response body that the tool returns. */
            result?: unknown;
            /** @description The HTTP status that the tool returns. The default is 200. */
            http_status?: number;
            /** @description The response headers that the tool returns, such as `location`, with names in lower case. */
            response_headers?: {
                [key: string]: string;
            };
            /** @description A failure to simulate in place of a response: `timeout` (no response) or `down` (no connection). */
            fault?: string;
        };
        /** @description A scripted response for the tool calls that match `tool` and `arguments`. */
        StatedResultRequest: {
            /** @description The tool's name. */
            tool: string;
            /** @description Arguments that a call must have to match. The call may have other arguments too. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description The response body that the tool returns. */
            result?: unknown;
            /** @description The HTTP status that the tool returns. The default is 200. */
            http_status?: number;
            /** @description The response headers that the tool returns, such as `location`, with names in lower case. */
            response_headers?: {
                [key: string]: string;
            };
            /**
             * @description A failure to simulate in place of a response: `timeout` (no response) or `down` (no connection).
             * @enum {string}
             */
            fault?: "timeout" | "down";
        };
        StreamToken: {
            /** @description The stream token. It is shown only in this response. */
            token?: string;
            /** @description The stream's URL, including the token. Pass it to the browser's `EventSource`. */
            url?: string;
            /** Format: date-time */
            expires_at: string;
        };
        Suggestion: {
            risk: string;
            side_effects: components["schemas"]["SideEffects"];
        };
        SyncRequest: {
            /** @description For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent. */
            user?: string;
        };
        Task: {
            title: string;
            status: string;
            /** @description The agent's comment on the task, such as why it was skipped. */
            note?: string;
        };
        Template: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults. */
            manifest: string;
            /** @description Starts at 1, and increases with each new manifest. */
            readonly version: number;
            /** @description The names of the manifest's variables. */
            readonly variables: string[];
            /** @description The names of the credentials that a tenant needs. */
            readonly credentials: string[];
            name: string;
            /** @description The version that a new tenant gets. A new version becomes the default when its rollout to 100% has ended, or at once if no tenant follows the template. */
            readonly default_version: number;
            /** @description How many tenants follow the template. */
            readonly followers: number;
        };
        TemplateRequest: {
            /** @description A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults. */
            manifest: string;
            name: string;
        };
        TemplateRollout: {
            id: string;
            /** @description The template's id. */
            readonly template: string;
            template_name: string;
            /** @description The version that is rolled out. */
            version: number;
            /** @description The highest `percent` so far. Null if the rollout has only named tenants. */
            percent: number | null;
            /** @description `running` and then `completed`, or `taking_back` and then `taken_back`. Check `counts` for failures. */
            readonly status: string;
            readonly counts: components["schemas"]["TemplateRolloutCounts"];
            /** @description The first 20 tenants that failed. */
            readonly failures: components["schemas"]["TemplateUpgrade"][];
            /** Format: date-time */
            created_at: string;
            /** Format: date-time */
            taken_back_at: string | null;
            /** Format: date-time */
            ended_at: string | null;
        };
        TemplateRolloutCounts: {
            /** @description The tenants in the rollout. */
            total: number;
            /** @description Tenants whose turn has not come. */
            pending: number;
            /** @description Suspended or held tenants, which get their turn when that ends. */
            waiting: number;
            /** @description Tenants that the rollout has brought to its version. */
            upgraded: number;
            /** @description Tenants that could not be upgraded, or taken back, and are unchanged. */
            failed: number;
            /** @description Tenants that were left alone, such as those that stopped following. */
            skipped: number;
            /** @description Tenants that have returned to the version that they had. */
            taken_back: number;
        };
        TemplateUpgrade: {
            id: string;
            /** @description The tenant's id. */
            readonly tenant: string;
            /** @description The tenant's slug. */
            slug: string;
            /** @description As in the rollout's `counts`. */
            status: string;
            /** @description The version that the tenant had before the upgrade. Null until it is upgraded. */
            from_version: number | null;
            /** @description Why the tenant failed or was skipped, such as `conflict`, `name_taken` or `missing_credential`. For an upgraded tenant, `drafted` means that an agent's new behaviour is not live yet. */
            code: string | null;
            /** @description The reason in words. It names only what is in the template. The tenant's audit log has the rest. */
            detail: string | null;
            /** Format: date-time */
            ended_at: string | null;
        };
        TemplateVersion: {
            /** @description A manifest as YAML text, as POST /v1/manifest takes it. Write `${{ name }}` in any text for a value that differs for each tenant. An optional section `variables` maps such names to their defaults. */
            manifest: string;
            /** @description Starts at 1, and increases with each new manifest. */
            readonly version: number;
            /** @description The names of the manifest's variables. */
            readonly variables: string[];
            /** @description The names of the credentials that a tenant needs. */
            readonly credentials: string[];
            id: string;
            /** Format: date-time */
            created_at: string;
        };
        Tenant: {
            /**
             * Format: date-time
             * @description When the current pause began. Null if not paused.
             */
            readonly paused_at: string | null;
            /** @description The reason that was given for the current pause. */
            readonly pause_reason: string | null;
            readonly id: string;
            name: string;
            /** @description The tenant's short name. People enter the slug when they sign in. */
            readonly slug: string;
            /** @description If true, a reviewer may decide a `review` in a run that they started or steered, or that was started for them. */
            allow_self_review: boolean;
            budgets: components["schemas"]["Budgets"];
            readonly spending_ceiling: components["schemas"]["SpendingCeiling"];
            /** @description If true (the default), people get an email when an inbox item waits for them. The operator must have set `RETINUE_EMAIL_URL`. */
            email_notices: boolean;
            /** @description If false, people can sign in to the console only through an identity provider. API keys still work. */
            allow_passwords: boolean;
            /** @description If true, everyone who signs in with a password must set up an authenticator app. */
            require_totp: boolean;
            /** @description A run is erased this many days after it ends. If not set, runs are kept. A thread, fork or run tree is kept until its youngest run is due. A run is also kept while it has a legal hold, an unknown outcome in the inbox, or a schedule that it created. */
            retention_days: number | null;
            /** @description While true, no run or file can be erased, and the tenant cannot be deleted. */
            legal_hold: boolean;
            /** @description The private networks that the operator lets this tenant connect to. */
            readonly allowed_networks: string[];
            /** @description The maximum size of the tenant's files. The operator sets this limit. */
            readonly storage_quota_bytes: number;
            /** @description The size of the tenant's files, including every version and runs' own files. */
            readonly stored_bytes: number;
            /** @description How many runs workers may process at once. The operator sets this limit. */
            readonly max_concurrent_runs: number;
            /** @description The request limit for all of the tenant's keys together. The operator sets this limit. */
            readonly max_requests_per_minute: number;
            /** @description True after a database restore. Nothing is sent until the operator releases the tenant. */
            readonly awaits_release: boolean;
            /** Format: date-time */
            readonly created_at: string;
        };
        TenantLoad: {
            /** @description The tenant's id. */
            tenant: string;
            slug: string;
            /** @description Runs that have a worker. */
            runs_running: number;
            /** @description Runs that wait for a worker. */
            runs_due: number;
            /**
             * Format: double
             * @description The longest current wait for a worker.
             */
            runs_due_seconds: number;
        };
        TenantTemplateRequest: {
            /** @description The tenant's template. A request takes an id or a name, and a response has the name. */
            template?: string | null;
            /** @description The tenant's text for each `${{ name }}` in the template. */
            variables?: {
                [key: string]: string;
            };
            /** @description Maps the name of each credential that the template needs to its secret, which is stored as the tenant's credential. The first tool that uses the credential sets its origins. */
            credentials?: {
                [key: string]: string;
            };
        };
        TestedModelProvider: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp. */
            kind?: string;
            /** @description The id or name of the credential that holds the provider's key. */
            credential: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request, such as those that a company's proxy needs. Every member can read these, so give a secret as `{"credential": NAME}`. */
            headers?: {
                [key: string]: string | {
                    credential: string;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["Tiers"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["Price"];
            };
            /** @description The id or name of the provider that runs continue with when this provider keeps failing. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description True from when a run has met repeated failures until the provider next replies. */
            readonly is_failing: boolean;
            /** @description Reasons why runs may be unable to use the `fallback`. */
            readonly warnings: string[];
            /** @description True if the operator provides it. Such a provider cannot be changed, tested or deleted, and its `credential`, `base_url` and `headers` are empty. */
            readonly from_operator: boolean;
            /** @description True if the model called a tool correctly, and accepted its result. */
            ok: boolean;
            /** @description The id of the model that was tested. */
            model: string;
            /** @description What went wrong, which URL was asked, and what to change. Null if `ok` is true. */
            error: string | null;
        };
        TestedOperatorProvider: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description `anthropic` (the default), Amazon `bedrock`, Google `vertex`, Microsoft `foundry`, or `openai` for any server of OpenAI's Chat Completions API, such as vLLM, Ollama or llama.cpp. */
            kind?: string;
            /** @description The API's URL, with or without `/v1`. The default is the maker's own URL, for the `region` if there is one. A `foundry` provider needs its resource's URL. */
            base_url?: string;
            /** @description Extra headers for every request. Tenants see none of them. Give a secret as `{"secret": VALUE}`. It is shown as `{"secret": null}`, and sending that back keeps the value. */
            headers?: {
                [key: string]: string | {
                    secret: string | null;
                };
            };
            /** @description For `anthropic`: the workspace, if the key spans several workspaces. */
            workspace_id?: string | null;
            /** @description For `bedrock`: an AWS region. For `vertex`: a Google Cloud region, `us`, `eu` or `global`. */
            region?: string | null;
            /** @description For `vertex`: the Google Cloud project. */
            project?: string | null;
            tiers?: components["schemas"]["Tiers"];
            /** @description Prices by model id, which override Claude's list prices of December 2026. A run on a model with no known price has no cost on record, and is refused if a dollar limit or a budget applies. */
            prices?: {
                [key: string]: components["schemas"]["Price"];
            };
            /** @description The id or name of another of the operator's providers, which runs continue with when this provider keeps failing. It applies to the tenants that have both. */
            fallback?: string | null;
            /** @description How long the provider may send nothing before a request fails. If not set, 300 seconds, or 40 if there is a `fallback`. */
            max_silence_seconds?: number | null;
            /** @description True if a tenant's run has met repeated failures or a refused key in the last ten minutes, and that tenant has had no reply since. Test the provider to see the error. */
            readonly is_failing: boolean;
            /** @description Models with no price, and reasons why runs may be unable to use the `fallback`. */
            readonly warnings: string[];
            /** @description The number of tenants that can use the provider. */
            readonly tenant_count: number;
            /** @description True if the model called a tool correctly, and accepted its result. */
            ok: boolean;
            /** @description The id of the model that was tested. */
            model: string;
            /** @description What went wrong, which URL was asked, and what to change. Null if `ok` is true. */
            error: string | null;
        };
        /**
         * @description The model id for each tier. An agent can name a tier as its `model`. The defaults are Claude's models. An
         *     `openai` provider has no defaults, and uses `balanced` for a tier that is not set.
         */
        Tiers: {
            /** @description The model id for the `fast` tier. */
            fast?: string;
            /** @description The model id for the `balanced` tier, which agents use by default. */
            balanced?: string;
            /** @description The model id for the `strong` tier. */
            strong?: string;
        };
        /**
         * @description The model id for each tier. An agent can name a tier as its `model`. The defaults are Claude's models. An
         *     `openai` provider has no defaults, and uses `balanced` for a tier that is not set.
         */
        TiersRequest: {
            /** @description The model id for the `fast` tier. */
            fast?: string;
            /** @description The model id for the `balanced` tier, which agents use by default. */
            balanced?: string;
            /** @description The model id for the `strong` tier. */
            strong?: string;
        };
        Tool: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description What the tool does, and when not to use it. The model reads this text. */
            description: string;
            /** @description A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. */
            input_schema: {
                [key: string]: unknown;
            };
            /** @description The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent. */
            file_arguments?: string[];
            http?: components["schemas"]["Http"] | null;
            /** @description The MCP server and tool to call. Give one of `http`, `mcp` and `client`. */
            mcp?: components["schemas"]["McpTool"] | null;
            client?: components["schemas"]["Client"] | null;
            /** @description For a built-in tool, the name of the built-in that it belongs to, such as `files`. */
            readonly builtin: string | null;
            /** @description How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`. */
            risk?: string;
            /** @description What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated. */
            side_effects?: components["schemas"]["SideEffects"];
            /** @description Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not. */
            untrusted_output?: boolean;
            /**
             * Format: double
             * @description How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.
             */
            timeout_seconds?: number;
            /** @description How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`. */
            answers_within_seconds?: number | null;
            /** @description A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50. */
            describe?: string | null;
            preview?: components["schemas"]["Preview"] | null;
            reconcile?: components["schemas"]["Reconcile"] | null;
            /** @description The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made. */
            undo?: components["schemas"]["Companion"] | null;
            verifier?: components["schemas"]["Verifier"] | null;
            /** @description The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect. */
            fallback?: string | null;
            /** @description A note about the cost of a call. The note is added to the description that the model sees. */
            cost_hint?: string | null;
            /** @description For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`. */
            cache_seconds?: number | null;
            /** @description If true, the console's timeline collapses calls to this tool that succeeded without an approval. */
            ephemeral?: boolean;
            /** @description The version number, starting at 1. */
            readonly version: number;
            /**
             * Format: date-time
             * @description When the current pause began. Null if not paused.
             */
            readonly paused_at: string | null;
            /** @description The reason that was given for the current pause. */
            readonly pause_reason: string | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Format: date-time
             * @description Set while the tool's circuit breaker is open, after five calls in a row from at least two runs found the tool down. New calls wait, and one call is let through after this time. A response to that call, or a change to `http` or `mcp`, closes the breaker.
             */
            readonly rested_until: string | null;
            /** @description The tool's tags in its OpenAPI document. */
            readonly tags: string[];
            /** @description The risk and side effects that the source implies. Check them, because a GET can write. GET or `readOnlyHint` suggests a low-risk read, unless the GET's name or description says that it acts. POST, PUT, PATCH or `destructiveHint: false` suggests a medium-risk irreversible write, and anything else a high-risk one. PUT, DELETE, an idempotency key or `idempotentHint` suggests `idempotent`. */
            readonly suggestion: components["schemas"]["Suggestion"] | null;
            /** @description The change from the tool's source that waits for an admin to accept it, if any. */
            readonly pending: components["schemas"]["Pending"] | null;
            /** @description The id of the tool source that the tool was imported from, if any. */
            readonly source: string | null;
        };
        ToolAccess: {
            /** @description The tool's id. */
            tool: string;
            tool_name: string;
            /** @description The tool's risk: `low`, `medium` or `high`. */
            risk: string;
            /** @description True if the tool is a write, and false if the tool is a read. */
            writes: boolean;
            /** @description The agents that have a grant for the tool. */
            holders: components["schemas"]["Holder"][];
        };
        ToolCall: {
            /** @description The call's id, which the tool also receives as its `Idempotency-Key` header. */
            id: string;
            readonly run: string;
            /** @description The step in which the model requested the call. */
            step: number;
            /** @description The tool's id. Null for a built-in tool, and for a tool that does not exist. */
            readonly tool: string | null;
            tool_name: string;
            tool_version: number | null;
            /** @description Whether the tool is marked `ephemeral`, which is a hint to collapse its calls in timelines. */
            ephemeral: boolean | null;
            /** @description The call's arguments, including bound arguments and any reviewer's edit. */
            arguments: {
                [key: string]: unknown;
            };
            /** @description Where each of `arguments` came from, by the argument's name. Null if the run was erased or the tool does not exist. A list across runs, and a tenant's export, have only the origins that the gate needed: those of calls that have a destination, needed an approval, or met a rule that reads `origins`. */
            origins: {
                [key: string]: components["schemas"]["Origin"];
            } | null;
            /** @description The arguments that the tool marks with `x-money`, as people read them, such as `{"cents": "$15.50"}`. */
            readonly amounts: {
                [key: string]: unknown;
            };
            /** @description The same for `original_arguments`. */
            readonly original_amounts: {
                [key: string]: unknown;
            };
            /** @description The arguments as they were before a reviewer edited them. Null if there was no edit. */
            original_arguments: {
                [key: string]: unknown;
            } | null;
            /** @description The names of the arguments that were set by the grant's `bind` and not by the model. */
            bound: string[];
            /** @description The files that are sent with the call, through the tool's `file_arguments`. */
            files: components["schemas"]["FileReference"][];
            /** @description The agent's reason for this call, if it gave one. This is the agent's own claim, and may be false. */
            rationale: string | null;
            /** @description The call's current state. */
            status: string;
            /** @description For a `client` tool, the id of the service or the agent that claimed the call. */
            claimed_by: string | null;
            /**
             * Format: date-time
             * @description When Retinue stops waiting for a claimant or a result, if it is waiting for one.
             */
            deadline_at: string | null;
            /** @description The name of the source for whose `retinue connect` the call waits, if that is not running. */
            readonly disconnected_source: string | null;
            /** @description The id of the connection that the run's user must make before the call is sent, if there is one. */
            readonly awaits_connection: string | null;
            /** @description The link with which the user makes that connection. Only an admin or an integrator gets the link. */
            readonly connect_url: string | null;
            /** @description The gate's verdict, such as `allow` or `review`. Null if the gate has not evaluated the call. */
            gate: string | null;
            /** @description The rule that decided the gate's verdict. */
            rule: components["schemas"]["Rule"] | null;
            /** @description Every rule that applied to the call. */
            rules: components["schemas"]["Rule"][];
            /** @description The id of the call's latest approval, if the call needed approval. */
            readonly approval: string | null;
            /** @description The number of attempts to send the call. */
            attempts: number;
            /** @description True if the call failed with an error that does not rule out that the call took effect. */
            may_have_executed: boolean;
            /** @description Earlier calls with the same tool and arguments: up to 20 from the previous 30 days. */
            repeats: components["schemas"]["Repeat"][];
            /** @description The tool's response, as JSON if it is JSON and otherwise as text. For a long response this is only the beginning, and `result_files` has all of it. */
            readonly result: unknown;
            /** @description Files that hold the whole of a long result, and any part of the result that is not text. */
            result_files: components["schemas"]["FileReference"][];
            /** @description The HTTP status of the tool's response. */
            http_status: number | null;
            /** @description The response headers that the agent was shown, such as `location` and `link`, with names in lower case. Cookies, secrets and headers about transport or caching are not kept. */
            response_headers: {
                [key: string]: string;
            };
            /** @description What Retinue told the model about the call, such as why it was denied. */
            note: string;
            /** @description The result of the call's latest preview. */
            readonly before: unknown;
            /** @description The result of the preview that was taken again after the call succeeded. */
            readonly after: unknown;
            /** @description The result of the tool's `reconcile` check, which runs when the call's outcome is unknown. */
            readonly reconciliation: unknown;
            /** @description The id of the reviewer who resolved the call's unknown outcome. */
            readonly resolved_by: string | null;
            /** @description A response that arrived after the call was settled and that contradicts `status`. The status does not change. The agent is told, and a `tool_call.conflicted` event is recorded. */
            conflict: components["schemas"]["Conflict"] | null;
            /** @description The id of the earlier call whose cached result this call reused. */
            readonly cached_from: string | null;
            /** @description The id of the call that this call undoes. */
            readonly undoes: string | null;
            /** @description The id of the call that undid this call. */
            undone_by: string | null;
            /** Format: date-time */
            created_at: string;
            /**
             * Format: date-time
             * @description When the call's outcome was recorded.
             */
            settled_at: string | null;
        };
        ToolRequest: {
            name: string;
            /** @description What the tool does, and when not to use it. The model reads this text. */
            description: string;
            /** @description A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. A new tool needs this, `arguments` or `example`. */
            input_schema?: {
                [key: string]: unknown;
            };
            /** @description The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent. */
            file_arguments?: string[];
            http?: components["schemas"]["HttpRequest"] | null;
            /** @description The MCP server and tool to call. Give one of `http`, `mcp` and `client`. */
            mcp?: components["schemas"]["McpToolRequest"] | null;
            client?: components["schemas"]["ClientRequest"] | null;
            /**
             * @description How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`.
             * @enum {string}
             */
            risk?: "low" | "medium" | "high";
            /** @description What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated. */
            side_effects?: components["schemas"]["SideEffectsRequest"];
            /** @description Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not. */
            untrusted_output?: boolean;
            /**
             * Format: double
             * @description How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.
             */
            timeout_seconds?: number;
            /** @description How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`. */
            answers_within_seconds?: number | null;
            /** @description A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50. */
            describe?: string | null;
            preview?: components["schemas"]["PreviewRequest"] | null;
            reconcile?: components["schemas"]["ReconcileRequest"] | null;
            /** @description The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made. */
            undo?: components["schemas"]["CompanionRequest"] | null;
            verifier?: components["schemas"]["VerifierRequest"] | null;
            /** @description The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect. */
            fallback?: string | null;
            /** @description A note about the cost of a call. The note is added to the description that the model sees. */
            cost_hint?: string | null;
            /** @description For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`. */
            cache_seconds?: number | null;
            /** @description If true, the console's timeline collapses calls to this tool that succeeded without an approval. */
            ephemeral?: boolean;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description All of the tool's arguments as rows, in place of `input_schema`. An update keeps whatever the schema says that a row cannot, such as a `pattern`, unless the row's `type` changes. */
            arguments?: components["schemas"]["ArgumentRequest"][];
            /** @description The arguments of a typical call. Each one that the tool lacks is added, as a required argument of that type. */
            example?: {
                [key: string]: unknown;
            };
        };
        ToolSource: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            mcp?: components["schemas"]["McpServer"] | null;
            openapi?: components["schemas"]["OpenApi"] | null;
            client?: components["schemas"]["ConnectedServer"] | null;
            /** @description Imports only the tools that this selects. A tool that is no longer selected waits as `removed`. */
            select?: components["schemas"]["Selection"] | null;
            /** @description For a `client` source, `connected` while `retinue connect` runs, and otherwise `not_connected`. */
            readonly connection: string | null;
            /** @description What may keep the imported tools from working, such as a missing credential. */
            readonly warnings: string[];
            /** @description The document's tags, each with its number of operations, whether or not they are selected. */
            readonly tags: {
                [key: string]: number;
            };
            /**
             * Format: date-time
             * @description When the source was last read. Pass this time as `as_of` to accept only what you have seen.
             */
            readonly synced_at: string;
            /** @description The number of tools that the last sync took from the source, not counting skipped tools. */
            readonly imported: number;
            /**
             * @description The number of tools that `select` left out.
             * @default 0
             */
            readonly not_selected: number;
            /** @description What the last sync could not import. Causes include a parameter or a body that is described in another file, a required cookie or key that the source does not set, and the method TRACE. */
            readonly skipped: components["schemas"]["Skipped"][];
            /** @description The number of new tools at the last sync. */
            readonly new: number;
            /** @description The number of tools that differed from their accepted version at the last sync. */
            readonly changed: number;
            /** @description The number of tools that the source no longer offered at the last sync. */
            readonly removed: number;
        };
        ToolSourceRequest: {
            name: string;
            mcp?: components["schemas"]["McpServerRequest"] | null;
            openapi?: components["schemas"]["OpenApiRequest"] | null;
            client?: components["schemas"]["ConnectedServerRequest"] | null;
            /** @description Imports only the tools that this selects. A tool that is no longer selected waits as `removed`. */
            select?: components["schemas"]["SelectionRequest"] | null;
            /** @description For a source with an `oauth_app`, the connected user whose account this request lists the tools with. By default no user's token is sent. */
            user?: string;
        };
        ToolVersion: {
            name: string;
            /** @description What the tool does, and when not to use it. The model reads this text. */
            description: string;
            /** @description A JSON Schema for the arguments, of up to 200,000 bytes. An argument that the schema does not declare is refused, unless `additionalProperties` allows it. */
            input_schema: {
                [key: string]: unknown;
            };
            /** @description The names of the arguments that take a workspace path, or a list of paths. A `multipart` or `raw` body carries the file itself. In a JSON body or in MCP arguments, the tool gets `filename`, `media_type` and `content_base64` in place of each path. The file is copied to `run/sent/` when the agent makes the call, so reviewers see exactly what will be sent. */
            file_arguments?: string[];
            http?: components["schemas"]["Http"] | null;
            /** @description The MCP server and tool to call. Give one of `http`, `mcp` and `client`. */
            mcp?: components["schemas"]["McpTool"] | null;
            client?: components["schemas"]["Client"] | null;
            /** @description For a built-in tool, the name of the built-in that it belongs to, such as `files`. */
            readonly builtin: string | null;
            /** @description How much harm a call could do. Together with `side_effects`, the risk decides the default gate. The default is `high`. */
            risk?: string;
            /** @description What a call does. A tool without `side_effects` counts as a high-risk write that cannot be reversed or repeated. */
            side_effects?: components["schemas"]["SideEffects"];
            /** @description Further arguments that say where data or money goes, such as `channel` or `payee.id`. A path passes through lists, so `items.account` covers every item. Email addresses, URLs, phone numbers and bank accounts count without being listed. Once a run has read a result, a file or a trigger's payload, a call whose destination has no trusted origin needs at least `confirm`. */
            destinations?: string[];
            /** @description True if outsiders can write any field of the tool's results, as with an inbox or a web page. No value is then trusted for being in a result. Otherwise a whole field is trusted, and free text is not. */
            untrusted_output?: boolean;
            /**
             * Format: double
             * @description How long to wait for the tool's response, or for a claimant's result. The default is 30 seconds.
             */
            timeout_seconds?: number;
            /** @description How long to wait for a tool that answers later. An `http` tool's request then has a `Retinue-Callback` header. If the tool responds with 202, the call stays `executing` until its result is posted to that URL. For a `client` tool, this replaces `timeout_seconds`. A write with no result in time is `outcome_unknown`. */
            answers_within_seconds?: number | null;
            /** @description A CEL expression for the one-sentence summary that reviewers see, such as `"Refund " + amounts.cents + " on order " + args.order`. `amounts` has each money argument as text, such as $15.50. */
            describe?: string | null;
            preview?: components["schemas"]["Preview"] | null;
            reconcile?: components["schemas"]["Reconcile"] | null;
            /** @description The call that undoes a call to this tool. Its expressions can read the original call's `result`, which is null if `reconcile` confirmed the call; use `reconciliation` in that case. You can add an `undo` after the original call was made. */
            undo?: components["schemas"]["Companion"] | null;
            verifier?: components["schemas"]["Verifier"] | null;
            /** @description The id or name of a tool to suggest to the agent when a call fails, or `escalate`. A tool is suggested only if the run has that tool. Nothing is suggested after a write that may have taken effect. */
            fallback?: string | null;
            /** @description A note about the cost of a call. The note is added to the description that the model sees. */
            cost_hint?: string | null;
            /** @description For a read, how long a complete, successful result is reused across runs for the same agent, tool version, grant version and arguments. Set this only if the result depends on nothing but the arguments. The cache is not used for previews, for a result older than the run's last write or, with `result_when`, for another `context`. */
            cache_seconds?: number | null;
            /** @description If true, the console's timeline collapses calls to this tool that succeeded without an approval. */
            ephemeral?: boolean;
            /** @description The version number, starting at 1. */
            readonly version: number;
            id: string;
            /** @description The tool's id. */
            readonly tool: string;
            /** @description The name that the model sees. */
            model_name: string;
            /** @description The schema that the model sees, rewritten so that the model API accepts it. For example, a complex `pattern` becomes a sentence in the description. Arguments are still validated against `input_schema`. */
            model_schema: {
                [key: string]: unknown;
            };
            /** Format: date-time */
            created_at: string;
        };
        Topic: {
            /** @description The name of a saved prompt, or the words that a group of requests have in common. */
            topic: string;
            /** @description The number of runs on this topic. */
            runs: number;
            /** @description The number of runs on this topic that did not succeed. */
            failed: number;
            /** @description The id of a run on this topic: a failed run, if there is any. */
            example_run: string;
        };
        TotpOffer: {
            /** @description The secret to enter in an authenticator app. It is never shown after you confirm it. */
            secret?: string;
            /** @description The secret as an `otpauth://` URI, for a QR code. */
            uri?: string;
        };
        Trial: {
            id: string;
            readonly eval_run: string;
            readonly case: string;
            case_name: string;
            case_kind: string;
            /** @description The agent version that the trial uses. */
            version: number;
            /** @description The id of the trial's run. Null until the trial starts. */
            readonly run: string | null;
            /** @description Whether the trial passed every check. Null until the trial is graded. */
            passed: boolean | null;
            /** @description A sentence for each check that failed, up to 20. */
            failures: string[];
            /** @description The number of calls that had no scripted result in the case. */
            divergences: number;
            /** @description The number of steps, including child runs. */
            steps: number;
            /**
             * Format: decimal
             * @description The cost in US dollars, including child runs. Null if a model has no known price.
             */
            cost_usd: string | null;
            /** @description The number of times that the trial needed a person: approvals, questions and escalations. */
            hand_offs: number;
            /**
             * Format: double
             * @description Seconds spent in model calls and tool calls.
             */
            seconds: number;
        };
        Tried: {
            /** @description True if the call succeeded. */
            ok: boolean;
            /** @description The result as a model would get it, but without any grant's filters. */
            result: unknown;
            /** @description Retinue's note about the call, such as why it failed. */
            note: string;
            /** @description The HTTP status of the tool's response, if there was one. */
            http_status: number | null;
            /** @description The response headers that a model would be shown. */
            response_headers: {
                [key: string]: string;
            };
        };
        Trigger: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            name: string;
            /** @description The id or name of the agent to run. */
            agent: string;
            verify: components["schemas"]["Verify"];
            /** @description A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`. */
            when?: string | null;
            /** @description A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON. */
            input: string;
            /** @description A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message. */
            thread?: string | null;
            /** @description A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for. */
            user?: string | null;
            /** @description A CEL expression for the run's `context`, such as `{'customer': event.user.id}`. */
            context?: string | null;
            /** @description A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`. */
            metadata?: string | null;
            /** @description A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body. */
            event_id_from?: string | null;
            /** @description While false, every event is `ignored`. */
            enabled?: boolean;
            /** @description The URL that the sender posts its events to. */
            readonly url: string;
            /** @description The id of the member who counts as starting the runs: whoever last changed the trigger, other than to disable it. Events fail if the owner is removed, or is no longer an integrator or an admin. Nobody who has changed a trigger can `review` its runs' calls. */
            readonly owner: string;
        };
        TriggerEvent: {
            id: string;
            /** @description What came of the event. */
            status: string;
            /** @description Why the event was `ignored`, or has `failed`. */
            reason: string | null;
            /** @description The id of the run that the event started or joined. */
            readonly run: string | null;
            /** @description How many times the sender has delivered the event. */
            deliveries: number;
            readonly trigger: string;
            /** @description For the kind `github` the header `X-GitHub-Event`, and for `token` the header `X-Gitlab-Event`. Otherwise the body's `type`. A signature covers neither header. */
            event_type: string | null;
            /** Format: date-time */
            created_at: string;
        };
        TriggerEventWithBody: {
            id: string;
            /** @description What came of the event. */
            status: string;
            /** @description Why the event was `ignored`, or has `failed`. */
            reason: string | null;
            /** @description The id of the run that the event started or joined. */
            readonly run: string | null;
            /** @description How many times the sender has delivered the event. */
            deliveries: number;
            readonly trigger: string;
            /** @description For the kind `github` the header `X-GitHub-Event`, and for `token` the header `X-Gitlab-Event`. Otherwise the body's `type`. A signature covers neither header. */
            event_type: string | null;
            /** Format: date-time */
            created_at: string;
            /** @description The event. Null once the event has reached a run. */
            body: unknown;
        };
        TriggerReceipt: {
            id: string;
            /** @description What came of the event. */
            status: string;
            /** @description Why the event was `ignored`, or has `failed`. */
            reason: string | null;
            /** @description The id of the run that the event started or joined. */
            readonly run: string | null;
            /** @description How many times the sender has delivered the event. */
            deliveries: number;
        };
        TriggerRequest: {
            name: string;
            /** @description The id or name of the agent to run. */
            agent: string;
            verify: components["schemas"]["VerifyRequest"];
            /** @description A CEL condition over `event`, the request's body, such as `event.action == 'opened'`. An event is `ignored` unless the condition is true. Every expression here can also read `event_type`. */
            when?: string | null;
            /** @description A CEL expression for the run's input, such as `event.issue.body`. A value that is not text is given as JSON. */
            input: string;
            /** @description A CEL expression for the run's `thread`, such as `'issue-' + string(event.issue.number)`. If the thread's last run has not ended, the event joins that run as a message. */
            thread?: string | null;
            /** @description A CEL expression for the run's `user`, such as `event.sender.id`. The run can act in that user's connected accounts, so read a field that the sending system vouches for. */
            user?: string | null;
            /** @description A CEL expression for the run's `context`, such as `{'customer': event.user.id}`. */
            context?: string | null;
            /** @description A CEL expression for the run's `metadata`, such as `{'issue': event.issue.number}`. */
            metadata?: string | null;
            /** @description A CEL expression for an event's id, which tells a redelivery from a new event. By default Retinue uses the id that the sender's `kind` defines, or else the whole body. */
            event_id_from?: string | null;
            /** @description While false, every event is `ignored`. */
            enabled?: boolean;
        };
        TroubledTool: {
            tool_name: string;
            /** @description The total number of calls to the tool. */
            calls: number;
            /** @description The number of calls whose arguments were invalid. */
            invalid: number;
            /** @description The number of calls that got a 4xx response from the tool. */
            refused: number;
            /** @description The number of calls that the gate denied. */
            denied: number;
            /** @description The number of calls that a reviewer rejected. */
            rejected: number;
            /** @description The number of calls that a reviewer edited. */
            edited: number;
        };
        TryRequest: {
            /** @description The arguments to call the tool with. */
            arguments?: {
                [key: string]: unknown;
            };
            /** @description For a tool with an `oauth_app`, the user whose account to call it with. */
            user?: string;
        };
        Turn: {
            /** @description The turn's number in the run, starting at 1. */
            position: number;
            /** @description The number of the conversation segment, starting at 1. A new segment begins when the context window fills. */
            segment: number;
            /** @description The number of model replies up to and including this turn. */
            step: number;
            /** @description `user` or `assistant`. */
            role: string;
            /** @description Content blocks in the format of Anthropic's Messages API. A `file` block represents an image or a PDF. */
            content: {
                [key: string]: unknown;
            }[];
            /** Format: date-time */
            created_at: string;
        };
        UnaskedWrite: {
            tool_call: string;
            run: string;
            /** @description A one-line description of the call. */
            summary: string;
            status: string;
            /** Format: date-time */
            sent_at: string;
        };
        UndoPlan: {
            /** @description The writes that can be undone, in the order in which they would be undone. */
            can_undo: components["schemas"]["Reversal"][];
            /** @description The writes that cannot be undone, each with the reason. */
            cannot_undo: components["schemas"]["IrreversibleCall"][];
        };
        UnusedGrant: {
            /** @description The id of the unused grant. */
            grant: string;
            tool_name: string;
        };
        UsageRow: {
            /** @description Input tokens, excluding tokens read from or written to the prompt cache. */
            input_tokens: number;
            output_tokens: number;
            /** @description Input tokens read from the prompt cache. */
            cache_read_tokens: number;
            /** @description Input tokens written to the prompt cache. */
            cache_write_tokens: number;
            /** @description The number of steps on a model with no known price. */
            unpriced_steps: number;
            /** @description The number of model calls whose charge is an estimate, because the call was cut short or its worker crashed. */
            estimated_steps: number;
            /**
             * Format: date
             * @description The day in UTC. Present when grouping by `day`.
             */
            day?: string;
            /**
             * Format: date
             * @description The first day of the month in UTC. Present when grouping by `month`.
             */
            month?: string;
            /** @description The agent's id. Present when grouping by `agent`. */
            agent?: string;
            /** @description The model's name. Present when grouping by `model`. */
            model?: string;
            /** @description The phase, such as `work`, `hand_off` or `eval`. Present when grouping by `phase`. */
            phase?: string;
            /** @description A lasting pseudonym for the end user, which erasure does not change. Null for runs with no `user`. Present when grouping by `user`. */
            user_key?: string | null;
            /** @description The number of runs that used tokens in this group. A run can count in several groups, such as two days. Every other figure adds up across groups. */
            runs: number;
            /** @description The number of model calls that used tokens, even if they failed. */
            model_calls: number;
            /**
             * Format: decimal
             * @description The cost in US dollars, excluding steps on a model with no known price. Eval trials are included: group by `phase` to see them apart, as `eval`.
             */
            cost_usd: string;
            /**
             * Format: decimal
             * @description The part of `cost_usd` that was spent on the operator's providers. A spending ceiling limits this.
             */
            operator_cost_usd: string;
            /** @description The agent's name. Present when grouping by `agent`. */
            agent_name?: string;
            /** @description The `user` of the group's runs. Null if they have none, or if all of them have been erased. Present when grouping by `user`. */
            user?: string | null;
            /** @description The model provider's id. Null for the fake model. Present when grouping by `provider`. */
            provider?: string | null;
            /** @description The model provider's name. Present when grouping by `provider`. */
            provider_name?: string | null;
        };
        Verdict: {
            /** @description `allow`, `confirm`, `review`, `propose` or `deny`. */
            gate: string;
            /** @description The rule that decides. */
            rule: components["schemas"]["Rule"];
            /** @description Every rule that applies. */
            rules: components["schemas"]["Rule"][];
            /** @description The reviewer requirements, which must all be met. If the list is empty, one person's approval is enough. */
            reviewers: {
                [key: string]: unknown;
            }[];
        };
        /**
         * @description An agent that scores each call before the call is sent or a reviewer is asked, and again after an edit. A
         *     verifier can only make the gate stricter. A call needs a `review` if the verifier gives no answer, or passes a
         *     call that it denied earlier.
         */
        Verifier: {
            /** @description The id or name of the agent that scores the calls. */
            agent: string;
            /** @description The id or name of the rubric that calls are scored against. */
            rubric: string;
            /**
             * @description The gate for a call that fails verification. With `deny`, the agent gets the findings and can try again.
             * @default deny
             */
            if_failed?: string;
        };
        /**
         * @description An agent that scores each call before the call is sent or a reviewer is asked, and again after an edit. A
         *     verifier can only make the gate stricter. A call needs a `review` if the verifier gives no answer, or passes a
         *     call that it denied earlier.
         */
        VerifierRequest: {
            /** @description The id or name of the agent that scores the calls. */
            agent: string;
            /** @description The id or name of the rubric that calls are scored against. */
            rubric: string;
            /**
             * @description The gate for a call that fails verification. With `deny`, the agent gets the findings and can try again.
             * @default deny
             * @enum {string}
             */
            if_failed?: "deny" | "review";
        };
        /** @description How Retinue checks that a request comes from the sender. A request that fails the check gets a 401. */
        Verify: {
            /** @description How the sender signs. `standard` is Standard Webhooks, including Svix. `github` also fits Gitea and Forgejo. With `token`, the sender puts the secret itself in a header. */
            kind: string;
            /** @description The id or name of the credential that holds the shared secret. */
            credential: string;
            /** @description For `token`, the header that has the secret, such as `X-Gitlab-Token`. The default is `Authorization`, with or without `Bearer`. */
            header?: string | null;
        };
        /** @description How Retinue checks that a request comes from the sender. A request that fails the check gets a 401. */
        VerifyRequest: {
            /**
             * @description How the sender signs. `standard` is Standard Webhooks, including Svix. `github` also fits Gitea and Forgejo. With `token`, the sender puts the secret itself in a header.
             * @enum {string}
             */
            kind: "standard" | "github" | "stripe" | "slack" | "token";
            /** @description The id or name of the credential that holds the shared secret. */
            credential: string;
            /** @description For `token`, the header that has the secret, such as `X-Gitlab-Token`. The default is `Authorization`, with or without `Bearer`. */
            header?: string | null;
        };
        VersionChanges: {
            /** @description One entry for each field that differs. */
            changes: components["schemas"]["PartChange"][];
        };
        VersionFigures: {
            /** @description The agent version that these figures describe. */
            version: number;
            /** @description The number of trials, or for a rollout the number of runs that have reached a result. */
            runs: number;
            /** @description The number of trials that passed, or for a rollout the number of runs that completed with `success`. */
            succeeded: number;
            /**
             * Format: double
             * @description `succeeded` divided by `runs`, from 0 to 1. Null if there are no runs.
             */
            success_rate: number | null;
            /** @description The lower and upper bounds of the 95% Wilson confidence interval for `success_rate`. The interval treats runs as independent, so repeating the same cases makes it narrower than it should be. */
            interval: number[];
            /**
             * Format: double
             * @description The mean number of steps in a run. An eval run includes child runs, and a rollout does not.
             */
            steps: number | null;
            /** @description The mean cost of a run in US dollars. An eval run includes child runs, and a rollout does not. Null if a model has no known price. */
            cost_usd: string | null;
            /**
             * Format: double
             * @description The mean number of times that a run needed a person: approvals, questions and escalations.
             */
            hand_offs: number | null;
            /** @description For an eval run, the total number of calls that had no scripted result. */
            divergences?: number;
        };
        WaitingOn: {
            /** @description What the run is waiting for. These kinds have an `id`: `approval`, `tool_call`, `run` (a child run), and a paused `tool`, `agent` or `tenant`. These kinds have `at`: `retry`, `budget`, `cap` and `question`. A `connection` has both. */
            kind: string;
            /** @description The id of the object that the run is waiting for. */
            id?: string;
            /**
             * Format: date-time
             * @description When the run will try again, or when a `question` or a `connection` expires.
             */
            at?: string;
            /** @description For a `connection`, the name of its OAuth app. */
            app_name?: string;
            /** @description For a `connection`, the link that the run's user must open. Only an admin or an integrator who reads the run gets the link. Events do not have it. */
            url?: string;
        };
        WarnedAgent: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description What the agent should do, and how. The text goes into the model's system prompt. */
            instructions: string;
            /** @description A model id, or one of the provider's tiers: `fast`, `balanced` (the default) or `strong`. */
            model?: string;
            /** @description The id or name of a model provider. Null uses the tenant's oldest provider. */
            provider?: string | null;
            /** @description How much work the model puts into each reply. More effort costs more tokens. Null (the default) leaves the choice to the provider. */
            effort?: string | null;
            /** @description Whether the model thinks before it replies. With `adaptive` (the default) the model decides, and a model that lacks this mode is asked without it. `extended` gives an older Claude model half of `limits.max_output_tokens` to think in. `off` turns thinking off. Null sends no setting. */
            thinking?: string | null;
            /** @description How a run ends. With `explicit` (the default) the agent must call `finish`: a turn that ends without a call gets one reminder, and then the run stops. With `end_turn`, the model's final text is the output. */
            completion?: string;
            /** @description What happens to a run that cannot finish its work. `escalate` (the default) makes the run `needs_human`, so that it can be resumed. `end` makes the run `failed`. */
            on_failure?: string;
            /** @description A JSON Schema that a successful run's `output` must match. If the output does not match, the agent is told why. */
            output_schema?: {
                [key: string]: unknown;
            } | null;
            /** @description A JSON Schema that a run's `context` must match. Expressions can read the context, but the model never sees it. */
            context_schema?: {
                [key: string]: unknown;
            } | null;
            context_management?: components["schemas"]["ContextManagement"];
            /** @description Maps a tool's id or name to the tool version that runs use, such as `{"issue_refund": 3}`. Other tools use the version that is current when the run starts. Built-in tools cannot be pinned. */
            pinned_tools?: {
                [key: string]: number;
            };
            planner?: components["schemas"]["Planner"] | null;
            evaluator?: components["schemas"]["Evaluator"] | null;
            /** @description The version number, starting at 1. */
            readonly version: number;
            /**
             * Format: date-time
             * @description When the current pause began. Null if not paused.
             */
            readonly paused_at: string | null;
            /** @description The reason that was given for the current pause. */
            readonly pause_reason: string | null;
            name: string;
            /** @description The tools that the agent may call, by id or name, not counting the tools of its `builtins`. Setting this list revokes the grants of all other tools. A tool that stays in the list keeps its grant's terms. */
            tools?: string[];
            /** @description Sets of built-in tools to grant: `files`, `memory`, `shell` and `platform` (this API). With `discovery`, the agent searches for its tools instead of seeing all of them, which an agent with hundreds of grants needs. */
            builtins?: string[];
            /** @description The ids or names of agents whose runs this agent may read and cancel with the `platform` tools. The agent can also read and cancel the runs that it starts. */
            oversees?: string[];
            /** @description How the agent's writes are handled. `read_only` sends no writes and records each as `proposed`, `supervised` requires at least a `confirm` for each write, and `autonomous` (the default) adds no restriction. */
            autonomy?: string;
            autonomy_requires?: components["schemas"]["AutonomyRequires"] | null;
            /** @description The id or name of an eval set that a version must pass before it is promoted or rolled out. While this is set, a PATCH cannot change the agent's behaviour: create a draft version instead. */
            required_eval_set?: string | null;
            /** @description The id of the rollout in progress, if there is one. */
            readonly rollout: string | null;
            /** @description The group that handles this agent's stopped runs, questions and unknown outcomes. Null means every reviewer. */
            inbox_group?: string | null;
            /** @description How long until a stopped run or an unknown outcome is overdue in the inbox. The default is one day. */
            inbox_due_seconds?: number;
            /** @description How long `ask_user` waits for an answer, one day by default. After that, the agent is told that nobody answered, and the run continues. */
            question_expires_in_seconds?: number;
            /** @description A CEL expression over `context` that returns a string or an integer, such as `context.customer`. Runs with the same value share memories, and a run with no value cannot write any; a constant such as `'everyone'` shares them among all runs. With null, memories are shared only within one context, schedule or thread. */
            memory_subject?: string | null;
            /** @description Optional stages of the work, each with its own limits. A run starts in the first stage, and the agent changes stage with `update_plan`. */
            stages?: components["schemas"]["Stage"][];
            limits?: components["schemas"]["Limits"];
            budgets?: components["schemas"]["Budgets"];
            auto_pause?: components["schemas"]["AutoPause"] | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description What may keep the agent from working: a list of tools that is too long to use without `discovery`, or a source that is not connected. */
            readonly warnings: string[];
        };
        Webhook: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. */
            url: string;
            /** @description The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none. */
            events?: string[];
            /** @description For a Slack webhook, send only the notices for these groups. An empty list sends all notices. */
            groups?: string[];
            /** @description For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests. */
            channel?: string | null;
            /** @description For a `slack_app`, the URL to give Slack for Interactivity and for the command `/retinue`. */
            readonly request_url: string | null;
            /** @description Why the latest attempt to deliver failed, if it did. */
            readonly last_error: string | null;
            /** @description While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again. */
            enabled?: boolean;
            /** @description Why Retinue disabled this webhook, if it did. A 410 response disables a webhook. */
            readonly disabled_reason: string | null;
            /** @description `standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it. */
            format?: string;
        };
        WebhookCreationRequest: {
            /** @description The URL to post to. A `slack` URL is stored encrypted, and responses show only its origin. Leave this out for a `slack_app`, unless Slack's API is at another address for you, as for GovSlack. */
            url?: string;
            /** @description The events to send, such as `run.completed`. `approval.*` means every event about approvals, and `*` means all events. A `standard` webhook needs at least one, and a Slack webhook takes none. */
            events?: string[];
            /** @description For a Slack webhook, send only the notices for these groups. An empty list sends all notices. */
            groups?: string[];
            /** @description For a `slack_app`, the channel to post in, such as `#refunds`. Everyone there sees the requests. */
            channel?: string | null;
            /** @description For a `slack_app`, the Bot User OAuth Token, which starts with `xoxb-`. */
            bot_token?: string;
            /** @description For a `slack_app`, the Signing Secret from the app's Basic Information. */
            signing_secret?: string;
            /** @description While false, nothing is queued or sent. Deliveries that were already queued are sent when the webhook is enabled again. */
            enabled?: boolean;
            /**
             * @description `standard` (the default) posts signed audit events. `slack` posts a notice to a Slack-style incoming webhook when an inbox item waits for a person. `slack_app` posts the same notices as a Slack app, and gives an approval buttons to approve and reject it.
             * @enum {string}
             */
            format?: "standard" | "slack" | "slack_app";
        };
        Workspace: {
            readonly id: string;
            /** Format: date-time */
            readonly created_at: string;
            /**
             * Format: date-time
             * @description When the resource was deleted, or null. A deleted resource can still be read by its id.
             */
            readonly archived_at: string | null;
            /** @description The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved. */
            name: string;
            /** @description For a run's own workspace, the id of the run. Such a workspace has its own id as its name. */
            readonly run: string | null;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        WorkspaceGrant: {
            /** @description A folder or a file, such as `reports`. Whole path segments are matched, so `reports` does not cover `reports-secret`. An empty prefix covers the whole workspace. */
            prefix?: string;
            /** @description What the grant allows. `write` includes `read`. */
            access: string;
            id: string;
            readonly workspace: string;
            /** @description The agent's id, if the grant is for an agent. */
            agent?: string | null;
            /** @description The member's id, if the grant is for a member. */
            member?: string | null;
            /** @description The group or role, if the grant is for a group. */
            group?: string | null;
            /** Format: date-time */
            created_at: string;
        };
        WorkspaceRequest: {
            /** @description The workspace's name, which starts the paths that agents use, as in `team/reports/may.md`. The name `run` is reserved. */
            name: string;
            /** @description Your own labels, as a JSON object of up to 16 KiB. Lists can filter by them. */
            metadata?: {
                [key: string]: unknown;
            };
        };
        EventEnvelope: {
            id: string;
            /** @description The event's position in its run, starting at 1. Null for an event that belongs to no run. */
            sequence: number | null;
            /** @description Who caused the event: a member's id, an agent's id, `system`, `operator` or `anonymous`. */
            actor: string;
            /** @description The id of the API key or session that the actor used, if any. */
            readonly api_key: string | null;
            /** @description The id of the run that the event belongs to, if any. */
            readonly run: string | null;
            /** Format: date-time */
            created_at: string;
            /** @description The event as a sentence, with names in place of ids. Present with `explain=true`. The wording may change, so programs should read `data`. */
            summary?: string;
            /** @description The present name of the actor, and of other things that `data` refers to, by id. Present with `explain=true`. */
            names?: {
                [key: string]: string;
            };
            /** @description The amounts of money among a call's arguments, as text, each in the place that it has in `data`. Present with `explain=true`. */
            amounts?: {
                [key: string]: unknown;
            };
            /** @description In a webhook, the tenant's id. */
            tenant?: string;
            /**
             * Format: date-time
             * @description In a webhook, the same time as `created_at`.
             */
            timestamp?: string;
            /**
             * @description In a webhook, the `metadata` of the event's run.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description In a webhook, the `thread` of the event's run. */
            thread?: string | null;
        };
        RunCreatedData: {
            agent: string;
            input: string;
            agent_version?: number;
            model?: string | null;
            on_behalf_of?: string | null;
            parent_run?: string | null;
            limits?: {
                [key: string]: unknown;
            };
            context?: {
                [key: string]: unknown;
            };
            metadata?: {
                [key: string]: unknown;
            };
            confirmed?: {
                [key: string]: unknown;
            }[];
            files?: {
                [key: string]: unknown;
            }[];
            thread?: string;
            follows?: string;
            fork_step?: number;
            prompt?: string;
            schedule?: string;
            role?: string;
            rollout?: string;
            eval_run?: string;
            undoes?: string;
            cannot_undo?: {
                [key: string]: unknown;
            }[];
            session?: string;
            user?: string | null;
            batch?: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A run is accepted */
        RunCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.created";
        };
        RunStartedData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A worker first takes the run */
        RunStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.started";
        };
        RunContinuedData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A worker takes the run again */
        RunContinuedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.continued";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunContinuedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.continued";
        };
        RunRecoveredData: {
            takeovers: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A worker replaces a lost worker */
        RunRecoveredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.recovered";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunRecoveredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.recovered";
        };
        RunRemindedData: {
            text: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent is reminded to finish */
        RunRemindedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.reminded";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunRemindedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.reminded";
        };
        RunWaitingForApprovalData: {
            waiting_on: components["schemas"]["WaitingOn"][];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Calls need approval */
        RunWaitingForApprovalEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.waiting_for_approval";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunWaitingForApprovalData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.waiting_for_approval";
        };
        RunWaitingForInputData: {
            question: string;
            /** Format: date-time */
            expires_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent asks a question */
        RunWaitingForInputEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.waiting_for_input";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunWaitingForInputData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.waiting_for_input";
        };
        RunWaitingForConnectionData: {
            waiting_on: components["schemas"]["WaitingOn"][];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run's user has to connect an account */
        RunWaitingForConnectionEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.waiting_for_connection";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunWaitingForConnectionData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.waiting_for_connection";
        };
        RunPausedData: {
            waiting_on: components["schemas"]["WaitingOn"][];
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A pause blocks the run */
        RunPausedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.paused";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunPausedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.paused";
        };
        RunNeedsHumanData: {
            stop_reason: string | null;
            stop_detail: string | null;
            outcome: string | null;
            output: unknown;
            missing_access?: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run stops for a person */
        RunNeedsHumanEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.needs_human";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunNeedsHumanData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.needs_human";
        };
        RunResumedData: {
            after: string | null;
            note?: string | null;
            limits?: {
                [key: string]: unknown;
            } | null;
            model?: string | null;
            granted?: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A stopped run resumes */
        RunResumedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.resumed";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunResumedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.resumed";
        };
        RunCompletedData: {
            stop_reason: string | null;
            stop_detail: string | null;
            outcome: string | null;
            output: unknown;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run completes */
        RunCompletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.completed";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunCompletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.completed";
        };
        RunFailedData: {
            stop_reason: string | null;
            stop_detail: string | null;
            outcome: string | null;
            output: unknown;
            missing_access?: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run fails */
        RunFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.failed";
        };
        RunCancelledData: {
            stop_reason: string | null;
            stop_detail: string | null;
            outcome: string | null;
            output: unknown;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run is cancelled */
        RunCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.cancelled";
        };
        RunForkedData: {
            fork: string;
            step: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run is forked */
        RunForkedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.forked";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunForkedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.forked";
        };
        RunJoinedData: {
            involved?: string[];
            confirmed?: {
                [key: string]: unknown;
            }[];
            metadata?: {
                [key: string]: unknown;
            };
            lowered_limits?: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A request joins a thread's live run */
        RunJoinedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.joined";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunJoinedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.joined";
        };
        RunErasedData: {
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run's content is erased */
        RunErasedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "run.erased";
            /** @description Null after an erasure. */
            data: components["schemas"]["RunErasedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "run.erased";
        };
        MessageReceivedData: {
            message: string;
            input: string;
            files: {
                [key: string]: unknown;
            }[];
            interrupt: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A message arrives */
        MessageReceivedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "message.received";
            /** @description Null after an erasure. */
            data: components["schemas"]["MessageReceivedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "message.received";
        };
        MessageDeliveredData: {
            messages: string[];
            step: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The model is given messages */
        MessageDeliveredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "message.delivered";
            /** @description Null after an erasure. */
            data: components["schemas"]["MessageDeliveredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "message.delivered";
        };
        ConversationTakenOverData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person takes the conversation over from the agent */
        ConversationTakenOverEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.taken_over";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationTakenOverData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.taken_over";
        };
        ConversationRepliedData: {
            message: string;
            text: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person replies to the customer */
        ConversationRepliedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.replied";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationRepliedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.replied";
        };
        ConversationNotedData: {
            message: string;
            text: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person leaves a note for the agent */
        ConversationNotedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.noted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationNotedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.noted";
        };
        ConversationHandedBackData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent has the conversation again */
        ConversationHandedBackEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.handed_back";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationHandedBackData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.handed_back";
        };
        ConversationClosedData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person closes a conversation that was taken over */
        ConversationClosedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.closed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationClosedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.closed";
        };
        ConversationAnsweredData: {
            message: string;
            text: string;
            step: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The customer is answered while a call waits */
        ConversationAnsweredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "conversation.answered";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConversationAnsweredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "conversation.answered";
        };
        InboxClaimedData: {
            inbox_item: string;
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An inbox item is claimed by, or assigned to, a member */
        InboxClaimedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "inbox.claimed";
            /** @description Null after an erasure. */
            data: components["schemas"]["InboxClaimedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "inbox.claimed";
        };
        InboxReleasedData: {
            inbox_item: string;
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A claim on an inbox item ends */
        InboxReleasedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "inbox.released";
            /** @description Null after an erasure. */
            data: components["schemas"]["InboxReleasedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "inbox.released";
        };
        QuestionExpiredData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Nobody answered in time */
        QuestionExpiredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "question.expired";
            /** @description Null after an erasure. */
            data: components["schemas"]["QuestionExpiredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "question.expired";
        };
        QuestionAskedOfScriptData: {
            question: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An eval trial asks a question */
        QuestionAskedOfScriptEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "question.asked_of_script";
            /** @description Null after an erasure. */
            data: components["schemas"]["QuestionAskedOfScriptData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "question.asked_of_script";
        };
        ProviderSwitchedData: {
            step: number;
            before: {
                [key: string]: unknown;
            };
            after: {
                [key: string]: unknown;
            };
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run moves to or from a fallback provider */
        ProviderSwitchedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "provider.switched";
            /** @description Null after an erasure. */
            data: components["schemas"]["ProviderSwitchedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "provider.switched";
        };
        SegmentStartedData: {
            segment: number;
            step: number;
            reason: string | null;
            mode?: string;
            hand_off?: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A new context window begins */
        SegmentStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "segment.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["SegmentStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "segment.started";
        };
        PlanUpdatedData: {
            tasks: components["schemas"]["Task"][];
            total: number;
            pending: number;
            in_progress: number;
            completed: number;
            failed: number;
            skipped: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent changes its plan */
        PlanUpdatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "plan.updated";
            /** @description Null after an erasure. */
            data: components["schemas"]["PlanUpdatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "plan.updated";
        };
        StageEnteredData: {
            stage: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent changes stage */
        StageEnteredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "stage.entered";
            /** @description Null after an erasure. */
            data: components["schemas"]["StageEnteredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "stage.entered";
        };
        PhaseEnteredData: {
            phase: string;
            sprint: number | null;
            round: number | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Planning, work or evaluation begins */
        PhaseEnteredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "phase.entered";
            /** @description Null after an erasure. */
            data: components["schemas"]["PhaseEnteredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "phase.entered";
        };
        ContractSettledData: {
            sprint: number | null;
            criteria: string[];
            agreed: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A sprint's criteria are fixed */
        ContractSettledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "contract.settled";
            /** @description Null after an erasure. */
            data: components["schemas"]["ContractSettledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "contract.settled";
        };
        EvaluationCompletedData: {
            evaluation: string;
            kind: string;
            sprint: number | null;
            round: number | null;
            score: number;
            passed: boolean;
            scores: {
                [key: string]: unknown;
            }[];
            tool_call: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Work is scored */
        EvaluationCompletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "evaluation.completed";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvaluationCompletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "evaluation.completed";
        };
        EvaluationOverruledData: {
            evaluation: string;
            kind: string;
            sprint: number | null;
            round: number | null;
            score: number;
            passed: boolean;
            criterion?: string | null;
            item?: number | null;
            to: unknown;
            by: string;
            score_was: number | null;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer corrects a score */
        EvaluationOverruledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "evaluation.overruled";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvaluationOverruledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "evaluation.overruled";
        };
        StreamTokenIssuedData: {
            /** Format: date-time */
            expires_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A browser stream token is issued */
        StreamTokenIssuedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "stream_token.issued";
            /** @description Null after an erasure. */
            data: components["schemas"]["StreamTokenIssuedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "stream_token.issued";
        };
        ModelRepliedData: {
            step: number;
            provider: string | null;
            model: string | null;
            usage: {
                [key: string]: unknown;
            };
            cost_usd: string | null;
            is_estimate: boolean;
            text: string | null;
            rationale: string | null;
            stop_reason: string | null;
            stop_category: string | null;
            request_id: string | null;
            is_hand_off?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The model replies */
        ModelRepliedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model.replied";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelRepliedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model.replied";
        };
        ModelRepliedMeanwhileData: {
            step: number;
            provider: string | null;
            model: string | null;
            usage: {
                [key: string]: unknown;
            };
            cost_usd: string | null;
            is_estimate: boolean;
            request_id: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The model replies while a call waits for approval */
        ModelRepliedMeanwhileEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model.replied_meanwhile";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelRepliedMeanwhileData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model.replied_meanwhile";
        };
        ModelFailedData: {
            step: number;
            provider: string | null;
            model: string | null;
            usage: {
                [key: string]: unknown;
            };
            cost_usd: string | null;
            is_estimate: boolean;
            error: string;
            request_id: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The request fails */
        ModelFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model.failed";
        };
        ModelDiscardedData: {
            step: number;
            provider: string | null;
            model: string | null;
            usage: {
                [key: string]: unknown;
            };
            cost_usd: string | null;
            is_estimate: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reply arrives too late to use */
        ModelDiscardedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model.discarded";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelDiscardedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model.discarded";
        };
        ModelLostData: {
            step: number;
            provider: string | null;
            model: string | null;
            usage: {
                [key: string]: unknown;
            };
            cost_usd: string | null;
            is_estimate: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The worker was lost during the request */
        ModelLostEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model.lost";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelLostData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model.lost";
        };
        ToolCallRequestedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            step: number;
            tool_version: number | null;
            arguments: {
                [key: string]: unknown;
            };
            files?: {
                [key: string]: unknown;
            }[];
            rationale?: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The agent asks for a call */
        ToolCallRequestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.requested";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallRequestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.requested";
        };
        ToolCallEditedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            before: {
                [key: string]: unknown;
            };
            after: {
                [key: string]: unknown;
            };
            files?: {
                [key: string]: unknown;
            }[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer changes the arguments */
        ToolCallEditedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.edited";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallEditedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.edited";
        };
        ToolCallOfferedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            /** Format: date-time */
            deadline_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A cleared call to a `client` tool waits for a claimant */
        ToolCallOfferedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.offered";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallOfferedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.offered";
        };
        ToolCallClaimedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A tool runner or an outside agent takes the call */
        ToolCallClaimedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.claimed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallClaimedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.claimed";
        };
        ToolCallDeferredData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            /** Format: date-time */
            deadline_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The tool responds with 202, and will answer later */
        ToolCallDeferredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.deferred";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallDeferredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.deferred";
        };
        ToolCallReportedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A claimant or a callback posts a result */
        ToolCallReportedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.reported";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallReportedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.reported";
        };
        ToolCallWaitingForConnectionData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            connection: string;
            oauth_app: string;
            user: string | null;
            /** Format: date-time */
            expires_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call or its preview needs the user's account. Read the `connection` to get its link */
        ToolCallWaitingForConnectionEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.waiting_for_connection";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallWaitingForConnectionData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.waiting_for_connection";
        };
        ToolCallStartedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            gate: string;
            rule: {
                [key: string]: unknown;
            };
            approval: string | null;
            origins?: {
                [key: string]: components["schemas"]["Origin"];
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An attempt begins */
        ToolCallStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.started";
        };
        ToolCallPostponedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            attempt: number;
            /** Format: date-time */
            retry_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A retry is scheduled */
        ToolCallPostponedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.postponed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallPostponedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.postponed";
        };
        ToolCallSucceededData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            cached_from?: string;
            reconciled_by?: string;
            resolved?: boolean;
            late?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call succeeds */
        ToolCallSucceededEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.succeeded";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallSucceededData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.succeeded";
        };
        ToolCallFailedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            /** Format: date-time */
            rested_until?: string;
            diverged?: boolean;
            may_have_executed?: boolean;
            resolved?: boolean;
            late?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call fails */
        ToolCallFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.failed";
        };
        ToolCallOutcomeUnknownData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            /** Format: date-time */
            rested_until?: string;
            diverged?: boolean;
            may_have_executed?: boolean;
            rule?: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A write gets no clear response */
        ToolCallOutcomeUnknownEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.outcome_unknown";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallOutcomeUnknownData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.outcome_unknown";
        };
        ToolCallDeniedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            rule: {
                [key: string]: unknown;
            };
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The gate denies the call */
        ToolCallDeniedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.denied";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallDeniedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.denied";
        };
        ToolCallProposedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            rule: {
                [key: string]: unknown;
            };
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A read-only agent asks for a write */
        ToolCallProposedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.proposed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallProposedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.proposed";
        };
        ToolCallRejectedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer rejects the call */
        ToolCallRejectedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.rejected";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallRejectedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.rejected";
        };
        ToolCallExpiredData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The approval expires */
        ToolCallExpiredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.expired";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallExpiredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.expired";
        };
        ToolCallSupersededData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call becomes out of date */
        ToolCallSupersededEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.superseded";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallSupersededData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.superseded";
        };
        ToolCallCancelledData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            may_have_executed?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call is dropped */
        ToolCallCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.cancelled";
        };
        ToolCallAnsweredLateData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            delivery: string;
            http_status: number | null;
            result: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A late response changes nothing */
        ToolCallAnsweredLateEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.answered_late";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallAnsweredLateData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.answered_late";
        };
        ToolCallConflictedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            delivery: string;
            http_status: number | null;
            resolved_by: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A late response contradicts the status */
        ToolCallConflictedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.conflicted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallConflictedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.conflicted";
        };
        ToolCallHandledData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person closes the inbox item */
        ToolCallHandledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.handled";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallHandledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.handled";
        };
        ToolCallUndoneData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            undone_by: string;
            undo_run: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The call's undo succeeds */
        ToolCallUndoneEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.undone";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallUndoneData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.undone";
        };
        ToolCallRedactedData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            memory: string;
            result_sha256: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An erased memory is removed from the result */
        ToolCallRedactedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.redacted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallRedactedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.redacted";
        };
        ToolCallDecidedByScriptData: {
            tool_call: string;
            tool: string | null;
            tool_name: string;
            gate: string;
            decision: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An eval case decides an approval */
        ToolCallDecidedByScriptEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_call.decided_by_script";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolCallDecidedByScriptData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_call.decided_by_script";
        };
        PreviewRequestedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            step: number;
            tool_version: number | null;
            arguments: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A preview is queued */
        PreviewRequestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.requested";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewRequestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.requested";
        };
        PreviewStartedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An attempt begins */
        PreviewStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.started";
        };
        PreviewPostponedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            attempt: number;
            /** Format: date-time */
            retry_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A retry is scheduled */
        PreviewPostponedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.postponed";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewPostponedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.postponed";
        };
        PreviewOfferedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt?: number;
            /** Format: date-time */
            deadline_at?: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description As for a call */
        PreviewOfferedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.offered" | "preview.claimed" | "preview.deferred" | "preview.reported";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewOfferedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.offered" | "preview.claimed" | "preview.deferred" | "preview.reported";
        };
        PreviewAnsweredLateData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            delivery: string;
            http_status: number | null;
            result: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A late response arrives */
        PreviewAnsweredLateEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.answered_late";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewAnsweredLateData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.answered_late";
        };
        PreviewSucceededData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The preview succeeds */
        PreviewSucceededEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.succeeded";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewSucceededData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.succeeded";
        };
        PreviewFailedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            /** Format: date-time */
            rested_until?: string;
            diverged?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The preview fails */
        PreviewFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.failed";
        };
        PreviewCancelledData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The preview is dropped */
        PreviewCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "preview.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["PreviewCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "preview.cancelled";
        };
        ReconcileRequestedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            step: number;
            tool_version: number | null;
            arguments: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A check is queued */
        ReconcileRequestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.requested";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileRequestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.requested";
        };
        ReconcileStartedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An attempt begins */
        ReconcileStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.started";
        };
        ReconcilePostponedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            attempt: number;
            /** Format: date-time */
            retry_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A retry is scheduled */
        ReconcilePostponedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.postponed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcilePostponedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.postponed";
        };
        ReconcileOfferedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt?: number;
            /** Format: date-time */
            deadline_at?: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description As for a call */
        ReconcileOfferedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.offered" | "reconcile.claimed" | "reconcile.deferred" | "reconcile.reported";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileOfferedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.offered" | "reconcile.claimed" | "reconcile.deferred" | "reconcile.reported";
        };
        ReconcileAnsweredLateData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            attempt: number;
            delivery: string;
            http_status: number | null;
            result: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A late response arrives */
        ReconcileAnsweredLateEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.answered_late";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileAnsweredLateData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.answered_late";
        };
        ReconcileSucceededData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The check succeeds */
        ReconcileSucceededEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.succeeded";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileSucceededData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.succeeded";
        };
        ReconcileFailedData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            http_status?: number | null;
            response_headers?: {
                [key: string]: unknown;
            };
            result_sha256?: string | null;
            result_files?: {
                [key: string]: unknown;
            }[];
            /** Format: date-time */
            rested_until?: string;
            diverged?: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The check fails */
        ReconcileFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.failed";
        };
        ReconcileCancelledData: {
            tool_call: string;
            companion: string;
            purpose: string;
            tool: string | null;
            tool_name: string;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The check is dropped */
        ReconcileCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "reconcile.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["ReconcileCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "reconcile.cancelled";
        };
        ApprovalRequestedData: {
            approval: string;
            tool_call: string;
            tool: string;
            tool_name: string;
            gate: string;
            rule: {
                [key: string]: unknown;
            };
            reviewers: {
                [key: string]: unknown;
            }[];
            summary: string;
            rationale: string | null;
            /** Format: date-time */
            expires_at: string;
            origins?: {
                [key: string]: components["schemas"]["Origin"];
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A call needs approval */
        ApprovalRequestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.requested";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalRequestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.requested";
        };
        ApprovalVotedData: {
            approval: string;
            tool_call: string;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer approves, but more votes are needed */
        ApprovalVotedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.voted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalVotedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.voted";
        };
        ApprovalVoteWithdrawnData: {
            approval: string;
            tool_call: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer takes back a vote */
        ApprovalVoteWithdrawnEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.vote_withdrawn";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalVoteWithdrawnData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.vote_withdrawn";
        };
        ApprovalClaimedData: {
            approval: string;
            tool_call: string;
            /** Format: date-time */
            until: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer claims the approval */
        ApprovalClaimedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.claimed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalClaimedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.claimed";
        };
        ApprovalReleasedData: {
            approval: string;
            tool_call: string;
            claimed_by: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The claim is released */
        ApprovalReleasedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.released";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalReleasedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.released";
        };
        ApprovalEscalatedData: {
            approval: string;
            tool_call: string;
            groups: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description More groups may now decide */
        ApprovalEscalatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.escalated";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalEscalatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.escalated";
        };
        ApprovalReassignedData: {
            approval: string;
            tool_call: string;
            rule: {
                [key: string]: unknown;
            };
            reviewers: {
                [key: string]: unknown;
            }[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A changed rule names other reviewers */
        ApprovalReassignedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.reassigned";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalReassignedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.reassigned";
        };
        ApprovalApprovedData: {
            approval: string;
            tool_call: string;
            note: string | null;
            arguments: {
                [key: string]: unknown;
            } | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The last vote arrives */
        ApprovalApprovedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.approved";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalApprovedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.approved";
        };
        ApprovalRejectedData: {
            approval: string;
            tool_call: string;
            reason: string | null;
            note: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A reviewer rejects the call */
        ApprovalRejectedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.rejected";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalRejectedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.rejected";
        };
        ApprovalExpiredData: {
            approval: string;
            tool_call: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Nobody decided in time */
        ApprovalExpiredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.expired";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalExpiredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.expired";
        };
        ApprovalCancelledData: {
            approval: string;
            tool_call: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The run ends first, or the call is withdrawn */
        ApprovalCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.cancelled";
        };
        ApprovalSupersededData: {
            approval: string;
            tool_call: string;
            superseded_by: string | null;
            rule: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The approval no longer applies */
        ApprovalSupersededEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.superseded";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalSupersededData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.superseded";
        };
        ApprovalNotDoneData: {
            approval: string;
            tool_call: string;
            status: string;
            approvers: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A call that someone approved fails, or is never sent */
        ApprovalNotDoneEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.not_done";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalNotDoneData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.not_done";
        };
        ApprovalAcknowledgedData: {
            approval: string;
            tool_call: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An approver has seen that the call was not carried out */
        ApprovalAcknowledgedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "approval.acknowledged";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApprovalAcknowledgedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "approval.acknowledged";
        };
        AgentDraftedData: {
            agent: string;
            version: number;
            changes: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A draft version is saved */
        AgentDraftedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.drafted";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentDraftedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.drafted";
        };
        AgentPromotedData: {
            agent: string;
            version: number;
            forced: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A version goes live */
        AgentPromotedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.promoted";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentPromotedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.promoted";
        };
        AgentRolledBackData: {
            agent: string;
            to: number;
            version: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An earlier version is restored */
        AgentRolledBackEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.rolled_back";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentRolledBackData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.rolled_back";
        };
        AgentPausedData: {
            agent: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An agent is paused */
        AgentPausedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.paused";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentPausedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.paused";
        };
        AgentResumedData: {
            agent: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The pause ends */
        AgentResumedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.resumed";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentResumedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.resumed";
        };
        ToolPausedData: {
            tool: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A tool is paused */
        ToolPausedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.paused";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolPausedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.paused";
        };
        ToolResumedData: {
            tool: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The pause ends */
        ToolResumedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.resumed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolResumedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.resumed";
        };
        ToolWithdrawnData: {
            tool: string;
            tool_name: string;
            failures: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A failing tool is removed from one run */
        ToolWithdrawnEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.withdrawn";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolWithdrawnData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.withdrawn";
        };
        ToolRestedData: {
            tool: string;
            outages: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A tool's circuit breaker opens */
        ToolRestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.rested";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolRestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.rested";
        };
        ToolRecoveredData: {
            tool: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The circuit breaker closes */
        ToolRecoveredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.recovered";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolRecoveredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.recovered";
        };
        ToolTriedData: {
            tool: string;
            tool_version: number | null;
            arguments: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin calls a tool directly */
        ToolTriedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.tried";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolTriedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.tried";
        };
        ToolAcceptedData: {
            tool: string;
            kind: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin accepts a source's change */
        ToolAcceptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.accepted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolAcceptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.accepted";
        };
        ToolSourceSyncedData: {
            tool_source: string;
            imported: number;
            skipped: {
                [key: string]: unknown;
            }[];
            new: number;
            changed: number;
            removed: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A source is imported */
        ToolSourceSyncedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_source.synced";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolSourceSyncedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_source.synced";
        };
        ModelProviderTestedData: {
            model_provider: string;
            ok: boolean;
            model: string | null;
            error: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A provider is tested */
        ModelProviderTestedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model_provider.tested";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelProviderTestedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model_provider.tested";
        };
        EvalCaseCreatedData: {
            eval_case: string;
            eval_set: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A case is added */
        EvalCaseCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_case.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalCaseCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_case.created";
        };
        EvalCaseUpdatedData: {
            eval_case: string;
            eval_set: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A case is changed */
        EvalCaseUpdatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_case.updated";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalCaseUpdatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_case.updated";
        };
        EvalCaseDeletedData: {
            eval_case: string;
            eval_set: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A case is deleted */
        EvalCaseDeletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_case.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalCaseDeletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_case.deleted";
        };
        EvalRunCreatedData: {
            eval_run: string;
            eval_set: string;
            agent: string;
            version: number;
            baseline: number | null;
            trials: number;
            passed: boolean | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An eval run starts */
        EvalRunCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_run.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalRunCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_run.created";
        };
        EvalRunCompletedData: {
            eval_run: string;
            eval_set: string;
            agent: string;
            version: number;
            baseline: number | null;
            trials: number;
            passed: boolean | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description All trials end */
        EvalRunCompletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_run.completed";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalRunCompletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_run.completed";
        };
        EvalRunCancelledData: {
            eval_run: string;
            eval_set: string;
            agent: string;
            version: number;
            baseline: number | null;
            trials: number;
            passed: boolean | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An eval run is cancelled */
        EvalRunCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_run.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalRunCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_run.cancelled";
        };
        RolloutCreatedData: {
            rollout: string;
            after: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A rollout starts */
        RolloutCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "rollout.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["RolloutCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "rollout.created";
        };
        RolloutUpdatedData: {
            rollout: string;
            agent: string;
            before: {
                [key: string]: unknown;
            };
            after: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A rollout is changed */
        RolloutUpdatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "rollout.updated";
            /** @description Null after an erasure. */
            data: components["schemas"]["RolloutUpdatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "rollout.updated";
        };
        RolloutPromotedData: {
            rollout: string;
            agent: string;
            version: number;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The candidate goes live */
        RolloutPromotedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "rollout.promoted";
            /** @description Null after an erasure. */
            data: components["schemas"]["RolloutPromotedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "rollout.promoted";
        };
        RolloutRolledBackData: {
            rollout: string;
            agent: string;
            version: number;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The candidate is withdrawn */
        RolloutRolledBackEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "rollout.rolled_back";
            /** @description Null after an erasure. */
            data: components["schemas"]["RolloutRolledBackData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "rollout.rolled_back";
        };
        FileWrittenData: {
            workspace: string;
            path: string;
            version: number;
            by_run: string | null;
            size: number;
            sha256: string;
            moved_from?: string | null;
            restored_from?: number | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A shared file is written */
        FileWrittenEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "file.written";
            /** @description Null after an erasure. */
            data: components["schemas"]["FileWrittenData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "file.written";
        };
        FileDeletedData: {
            workspace: string;
            path: string;
            version: number;
            by_run: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A shared file is deleted or moved */
        FileDeletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "file.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["FileDeletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "file.deleted";
        };
        FileErasedData: {
            workspace: string;
            prefix: string;
            versions: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Files are erased with their history */
        FileErasedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "file.erased";
            /** @description Null after an erasure. */
            data: components["schemas"]["FileErasedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "file.erased";
        };
        MemoryCreatedData: {
            memory: string;
            agent: string;
            version: number;
            by_run: string | null;
            recalled_for: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A memory is saved */
        MemoryCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "memory.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemoryCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "memory.created";
        };
        MemoryUpdatedData: {
            memory: string;
            agent: string;
            version: number;
            by_run: string | null;
            recalled_for: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A memory is changed */
        MemoryUpdatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "memory.updated";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemoryUpdatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "memory.updated";
        };
        MemoryDeletedData: {
            memory: string;
            agent: string;
            version: number;
            by_run: string | null;
            recalled_for: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A memory is deleted */
        MemoryDeletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "memory.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemoryDeletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "memory.deleted";
        };
        ScheduleFiredData: {
            schedule: string;
            /** Format: date-time */
            due_at: string;
            started_run: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A schedule starts a run */
        ScheduleFiredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "schedule.fired";
            /** @description Null after an erasure. */
            data: components["schemas"]["ScheduleFiredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "schedule.fired";
        };
        ScheduleSkippedData: {
            schedule: string;
            /** Format: date-time */
            due_at: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A scheduled time is skipped */
        ScheduleSkippedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "schedule.skipped";
            /** @description Null after an erasure. */
            data: components["schemas"]["ScheduleSkippedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "schedule.skipped";
        };
        ScheduleFailedData: {
            schedule: string;
            /** Format: date-time */
            due_at: string;
            code: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The scheduled run is refused */
        ScheduleFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "schedule.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ScheduleFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "schedule.failed";
        };
        TriggerFiredData: {
            trigger: string;
            trigger_event: string;
            run: string;
            status: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An event starts or joins a run */
        TriggerFiredEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "trigger.fired";
            /** @description Null after an erasure. */
            data: components["schemas"]["TriggerFiredData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "trigger.fired";
        };
        TriggerFailedData: {
            trigger: string;
            trigger_event: string;
            code: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An event cannot be made into a run */
        TriggerFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "trigger.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["TriggerFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "trigger.failed";
        };
        BatchPausedData: {
            batch: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A batch is paused, such as by its cost limit */
        BatchPausedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.paused";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchPausedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.paused";
        };
        BatchResumedData: {
            batch: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The batch goes on */
        BatchResumedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.resumed";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchResumedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.resumed";
        };
        BatchRetriedData: {
            batch: string;
            items: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The failed items are run again */
        BatchRetriedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.retried";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchRetriedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.retried";
        };
        BatchCompletedData: {
            batch: string;
            counts: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Every run has stopped */
        BatchCompletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.completed";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchCompletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.completed";
        };
        BatchCancelledData: {
            batch: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The batch is cancelled */
        BatchCancelledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.cancelled";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchCancelledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.cancelled";
        };
        TenantCreatedData: {
            tenant: string;
            after: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The tenant is created */
        TenantCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.created";
        };
        TenantUpdatedData: {
            tenant: string;
            before: {
                [key: string]: unknown;
            };
            after: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The tenant is changed */
        TenantUpdatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.updated";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantUpdatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.updated";
        };
        TenantPausedData: {
            tenant: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The tenant is paused */
        TenantPausedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.paused";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantPausedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.paused";
        };
        TenantResumedData: {
            tenant: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The pause ends */
        TenantResumedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.resumed";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantResumedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.resumed";
        };
        TenantHeldData: {
            tenant: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator holds the tenant */
        TenantHeldEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.held";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantHeldData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.held";
        };
        TenantReleasedData: {
            tenant: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator releases the tenant */
        TenantReleasedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.released";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantReleasedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.released";
        };
        TenantSuspendedData: {
            tenant: string;
            reason: string | null;
            admins: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator suspends the tenant */
        TenantSuspendedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.suspended";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantSuspendedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.suspended";
        };
        TenantUnsuspendedData: {
            tenant: string;
            admins: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator ends the suspension */
        TenantUnsuspendedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.unsuspended";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantUnsuspendedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.unsuspended";
        };
        TenantAdminInvitedData: {
            member: string;
            reason: string | null;
            admins: string[];
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator invites a new admin */
        TenantAdminInvitedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.admin_invited";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantAdminInvitedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.admin_invited";
        };
        TemplateOfferedData: {
            template: string;
            name: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator offers the tenant a template */
        TemplateOfferedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.offered";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateOfferedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.offered";
        };
        TemplateFollowedData: {
            template: string;
            name: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin accepts a template, or follows it again */
        TemplateFollowedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.followed";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateFollowedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.followed";
        };
        TemplateStoppedData: {
            template: string;
            name: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin stops following the template */
        TemplateStoppedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.stopped";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateStoppedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.stopped";
        };
        TemplateDetachedData: {
            template: string;
            name: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The operator takes the tenant off its template */
        TemplateDetachedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.detached";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateDetachedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.detached";
        };
        TemplateAppliedData: {
            template: string;
            name: string;
            from_version: number | null;
            version: number;
            kept: string[];
            drafted: string[];
            rollout?: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A version is applied. `kept` lists where the tenant's own changes prevailed */
        TemplateAppliedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.applied";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateAppliedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.applied";
        };
        TemplateFailedData: {
            template: string;
            name: string;
            from_version: number;
            version: number;
            rollout: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A rollout cannot apply a version */
        TemplateFailedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "template.failed";
            /** @description Null after an erasure. */
            data: components["schemas"]["TemplateFailedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "template.failed";
        };
        TenantExportedData: {
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin exports all data */
        TenantExportedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.exported";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantExportedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.exported";
        };
        LegalHoldPlacedData: {
            run: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A run is protected from erasure */
        LegalHoldPlacedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "legal_hold.placed";
            /** @description Null after an erasure. */
            data: components["schemas"]["LegalHoldPlacedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "legal_hold.placed";
        };
        LegalHoldLiftedData: {
            run: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The protection ends */
        LegalHoldLiftedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "legal_hold.lifted";
            /** @description Null after an erasure. */
            data: components["schemas"]["LegalHoldLiftedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "legal_hold.lifted";
        };
        MemberInvitedData: {
            member: string;
            /** Format: date-time */
            expires_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An invite is issued */
        MemberInvitedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.invited";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberInvitedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.invited";
        };
        MemberJoinedData: {
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An invited person joins */
        MemberJoinedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.joined";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberJoinedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.joined";
        };
        MemberPasswordSetData: {
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A password is set */
        MemberPasswordSetEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.password_set";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberPasswordSetData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.password_set";
        };
        MemberTotpEnabledData: {
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Two-factor sign-in is enabled */
        MemberTotpEnabledEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.totp_enabled";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberTotpEnabledData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.totp_enabled";
        };
        MemberTotpRemovedData: {
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Two-factor sign-in is removed */
        MemberTotpRemovedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.totp_removed";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberTotpRemovedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.totp_removed";
        };
        MemberSlackLinkedData: {
            member: string;
            team: string;
            user: string | null;
            api_key: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A Slack user may now decide as the member */
        MemberSlackLinkedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.slack_linked";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberSlackLinkedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.slack_linked";
        };
        MemberRecoveryCodesCreatedData: {
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person gets new recovery codes */
        MemberRecoveryCodesCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.recovery_codes_created";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberRecoveryCodesCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.recovery_codes_created";
        };
        MemberRecoveryCodeUsedData: {
            member: string;
            codes_left: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A recovery code is used */
        MemberRecoveryCodeUsedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.recovery_code_used";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberRecoveryCodeUsedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.recovery_code_used";
        };
        SessionStartedData: {
            session: string;
            member: string;
            method: string;
            totp: boolean;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A person signs in */
        SessionStartedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "session.started";
            /** @description Null after an erasure. */
            data: components["schemas"]["SessionStartedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "session.started";
        };
        SessionEndedData: {
            session: string;
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A session is ended */
        SessionEndedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "session.ended";
            /** @description Null after an erasure. */
            data: components["schemas"]["SessionEndedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "session.ended";
        };
        SessionRefusedData: {
            member: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A password is wrong */
        SessionRefusedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "session.refused";
            /** @description Null after an erasure. */
            data: components["schemas"]["SessionRefusedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "session.refused";
        };
        DeliveryRepeatedData: {
            delivery: string;
            webhook: string;
            event: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin requests redelivery */
        DeliveryRepeatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "delivery.repeated";
            /** @description Null after an erasure. */
            data: components["schemas"]["DeliveryRepeatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "delivery.repeated";
        };
        CredentialReplacedData: {
            credential: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A credential gets a new value */
        CredentialReplacedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "credential.replaced";
            /** @description Null after an erasure. */
            data: components["schemas"]["CredentialReplacedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "credential.replaced";
        };
        WebhookReplacedData: {
            webhook: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A Slack webhook gets a new URL or secret */
        WebhookReplacedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "webhook.replaced";
            /** @description Null after an erasure. */
            data: components["schemas"]["WebhookReplacedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "webhook.replaced";
        };
        WebhookSecretRotatedData: {
            webhook: string;
            /** Format: date-time */
            overlap_ends_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A webhook gets a new signing secret */
        WebhookSecretRotatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "webhook.secret_rotated";
            /** @description Null after an erasure. */
            data: components["schemas"]["WebhookSecretRotatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "webhook.secret_rotated";
        };
        TenantSecretRotatedData: {
            tenant: string;
            /** Format: date-time */
            overlap_ends_at: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description Requests to tools get a new signing secret */
        TenantSecretRotatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.secret_rotated";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantSecretRotatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.secret_rotated";
        };
        TenantReencryptedData: {
            tenant: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        TenantReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tenant.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["TenantReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tenant.reencrypted";
        };
        CredentialReencryptedData: {
            credential: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        CredentialReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "credential.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["CredentialReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "credential.reencrypted";
        };
        WebhookReencryptedData: {
            webhook: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        WebhookReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "webhook.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["WebhookReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "webhook.reencrypted";
        };
        AuthenticatorReencryptedData: {
            authenticator: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        AuthenticatorReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "authenticator.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["AuthenticatorReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "authenticator.reencrypted";
        };
        AuditKeyReencryptedData: {
            audit_key: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        AuditKeyReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "audit_key.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["AuditKeyReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "audit_key.reencrypted";
        };
        ConnectionCreatedData: {
            connection: string;
            after: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A user is first asked to connect, or given tokens */
        ConnectionCreatedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.created";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionCreatedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.created";
        };
        ConnectionConnectedData: {
            connection: string;
            oauth_app: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description A user's tokens are stored */
        ConnectionConnectedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.connected";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionConnectedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.connected";
        };
        ConnectionDeclinedData: {
            connection: string;
            oauth_app: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The user says no at the provider */
        ConnectionDeclinedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.declined";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionDeclinedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.declined";
        };
        ConnectionRefreshedData: {
            connection: string;
            oauth_app: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The tokens are refreshed */
        ConnectionRefreshedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.refreshed";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionRefreshedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.refreshed";
        };
        ConnectionDisconnectedData: {
            connection: string;
            oauth_app: string;
            reason: string | null;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The user has to connect again */
        ConnectionDisconnectedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.disconnected";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionDisconnectedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.disconnected";
        };
        ConnectionUsedData: {
            connection: string;
            oauth_app: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description An admin tries a tool, or imports a source, as the user */
        ConnectionUsedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.used";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionUsedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.used";
        };
        ConnectionDeletedData: {
            connection: string;
            before: {
                [key: string]: unknown;
            };
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description The connection is deleted */
        ConnectionDeletedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionDeletedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.deleted";
        };
        ConnectionReencryptedData: {
            connection: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        /** @description `rotate-keys` runs */
        ConnectionReencryptedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "connection.reencrypted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ConnectionReencryptedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "connection.reencrypted";
        };
        AgentChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            agent: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        AgentChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "agent.created" | "agent.updated" | "agent.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["AgentChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "agent.created" | "agent.updated" | "agent.deleted";
        };
        ApiKeyChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            api_key: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        ApiKeyChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "api_key.created" | "api_key.updated" | "api_key.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ApiKeyChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "api_key.created" | "api_key.updated" | "api_key.deleted";
        };
        BatchChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            batch: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        BatchChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "batch.created" | "batch.updated" | "batch.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["BatchChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "batch.created" | "batch.updated" | "batch.deleted";
        };
        CapChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            cap: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        CapChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "cap.created" | "cap.updated" | "cap.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["CapChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "cap.created" | "cap.updated" | "cap.deleted";
        };
        CredentialChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            credential: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        CredentialChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "credential.created" | "credential.updated" | "credential.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["CredentialChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "credential.created" | "credential.updated" | "credential.deleted";
        };
        EvalSetChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            eval_set: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        EvalSetChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "eval_set.created" | "eval_set.updated" | "eval_set.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["EvalSetChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "eval_set.created" | "eval_set.updated" | "eval_set.deleted";
        };
        GrantChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            grant: string;
            agent: string;
            tool: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        GrantChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "grant.created" | "grant.updated" | "grant.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["GrantChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "grant.created" | "grant.updated" | "grant.deleted";
        };
        IdentityProviderChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            identity_provider: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        IdentityProviderChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "identity_provider.created" | "identity_provider.updated" | "identity_provider.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["IdentityProviderChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "identity_provider.created" | "identity_provider.updated" | "identity_provider.deleted";
        };
        MemberChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            member: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        MemberChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "member.created" | "member.updated" | "member.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["MemberChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "member.created" | "member.updated" | "member.deleted";
        };
        ModelProviderChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            model_provider: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        ModelProviderChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "model_provider.created" | "model_provider.updated" | "model_provider.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ModelProviderChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "model_provider.created" | "model_provider.updated" | "model_provider.deleted";
        };
        OauthAppChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            oauth_app: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        OauthAppChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "oauth_app.created" | "oauth_app.updated" | "oauth_app.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["OauthAppChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "oauth_app.created" | "oauth_app.updated" | "oauth_app.deleted";
        };
        PlainRuleChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            plain_rule: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        PlainRuleChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "plain_rule.created" | "plain_rule.updated" | "plain_rule.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["PlainRuleChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "plain_rule.created" | "plain_rule.updated" | "plain_rule.deleted";
        };
        PolicyChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            policy: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        PolicyChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "policy.created" | "policy.updated" | "policy.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["PolicyChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "policy.created" | "policy.updated" | "policy.deleted";
        };
        PromptChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            prompt: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        PromptChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "prompt.created" | "prompt.updated" | "prompt.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["PromptChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "prompt.created" | "prompt.updated" | "prompt.deleted";
        };
        RubricChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            rubric: string;
            examples_erased?: number;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        RubricChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "rubric.created" | "rubric.updated" | "rubric.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["RubricChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "rubric.created" | "rubric.updated" | "rubric.deleted";
        };
        ScheduleChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            schedule: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        ScheduleChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "schedule.created" | "schedule.updated" | "schedule.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ScheduleChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "schedule.created" | "schedule.updated" | "schedule.deleted";
        };
        ToolChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            tool: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        ToolChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool.created" | "tool.updated" | "tool.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool.created" | "tool.updated" | "tool.deleted";
        };
        ToolSourceChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            tool_source: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        ToolSourceChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "tool_source.created" | "tool_source.updated" | "tool_source.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["ToolSourceChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "tool_source.created" | "tool_source.updated" | "tool_source.deleted";
        };
        TriggerChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            trigger: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        TriggerChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "trigger.created" | "trigger.updated" | "trigger.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["TriggerChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "trigger.created" | "trigger.updated" | "trigger.deleted";
        };
        WebhookChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            webhook: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        WebhookChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "webhook.created" | "webhook.updated" | "webhook.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["WebhookChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "webhook.created" | "webhook.updated" | "webhook.deleted";
        };
        WorkspaceChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            workspace: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        WorkspaceChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "workspace.created" | "workspace.updated" | "workspace.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["WorkspaceChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "workspace.created" | "workspace.updated" | "workspace.deleted";
        };
        WorkspaceGrantChangedData: {
            before?: {
                [key: string]: unknown;
            };
            after?: {
                [key: string]: unknown;
            };
            workspace_grant: string;
            workspace?: string;
            relayed_by?: string;
            by_tool_call?: string;
            by_trigger?: string;
            by_slack_user?: string;
        };
        WorkspaceGrantChangedEvent: components["schemas"]["EventEnvelope"] & {
            /** @enum {string} */
            type: "workspace_grant.created" | "workspace_grant.updated" | "workspace_grant.deleted";
            /** @description Null after an erasure. */
            data: components["schemas"]["WorkspaceGrantChangedData"] | null;
        } & {
            /**
             * @description discriminator enum property added by openapi-typescript
             * @enum {string}
             */
            type: "workspace_grant.created" | "workspace_grant.updated" | "workspace_grant.deleted";
        };
        /** @description An event, with the fields that its `type` has. A later release may add types. */
        TypedEvent: components["schemas"]["RunCreatedEvent"] | components["schemas"]["RunStartedEvent"] | components["schemas"]["RunContinuedEvent"] | components["schemas"]["RunRecoveredEvent"] | components["schemas"]["RunRemindedEvent"] | components["schemas"]["RunWaitingForApprovalEvent"] | components["schemas"]["RunWaitingForInputEvent"] | components["schemas"]["RunWaitingForConnectionEvent"] | components["schemas"]["RunPausedEvent"] | components["schemas"]["RunNeedsHumanEvent"] | components["schemas"]["RunResumedEvent"] | components["schemas"]["RunCompletedEvent"] | components["schemas"]["RunFailedEvent"] | components["schemas"]["RunCancelledEvent"] | components["schemas"]["RunForkedEvent"] | components["schemas"]["RunJoinedEvent"] | components["schemas"]["RunErasedEvent"] | components["schemas"]["MessageReceivedEvent"] | components["schemas"]["MessageDeliveredEvent"] | components["schemas"]["ConversationTakenOverEvent"] | components["schemas"]["ConversationRepliedEvent"] | components["schemas"]["ConversationNotedEvent"] | components["schemas"]["ConversationHandedBackEvent"] | components["schemas"]["ConversationClosedEvent"] | components["schemas"]["ConversationAnsweredEvent"] | components["schemas"]["InboxClaimedEvent"] | components["schemas"]["InboxReleasedEvent"] | components["schemas"]["QuestionExpiredEvent"] | components["schemas"]["QuestionAskedOfScriptEvent"] | components["schemas"]["ProviderSwitchedEvent"] | components["schemas"]["SegmentStartedEvent"] | components["schemas"]["PlanUpdatedEvent"] | components["schemas"]["StageEnteredEvent"] | components["schemas"]["PhaseEnteredEvent"] | components["schemas"]["ContractSettledEvent"] | components["schemas"]["EvaluationCompletedEvent"] | components["schemas"]["EvaluationOverruledEvent"] | components["schemas"]["StreamTokenIssuedEvent"] | components["schemas"]["ModelRepliedEvent"] | components["schemas"]["ModelRepliedMeanwhileEvent"] | components["schemas"]["ModelFailedEvent"] | components["schemas"]["ModelDiscardedEvent"] | components["schemas"]["ModelLostEvent"] | components["schemas"]["ToolCallRequestedEvent"] | components["schemas"]["ToolCallEditedEvent"] | components["schemas"]["ToolCallOfferedEvent"] | components["schemas"]["ToolCallClaimedEvent"] | components["schemas"]["ToolCallDeferredEvent"] | components["schemas"]["ToolCallReportedEvent"] | components["schemas"]["ToolCallWaitingForConnectionEvent"] | components["schemas"]["ToolCallStartedEvent"] | components["schemas"]["ToolCallPostponedEvent"] | components["schemas"]["ToolCallSucceededEvent"] | components["schemas"]["ToolCallFailedEvent"] | components["schemas"]["ToolCallOutcomeUnknownEvent"] | components["schemas"]["ToolCallDeniedEvent"] | components["schemas"]["ToolCallProposedEvent"] | components["schemas"]["ToolCallRejectedEvent"] | components["schemas"]["ToolCallExpiredEvent"] | components["schemas"]["ToolCallSupersededEvent"] | components["schemas"]["ToolCallCancelledEvent"] | components["schemas"]["ToolCallAnsweredLateEvent"] | components["schemas"]["ToolCallConflictedEvent"] | components["schemas"]["ToolCallHandledEvent"] | components["schemas"]["ToolCallUndoneEvent"] | components["schemas"]["ToolCallRedactedEvent"] | components["schemas"]["ToolCallDecidedByScriptEvent"] | components["schemas"]["PreviewRequestedEvent"] | components["schemas"]["PreviewStartedEvent"] | components["schemas"]["PreviewPostponedEvent"] | components["schemas"]["PreviewOfferedEvent"] | components["schemas"]["PreviewAnsweredLateEvent"] | components["schemas"]["PreviewSucceededEvent"] | components["schemas"]["PreviewFailedEvent"] | components["schemas"]["PreviewCancelledEvent"] | components["schemas"]["ReconcileRequestedEvent"] | components["schemas"]["ReconcileStartedEvent"] | components["schemas"]["ReconcilePostponedEvent"] | components["schemas"]["ReconcileOfferedEvent"] | components["schemas"]["ReconcileAnsweredLateEvent"] | components["schemas"]["ReconcileSucceededEvent"] | components["schemas"]["ReconcileFailedEvent"] | components["schemas"]["ReconcileCancelledEvent"] | components["schemas"]["ApprovalRequestedEvent"] | components["schemas"]["ApprovalVotedEvent"] | components["schemas"]["ApprovalVoteWithdrawnEvent"] | components["schemas"]["ApprovalClaimedEvent"] | components["schemas"]["ApprovalReleasedEvent"] | components["schemas"]["ApprovalEscalatedEvent"] | components["schemas"]["ApprovalReassignedEvent"] | components["schemas"]["ApprovalApprovedEvent"] | components["schemas"]["ApprovalRejectedEvent"] | components["schemas"]["ApprovalExpiredEvent"] | components["schemas"]["ApprovalCancelledEvent"] | components["schemas"]["ApprovalSupersededEvent"] | components["schemas"]["ApprovalNotDoneEvent"] | components["schemas"]["ApprovalAcknowledgedEvent"] | components["schemas"]["AgentDraftedEvent"] | components["schemas"]["AgentPromotedEvent"] | components["schemas"]["AgentRolledBackEvent"] | components["schemas"]["AgentPausedEvent"] | components["schemas"]["AgentResumedEvent"] | components["schemas"]["ToolPausedEvent"] | components["schemas"]["ToolResumedEvent"] | components["schemas"]["ToolWithdrawnEvent"] | components["schemas"]["ToolRestedEvent"] | components["schemas"]["ToolRecoveredEvent"] | components["schemas"]["ToolTriedEvent"] | components["schemas"]["ToolAcceptedEvent"] | components["schemas"]["ToolSourceSyncedEvent"] | components["schemas"]["ModelProviderTestedEvent"] | components["schemas"]["EvalCaseCreatedEvent"] | components["schemas"]["EvalCaseUpdatedEvent"] | components["schemas"]["EvalCaseDeletedEvent"] | components["schemas"]["EvalRunCreatedEvent"] | components["schemas"]["EvalRunCompletedEvent"] | components["schemas"]["EvalRunCancelledEvent"] | components["schemas"]["RolloutCreatedEvent"] | components["schemas"]["RolloutUpdatedEvent"] | components["schemas"]["RolloutPromotedEvent"] | components["schemas"]["RolloutRolledBackEvent"] | components["schemas"]["FileWrittenEvent"] | components["schemas"]["FileDeletedEvent"] | components["schemas"]["FileErasedEvent"] | components["schemas"]["MemoryCreatedEvent"] | components["schemas"]["MemoryUpdatedEvent"] | components["schemas"]["MemoryDeletedEvent"] | components["schemas"]["ScheduleFiredEvent"] | components["schemas"]["ScheduleSkippedEvent"] | components["schemas"]["ScheduleFailedEvent"] | components["schemas"]["TriggerFiredEvent"] | components["schemas"]["TriggerFailedEvent"] | components["schemas"]["BatchPausedEvent"] | components["schemas"]["BatchResumedEvent"] | components["schemas"]["BatchRetriedEvent"] | components["schemas"]["BatchCompletedEvent"] | components["schemas"]["BatchCancelledEvent"] | components["schemas"]["TenantCreatedEvent"] | components["schemas"]["TenantUpdatedEvent"] | components["schemas"]["TenantPausedEvent"] | components["schemas"]["TenantResumedEvent"] | components["schemas"]["TenantHeldEvent"] | components["schemas"]["TenantReleasedEvent"] | components["schemas"]["TenantSuspendedEvent"] | components["schemas"]["TenantUnsuspendedEvent"] | components["schemas"]["TenantAdminInvitedEvent"] | components["schemas"]["TemplateOfferedEvent"] | components["schemas"]["TemplateFollowedEvent"] | components["schemas"]["TemplateStoppedEvent"] | components["schemas"]["TemplateDetachedEvent"] | components["schemas"]["TemplateAppliedEvent"] | components["schemas"]["TemplateFailedEvent"] | components["schemas"]["TenantExportedEvent"] | components["schemas"]["LegalHoldPlacedEvent"] | components["schemas"]["LegalHoldLiftedEvent"] | components["schemas"]["MemberInvitedEvent"] | components["schemas"]["MemberJoinedEvent"] | components["schemas"]["MemberPasswordSetEvent"] | components["schemas"]["MemberTotpEnabledEvent"] | components["schemas"]["MemberTotpRemovedEvent"] | components["schemas"]["MemberSlackLinkedEvent"] | components["schemas"]["MemberRecoveryCodesCreatedEvent"] | components["schemas"]["MemberRecoveryCodeUsedEvent"] | components["schemas"]["SessionStartedEvent"] | components["schemas"]["SessionEndedEvent"] | components["schemas"]["SessionRefusedEvent"] | components["schemas"]["DeliveryRepeatedEvent"] | components["schemas"]["CredentialReplacedEvent"] | components["schemas"]["WebhookReplacedEvent"] | components["schemas"]["WebhookSecretRotatedEvent"] | components["schemas"]["TenantSecretRotatedEvent"] | components["schemas"]["TenantReencryptedEvent"] | components["schemas"]["CredentialReencryptedEvent"] | components["schemas"]["WebhookReencryptedEvent"] | components["schemas"]["AuthenticatorReencryptedEvent"] | components["schemas"]["AuditKeyReencryptedEvent"] | components["schemas"]["ConnectionCreatedEvent"] | components["schemas"]["ConnectionConnectedEvent"] | components["schemas"]["ConnectionDeclinedEvent"] | components["schemas"]["ConnectionRefreshedEvent"] | components["schemas"]["ConnectionDisconnectedEvent"] | components["schemas"]["ConnectionUsedEvent"] | components["schemas"]["ConnectionDeletedEvent"] | components["schemas"]["ConnectionReencryptedEvent"] | components["schemas"]["AgentChangedEvent"] | components["schemas"]["ApiKeyChangedEvent"] | components["schemas"]["BatchChangedEvent"] | components["schemas"]["CapChangedEvent"] | components["schemas"]["CredentialChangedEvent"] | components["schemas"]["EvalSetChangedEvent"] | components["schemas"]["GrantChangedEvent"] | components["schemas"]["IdentityProviderChangedEvent"] | components["schemas"]["MemberChangedEvent"] | components["schemas"]["ModelProviderChangedEvent"] | components["schemas"]["OauthAppChangedEvent"] | components["schemas"]["PlainRuleChangedEvent"] | components["schemas"]["PolicyChangedEvent"] | components["schemas"]["PromptChangedEvent"] | components["schemas"]["RubricChangedEvent"] | components["schemas"]["ScheduleChangedEvent"] | components["schemas"]["ToolChangedEvent"] | components["schemas"]["ToolSourceChangedEvent"] | components["schemas"]["TriggerChangedEvent"] | components["schemas"]["WebhookChangedEvent"] | components["schemas"]["WorkspaceChangedEvent"] | components["schemas"]["WorkspaceGrantChangedEvent"];
        ModelDeltaData: {
            step: number;
            text: string;
        };
        /** @description The next piece of the model's text, in a run's stream. This event is never stored. */
        ModelDeltaEvent: {
            /** @enum {string} */
            type: "model.delta";
            run: string;
            data: components["schemas"]["ModelDeltaData"];
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type AcceptInviteRequest = components['schemas']['AcceptInviteRequest'];
export type AcceptManyRequest = components['schemas']['AcceptManyRequest'];
export type AcceptRequest = components['schemas']['AcceptRequest'];
export type Accepted = components['schemas']['Accepted'];
export type Activity = components['schemas']['Activity'];
export type Advice = components['schemas']['Advice'];
export type AdvisedTool = components['schemas']['AdvisedTool'];
export type Agent = components['schemas']['Agent'];
export type AgentKeyRequest = components['schemas']['AgentKeyRequest'];
export type AgentRequest = components['schemas']['AgentRequest'];
export type AgentVersion = components['schemas']['AgentVersion'];
export type AlwaysApproved = components['schemas']['AlwaysApproved'];
export type ApiKey = components['schemas']['ApiKey'];
export type ApiKeyRequest = components['schemas']['ApiKeyRequest'];
export type Applied = components['schemas']['Applied'];
export type Approval = components['schemas']['Approval'];
export type ApproveRequest = components['schemas']['ApproveRequest'];
export type Argument = components['schemas']['Argument'];
export type ArgumentRequest = components['schemas']['ArgumentRequest'];
export type AssignRequest = components['schemas']['AssignRequest'];
export type Assignee = components['schemas']['Assignee'];
export type Attempt = components['schemas']['Attempt'];
export type AuditKey = components['schemas']['AuditKey'];
export type Auth = components['schemas']['Auth'];
export type AuthRequest = components['schemas']['AuthRequest'];
export type AutoPause = components['schemas']['AutoPause'];
export type AutoPauseRequest = components['schemas']['AutoPauseRequest'];
export type AutonomyRequires = components['schemas']['AutonomyRequires'];
export type AutonomyRequiresRequest = components['schemas']['AutonomyRequiresRequest'];
export type BacktestRequest = components['schemas']['BacktestRequest'];
export type BacktestResult = components['schemas']['BacktestResult'];
export type Basic = components['schemas']['Basic'];
export type BasicRequest = components['schemas']['BasicRequest'];
export type Batch = components['schemas']['Batch'];
export type BatchCounts = components['schemas']['BatchCounts'];
export type BatchItemRequest = components['schemas']['BatchItemRequest'];
export type BatchResult = components['schemas']['BatchResult'];
export type Budgets = components['schemas']['Budgets'];
export type BudgetsRequest = components['schemas']['BudgetsRequest'];
export type BulkDecisionRequest = components['schemas']['BulkDecisionRequest'];
export type BulkOutcome = components['schemas']['BulkOutcome'];
export type BulkOutcomes = components['schemas']['BulkOutcomes'];
export type CallEvidence = components['schemas']['CallEvidence'];
export type CallOverCap = components['schemas']['CallOverCap'];
export type CallPattern = components['schemas']['CallPattern'];
export type CallPatternRequest = components['schemas']['CallPatternRequest'];
export type CancelRunRequest = components['schemas']['CancelRunRequest'];
export type Cap = components['schemas']['Cap'];
export type CapBacktest = components['schemas']['CapBacktest'];
export type CapDraftRequest = components['schemas']['CapDraftRequest'];
export type CapRequest = components['schemas']['CapRequest'];
export type CapTerms = components['schemas']['CapTerms'];
export type CaptureRequest = components['schemas']['CaptureRequest'];
export type Case = components['schemas']['Case'];
export type CaseRequest = components['schemas']['CaseRequest'];
export type Change = components['schemas']['Change'];
export type ChangeCount = components['schemas']['ChangeCount'];
export type ClaimRequest = components['schemas']['ClaimRequest'];
export type ClaimedCall = components['schemas']['ClaimedCall'];
export type ClaimedCalls = components['schemas']['ClaimedCalls'];
export type Client = components['schemas']['Client'];
export type ClientRequest = components['schemas']['ClientRequest'];
export type CloseItemRequest = components['schemas']['CloseItemRequest'];
export type CloseRequest = components['schemas']['CloseRequest'];
export type CodeRequest = components['schemas']['CodeRequest'];
export type Companion = components['schemas']['Companion'];
export type CompanionEvidence = components['schemas']['CompanionEvidence'];
export type CompanionRequest = components['schemas']['CompanionRequest'];
export type Comparison = components['schemas']['Comparison'];
export type Confirmation = components['schemas']['Confirmation'];
export type ConfirmationRequest = components['schemas']['ConfirmationRequest'];
export type Conflict = components['schemas']['Conflict'];
export type Connected = components['schemas']['Connected'];
export type ConnectedCall = components['schemas']['ConnectedCall'];
export type ConnectedCalls = components['schemas']['ConnectedCalls'];
export type ConnectedClaimRequest = components['schemas']['ConnectedClaimRequest'];
export type ConnectedResultRequest = components['schemas']['ConnectedResultRequest'];
export type ConnectedServer = components['schemas']['ConnectedServer'];
export type ConnectedServerRequest = components['schemas']['ConnectedServerRequest'];
export type Connection = components['schemas']['Connection'];
export type ConnectionConfirmationRequest = components['schemas']['ConnectionConfirmationRequest'];
export type ConnectionRequest = components['schemas']['ConnectionRequest'];
export type ContextKey = components['schemas']['ContextKey'];
export type ContextManagement = components['schemas']['ContextManagement'];
export type ContextManagementRequest = components['schemas']['ContextManagementRequest'];
export type ContractItem = components['schemas']['ContractItem'];
export type Conversation = components['schemas']['Conversation'];
export type Credential = components['schemas']['Credential'];
export type CredentialRequest = components['schemas']['CredentialRequest'];
export type Criterion = components['schemas']['Criterion'];
export type CriterionRequest = components['schemas']['CriterionRequest'];
export type CriterionScore = components['schemas']['CriterionScore'];
export type Day = components['schemas']['Day'];
export type Decision = components['schemas']['Decision'];
export type DeleteTenantRequest = components['schemas']['DeleteTenantRequest'];
export type Delivery = components['schemas']['Delivery'];
export type Diff = components['schemas']['Diff'];
export type Difference = components['schemas']['Difference'];
export type Digest = components['schemas']['Digest'];
export type DigestLine = components['schemas']['DigestLine'];
export type DraftRequest = components['schemas']['DraftRequest'];
export type Edit = components['schemas']['Edit'];
export type Entry = components['schemas']['Entry'];
export type EraseFilesRequest = components['schemas']['EraseFilesRequest'];
export type Erased = components['schemas']['Erased'];
export type ErasedFiles = components['schemas']['ErasedFiles'];
export type ErasedRun = components['schemas']['ErasedRun'];
export type ErasurePlan = components['schemas']['ErasurePlan'];
export type Error = components['schemas']['Error'];
export type ErrorDetail = components['schemas']['ErrorDetail'];
export type EvalRun = components['schemas']['EvalRun'];
export type EvalSet = components['schemas']['EvalSet'];
export type EvalSetRequest = components['schemas']['EvalSetRequest'];
export type Evaluation = components['schemas']['Evaluation'];
export type Evaluator = components['schemas']['Evaluator'];
export type EvaluatorRequest = components['schemas']['EvaluatorRequest'];
export type Event = components['schemas']['Event'];
export type Evidence = components['schemas']['Evidence'];
export type Example = components['schemas']['Example'];
export type ExampleRequest = components['schemas']['ExampleRequest'];
export type Expect = components['schemas']['Expect'];
export type ExpectRequest = components['schemas']['ExpectRequest'];
export type ExplainRequest = components['schemas']['ExplainRequest'];
export type Explanation = components['schemas']['Explanation'];
export type FailureCount = components['schemas']['FailureCount'];
export type File = components['schemas']['File'];
export type FileReference = components['schemas']['FileReference'];
export type Flip = components['schemas']['Flip'];
export type FollowRequest = components['schemas']['FollowRequest'];
export type Followed = components['schemas']['Followed'];
export type Following = components['schemas']['Following'];
export type ForceRequest = components['schemas']['ForceRequest'];
export type ForkRequest = components['schemas']['ForkRequest'];
export type GatewayCall = components['schemas']['GatewayCall'];
export type Grant = components['schemas']['Grant'];
export type GrantOrGrants = components['schemas']['GrantOrGrants'];
export type GrantedTool = components['schemas']['GrantedTool'];
export type GrantedTools = components['schemas']['GrantedTools'];
export type HandBackRequest = components['schemas']['HandBackRequest'];
export type Health = components['schemas']['Health'];
export type Hit = components['schemas']['Hit'];
export type Hits = components['schemas']['Hits'];
export type Holder = components['schemas']['Holder'];
export type Http = components['schemas']['Http'];
export type HttpRequest = components['schemas']['HttpRequest'];
export type IdempotencyKey = components['schemas']['IdempotencyKey'];
export type IdempotencyKeyRequest = components['schemas']['IdempotencyKeyRequest'];
export type IdentityProvider = components['schemas']['IdentityProvider'];
export type IdentityProviderRequest = components['schemas']['IdentityProviderRequest'];
export type ImportedCases = components['schemas']['ImportedCases'];
export type InboxItem = components['schemas']['InboxItem'];
export type Insights = components['schemas']['Insights'];
export type InviteAdminRequest = components['schemas']['InviteAdminRequest'];
export type InviteRequest = components['schemas']['InviteRequest'];
export type InvitedAdmin = components['schemas']['InvitedAdmin'];
export type InvitedMember = components['schemas']['InvitedMember'];
export type IrreversibleCall = components['schemas']['IrreversibleCall'];
export type JoinedMember = components['schemas']['JoinedMember'];
export type Judge = components['schemas']['Judge'];
export type JudgeRequest = components['schemas']['JudgeRequest'];
export type Kept = components['schemas']['Kept'];
export type Lack = components['schemas']['Lack'];
export type Limits = components['schemas']['Limits'];
export type LimitsRequest = components['schemas']['LimitsRequest'];
export type ManifestChange = components['schemas']['ManifestChange'];
export type McpServer = components['schemas']['McpServer'];
export type McpServerRequest = components['schemas']['McpServerRequest'];
export type McpTool = components['schemas']['McpTool'];
export type McpToolRequest = components['schemas']['McpToolRequest'];
export type Me = components['schemas']['Me'];
export type MeWithCodes = components['schemas']['MeWithCodes'];
export type Member = components['schemas']['Member'];
export type MemberNames = components['schemas']['MemberNames'];
export type Memory = components['schemas']['Memory'];
export type MemoryRequest = components['schemas']['MemoryRequest'];
export type Message = components['schemas']['Message'];
export type ModelProvider = components['schemas']['ModelProvider'];
export type ModelProviderRequest = components['schemas']['ModelProviderRequest'];
export type MoveRequest = components['schemas']['MoveRequest'];
export type NarrowingRequest = components['schemas']['NarrowingRequest'];
export type NewApiKey = components['schemas']['NewApiKey'];
export type NewBatchRequest = components['schemas']['NewBatchRequest'];
export type NewCallRequest = components['schemas']['NewCallRequest'];
export type NewEvalRunRequest = components['schemas']['NewEvalRunRequest'];
export type NewGrantRequest = components['schemas']['NewGrantRequest'];
export type NewGrants = components['schemas']['NewGrants'];
export type NewMemberRequest = components['schemas']['NewMemberRequest'];
export type NewOAuthAppRequest = components['schemas']['NewOAuthAppRequest'];
export type NewRolloutRequest = components['schemas']['NewRolloutRequest'];
export type NewSingleGrant = components['schemas']['NewSingleGrant'];
export type NewStreamTokenRequest = components['schemas']['NewStreamTokenRequest'];
export type NewTemplateRolloutRequest = components['schemas']['NewTemplateRolloutRequest'];
export type NewTenant = components['schemas']['NewTenant'];
export type NewWebhook = components['schemas']['NewWebhook'];
export type NewWorkspaceGrantRequest = components['schemas']['NewWorkspaceGrantRequest'];
export type OAuth2 = components['schemas']['OAuth2'];
export type OAuth2Request = components['schemas']['OAuth2Request'];
export type OAuthApp = components['schemas']['OAuthApp'];
export type Obstacle = components['schemas']['Obstacle'];
export type OfferedToolsRequest = components['schemas']['OfferedToolsRequest'];
export type OnBehalfRequest = components['schemas']['OnBehalfRequest'];
export type OpenApi = components['schemas']['OpenApi'];
export type OpenApiRequest = components['schemas']['OpenApiRequest'];
export type OperatorProvider = components['schemas']['OperatorProvider'];
export type OperatorProviderRequest = components['schemas']['OperatorProviderRequest'];
export type OperatorReasonRequest = components['schemas']['OperatorReasonRequest'];
export type OperatorTenant = components['schemas']['OperatorTenant'];
export type OperatorTenantRequest = components['schemas']['OperatorTenantRequest'];
export type OperatorUsageRow = components['schemas']['OperatorUsageRow'];
export type Origin = components['schemas']['Origin'];
export type OriginPart = components['schemas']['OriginPart'];
export type OverruleRequest = components['schemas']['OverruleRequest'];
export type Overruled = components['schemas']['Overruled'];
export type PartChange = components['schemas']['PartChange'];
export type PasswordChangeRequest = components['schemas']['PasswordChangeRequest'];
export type PatchedAccessRequest = components['schemas']['PatchedAccessRequest'];
export type PatchedAgentChangeRequest = components['schemas']['PatchedAgentChangeRequest'];
export type PatchedApiKeyChangeRequest = components['schemas']['PatchedApiKeyChangeRequest'];
export type PatchedBatchTermsRequest = components['schemas']['PatchedBatchTermsRequest'];
export type PatchedCapRequest = components['schemas']['PatchedCapRequest'];
export type PatchedCaseRequest = components['schemas']['PatchedCaseRequest'];
export type PatchedConnectionTokensRequest = components['schemas']['PatchedConnectionTokensRequest'];
export type PatchedCredentialRequest = components['schemas']['PatchedCredentialRequest'];
export type PatchedEvalSetRequest = components['schemas']['PatchedEvalSetRequest'];
export type PatchedGrantTermsRequest = components['schemas']['PatchedGrantTermsRequest'];
export type PatchedIdentityProviderChangeRequest = components['schemas']['PatchedIdentityProviderChangeRequest'];
export type PatchedMemberChangeRequest = components['schemas']['PatchedMemberChangeRequest'];
export type PatchedMemoryChangeRequest = components['schemas']['PatchedMemoryChangeRequest'];
export type PatchedModelProviderRequest = components['schemas']['PatchedModelProviderRequest'];
export type PatchedOAuthAppRequest = components['schemas']['PatchedOAuthAppRequest'];
export type PatchedOperatorProviderRequest = components['schemas']['PatchedOperatorProviderRequest'];
export type PatchedOperatorTenantChangeRequest = components['schemas']['PatchedOperatorTenantChangeRequest'];
export type PatchedOwnSettingsRequest = components['schemas']['PatchedOwnSettingsRequest'];
export type PatchedPlainRuleRequest = components['schemas']['PatchedPlainRuleRequest'];
export type PatchedPolicyRequest = components['schemas']['PatchedPolicyRequest'];
export type PatchedPromptRequest = components['schemas']['PatchedPromptRequest'];
export type PatchedRolloutChangeRequest = components['schemas']['PatchedRolloutChangeRequest'];
export type PatchedRubricRequest = components['schemas']['PatchedRubricRequest'];
export type PatchedScheduleRequest = components['schemas']['PatchedScheduleRequest'];
export type PatchedTemplateRequest = components['schemas']['PatchedTemplateRequest'];
export type PatchedTenantRequest = components['schemas']['PatchedTenantRequest'];
export type PatchedToolRequest = components['schemas']['PatchedToolRequest'];
export type PatchedToolSourceRequest = components['schemas']['PatchedToolSourceRequest'];
export type PatchedTriggerRequest = components['schemas']['PatchedTriggerRequest'];
export type PatchedWebhookChangeRequest = components['schemas']['PatchedWebhookChangeRequest'];
export type PatchedWorkspaceRequest = components['schemas']['PatchedWorkspaceRequest'];
export type PauseRequest = components['schemas']['PauseRequest'];
export type Pending = components['schemas']['Pending'];
export type Phase = components['schemas']['Phase'];
export type Phases = components['schemas']['Phases'];
export type Placement = components['schemas']['Placement'];
export type PlacementRequest = components['schemas']['PlacementRequest'];
export type PlainRule = components['schemas']['PlainRule'];
export type PlainRuleRequest = components['schemas']['PlainRuleRequest'];
export type Plan = components['schemas']['Plan'];
export type Planner = components['schemas']['Planner'];
export type PlannerRequest = components['schemas']['PlannerRequest'];
export type Policy = components['schemas']['Policy'];
export type PolicyRequest = components['schemas']['PolicyRequest'];
export type PolicyTerms = components['schemas']['PolicyTerms'];
export type Preview = components['schemas']['Preview'];
export type PreviewRequest = components['schemas']['PreviewRequest'];
export type Price = components['schemas']['Price'];
export type PriceRequest = components['schemas']['PriceRequest'];
export type PromoteRequest = components['schemas']['PromoteRequest'];
export type Prompt = components['schemas']['Prompt'];
export type PromptRequest = components['schemas']['PromptRequest'];
export type ProposalRequest = components['schemas']['ProposalRequest'];
export type ProviderTestRequest = components['schemas']['ProviderTestRequest'];
export type Provisioning = components['schemas']['Provisioning'];
export type ProvisioningRequest = components['schemas']['ProvisioningRequest'];
export type ReasonRequest = components['schemas']['ReasonRequest'];
export type Receipt = components['schemas']['Receipt'];
export type Received = components['schemas']['Received'];
export type Reconcile = components['schemas']['Reconcile'];
export type ReconcileRequest = components['schemas']['ReconcileRequest'];
export type RejectRequest = components['schemas']['RejectRequest'];
export type Remainder = components['schemas']['Remainder'];
export type Repeat = components['schemas']['Repeat'];
export type ReplyRequest = components['schemas']['ReplyRequest'];
export type ReplyToCustomerRequest = components['schemas']['ReplyToCustomerRequest'];
export type Report = components['schemas']['Report'];
export type ReportRequest = components['schemas']['ReportRequest'];
export type ResolveCallRequest = components['schemas']['ResolveCallRequest'];
export type RestoreRequest = components['schemas']['RestoreRequest'];
export type ResultFile = components['schemas']['ResultFile'];
export type ResumeRunRequest = components['schemas']['ResumeRunRequest'];
export type Reversal = components['schemas']['Reversal'];
export type Reviewers = components['schemas']['Reviewers'];
export type ReviewersAsked = components['schemas']['ReviewersAsked'];
export type ReviewersRequest = components['schemas']['ReviewersRequest'];
export type RoleMapping = components['schemas']['RoleMapping'];
export type RoleMappingRequest = components['schemas']['RoleMappingRequest'];
export type RollBackRequest = components['schemas']['RollBackRequest'];
export type RollbackRequest = components['schemas']['RollbackRequest'];
export type Rollout = components['schemas']['Rollout'];
export type Rotated = components['schemas']['Rotated'];
export type RotationRequest = components['schemas']['RotationRequest'];
export type Rubric = components['schemas']['Rubric'];
export type RubricRequest = components['schemas']['RubricRequest'];
export type Rule = components['schemas']['Rule'];
export type RuleArgument = components['schemas']['RuleArgument'];
export type RuleDraftRequest = components['schemas']['RuleDraftRequest'];
export type RuleOptions = components['schemas']['RuleOptions'];
export type RulePart = components['schemas']['RulePart'];
export type RulePartRequest = components['schemas']['RulePartRequest'];
export type RuleTrial = components['schemas']['RuleTrial'];
export type Run = components['schemas']['Run'];
export type RunLimitsRequest = components['schemas']['RunLimitsRequest'];
export type RunUsage = components['schemas']['RunUsage'];
export type Sample = components['schemas']['Sample'];
export type Schedule = components['schemas']['Schedule'];
export type ScheduleLimits = components['schemas']['ScheduleLimits'];
export type ScheduleLimitsRequest = components['schemas']['ScheduleLimitsRequest'];
export type ScheduleRequest = components['schemas']['ScheduleRequest'];
export type SchemeAuth = components['schemas']['SchemeAuth'];
export type SchemeAuthRequest = components['schemas']['SchemeAuthRequest'];
export type ScriptedDecision = components['schemas']['ScriptedDecision'];
export type ScriptedDecisionRequest = components['schemas']['ScriptedDecisionRequest'];
export type Seal = components['schemas']['Seal'];
export type Selection = components['schemas']['Selection'];
export type SelectionRequest = components['schemas']['SelectionRequest'];
export type Sent = components['schemas']['Sent'];
export type Sequence = components['schemas']['Sequence'];
export type SideEffects = components['schemas']['SideEffects'];
export type SideEffectsRequest = components['schemas']['SideEffectsRequest'];
export type Skipped = components['schemas']['Skipped'];
export type SkippedRequest = components['schemas']['SkippedRequest'];
export type SlackAnswer = components['schemas']['SlackAnswer'];
export type SlackCode = components['schemas']['SlackCode'];
export type SlackLink = components['schemas']['SlackLink'];
export type SpendingCeiling = components['schemas']['SpendingCeiling'];
export type SpendingCeilingRequest = components['schemas']['SpendingCeilingRequest'];
export type Stage = components['schemas']['Stage'];
export type StageRequest = components['schemas']['StageRequest'];
export type StartRunRequest = components['schemas']['StartRunRequest'];
export type StatedResult = components['schemas']['StatedResult'];
export type StatedResultRequest = components['schemas']['StatedResultRequest'];
export type StreamToken = components['schemas']['StreamToken'];
export type Suggestion = components['schemas']['Suggestion'];
export type SyncRequest = components['schemas']['SyncRequest'];
export type Task = components['schemas']['Task'];
export type Template = components['schemas']['Template'];
export type TemplateRequest = components['schemas']['TemplateRequest'];
export type TemplateRollout = components['schemas']['TemplateRollout'];
export type TemplateRolloutCounts = components['schemas']['TemplateRolloutCounts'];
export type TemplateUpgrade = components['schemas']['TemplateUpgrade'];
export type TemplateVersion = components['schemas']['TemplateVersion'];
export type Tenant = components['schemas']['Tenant'];
export type TenantLoad = components['schemas']['TenantLoad'];
export type TenantTemplateRequest = components['schemas']['TenantTemplateRequest'];
export type TestedModelProvider = components['schemas']['TestedModelProvider'];
export type TestedOperatorProvider = components['schemas']['TestedOperatorProvider'];
export type Tiers = components['schemas']['Tiers'];
export type TiersRequest = components['schemas']['TiersRequest'];
export type Tool = components['schemas']['Tool'];
export type ToolAccess = components['schemas']['ToolAccess'];
export type ToolCall = components['schemas']['ToolCall'];
export type ToolRequest = components['schemas']['ToolRequest'];
export type ToolSource = components['schemas']['ToolSource'];
export type ToolSourceRequest = components['schemas']['ToolSourceRequest'];
export type ToolVersion = components['schemas']['ToolVersion'];
export type Topic = components['schemas']['Topic'];
export type TotpOffer = components['schemas']['TotpOffer'];
export type Trial = components['schemas']['Trial'];
export type Tried = components['schemas']['Tried'];
export type Trigger = components['schemas']['Trigger'];
export type TriggerEvent = components['schemas']['TriggerEvent'];
export type TriggerEventWithBody = components['schemas']['TriggerEventWithBody'];
export type TriggerReceipt = components['schemas']['TriggerReceipt'];
export type TriggerRequest = components['schemas']['TriggerRequest'];
export type TroubledTool = components['schemas']['TroubledTool'];
export type TryRequest = components['schemas']['TryRequest'];
export type Turn = components['schemas']['Turn'];
export type UnaskedWrite = components['schemas']['UnaskedWrite'];
export type UndoPlan = components['schemas']['UndoPlan'];
export type UnusedGrant = components['schemas']['UnusedGrant'];
export type UsageRow = components['schemas']['UsageRow'];
export type Verdict = components['schemas']['Verdict'];
export type Verifier = components['schemas']['Verifier'];
export type VerifierRequest = components['schemas']['VerifierRequest'];
export type Verify = components['schemas']['Verify'];
export type VerifyRequest = components['schemas']['VerifyRequest'];
export type VersionChanges = components['schemas']['VersionChanges'];
export type VersionFigures = components['schemas']['VersionFigures'];
export type WaitingOn = components['schemas']['WaitingOn'];
export type WarnedAgent = components['schemas']['WarnedAgent'];
export type Webhook = components['schemas']['Webhook'];
export type WebhookCreationRequest = components['schemas']['WebhookCreationRequest'];
export type Workspace = components['schemas']['Workspace'];
export type WorkspaceGrant = components['schemas']['WorkspaceGrant'];
export type WorkspaceRequest = components['schemas']['WorkspaceRequest'];
export type EventEnvelope = components['schemas']['EventEnvelope'];
export type RunCreatedData = components['schemas']['RunCreatedData'];
export type RunCreatedEvent = components['schemas']['RunCreatedEvent'];
export type RunStartedData = components['schemas']['RunStartedData'];
export type RunStartedEvent = components['schemas']['RunStartedEvent'];
export type RunContinuedData = components['schemas']['RunContinuedData'];
export type RunContinuedEvent = components['schemas']['RunContinuedEvent'];
export type RunRecoveredData = components['schemas']['RunRecoveredData'];
export type RunRecoveredEvent = components['schemas']['RunRecoveredEvent'];
export type RunRemindedData = components['schemas']['RunRemindedData'];
export type RunRemindedEvent = components['schemas']['RunRemindedEvent'];
export type RunWaitingForApprovalData = components['schemas']['RunWaitingForApprovalData'];
export type RunWaitingForApprovalEvent = components['schemas']['RunWaitingForApprovalEvent'];
export type RunWaitingForInputData = components['schemas']['RunWaitingForInputData'];
export type RunWaitingForInputEvent = components['schemas']['RunWaitingForInputEvent'];
export type RunWaitingForConnectionData = components['schemas']['RunWaitingForConnectionData'];
export type RunWaitingForConnectionEvent = components['schemas']['RunWaitingForConnectionEvent'];
export type RunPausedData = components['schemas']['RunPausedData'];
export type RunPausedEvent = components['schemas']['RunPausedEvent'];
export type RunNeedsHumanData = components['schemas']['RunNeedsHumanData'];
export type RunNeedsHumanEvent = components['schemas']['RunNeedsHumanEvent'];
export type RunResumedData = components['schemas']['RunResumedData'];
export type RunResumedEvent = components['schemas']['RunResumedEvent'];
export type RunCompletedData = components['schemas']['RunCompletedData'];
export type RunCompletedEvent = components['schemas']['RunCompletedEvent'];
export type RunFailedData = components['schemas']['RunFailedData'];
export type RunFailedEvent = components['schemas']['RunFailedEvent'];
export type RunCancelledData = components['schemas']['RunCancelledData'];
export type RunCancelledEvent = components['schemas']['RunCancelledEvent'];
export type RunForkedData = components['schemas']['RunForkedData'];
export type RunForkedEvent = components['schemas']['RunForkedEvent'];
export type RunJoinedData = components['schemas']['RunJoinedData'];
export type RunJoinedEvent = components['schemas']['RunJoinedEvent'];
export type RunErasedData = components['schemas']['RunErasedData'];
export type RunErasedEvent = components['schemas']['RunErasedEvent'];
export type MessageReceivedData = components['schemas']['MessageReceivedData'];
export type MessageReceivedEvent = components['schemas']['MessageReceivedEvent'];
export type MessageDeliveredData = components['schemas']['MessageDeliveredData'];
export type MessageDeliveredEvent = components['schemas']['MessageDeliveredEvent'];
export type ConversationTakenOverData = components['schemas']['ConversationTakenOverData'];
export type ConversationTakenOverEvent = components['schemas']['ConversationTakenOverEvent'];
export type ConversationRepliedData = components['schemas']['ConversationRepliedData'];
export type ConversationRepliedEvent = components['schemas']['ConversationRepliedEvent'];
export type ConversationNotedData = components['schemas']['ConversationNotedData'];
export type ConversationNotedEvent = components['schemas']['ConversationNotedEvent'];
export type ConversationHandedBackData = components['schemas']['ConversationHandedBackData'];
export type ConversationHandedBackEvent = components['schemas']['ConversationHandedBackEvent'];
export type ConversationClosedData = components['schemas']['ConversationClosedData'];
export type ConversationClosedEvent = components['schemas']['ConversationClosedEvent'];
export type ConversationAnsweredData = components['schemas']['ConversationAnsweredData'];
export type ConversationAnsweredEvent = components['schemas']['ConversationAnsweredEvent'];
export type InboxClaimedData = components['schemas']['InboxClaimedData'];
export type InboxClaimedEvent = components['schemas']['InboxClaimedEvent'];
export type InboxReleasedData = components['schemas']['InboxReleasedData'];
export type InboxReleasedEvent = components['schemas']['InboxReleasedEvent'];
export type QuestionExpiredData = components['schemas']['QuestionExpiredData'];
export type QuestionExpiredEvent = components['schemas']['QuestionExpiredEvent'];
export type QuestionAskedOfScriptData = components['schemas']['QuestionAskedOfScriptData'];
export type QuestionAskedOfScriptEvent = components['schemas']['QuestionAskedOfScriptEvent'];
export type ProviderSwitchedData = components['schemas']['ProviderSwitchedData'];
export type ProviderSwitchedEvent = components['schemas']['ProviderSwitchedEvent'];
export type SegmentStartedData = components['schemas']['SegmentStartedData'];
export type SegmentStartedEvent = components['schemas']['SegmentStartedEvent'];
export type PlanUpdatedData = components['schemas']['PlanUpdatedData'];
export type PlanUpdatedEvent = components['schemas']['PlanUpdatedEvent'];
export type StageEnteredData = components['schemas']['StageEnteredData'];
export type StageEnteredEvent = components['schemas']['StageEnteredEvent'];
export type PhaseEnteredData = components['schemas']['PhaseEnteredData'];
export type PhaseEnteredEvent = components['schemas']['PhaseEnteredEvent'];
export type ContractSettledData = components['schemas']['ContractSettledData'];
export type ContractSettledEvent = components['schemas']['ContractSettledEvent'];
export type EvaluationCompletedData = components['schemas']['EvaluationCompletedData'];
export type EvaluationCompletedEvent = components['schemas']['EvaluationCompletedEvent'];
export type EvaluationOverruledData = components['schemas']['EvaluationOverruledData'];
export type EvaluationOverruledEvent = components['schemas']['EvaluationOverruledEvent'];
export type StreamTokenIssuedData = components['schemas']['StreamTokenIssuedData'];
export type StreamTokenIssuedEvent = components['schemas']['StreamTokenIssuedEvent'];
export type ModelRepliedData = components['schemas']['ModelRepliedData'];
export type ModelRepliedEvent = components['schemas']['ModelRepliedEvent'];
export type ModelRepliedMeanwhileData = components['schemas']['ModelRepliedMeanwhileData'];
export type ModelRepliedMeanwhileEvent = components['schemas']['ModelRepliedMeanwhileEvent'];
export type ModelFailedData = components['schemas']['ModelFailedData'];
export type ModelFailedEvent = components['schemas']['ModelFailedEvent'];
export type ModelDiscardedData = components['schemas']['ModelDiscardedData'];
export type ModelDiscardedEvent = components['schemas']['ModelDiscardedEvent'];
export type ModelLostData = components['schemas']['ModelLostData'];
export type ModelLostEvent = components['schemas']['ModelLostEvent'];
export type ToolCallRequestedData = components['schemas']['ToolCallRequestedData'];
export type ToolCallRequestedEvent = components['schemas']['ToolCallRequestedEvent'];
export type ToolCallEditedData = components['schemas']['ToolCallEditedData'];
export type ToolCallEditedEvent = components['schemas']['ToolCallEditedEvent'];
export type ToolCallOfferedData = components['schemas']['ToolCallOfferedData'];
export type ToolCallOfferedEvent = components['schemas']['ToolCallOfferedEvent'];
export type ToolCallClaimedData = components['schemas']['ToolCallClaimedData'];
export type ToolCallClaimedEvent = components['schemas']['ToolCallClaimedEvent'];
export type ToolCallDeferredData = components['schemas']['ToolCallDeferredData'];
export type ToolCallDeferredEvent = components['schemas']['ToolCallDeferredEvent'];
export type ToolCallReportedData = components['schemas']['ToolCallReportedData'];
export type ToolCallReportedEvent = components['schemas']['ToolCallReportedEvent'];
export type ToolCallWaitingForConnectionData = components['schemas']['ToolCallWaitingForConnectionData'];
export type ToolCallWaitingForConnectionEvent = components['schemas']['ToolCallWaitingForConnectionEvent'];
export type ToolCallStartedData = components['schemas']['ToolCallStartedData'];
export type ToolCallStartedEvent = components['schemas']['ToolCallStartedEvent'];
export type ToolCallPostponedData = components['schemas']['ToolCallPostponedData'];
export type ToolCallPostponedEvent = components['schemas']['ToolCallPostponedEvent'];
export type ToolCallSucceededData = components['schemas']['ToolCallSucceededData'];
export type ToolCallSucceededEvent = components['schemas']['ToolCallSucceededEvent'];
export type ToolCallFailedData = components['schemas']['ToolCallFailedData'];
export type ToolCallFailedEvent = components['schemas']['ToolCallFailedEvent'];
export type ToolCallOutcomeUnknownData = components['schemas']['ToolCallOutcomeUnknownData'];
export type ToolCallOutcomeUnknownEvent = components['schemas']['ToolCallOutcomeUnknownEvent'];
export type ToolCallDeniedData = components['schemas']['ToolCallDeniedData'];
export type ToolCallDeniedEvent = components['schemas']['ToolCallDeniedEvent'];
export type ToolCallProposedData = components['schemas']['ToolCallProposedData'];
export type ToolCallProposedEvent = components['schemas']['ToolCallProposedEvent'];
export type ToolCallRejectedData = components['schemas']['ToolCallRejectedData'];
export type ToolCallRejectedEvent = components['schemas']['ToolCallRejectedEvent'];
export type ToolCallExpiredData = components['schemas']['ToolCallExpiredData'];
export type ToolCallExpiredEvent = components['schemas']['ToolCallExpiredEvent'];
export type ToolCallSupersededData = components['schemas']['ToolCallSupersededData'];
export type ToolCallSupersededEvent = components['schemas']['ToolCallSupersededEvent'];
export type ToolCallCancelledData = components['schemas']['ToolCallCancelledData'];
export type ToolCallCancelledEvent = components['schemas']['ToolCallCancelledEvent'];
export type ToolCallAnsweredLateData = components['schemas']['ToolCallAnsweredLateData'];
export type ToolCallAnsweredLateEvent = components['schemas']['ToolCallAnsweredLateEvent'];
export type ToolCallConflictedData = components['schemas']['ToolCallConflictedData'];
export type ToolCallConflictedEvent = components['schemas']['ToolCallConflictedEvent'];
export type ToolCallHandledData = components['schemas']['ToolCallHandledData'];
export type ToolCallHandledEvent = components['schemas']['ToolCallHandledEvent'];
export type ToolCallUndoneData = components['schemas']['ToolCallUndoneData'];
export type ToolCallUndoneEvent = components['schemas']['ToolCallUndoneEvent'];
export type ToolCallRedactedData = components['schemas']['ToolCallRedactedData'];
export type ToolCallRedactedEvent = components['schemas']['ToolCallRedactedEvent'];
export type ToolCallDecidedByScriptData = components['schemas']['ToolCallDecidedByScriptData'];
export type ToolCallDecidedByScriptEvent = components['schemas']['ToolCallDecidedByScriptEvent'];
export type PreviewRequestedData = components['schemas']['PreviewRequestedData'];
export type PreviewRequestedEvent = components['schemas']['PreviewRequestedEvent'];
export type PreviewStartedData = components['schemas']['PreviewStartedData'];
export type PreviewStartedEvent = components['schemas']['PreviewStartedEvent'];
export type PreviewPostponedData = components['schemas']['PreviewPostponedData'];
export type PreviewPostponedEvent = components['schemas']['PreviewPostponedEvent'];
export type PreviewOfferedData = components['schemas']['PreviewOfferedData'];
export type PreviewOfferedEvent = components['schemas']['PreviewOfferedEvent'];
export type PreviewAnsweredLateData = components['schemas']['PreviewAnsweredLateData'];
export type PreviewAnsweredLateEvent = components['schemas']['PreviewAnsweredLateEvent'];
export type PreviewSucceededData = components['schemas']['PreviewSucceededData'];
export type PreviewSucceededEvent = components['schemas']['PreviewSucceededEvent'];
export type PreviewFailedData = components['schemas']['PreviewFailedData'];
export type PreviewFailedEvent = components['schemas']['PreviewFailedEvent'];
export type PreviewCancelledData = components['schemas']['PreviewCancelledData'];
export type PreviewCancelledEvent = components['schemas']['PreviewCancelledEvent'];
export type ReconcileRequestedData = components['schemas']['ReconcileRequestedData'];
export type ReconcileRequestedEvent = components['schemas']['ReconcileRequestedEvent'];
export type ReconcileStartedData = components['schemas']['ReconcileStartedData'];
export type ReconcileStartedEvent = components['schemas']['ReconcileStartedEvent'];
export type ReconcilePostponedData = components['schemas']['ReconcilePostponedData'];
export type ReconcilePostponedEvent = components['schemas']['ReconcilePostponedEvent'];
export type ReconcileOfferedData = components['schemas']['ReconcileOfferedData'];
export type ReconcileOfferedEvent = components['schemas']['ReconcileOfferedEvent'];
export type ReconcileAnsweredLateData = components['schemas']['ReconcileAnsweredLateData'];
export type ReconcileAnsweredLateEvent = components['schemas']['ReconcileAnsweredLateEvent'];
export type ReconcileSucceededData = components['schemas']['ReconcileSucceededData'];
export type ReconcileSucceededEvent = components['schemas']['ReconcileSucceededEvent'];
export type ReconcileFailedData = components['schemas']['ReconcileFailedData'];
export type ReconcileFailedEvent = components['schemas']['ReconcileFailedEvent'];
export type ReconcileCancelledData = components['schemas']['ReconcileCancelledData'];
export type ReconcileCancelledEvent = components['schemas']['ReconcileCancelledEvent'];
export type ApprovalRequestedData = components['schemas']['ApprovalRequestedData'];
export type ApprovalRequestedEvent = components['schemas']['ApprovalRequestedEvent'];
export type ApprovalVotedData = components['schemas']['ApprovalVotedData'];
export type ApprovalVotedEvent = components['schemas']['ApprovalVotedEvent'];
export type ApprovalVoteWithdrawnData = components['schemas']['ApprovalVoteWithdrawnData'];
export type ApprovalVoteWithdrawnEvent = components['schemas']['ApprovalVoteWithdrawnEvent'];
export type ApprovalClaimedData = components['schemas']['ApprovalClaimedData'];
export type ApprovalClaimedEvent = components['schemas']['ApprovalClaimedEvent'];
export type ApprovalReleasedData = components['schemas']['ApprovalReleasedData'];
export type ApprovalReleasedEvent = components['schemas']['ApprovalReleasedEvent'];
export type ApprovalEscalatedData = components['schemas']['ApprovalEscalatedData'];
export type ApprovalEscalatedEvent = components['schemas']['ApprovalEscalatedEvent'];
export type ApprovalReassignedData = components['schemas']['ApprovalReassignedData'];
export type ApprovalReassignedEvent = components['schemas']['ApprovalReassignedEvent'];
export type ApprovalApprovedData = components['schemas']['ApprovalApprovedData'];
export type ApprovalApprovedEvent = components['schemas']['ApprovalApprovedEvent'];
export type ApprovalRejectedData = components['schemas']['ApprovalRejectedData'];
export type ApprovalRejectedEvent = components['schemas']['ApprovalRejectedEvent'];
export type ApprovalExpiredData = components['schemas']['ApprovalExpiredData'];
export type ApprovalExpiredEvent = components['schemas']['ApprovalExpiredEvent'];
export type ApprovalCancelledData = components['schemas']['ApprovalCancelledData'];
export type ApprovalCancelledEvent = components['schemas']['ApprovalCancelledEvent'];
export type ApprovalSupersededData = components['schemas']['ApprovalSupersededData'];
export type ApprovalSupersededEvent = components['schemas']['ApprovalSupersededEvent'];
export type ApprovalNotDoneData = components['schemas']['ApprovalNotDoneData'];
export type ApprovalNotDoneEvent = components['schemas']['ApprovalNotDoneEvent'];
export type ApprovalAcknowledgedData = components['schemas']['ApprovalAcknowledgedData'];
export type ApprovalAcknowledgedEvent = components['schemas']['ApprovalAcknowledgedEvent'];
export type AgentDraftedData = components['schemas']['AgentDraftedData'];
export type AgentDraftedEvent = components['schemas']['AgentDraftedEvent'];
export type AgentPromotedData = components['schemas']['AgentPromotedData'];
export type AgentPromotedEvent = components['schemas']['AgentPromotedEvent'];
export type AgentRolledBackData = components['schemas']['AgentRolledBackData'];
export type AgentRolledBackEvent = components['schemas']['AgentRolledBackEvent'];
export type AgentPausedData = components['schemas']['AgentPausedData'];
export type AgentPausedEvent = components['schemas']['AgentPausedEvent'];
export type AgentResumedData = components['schemas']['AgentResumedData'];
export type AgentResumedEvent = components['schemas']['AgentResumedEvent'];
export type ToolPausedData = components['schemas']['ToolPausedData'];
export type ToolPausedEvent = components['schemas']['ToolPausedEvent'];
export type ToolResumedData = components['schemas']['ToolResumedData'];
export type ToolResumedEvent = components['schemas']['ToolResumedEvent'];
export type ToolWithdrawnData = components['schemas']['ToolWithdrawnData'];
export type ToolWithdrawnEvent = components['schemas']['ToolWithdrawnEvent'];
export type ToolRestedData = components['schemas']['ToolRestedData'];
export type ToolRestedEvent = components['schemas']['ToolRestedEvent'];
export type ToolRecoveredData = components['schemas']['ToolRecoveredData'];
export type ToolRecoveredEvent = components['schemas']['ToolRecoveredEvent'];
export type ToolTriedData = components['schemas']['ToolTriedData'];
export type ToolTriedEvent = components['schemas']['ToolTriedEvent'];
export type ToolAcceptedData = components['schemas']['ToolAcceptedData'];
export type ToolAcceptedEvent = components['schemas']['ToolAcceptedEvent'];
export type ToolSourceSyncedData = components['schemas']['ToolSourceSyncedData'];
export type ToolSourceSyncedEvent = components['schemas']['ToolSourceSyncedEvent'];
export type ModelProviderTestedData = components['schemas']['ModelProviderTestedData'];
export type ModelProviderTestedEvent = components['schemas']['ModelProviderTestedEvent'];
export type EvalCaseCreatedData = components['schemas']['EvalCaseCreatedData'];
export type EvalCaseCreatedEvent = components['schemas']['EvalCaseCreatedEvent'];
export type EvalCaseUpdatedData = components['schemas']['EvalCaseUpdatedData'];
export type EvalCaseUpdatedEvent = components['schemas']['EvalCaseUpdatedEvent'];
export type EvalCaseDeletedData = components['schemas']['EvalCaseDeletedData'];
export type EvalCaseDeletedEvent = components['schemas']['EvalCaseDeletedEvent'];
export type EvalRunCreatedData = components['schemas']['EvalRunCreatedData'];
export type EvalRunCreatedEvent = components['schemas']['EvalRunCreatedEvent'];
export type EvalRunCompletedData = components['schemas']['EvalRunCompletedData'];
export type EvalRunCompletedEvent = components['schemas']['EvalRunCompletedEvent'];
export type EvalRunCancelledData = components['schemas']['EvalRunCancelledData'];
export type EvalRunCancelledEvent = components['schemas']['EvalRunCancelledEvent'];
export type RolloutCreatedData = components['schemas']['RolloutCreatedData'];
export type RolloutCreatedEvent = components['schemas']['RolloutCreatedEvent'];
export type RolloutUpdatedData = components['schemas']['RolloutUpdatedData'];
export type RolloutUpdatedEvent = components['schemas']['RolloutUpdatedEvent'];
export type RolloutPromotedData = components['schemas']['RolloutPromotedData'];
export type RolloutPromotedEvent = components['schemas']['RolloutPromotedEvent'];
export type RolloutRolledBackData = components['schemas']['RolloutRolledBackData'];
export type RolloutRolledBackEvent = components['schemas']['RolloutRolledBackEvent'];
export type FileWrittenData = components['schemas']['FileWrittenData'];
export type FileWrittenEvent = components['schemas']['FileWrittenEvent'];
export type FileDeletedData = components['schemas']['FileDeletedData'];
export type FileDeletedEvent = components['schemas']['FileDeletedEvent'];
export type FileErasedData = components['schemas']['FileErasedData'];
export type FileErasedEvent = components['schemas']['FileErasedEvent'];
export type MemoryCreatedData = components['schemas']['MemoryCreatedData'];
export type MemoryCreatedEvent = components['schemas']['MemoryCreatedEvent'];
export type MemoryUpdatedData = components['schemas']['MemoryUpdatedData'];
export type MemoryUpdatedEvent = components['schemas']['MemoryUpdatedEvent'];
export type MemoryDeletedData = components['schemas']['MemoryDeletedData'];
export type MemoryDeletedEvent = components['schemas']['MemoryDeletedEvent'];
export type ScheduleFiredData = components['schemas']['ScheduleFiredData'];
export type ScheduleFiredEvent = components['schemas']['ScheduleFiredEvent'];
export type ScheduleSkippedData = components['schemas']['ScheduleSkippedData'];
export type ScheduleSkippedEvent = components['schemas']['ScheduleSkippedEvent'];
export type ScheduleFailedData = components['schemas']['ScheduleFailedData'];
export type ScheduleFailedEvent = components['schemas']['ScheduleFailedEvent'];
export type TriggerFiredData = components['schemas']['TriggerFiredData'];
export type TriggerFiredEvent = components['schemas']['TriggerFiredEvent'];
export type TriggerFailedData = components['schemas']['TriggerFailedData'];
export type TriggerFailedEvent = components['schemas']['TriggerFailedEvent'];
export type BatchPausedData = components['schemas']['BatchPausedData'];
export type BatchPausedEvent = components['schemas']['BatchPausedEvent'];
export type BatchResumedData = components['schemas']['BatchResumedData'];
export type BatchResumedEvent = components['schemas']['BatchResumedEvent'];
export type BatchRetriedData = components['schemas']['BatchRetriedData'];
export type BatchRetriedEvent = components['schemas']['BatchRetriedEvent'];
export type BatchCompletedData = components['schemas']['BatchCompletedData'];
export type BatchCompletedEvent = components['schemas']['BatchCompletedEvent'];
export type BatchCancelledData = components['schemas']['BatchCancelledData'];
export type BatchCancelledEvent = components['schemas']['BatchCancelledEvent'];
export type TenantCreatedData = components['schemas']['TenantCreatedData'];
export type TenantCreatedEvent = components['schemas']['TenantCreatedEvent'];
export type TenantUpdatedData = components['schemas']['TenantUpdatedData'];
export type TenantUpdatedEvent = components['schemas']['TenantUpdatedEvent'];
export type TenantPausedData = components['schemas']['TenantPausedData'];
export type TenantPausedEvent = components['schemas']['TenantPausedEvent'];
export type TenantResumedData = components['schemas']['TenantResumedData'];
export type TenantResumedEvent = components['schemas']['TenantResumedEvent'];
export type TenantHeldData = components['schemas']['TenantHeldData'];
export type TenantHeldEvent = components['schemas']['TenantHeldEvent'];
export type TenantReleasedData = components['schemas']['TenantReleasedData'];
export type TenantReleasedEvent = components['schemas']['TenantReleasedEvent'];
export type TenantSuspendedData = components['schemas']['TenantSuspendedData'];
export type TenantSuspendedEvent = components['schemas']['TenantSuspendedEvent'];
export type TenantUnsuspendedData = components['schemas']['TenantUnsuspendedData'];
export type TenantUnsuspendedEvent = components['schemas']['TenantUnsuspendedEvent'];
export type TenantAdminInvitedData = components['schemas']['TenantAdminInvitedData'];
export type TenantAdminInvitedEvent = components['schemas']['TenantAdminInvitedEvent'];
export type TemplateOfferedData = components['schemas']['TemplateOfferedData'];
export type TemplateOfferedEvent = components['schemas']['TemplateOfferedEvent'];
export type TemplateFollowedData = components['schemas']['TemplateFollowedData'];
export type TemplateFollowedEvent = components['schemas']['TemplateFollowedEvent'];
export type TemplateStoppedData = components['schemas']['TemplateStoppedData'];
export type TemplateStoppedEvent = components['schemas']['TemplateStoppedEvent'];
export type TemplateDetachedData = components['schemas']['TemplateDetachedData'];
export type TemplateDetachedEvent = components['schemas']['TemplateDetachedEvent'];
export type TemplateAppliedData = components['schemas']['TemplateAppliedData'];
export type TemplateAppliedEvent = components['schemas']['TemplateAppliedEvent'];
export type TemplateFailedData = components['schemas']['TemplateFailedData'];
export type TemplateFailedEvent = components['schemas']['TemplateFailedEvent'];
export type TenantExportedData = components['schemas']['TenantExportedData'];
export type TenantExportedEvent = components['schemas']['TenantExportedEvent'];
export type LegalHoldPlacedData = components['schemas']['LegalHoldPlacedData'];
export type LegalHoldPlacedEvent = components['schemas']['LegalHoldPlacedEvent'];
export type LegalHoldLiftedData = components['schemas']['LegalHoldLiftedData'];
export type LegalHoldLiftedEvent = components['schemas']['LegalHoldLiftedEvent'];
export type MemberInvitedData = components['schemas']['MemberInvitedData'];
export type MemberInvitedEvent = components['schemas']['MemberInvitedEvent'];
export type MemberJoinedData = components['schemas']['MemberJoinedData'];
export type MemberJoinedEvent = components['schemas']['MemberJoinedEvent'];
export type MemberPasswordSetData = components['schemas']['MemberPasswordSetData'];
export type MemberPasswordSetEvent = components['schemas']['MemberPasswordSetEvent'];
export type MemberTotpEnabledData = components['schemas']['MemberTotpEnabledData'];
export type MemberTotpEnabledEvent = components['schemas']['MemberTotpEnabledEvent'];
export type MemberTotpRemovedData = components['schemas']['MemberTotpRemovedData'];
export type MemberTotpRemovedEvent = components['schemas']['MemberTotpRemovedEvent'];
export type MemberSlackLinkedData = components['schemas']['MemberSlackLinkedData'];
export type MemberSlackLinkedEvent = components['schemas']['MemberSlackLinkedEvent'];
export type MemberRecoveryCodesCreatedData = components['schemas']['MemberRecoveryCodesCreatedData'];
export type MemberRecoveryCodesCreatedEvent = components['schemas']['MemberRecoveryCodesCreatedEvent'];
export type MemberRecoveryCodeUsedData = components['schemas']['MemberRecoveryCodeUsedData'];
export type MemberRecoveryCodeUsedEvent = components['schemas']['MemberRecoveryCodeUsedEvent'];
export type SessionStartedData = components['schemas']['SessionStartedData'];
export type SessionStartedEvent = components['schemas']['SessionStartedEvent'];
export type SessionEndedData = components['schemas']['SessionEndedData'];
export type SessionEndedEvent = components['schemas']['SessionEndedEvent'];
export type SessionRefusedData = components['schemas']['SessionRefusedData'];
export type SessionRefusedEvent = components['schemas']['SessionRefusedEvent'];
export type DeliveryRepeatedData = components['schemas']['DeliveryRepeatedData'];
export type DeliveryRepeatedEvent = components['schemas']['DeliveryRepeatedEvent'];
export type CredentialReplacedData = components['schemas']['CredentialReplacedData'];
export type CredentialReplacedEvent = components['schemas']['CredentialReplacedEvent'];
export type WebhookReplacedData = components['schemas']['WebhookReplacedData'];
export type WebhookReplacedEvent = components['schemas']['WebhookReplacedEvent'];
export type WebhookSecretRotatedData = components['schemas']['WebhookSecretRotatedData'];
export type WebhookSecretRotatedEvent = components['schemas']['WebhookSecretRotatedEvent'];
export type TenantSecretRotatedData = components['schemas']['TenantSecretRotatedData'];
export type TenantSecretRotatedEvent = components['schemas']['TenantSecretRotatedEvent'];
export type TenantReencryptedData = components['schemas']['TenantReencryptedData'];
export type TenantReencryptedEvent = components['schemas']['TenantReencryptedEvent'];
export type CredentialReencryptedData = components['schemas']['CredentialReencryptedData'];
export type CredentialReencryptedEvent = components['schemas']['CredentialReencryptedEvent'];
export type WebhookReencryptedData = components['schemas']['WebhookReencryptedData'];
export type WebhookReencryptedEvent = components['schemas']['WebhookReencryptedEvent'];
export type AuthenticatorReencryptedData = components['schemas']['AuthenticatorReencryptedData'];
export type AuthenticatorReencryptedEvent = components['schemas']['AuthenticatorReencryptedEvent'];
export type AuditKeyReencryptedData = components['schemas']['AuditKeyReencryptedData'];
export type AuditKeyReencryptedEvent = components['schemas']['AuditKeyReencryptedEvent'];
export type ConnectionCreatedData = components['schemas']['ConnectionCreatedData'];
export type ConnectionCreatedEvent = components['schemas']['ConnectionCreatedEvent'];
export type ConnectionConnectedData = components['schemas']['ConnectionConnectedData'];
export type ConnectionConnectedEvent = components['schemas']['ConnectionConnectedEvent'];
export type ConnectionDeclinedData = components['schemas']['ConnectionDeclinedData'];
export type ConnectionDeclinedEvent = components['schemas']['ConnectionDeclinedEvent'];
export type ConnectionRefreshedData = components['schemas']['ConnectionRefreshedData'];
export type ConnectionRefreshedEvent = components['schemas']['ConnectionRefreshedEvent'];
export type ConnectionDisconnectedData = components['schemas']['ConnectionDisconnectedData'];
export type ConnectionDisconnectedEvent = components['schemas']['ConnectionDisconnectedEvent'];
export type ConnectionUsedData = components['schemas']['ConnectionUsedData'];
export type ConnectionUsedEvent = components['schemas']['ConnectionUsedEvent'];
export type ConnectionDeletedData = components['schemas']['ConnectionDeletedData'];
export type ConnectionDeletedEvent = components['schemas']['ConnectionDeletedEvent'];
export type ConnectionReencryptedData = components['schemas']['ConnectionReencryptedData'];
export type ConnectionReencryptedEvent = components['schemas']['ConnectionReencryptedEvent'];
export type AgentChangedData = components['schemas']['AgentChangedData'];
export type AgentChangedEvent = components['schemas']['AgentChangedEvent'];
export type ApiKeyChangedData = components['schemas']['ApiKeyChangedData'];
export type ApiKeyChangedEvent = components['schemas']['ApiKeyChangedEvent'];
export type BatchChangedData = components['schemas']['BatchChangedData'];
export type BatchChangedEvent = components['schemas']['BatchChangedEvent'];
export type CapChangedData = components['schemas']['CapChangedData'];
export type CapChangedEvent = components['schemas']['CapChangedEvent'];
export type CredentialChangedData = components['schemas']['CredentialChangedData'];
export type CredentialChangedEvent = components['schemas']['CredentialChangedEvent'];
export type EvalSetChangedData = components['schemas']['EvalSetChangedData'];
export type EvalSetChangedEvent = components['schemas']['EvalSetChangedEvent'];
export type GrantChangedData = components['schemas']['GrantChangedData'];
export type GrantChangedEvent = components['schemas']['GrantChangedEvent'];
export type IdentityProviderChangedData = components['schemas']['IdentityProviderChangedData'];
export type IdentityProviderChangedEvent = components['schemas']['IdentityProviderChangedEvent'];
export type MemberChangedData = components['schemas']['MemberChangedData'];
export type MemberChangedEvent = components['schemas']['MemberChangedEvent'];
export type ModelProviderChangedData = components['schemas']['ModelProviderChangedData'];
export type ModelProviderChangedEvent = components['schemas']['ModelProviderChangedEvent'];
export type OauthAppChangedData = components['schemas']['OauthAppChangedData'];
export type OauthAppChangedEvent = components['schemas']['OauthAppChangedEvent'];
export type PlainRuleChangedData = components['schemas']['PlainRuleChangedData'];
export type PlainRuleChangedEvent = components['schemas']['PlainRuleChangedEvent'];
export type PolicyChangedData = components['schemas']['PolicyChangedData'];
export type PolicyChangedEvent = components['schemas']['PolicyChangedEvent'];
export type PromptChangedData = components['schemas']['PromptChangedData'];
export type PromptChangedEvent = components['schemas']['PromptChangedEvent'];
export type RubricChangedData = components['schemas']['RubricChangedData'];
export type RubricChangedEvent = components['schemas']['RubricChangedEvent'];
export type ScheduleChangedData = components['schemas']['ScheduleChangedData'];
export type ScheduleChangedEvent = components['schemas']['ScheduleChangedEvent'];
export type ToolChangedData = components['schemas']['ToolChangedData'];
export type ToolChangedEvent = components['schemas']['ToolChangedEvent'];
export type ToolSourceChangedData = components['schemas']['ToolSourceChangedData'];
export type ToolSourceChangedEvent = components['schemas']['ToolSourceChangedEvent'];
export type TriggerChangedData = components['schemas']['TriggerChangedData'];
export type TriggerChangedEvent = components['schemas']['TriggerChangedEvent'];
export type WebhookChangedData = components['schemas']['WebhookChangedData'];
export type WebhookChangedEvent = components['schemas']['WebhookChangedEvent'];
export type WorkspaceChangedData = components['schemas']['WorkspaceChangedData'];
export type WorkspaceChangedEvent = components['schemas']['WorkspaceChangedEvent'];
export type WorkspaceGrantChangedData = components['schemas']['WorkspaceGrantChangedData'];
export type WorkspaceGrantChangedEvent = components['schemas']['WorkspaceGrantChangedEvent'];
export type TypedEvent = components['schemas']['TypedEvent'];
export type ModelDeltaData = components['schemas']['ModelDeltaData'];
export type ModelDeltaEvent = components['schemas']['ModelDeltaEvent'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;

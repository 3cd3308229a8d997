"""Routes that export and apply a manifest."""

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import yamltext
from retinue.core.actors import Role
from retinue.core.api.serializers import StrictSerializer
from retinue.core.api.views import ApiView
from retinue.core.errors import Forbidden
from retinue.manifest import applying, exporting
from retinue.platform.models import Tenant

YAML = "application/yaml"


class ApplyQuery(StrictSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="If true, report what would change but change nothing.")
    prune = serializers.BooleanField(
        default=False,
        help_text="If true, delete the resources that the file omits, in the sections that the file has. Pruning is "
        "refused if a resource that stays still uses a resource that would be deleted.",
    )


class ManifestChangeSerializer(StrictSerializer):
    section = serializers.CharField(help_text="The manifest section, such as `agents`.")
    name = serializers.CharField(help_text="The name of the resource.")
    change = serializers.CharField(help_text="What happens to the resource: `created`, `updated` or `deleted`.")
    diff = serializers.CharField(help_text="The differences between the stored resource and the file, as text.")


class KeptSerializer(StrictSerializer):
    section = serializers.CharField(help_text="The manifest section, such as `agents`.")
    name = serializers.CharField(help_text="The name of the resource.")
    key = serializers.CharField(help_text="The dotted path of the key that was kept, such as `limits.max_cost_usd`.")
    value = serializers.JSONField(help_text="The stored value that was kept.")


class AppliedSerializer(StrictSerializer):
    changes = ManifestChangeSerializer(
        many=True, help_text="The resources that were created, updated or deleted, or that would be in a dry run."
    )
    notes = serializers.ListField(
        child=serializers.CharField(),
        help_text="The agent changes that became drafts and are not live, each with the reason.",
    )
    kept = KeptSerializer(
        many=True, help_text="The restrictions that the file omits and that therefore keep their stored values."
    )
    warnings = serializers.ListField(
        child=serializers.CharField(),
        help_text="Problems that did not prevent applying the file, such as a policy whose group has no reviewers.",
    )


class ManifestView(ApiView[Tenant]):
    roles = {"retrieve": {Role.ADMIN, Role.AUDITOR}, "apply": {Role.ADMIN}}
    takes_bytes = ["apply"]

    @extend_schema(responses={(200, YAML): OpenApiTypes.OBJECT})
    def retrieve(self, request: Request) -> HttpResponse:
        """Export the tenant's configuration as a YAML manifest.

        The sections are `oauth_apps`, `rubrics`, `tools`, `agents`, `workspaces`, `rules`, `policies`, `caps`,
        `prompts`, `eval_sets` and `triggers`.

        A manifest omits members and their grants, API keys, webhooks, schedules, files, memories, captured eval
        cases, and tool sources with their tools, although agents can still name those tools.

        Credentials and model providers appear only by name. A manifest does contain whatever was typed into a tool's
        URL or fixed headers, and rubric examples, which may quote a run.
        """
        self._require_all_agents()
        self.query(StrictSerializer)
        return HttpResponse(yamltext.dumps(exporting.export()), content_type=f"{YAML}; charset=utf-8")

    @extend_schema(parameters=[ApplyQuery], request={YAML: OpenApiTypes.BINARY}, responses=AppliedSerializer)
    def apply(self, request: Request) -> Response:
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
        """
        self._require_all_agents()
        options = self.query(ApplyQuery)
        with self.outside_scope():
            self.wait_for_bulk_slot()
            sections = applying.read(self.sent_text)
        return Response(AppliedSerializer(applying.apply(sections, actor=self.actor, **options)).data)

    def _require_all_agents(self) -> None:
        if self.actor.agent_ids is not None:
            raise Forbidden("key_too_narrow", "A manifest covers every agent, and this API key is limited to some.")

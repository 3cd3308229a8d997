"""The kinds of resource in a manifest. Each kind is validated and saved by the serializer and services of its route."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.api.agents import AgentView
from retinue.agents.api.plain_rules import PlainRuleView
from retinue.agents.api.policies import CapView, PolicyView
from retinue.agents.api.rubrics import RubricView
from retinue.agents.plain_rules.services import list_written_ids
from retinue.connections.api import OAuthAppView
from retinue.core.api.serializers import StrictSerializer
from retinue.core.models import LIVE
from retinue.evals.api.sets import EvalSetView
from retinue.run_api.views.prompts import PromptView
from retinue.tools.api.tools import ToolRequestSerializer, ToolView
from retinue.triggers.api import TriggerView
from retinue.workspace.api.workspaces import WorkspaceView


@dataclass(frozen=True, eq=False)
class Kind:
    section: str
    view: Any
    condition: Q = Q()  # noqa: RUF009
    # Keys that are not fields of the resource itself, and are applied once every resource exists.
    children: tuple[str, ...] = ()
    # Fields through which resources can refer to each other in a cycle.
    links: tuple[str, ...] = ()
    # Keys that validation turns into other fields, and that are never stored or exported.
    shorthands: tuple[str, ...] = ()
    request_serializer: Any = None  # If the view's requests do not use its `serializer_class`.

    @property
    def model(self) -> Any:
        return self.view.queryset.model

    @property
    def serializer_class(self) -> type[StrictSerializer]:
        return self.request_serializer or self.view.serializer_class  # type: ignore[no-any-return]

    def find_rows(self) -> QuerySet[Any]:
        return self.model.objects.filter(LIVE, self.condition).order_by("name")  # type: ignore[no-any-return]

    @cached_property
    def columns(self) -> dict[str, str]:
        """Map each manifest key to the model attribute that holds its value."""
        fields = {name: field for name, field in self.serializer_class().fields.items() if not field.read_only}
        unstored = (*self.children, *self.shorthands)
        return {name: str(fields[name].source) for name in ("name", *fields) if name not in unstored}

    @cached_property
    def nested_defaults(self) -> dict[str, Any]:
        """Map the dotted path of each nested field, such as `reviewers.count`, to its default."""
        fields = self.serializer_class().fields
        sections = {key: field for key, field in fields.items() if isinstance(field, StrictSerializer)}
        return {f"{key}.{name}": field.default for key, one in sections.items() for name, field in one.fields.items()}

    def get_default(self, column: str) -> Any:
        field = self.model._meta.get_field(column)
        return field.to_python(field.get_default()) if field.has_default() else None


class KindThatRulesWrite(Kind):
    """Leaves out the policies or caps of a rule, because the manifest has the rule in their place."""

    def find_rows(self) -> QuerySet[Any]:
        return super().find_rows().exclude(pk__in=list_written_ids())


OAUTH_APPS = Kind("oauth_apps", OAuthAppView, shorthands=("disconnect_users",))
RULES = Kind("rules", PlainRuleView)
RUBRICS = Kind("rubrics", RubricView)
TOOLS = Kind(
    "tools",
    ToolView,
    Q(source=None, builtin__isnull=True),
    links=("preview", "reconcile", "undo", "fallback", "verifier"),
    shorthands=("arguments", "example"),
    request_serializer=ToolRequestSerializer,
)
AGENTS = Kind(
    "agents", AgentView, children=("tools", "without"), links=("planner", "evaluator", "oversees", "pinned_tools")
)
WORKSPACES = Kind("workspaces", WorkspaceView, Q(run_id=None), children=("grants",))
EVAL_SETS = Kind("eval_sets", EvalSetView, children=("cases",))
KINDS = [
    *(OAUTH_APPS, RUBRICS, TOOLS, AGENTS, WORKSPACES),
    *(RULES, KindThatRulesWrite("policies", PolicyView), KindThatRulesWrite("caps", CapView)),
    *(Kind("prompts", PromptView), EVAL_SETS),
    Kind("triggers", TriggerView),
]

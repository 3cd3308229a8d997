"""The kinds of thing in a manifest. Each is checked and changed by what its own route uses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from retinue.agents.api.agents import AgentView
from retinue.agents.api.policies import CapView, PolicyView
from retinue.agents.api.rubrics import RubricView
from retinue.core.api.serializers import StrictSerializer
from retinue.core.models import LIVE
from retinue.evals.api.sets import EvalSetView
from retinue.run_api.views.prompts import PromptView
from retinue.tools.api.tools import ToolView
from retinue.workspace.api.workspaces import WorkspaceView


@dataclass(frozen=True, eq=False)
class Kind:
    section: str
    view: Any
    belongs: Q = Q()  # noqa: RUF009
    # Keys that are not fields of the thing itself, and are applied once everything exists.
    children: tuple[str, ...] = ()
    # Fields through which things can refer to each other in a ring.
    links: tuple[str, ...] = ()

    @property
    def model(self) -> Any:
        return self.view.queryset.model

    @property
    def shape(self) -> type[StrictSerializer]:
        return self.view.serializer_class  # type: ignore[no-any-return]

    def rows(self) -> QuerySet[Any]:
        return self.model.objects.filter(LIVE, self.belongs).order_by("name")  # type: ignore[no-any-return]

    @cached_property
    def columns(self) -> dict[str, str]:
        """From each key to the attribute that holds it."""
        fields = {name: field for name, field in self.shape().fields.items() if not field.read_only}
        return {name: str(fields[name].source) for name in ("name", *fields) if name not in self.children}

    @cached_property
    def defaults_in_sections(self) -> dict[str, Any]:
        """By dotted path, such as `reviewers.count`."""
        sections = {key: field for key, field in self.shape().fields.items() if isinstance(field, StrictSerializer)}
        return {f"{key}.{name}": field.default for key, one in sections.items() for name, field in one.fields.items()}

    def default_of(self, column: str) -> Any:
        field = self.model._meta.get_field(column)
        return field.to_python(field.get_default()) if field.has_default() else None


RUBRICS = Kind("rubrics", RubricView)
TOOLS = Kind(
    "tools",
    ToolView,
    Q(source=None, builtin__isnull=True),
    links=("preview", "reconcile", "undo", "fallback", "verifier"),
)
AGENTS = Kind(
    "agents", AgentView, children=("tools", "without"), links=("planner", "evaluator", "oversees", "pinned_tools")
)
WORKSPACES = Kind("workspaces", WorkspaceView, Q(run_id=None), children=("grants",))
EVAL_SETS = Kind("eval_sets", EvalSetView, children=("cases",))
KINDS = [
    *(RUBRICS, TOOLS, AGENTS, WORKSPACES),
    *(Kind("policies", PolicyView), Kind("caps", CapView), Kind("prompts", PromptView), EVAL_SETS),
]

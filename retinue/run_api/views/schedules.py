"""The routes for schedules."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.db.models import QuerySet
from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.agents.models import Agent
from retinue.connections.api import UserId
from retinue.core.actors import Role
from retinue.core.api.filters import LabelledResourceFilters, ReferenceFilter
from retinue.core.api.serializers import JSONObject, Metadata, Parsed, ResourceSerializer, Text, Title, as_id_field
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.run_api import schedules
from retinue.runs.models import Missed, Schedule


@cache
def _load_time_zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


class TimeZone(Parsed):
    def parse(self, text: str) -> str:
        if (zone := _load_time_zones().get(text.lower())) is None:
            raise ValueError("Give an IANA time zone, such as Europe/Paris.")
        return zone


class ScheduleLimitsSerializer(LimitsSerializer):
    """Limits for each run that the schedule starts. A limit cannot be higher than the agent's. Null removes a limit."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return dict(instance)


class ScheduleSerializer(ResourceSerializer):
    name = Title()
    cron = serializers.CharField(
        max_length=200,
        help_text="When to start runs, as five cron fields: minute, hour, day of the month, month and weekday, such "
        "as `0 9 * * MON-FRI`. A step counts from the start of its field, so `*/7` means minutes 0, 7, "
        "... 56 of every hour. Misleading lines are refused, such as `*/45 * * * *` or a line with both a "
        "day and a weekday.",
    )
    time_zone = TimeZone(
        required=False,
        help_text="The IANA time zone for `cron`, such as `Europe/Paris`; the default is `UTC`. When the clocks "
        "change, a fixed time that is skipped fires as the new hour begins, and one that is repeated "
        "fires only the first time. If the minute or hour starts with `*`, the schedule follows real time "
        "and fires in both repeated hours.",
    )
    missed = serializers.ChoiceField(
        Missed.values,
        required=False,
        help_text="What to do about times that were missed during an outage. `run_once` (the default) starts one "
        "run for all of the missed times. `skip` starts a run only if a time was due in the last 5 "
        "minutes.",
    )
    enabled = serializers.BooleanField(
        required=False, help_text="Whether the schedule starts runs. The default is true."
    )
    agent = serializers.CharField(
        source="agent_id",
        required=False,
        help_text="The id or name of the agent to run. Required unless the saved `prompt` names an agent.",
    )
    input = Text(
        required=False, allow_null=True, help_text="The request for each run. Give either `input` or `prompt`."
    )
    prompt = serializers.CharField(
        source="prompt_id",
        required=False,
        allow_null=True,
        help_text="The id or name of a saved prompt to use in place of `input`.",
    )
    parameters = JSONObject(
        required=False, allow_null=True, help_text="Values for the placeholders of the saved `prompt`."
    )
    limits = ScheduleLimitsSerializer(required=False)
    metadata = Metadata()
    user = UserId(required=False, allow_null=True, help_text="The `user` of each run.")
    owner = as_id_field(
        "owner_id",
        help_text="The id of the member who counts as starting the schedule's runs: the integrator who last changed "
        "the schedule, other than to disable it. No runs start if the owner is removed or loses that "
        "role. Nobody who has changed a schedule can `review` its runs' calls.",
    )
    parent_run = as_id_field(
        "parent_run_id",
        allow_null=True,
        help_text="The id of the run whose agent created the schedule. The schedule's runs are children of that run "
        "and share its `max_cost_usd` and `max_total_tokens`. No more runs start while that budget is "
        "used up, or after that run fails or is cancelled.",
    )
    next_at = serializers.DateTimeField(
        read_only=True,
        allow_null=True,
        help_text="When the schedule next fires; null if it is disabled. A time is skipped, with a "
        "`schedule.skipped` event, if the previous run is still queued, running or paused, or if the "
        "tenant is held after a database restore.",
    )
    last_run = as_id_field(
        "last_run_id", allow_null=True, help_text="The id of the most recent run that the schedule started."
    )
    last_error = serializers.CharField(
        read_only=True,
        allow_null=True,
        help_text="Why the schedule last failed to start a run. The schedule tries again at its next time, and a "
        "successful start clears the error.",
    )
    context: Any = JSONObject(required=False, help_text="The `context` of each run. The model never sees it.")


class ScheduleFilters(LabelledResourceFilters):
    agent = ReferenceFilter(Agent)


class ScheduleView(NamedResourceView[Schedule]):
    """A schedule starts a run at each time that its cron line matches."""

    roles = {
        **make_roles(write={Role.INTEGRATOR}, read={Role.ADMIN, Role.AUDITOR}),
        "destroy": {Role.INTEGRATOR, Role.ADMIN},
    }
    queryset = Schedule.objects.none()
    serializer_class = ScheduleSerializer
    filterset_class = ScheduleFilters
    create_service = schedules.create_schedule
    update_service = schedules.update_schedule
    delete_service = schedules.delete_schedule

    def get_queryset(self) -> QuerySet[Schedule]:
        return schedules.find_visible_schedules(self.actor)

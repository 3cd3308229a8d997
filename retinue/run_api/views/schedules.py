"""The routes for schedules."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.db.models import QuerySet
from rest_framework import serializers

from retinue.agents.api.agents import LimitsSerializer
from retinue.agents.models import Agent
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
    """These can only lower the agent's. Null takes one away."""

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return dict(instance)


class ScheduleSerializer(ResourceSerializer):
    name = Title()
    cron = serializers.CharField(max_length=200, help_text="Minute, hour, day, month and weekday: `0 9 * * MON-FRI`.")
    time_zone = TimeZone(required=False, help_text="Such as `Europe/Paris`; `UTC` by default.")
    missed = serializers.ChoiceField(
        Missed.values,
        required=False,
        help_text="After an outage, `run_once` (the default) starts one run for all the times that were missed. "
        "`skip` starts none that is more than 5 minutes late.",
    )
    enabled = serializers.BooleanField(required=False)
    agent = serializers.CharField(source="agent_id", required=False, help_text="Unless the `prompt` names one.")
    input = Text(required=False, allow_null=True)
    prompt = serializers.CharField(
        source="prompt_id", required=False, allow_null=True, help_text="In place of `input`."
    )
    parameters = JSONObject(required=False, allow_null=True)
    limits = ScheduleLimitsSerializer(required=False)
    metadata = Metadata()
    owner = as_id_field("owner_id", help_text="Its runs count as started by this member, who changed it last.")
    parent_run = as_id_field("parent_run_id", allow_null=True, help_text="The run whose agent made it.")
    next_at = serializers.DateTimeField(read_only=True, allow_null=True)
    last_run = as_id_field("last_run_id", allow_null=True)
    last_error = serializers.CharField(read_only=True, allow_null=True, help_text="Why it last could not start a run.")
    context: Any = JSONObject(required=False)


class ScheduleFilters(LabelledResourceFilters):
    agent = ReferenceFilter(Agent)


class ScheduleView(NamedResourceView[Schedule]):
    """Each starts a run at its times, once."""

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

"""The routes for saved prompts."""

from rest_framework import serializers

from retinue.core.actors import Role
from retinue.core.api.filters import LabelledResourceFilters
from retinue.core.api.serializers import JSONObject, Metadata, Name, ResourceSerializer, Text
from retinue.core.api.views import NamedResourceView, make_roles
from retinue.run_api import saved_prompts
from retinue.runs.models import Prompt


class PromptSerializer(ResourceSerializer):
    name = Name()
    description = Text(max_length=1000, required=False, allow_blank=True, help_text="For whoever chooses it.")
    agent = serializers.CharField(
        source="agent_id", required=False, allow_null=True, help_text="Unless a run names one."
    )
    text = Text(max_length=200_000, help_text="A run's input. `{{name}}` takes that parameter.")
    parameters = JSONObject(required=False, allow_null=True, help_text="A JSON Schema for them, with any `default`.")
    version = serializers.IntegerField(read_only=True)
    metadata = Metadata()


class PromptView(NamedResourceView[Prompt]):
    """Saved requests with parameters. A run or a schedule names one in place of its `input`."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR})
    queryset = Prompt.objects.all()
    serializer_class = PromptSerializer
    filterset_class = LabelledResourceFilters
    create_service = saved_prompts.create_prompt
    update_service = saved_prompts.update_prompt
    delete_service = saved_prompts.delete_prompt

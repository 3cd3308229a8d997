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
    description = Text(
        max_length=1000,
        required=False,
        allow_blank=True,
        help_text="What the prompt is for. This is shown to people, and is not part of the run's input.",
    )
    agent = serializers.CharField(
        source="agent_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the default agent. A run or a schedule can name another agent.",
    )
    text = Text(
        max_length=200_000,
        help_text="The template for a run's input, such as `Sum up the last {{days}} days.` Each `{{name}}` is "
        "replaced with that parameter's value as text. Placeholders inside a value are left as they are.",
    )
    parameters = JSONObject(
        required=False,
        allow_null=True,
        help_text="An optional JSON Schema for the parameters, which must declare every placeholder in "
        "`properties`. A property's `default` is used when a run omits that parameter.",
    )
    version = serializers.IntegerField(
        read_only=True, help_text="The prompt's version number, which increases with each change."
    )
    metadata = Metadata()


class PromptView(NamedResourceView[Prompt]):
    """A saved prompt is a template with parameters, which a run or a schedule can use in place of `input`."""

    roles = make_roles(write={Role.ADMIN}, read={Role.AUDITOR, Role.INTEGRATOR})
    queryset = Prompt.objects.all()
    serializer_class = PromptSerializer
    filterset_class = LabelledResourceFilters
    create_service = saved_prompts.create_prompt
    update_service = saved_prompts.update_prompt
    delete_service = saved_prompts.delete_prompt

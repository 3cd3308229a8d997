"""Routes for rubrics."""

from typing import Any

from rest_framework import serializers

from retinue.agents import rubrics
from retinue.agents.models import Rubric
from retinue.core.actors import ALL_BUT_RELAY, Role
from retinue.core.api.serializers import Items, Name, ResourceSerializer, StrictSerializer, Text
from retinue.core.api.views import NamedResourceView, make_roles


class Score(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=rubrics.TOP_SCORE, **options)


class CriterionSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    description = Text(max_length=2000, help_text="What a good score takes. The worker reads it too.")
    threshold = Score(help_text="Out of 10. Below it the work fails, whatever its other scores.")
    weight = serializers.FloatField(min_value=0.001, max_value=1000, default=1.0)


class ExampleSerializer(StrictSerializer):
    """Shows the evaluator how to score. The worker does not see it."""

    criterion = serializers.CharField(max_length=100)
    observed = Text(max_length=4000, help_text="What the work was like.")
    score = Score()
    why = Text(max_length=2000, required=False, allow_blank=True)


class RubricSerializer(ResourceSerializer):
    name = Name()
    criteria = Items(CriterionSerializer, min_length=1, max_length=30)
    examples = Items(ExampleSerializer, max_length=rubrics.MAX_EXAMPLES, required=False)
    version = serializers.IntegerField(read_only=True)


class RubricView(NamedResourceView[Rubric]):
    """What an evaluator, a verifier or an eval case scores work by."""

    roles = make_roles(write={Role.ADMIN}, read=ALL_BUT_RELAY)
    queryset = Rubric.objects.all()
    serializer_class = RubricSerializer
    create_service = rubrics.create_rubric
    update_service = rubrics.update_rubric
    delete_service = rubrics.delete_rubric

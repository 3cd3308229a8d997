"""Routes for rubrics."""

from typing import Any

from rest_framework import serializers

from retinue.agents import rubrics
from retinue.agents.models import Rubric
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.serializers import Items, Name, ResourceSerializer, StrictSerializer, Text
from retinue.core.api.views import NamedResourceView, make_roles


class Score(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=rubrics.TOP_SCORE, **options)


class CriterionSerializer(StrictSerializer):
    name = serializers.CharField(max_length=100)
    description = Text(
        max_length=2000,
        help_text="What the work must do to score well. Both the evaluator and the evaluated agent read this text.",
    )
    threshold = Score(
        help_text="The lowest passing score, out of 10. Work that scores lower fails, regardless of its other scores."
    )
    weight = serializers.FloatField(
        min_value=0.001,
        max_value=1000,
        default=1.0,
        help_text="The criterion's weight in the mean score. The mean ranks rounds, and does not decide whether "
        "work passes.",
    )


class ExampleSerializer(StrictSerializer):
    """An example that shows the evaluator how to score. The evaluated agent does not see examples."""

    criterion = serializers.CharField(
        max_length=100, help_text="The name of the criterion that the example illustrates."
    )
    observed = Text(max_length=4000, help_text="A description of the work that was scored.")
    score = Score(help_text="The score that the work deserves, out of 10.")
    why = Text(max_length=2000, required=False, allow_blank=True, help_text="The reason for the score.")


class RubricSerializer(ResourceSerializer):
    name = Name()
    criteria = Items(
        CriterionSerializer,
        min_length=1,
        max_length=30,
        help_text="What the work is scored on. Every criterion must reach its threshold for the work to pass.",
    )
    examples = Items(
        ExampleSerializer,
        max_length=rubrics.MAX_EXAMPLES,
        required=False,
        help_text="Scored examples that calibrate the evaluator.",
    )
    version = serializers.IntegerField(read_only=True, help_text="Starts at 1, and increases with each change.")


class RubricView(NamedResourceView[Rubric]):
    """A rubric lists the criteria that an evaluator, a verifier or an eval case's judge scores work against."""

    roles = make_roles(write={Role.ADMIN}, read=READING_ROLES)
    descriptions = {
        "destroy": """Delete a rubric. Returns 409 `in_use` while an evaluator, a verifier or an eval case's judge
            uses the rubric.""",
    }
    queryset = Rubric.objects.all()
    serializer_class = RubricSerializer
    create_service = rubrics.create_rubric
    update_service = rubrics.update_rubric
    delete_service = rubrics.delete_rubric

"""The request and the response of the routes that rotate a signing secret."""

from rest_framework import serializers

from retinue.core.api.serializers import StrictSerializer

DEFAULT_OVERLAP_SECONDS = 86_400
MAX_OVERLAP_SECONDS = 30 * 86_400


class RotationSerializer(StrictSerializer):
    overlap_seconds = serializers.IntegerField(
        min_value=0,
        max_value=MAX_OVERLAP_SECONDS,
        default=DEFAULT_OVERLAP_SECONDS,
        help_text="For how many seconds Retinue also signs with the old secret, so that you can deploy the new one. "
        "The default is a day. Use 0 if the old secret has leaked.",
    )


class RotatedSerializer(StrictSerializer):
    secret = serializers.CharField(required=False, help_text="The new signing secret. It is shown only once.")
    overlap_ends_at = serializers.DateTimeField(help_text="When Retinue stops signing with the old secret.")

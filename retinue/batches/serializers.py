"""The request and response bodies of the batch routes."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from retinue.batches import progress
from retinue.batches.item_checks import BatchItemSerializer
from retinue.core.api.serializers import (
    Dollars,
    JSONObject,
    ResourceSerializer,
    StrictSerializer,
    Title,
    as_dollars,
    as_id_field,
)
from retinue.runs.models import Batch, BatchItem, BatchStatus


class BatchTermsSerializer(StrictSerializer):
    name = Title(required=False, help_text="A name for people to read. By default, the agent's name and the time.")
    max_cost_usd = Dollars(
        required=False,
        allow_null=True,
        help_text="The most that all of the batch's runs may spend on models, in US dollars. The batch pauses before "
        "it would spend more.",
    )


class _StartSerializer(BatchTermsSerializer):
    agent = serializers.CharField(help_text="The id or name of the agent to run.")


class ImportBatchQuery(_StartSerializer):
    prompt = serializers.CharField(
        required=False, help_text="The id or name of a saved prompt to use in place of an `input` column."
    )


class _UncheckedItems(serializers.ListField):
    def run_child_validation(self, data: Any) -> Any:
        return data  # `item_checks` validates the items, once the request has its turn as a bulk request.


class NewBatchSerializer(_StartSerializer):
    items = _UncheckedItems(child=BatchItemSerializer(), min_length=1, help_text="Up to 10,000 runs to start.")


class BatchCountsSerializer(StrictSerializer):
    """The number of items with each status."""

    def get_fields(self) -> Any:
        return {status: serializers.IntegerField() for status in progress.ItemStatus.values}


class BatchSerializer(ResourceSerializer):
    name = serializers.CharField()
    agent = as_id_field("agent_id")
    status = serializers.ChoiceField(
        BatchStatus.values, help_text="`completed` once every run has ended or is `needs_human`."
    )
    pause_reason = serializers.CharField(allow_null=True, help_text="Why the batch is `paused`, and what to do.")
    total = serializers.IntegerField(help_text="The number of items.")
    counts = serializers.SerializerMethodField()
    cost_usd = serializers.SerializerMethodField(
        help_text="What the batch's runs have cost so far, in US dollars. Null if a model has no known price."
    )
    max_cost_usd = Dollars(allow_null=True, help_text="The batch's cost limit, if it has one.")
    started_by = as_id_field("started_by_id", help_text="The id of the member who started the batch.")
    ended_at = serializers.DateTimeField(allow_null=True)

    @extend_schema_field(BatchCountsSerializer)
    def get_counts(self, batch: Batch) -> dict[str, int]:
        return progress.count_items(batch)

    def get_cost_usd(self, batch: Batch) -> str | None:
        return None if (cost := progress.add_up_cost(batch)) is None else as_dollars(cost)


class BatchResultSerializer(StrictSerializer):
    """One item of a batch, with the result of its latest run."""

    id = serializers.CharField()
    batch = as_id_field("batch_id")
    number = serializers.IntegerField(help_text="The item's position in the batch, starting at 1.")
    status = serializers.ChoiceField(progress.ItemStatus.values)
    run = as_id_field("run_id", allow_null=True, help_text="The id of the item's latest run, once it has one.")
    input = serializers.SerializerMethodField(help_text="The run's input. Null until a saved prompt is filled in.")
    metadata = serializers.SerializerMethodField()
    outcome = serializers.CharField(source="run.outcome", allow_null=True, help_text="`success` or `partial`.")
    output = serializers.JSONField(source="run.output", allow_null=True)
    error = serializers.SerializerMethodField(help_text="Why the run could not be started, or has stopped.")
    cost_usd = serializers.SerializerMethodField(help_text="The cost of the item's latest run, in US dollars.")

    def get_input(self, item: BatchItem) -> str | None:
        return item.run.input if item.run else (item.request or {}).get("input")

    @extend_schema_field(JSONObject)
    def get_metadata(self, item: BatchItem) -> Any:
        return item.run.metadata if item.run else (item.request or {}).get("metadata", {})

    def get_error(self, item: BatchItem) -> str | None:
        return item.error or (item.run and (item.run.stop_detail or item.run.stop_reason)) or None

    def get_cost_usd(self, item: BatchItem) -> str | None:
        return as_dollars(item.run.loop.cost_usd) if item.run and not item.run.loop.unpriced_steps else None

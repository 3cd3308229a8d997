"""Routes for batches, their items and their results."""

from collections.abc import Iterator
from typing import Any

import django_filters
from django.db.models import F, Func, QuerySet, TextField
from django.db.models.fields.json import JSONField, KeyTransform
from django.db.models.functions import Cast, Coalesce
from django.http import HttpResponseBase
from django_filters.rest_framework import FilterSet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.agents.models import Agent
from retinue.batches import files, progress, services
from retinue.batches.item_checks import BadItem
from retinue.batches.serializers import (
    BatchResultSerializer,
    BatchSerializer,
    BatchTermsSerializer,
    ImportBatchQuery,
    NewBatchSerializer,
)
from retinue.core import json_size
from retinue.core.actors import READING_ROLES, Role
from retinue.core.api.downloads import JSON_LINES, download, encode_json_lines
from retinue.core.api.filters import ReferenceFilter, ResourceFilters
from retinue.core.api.views import ResourceView, get_action, post_action
from retinue.core.errors import Invalid, TooLarge, as_field_error
from retinue.core.models import find
from retinue.loop import starting
from retinue.run_api import saved_prompts
from retinue.runs.models import Batch, BatchStatus, Prompt

_PAGE = 200


class BatchFilters(ResourceFilters):
    agent = ReferenceFilter(Agent)
    status = django_filters.ChoiceFilter(choices=BatchStatus.choices, help_text="Only batches with this status.")


class ItemFilters(FilterSet):
    status = django_filters.ChoiceFilter(choices=progress.ItemStatus.choices, help_text="Only items with this status.")


class ResultsQuery(serializers.Serializer[Any]):
    format = serializers.ChoiceField(["csv", "jsonl"], default="csv", help_text="`csv` (the default) or `jsonl`.")


class BatchView(ResourceView[Batch]):
    """A batch starts a run for each of its items, a few at a time, and gives way to live runs."""

    roles = {
        **dict.fromkeys(["list", "retrieve", "items", "results"], READING_ROLES),
        **{name: {Role.INTEGRATOR} for name in ("create", "import_items", "partial_update", "resume", "retry")},
        **{name: {Role.INTEGRATOR, Role.ADMIN} for name in ("cancel", "destroy")},
    }
    descriptions = {
        "partial_update": "Rename a batch, or change its cost limit. A new limit also resumes a `paused` batch.",
        "destroy": "Delete a batch that has ended, with the fields of the items that never started. Its runs stay.",
    }
    takes_bytes = ["import_items"]
    max_body_values = json_size.MAX_VALUES
    queryset = Batch.objects.none()
    serializer_class = BatchSerializer
    patch_serializer_class = BatchTermsSerializer
    filterset_class = BatchFilters
    update_service = services.update_batch
    delete_service = services.delete_batch

    def get_queryset(self) -> QuerySet[Batch]:
        return services.find_visible_batches(self.actor)

    @extend_schema(request=NewBatchSerializer, responses={202: BatchSerializer})
    def create(self, request: Request, **_: str) -> Response:
        """Start a run for each of up to 10,000 items. The body may have 10 MiB.

        If an item is bad, nothing starts, and the error's `attr` names the item by its index, as in `items.0.input`.
        """
        body = self.body(NewBatchSerializer)
        with self.outside_scope():
            self.wait_for_bulk_slot()
        return self.reply(services.create_batch(actor=self.actor, **body), 202)

    @extend_schema(
        parameters=[ImportBatchQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={202: BatchSerializer},
    )
    @action(detail=False, methods=["post"], url_path="import")
    def import_items(self, request: Request) -> Response:
        """Start a run for each row of a CSV file of up to 10 MiB. If a row is bad, nothing starts.

        Send the file as the request body. The file needs a header row with an `input` column or, with a saved `prompt`,
        a column for each of the prompt's parameters. It may also have `thread`, `on_behalf_of`, and columns such as
        `context.customer`. Every other column becomes the run's `metadata`, and comes back in the results. A cell is
        text, unless the agent's `context_schema` or the prompt's `parameters` give it another type.
        """
        terms = self.query(ImportBatchQuery)
        if len(self.sent_bytes) > files.MAX_FILE_BYTES:
            raise TooLarge("too_large", f"A batch's file is limited to {files.MAX_FILE_BYTES:,} bytes.")
        prompt = find(Prompt, terms.pop("prompt"), field="prompt") if "prompt" in terms else None
        version = starting.find_agent(terms["agent"], self.actor)[1]
        schemas = {"context": version.context_schema, "parameters": prompt.parameters if prompt else None}
        parameters = saved_prompts.list_parameters(prompt) if prompt else None
        with self.outside_scope(), as_field_error("file"):
            self.wait_for_bulk_slot()
            by_line = files.parse_items(self.sent_text, schemas, parameters, services.MAX_ITEMS)
        items = [item | ({"prompt": prompt.id} if prompt else {}) for item in by_line.values()]
        try:
            return self.reply(services.create_batch(actor=self.actor, items=items, **terms), 202)
        except BadItem as error:
            is_empty = not prompt and error.item_field == "input" and error.code == "required"
            problem = "The input is empty." if is_empty else f"{error.item_field}: {error.detail}"
            raise Invalid("file", f"Line {[*by_line][error.index]}: {problem}", code=error.code) from None

    @post_action(None)
    def cancel(self, request: Request, id: str) -> Response:
        """Cancel a batch. No further item starts, and every run of the batch that has not ended is cancelled.

        The first 100 runs, starting with those under way, are cancelled in this request. `ended_at` is set once the
        rest are cancelled too.
        """
        return self.call_service(services.cancel_batch)

    @post_action(None)
    def resume(self, request: Request, id: str) -> Response:
        """Resume a `paused` batch and its runs, such as after the agent's budget was raised.

        If the batch's starter was removed, you count as starting its remaining runs.
        """
        return self.call_service(services.resume_batch)

    @post_action(None)
    def retry(self, request: Request, id: str) -> Response:
        """Run the `failed` items again, with the agent's live version.

        Each new run is a fork of the failed run from step 0. The model is told about the writes that the failed run
        made, and repeating one needs a `review`. A failed run that is `needs_human` is closed. The new run keeps the
        item's `thread`, and the `confirmed` entries that the failed run did not use.
        """
        return self.call_service(services.retry_batch)

    @get_action(BatchResultSerializer(many=True), filterset_class=ItemFilters)
    def items(self, request: Request, id: str) -> Response:
        """List a batch's items in their order, each with its status and its result."""
        return self.page(query_results().filter(batch=self.get_object()).order_by("number"), BatchResultSerializer)

    @extend_schema(parameters=[ResultsQuery], responses={(200, "text/csv"): str, (200, JSON_LINES): str})
    @action(detail=True, filterset_class=None, pagination_class=None)
    def results(self, request: Request, id: str) -> HttpResponseBase:
        """Download a batch's results so far, with one row for each item.

        In the CSV file, text that a spreadsheet could take for a formula gets a leading apostrophe, and a cell with
        more than 30,000 characters is shortened. JSON Lines has every value unchanged.
        """
        batch, extension = self.get_object(), self.query(ResultsQuery)["format"]
        pages, filename = _read_pages(batch), f"{batch.id}.{extension}"
        if extension == "jsonl":
            return download(map(encode_json_lines, pages), content_type=JSON_LINES, filename=filename)
        pieces = files.stream_csv(pages, _list_metadata_keys(batch))
        return download(pieces, content_type="text/csv; charset=utf-8", filename=filename)


def query_results() -> QuerySet[Any]:
    return progress.query_items().select_related("run__loop")


def _read_pages(batch: Batch) -> Iterator[list[Any]]:
    for first in range(1, batch.total + 1, _PAGE):
        items = query_results().filter(batch=batch, number__range=(first, first + _PAGE - 1)).order_by("number")
        yield list(BatchResultSerializer(items, many=True).data)


def _list_metadata_keys(batch: Batch) -> list[str]:
    metadata = Coalesce(F("run__metadata"), KeyTransform("metadata", Cast("request", JSONField())))
    keys = batch.items.values_list(Func(metadata, function="jsonb_object_keys", output_field=TextField()), flat=True)
    return sorted(keys.distinct()[: files.MAX_METADATA_COLUMNS])

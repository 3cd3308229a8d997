"""Routes for eval sets, including importing cases from a file and capturing a run as a case."""

from collections import defaultdict

from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from retinue.core import bulk
from retinue.core.actors import Actor, Role
from retinue.core.api.errors import get_first_error
from retinue.core.api.serializers import Name, ResourceSerializer, StrictSerializer, Text, Title
from retinue.core.api.views import NamedResourceView, post_action
from retinue.core.errors import Invalid, TooLarge, as_field_error
from retinue.evals import capturing, case_files, sets
from retinue.evals.api.cases import CaseSerializer, CaseView
from retinue.evals.models import CaseKind, EvalSet
from retinue.run_api.access import find_visible_runs
from retinue.runs.store import lock_run


class EvalSetSerializer(ResourceSerializer):
    name = Name()
    description = Text(max_length=2000, required=False, allow_blank=True)
    agent = serializers.CharField(
        source="agent_id",
        required=False,
        allow_null=True,
        help_text="The id or name of the agent that eval runs of this set test by default.",
    )
    min_success_rate = serializers.FloatField(
        min_value=0,
        max_value=1,
        required=False,
        allow_null=True,
        help_text="The fraction of a version's trials that must pass, such as 0.9. If null, a version only has to "
        "avoid a regression or, when there is no baseline, pass every trial.",
    )
    revision = serializers.IntegerField(
        read_only=True, help_text="A number that increases whenever a case or `min_success_rate` changes."
    )


class CaptureSerializer(StrictSerializer):
    run = serializers.CharField(
        help_text="The id of the run to capture. The run must not be queued, running or waiting for approval."
    )
    name = Title(required=False, help_text="The name of the new case. The default is made from the run's id.")
    kind = serializers.ChoiceField(
        CaseKind.values, required=False, help_text="The kind of the new case. The default is `expected`."
    )


class ImportedCasesSerializer(StrictSerializer):
    created = serializers.IntegerField(help_text="The number of new cases.")
    unused_columns = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="The CSV columns that were ignored, if any."
    )
    replaced = serializers.IntegerField(
        help_text="The number of cases in the file that have the name of an existing case."
    )
    overwritten = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="The names of the replaced cases whose content changed. Omitted if there are none.",
    )


class ImportQuery(StrictSerializer):
    dry_run = serializers.BooleanField(default=False, help_text="If true, return the same response but change nothing.")


class EvalSetView(NamedResourceView[EvalSet]):
    """An eval set is a collection of cases for testing agent versions. Deleting a set permanently deletes its cases."""

    roles = {**CaseView.roles, "import_cases": {Role.ADMIN}, "capture": {Role.ADMIN}}
    takes_bytes = ["import_cases"]
    queryset = EvalSet.objects.none()
    serializer_class = EvalSetSerializer
    create_service = sets.create_set
    update_service = sets.update_set
    delete_service = sets.delete_set

    def get_queryset(self) -> QuerySet[EvalSet]:
        return sets.find_visible_sets(self.actor)

    @extend_schema(
        parameters=[ImportQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses=ImportedCasesSerializer,
    )
    @action(detail=True, methods=["post"], url_path="import")
    def import_cases(self, request: Request, id: str) -> Response:
        """Import cases from a JSON Lines, JSON list or CSV file of up to 10 MiB.

        Send the file as the request body, for example with `curl --data-binary @cases.csv`. Either every case is
        imported or none is. A case with the name of an existing case replaces that case. The encoding is detected,
        or you can state it, as in `Content-Type: text/csv; charset=windows-1252`.

        A CSV file needs a header row, and only the `input` column is required. The separator, the case of the
        headers, empty rows and a title above the header do not matter. An empty cell checks nothing. Any other
        column is ignored and listed in `unused_columns`, unless it looks like a misspelling. The columns are:

        - Text or a number: `input`, `name`, `kind`, `description`, `status`, `outcome`, `output`, `output_contains`,
          `max_steps` and `max_cost_usd`.
        - Tool names separated by commas: `expected_tools`, `forbidden_tools` and `approvals`. Write `none`, `-`,
          `n/a` or `no tools` for an empty list. An empty list under `expected_tools`, or `all` under
          `forbidden_tools`, means that any tool call fails the case.
        - JSON: `context`, `files`, `tool_results`, `decisions`, `answers` and `expect`.

        The `tasks.json` file of tau2-bench is also accepted, and its actions become `expect.calls`. That file has no
        tool results, so each call returns `{"ok": true}`. Add real results before you test a real model.
        """
        eval_set, dry_run = self.get_object(), self.query(ImportQuery)["dry_run"]
        if len(self.sent_bytes) > case_files.MAX_FILE_BYTES:
            raise TooLarge("too_large", f"A file of cases is limited to {case_files.MAX_FILE_BYTES:,} bytes.")
        with self.outside_scope(), as_field_error("file"):
            self.wait_for_bulk_slot()
            checked = _validate_cases(case_files.parse_cases(text := self.sent_text))
            unused_columns = case_files.list_unused_columns(text)
        names = bulk.run_restartable(lambda: _put_cases(eval_set, checked, self.actor, dry_run=dry_run))
        counts = {"created": len(names["created"]), "replaced": len(checked) - len(names["created"])}
        lists = {"overwritten": names["overwritten"], "unused_columns": unused_columns}
        return Response(counts | {name: listed for name, listed in lists.items() if listed})

    @post_action(CaptureSerializer, responses={201: CaseSerializer})
    def capture(self, request: Request, id: str) -> Response:
        """Create a case from a run that has stopped.

        The case holds the run's request, tool results, decisions and answers, and expects the same ending, writes
        and approvals. A message that did not answer a question is appended to `input`. A reviewer's edit is not
        replayed. Erasing the run, including by retention, deletes the case and erases its trials.

        If the run escalated, gave up, met an unknown outcome or got no answer to a question, the case ends there and
        expects that stop, even if a person later resumed or closed the run. A stop that a trial would not meet, such
        as a provider outage or a missing grant that has since been given, is left out.
        """
        eval_set, fields = self.get_object(), self.body(CaptureSerializer)
        if (run := find_visible_runs(self.actor).filter(pk=fields.pop("run")).first()) is None:
            raise Invalid("run", "There is no such run.", code="does_not_exist")
        named = {"name": f"run-{run.id[-12:]}"} | fields
        with lock_run(run.id) as locked:  # Without the lock, a concurrent erasure would miss the new case.
            case = sets.add_case(eval_set, actor=self.actor, **capturing.capture_case(locked), **named)
        return Response(CaseSerializer(case).data, 201)


def _put_cases(
    eval_set: EvalSet, cases: list[case_files.LocatedCase], actor: Actor, *, dry_run: bool
) -> dict[str, list[str]]:
    """Add or replace the cases, and return their names grouped by outcome."""
    names: dict[str, list[str]] = defaultdict(list)
    with transaction.atomic():
        for location, fields in cases:
            try:
                names[sets.put_case(eval_set, actor=actor, **fields)].append(fields["name"])
            except Invalid as error:
                raise Invalid("file", f"{location}: {error.field}: {error.detail}") from None
        transaction.set_rollback(dry_run)
    return names


def _validate_cases(found: list[case_files.LocatedCase]) -> list[case_files.LocatedCase]:
    if len(found) > sets.MAX_CASES:
        raise TooLarge("too_many", f"An eval set is limited to {sets.MAX_CASES:,} cases.")
    by_name: dict[str, case_files.LocatedCase] = {}
    for location, given in found:
        serializer = CaseSerializer(data={"name": " ".join(str(given.get("input", "-")).split())[:120]} | given)
        if not serializer.is_valid():
            raise ValueError(": ".join([location, *get_first_error(serializer.errors)]))
        if (name := serializer.validated_data["name"]) in by_name:
            raise ValueError(
                f"{location} and {by_name[name][0].lower()} have the same name, {name!r}. Give each a `name`."
            )
        by_name[name] = location, dict(serializer.validated_data)
    return list(by_name.values())

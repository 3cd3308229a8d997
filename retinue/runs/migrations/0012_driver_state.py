"""Gives each run a `kind`, and moves the columns that only the model loop or an undo uses to tables of their own."""

from decimal import Decimal
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models
from django.db.models.expressions import RawSQL

from retinue.core.constraints import Immutable, SameTenant, TenantIsolation
from retinue.core.fields import IdField, JSONTextField, TenantKey, TenantOneToOne
from retinue.core.models import TenantIdField


def choices(names: str) -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ").title()) for name in names.split()]


def each(names: str, field: Any) -> list[tuple[str, Any]]:
    return [(name, field.clone()) for name in names.split()]


def where_set(field: str, *fields: str) -> models.Index:
    return models.Index(
        fields=fields or [field], condition=models.Q(**{f"{field}__isnull": False}), name=f"loops_by_{field}"
    )


RENAMED = {
    "run": "passes:commits budget_waits:contention_waits lender_ids:delegator_ids news:notices held_by:paused_by "
    "precedence:priority dossier:role_state unfiled:pending_files setbacks:failure_counts "
    "calls:call_count owes_hand_off:must_hand_off",
    "spend": "lender_ids:delegator_ids is_held:is_reserved",
    "toolcall": "tool_use_id:external_id in_doubt:has_uncertain_attempt safe_to_repeat:safe_to_retry",
}
MOVED: list[tuple[str, Any]] = [
    ("provider", TenantKey("platform.modelprovider", null=True)),
    ("is_priced", models.BooleanField(null=True)),
    ("prompt_id", IdField("prompt", null=True)),
    ("rollout_id", IdField("roll", null=True)),
    ("files", models.JSONField(default=list)),
    ("plan", models.JSONField(null=True)),
    ("window_tokens", models.PositiveIntegerField(default=200_000)),
    ("wanted_tools", ArrayField(models.UUIDField(), default=list)),
    ("role", models.TextField(choices=choices("planner evaluator verifier"), null=True)),
    (
        "phase",
        models.TextField(choices=choices("planning contract contract_review work evaluation verification"), null=True),
    ),
    ("cost_usd", models.DecimalField(decimal_places=9, default=Decimal(0), max_digits=24)),
    *each(
        "input_tokens output_tokens cache_read_tokens cache_write_tokens counted_bytes counted_tokens",
        models.PositiveBigIntegerField(default=0),
    ),
    *each("model question missing_access stage would_wait", models.TextField(null=True)),
    *each("fork_step shortened_at_step", models.PositiveIntegerField(null=True)),
    *each("segment turns", models.PositiveIntegerField(default=1)),
    *each("unpriced_steps estimated_steps", models.PositiveIntegerField(default=0)),
    *each("sprint round", models.PositiveSmallIntegerField(null=True)),
    *each("has_overflowed must_hand_off was_reminded has_messages is_interrupted", models.BooleanField(default=False)),
    *each("failure_counts stage_usage script_used seconds_by_phase", models.JSONField(default=dict)),
    *each("backoff_until last_turn_at asked_at question_expires_at grants_seen_at", models.DateTimeField(null=True)),
    *each("output_schema role_state pending_files script", JSONTextField(null=True)),
]
COLUMNS = ", ".join("provider_id" if name == "provider" else name for name, _ in MOVED)
COPY = f"""
    SELECT set_config('retinue.scope', 'system', true);
    UPDATE runs_run SET kind = 'undo' WHERE undoes_id IS NOT NULL;
    INSERT INTO runs_loopstate (tenant_id, run_id, {COLUMNS}) SELECT tenant_id, id, {COLUMNS} FROM runs_run WHERE kind = 'agent';
    INSERT INTO runs_undostate (tenant_id, run_id, cannot_undo) SELECT tenant_id, id, cannot_undo FROM runs_run WHERE kind = 'undo';
    SELECT set_config('retinue.scope', '', true);
"""
IN_QUEUE = models.Q(RawSQL("due_at IS NOT NULL AND (NOT is_leased OR is_lease_lost)", (), models.BooleanField()))


class Migration(migrations.Migration):
    dependencies = [("runs", "0011_safe_repeats"), ("platform", "0009_restores_and_sign_in_counts")]

    operations = [
        *(
            migrations.RemoveConstraint("run", name)
            for name in ("runs_run_provider_same_tenant", "runs_keep_their_lenders", "trials_stay_trials")
        ),
        migrations.RemoveConstraint("toolcall", "calls_keep_their_tool"),
        *(
            migrations.RemoveIndex("run", f"runs_{name}")
            for name in ("paused", "lacking_access", "by_question_expires_at", "by_rollout_id", "in_line")
        ),
        migrations.RemoveIndex("spend", "spend_of_a_run"),
        *(
            migrations.RenameField(model, *pair.split(":"))
            for model, pairs in RENAMED.items()
            for pair in pairs.split()
        ),
        migrations.RenameIndex("run", new_name="runs_by_root", old_name="runs_of_a_family"),
        migrations.RenameIndex("run", new_name="runs_by_undoes", old_name="runs_undoing"),
        migrations.AddField("run", "kind", models.TextField(choices=choices("agent undo external"), default="agent")),
        migrations.CreateModel(
            "LoopState",
            [
                ("tenant_id", TenantIdField("ten")),
                (
                    "run",
                    TenantOneToOne(
                        "runs.run",
                        primary_key=True,
                        serialize=False,
                        related_name="stored_loop",
                        related_query_name="loop",
                    ),
                ),
                *MOVED,
            ],
        ),
        migrations.CreateModel(
            "UndoState",
            [
                ("tenant_id", TenantIdField("ten")),
                ("run", TenantOneToOne("runs.run", primary_key=True, serialize=False, related_name="undo")),
                ("cannot_undo", models.JSONField(default=list)),
            ],
            options={"abstract": False, "base_manager_name": "objects"},
        ),
        migrations.RunSQL(COPY),
        *(migrations.RemoveField("run", name) for name in ("cannot_undo", *dict(MOVED))),
        migrations.AddIndex(
            "run", models.Index(fields=["tenant_id", "priority", "due_at"], condition=IN_QUEUE, name="runs_in_queue")
        ),
        migrations.AddIndex(
            "run",
            models.Index(fields=["tenant_id", "paused_by"], condition=models.Q(status="paused"), name="runs_paused"),
        ),
        migrations.AddIndex("spend", models.Index(fields=["run", "is_reserved"], name="spend_of_a_run")),
        migrations.AddIndex("loopstate", where_set("missing_access", "tenant_id")),
        *(migrations.AddIndex("loopstate", where_set(name)) for name in ("question_expires_at", "rollout_id")),
        *(
            migrations.AddConstraint(model, Immutable(name=name, fields=fields.split()))
            for model, name, fields in [
                ("run", "runs_keep_their_tree", "root ancestors delegator_ids independent_of"),
                ("run", "runs_keep_their_kind", "kind eval_run_id"),
                ("toolcall", "calls_keep_their_tool", "run tool tool_version external_id"),
                ("loopstate", "loops_keep_their_role", "run role"),
            ]
        ),
        *(
            migrations.AddConstraint(model, TenantIsolation(name=f"runs_{model}_isolated"))
            for model in ("loopstate", "undostate")
        ),
        *(
            migrations.AddConstraint(model, SameTenant(name=f"runs_{model}_{field}_same_tenant", field=field))
            for model, field in [("loopstate", "run"), ("loopstate", "provider"), ("undostate", "run")]
        ),
    ]

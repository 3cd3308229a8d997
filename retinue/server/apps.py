from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class ServerConfig(AppConfig):
    name = "retinue.server"

    def ready(self) -> None:
        from retinue.agents import hooks as agent_hooks
        from retinue.agents import rule_checks
        from retinue.agents.rubrics import find_rubric_id
        from retinue.agents.services import find_agent_id
        from retinue.approvals import queue, reassigning
        from retinue.audit import hooks as audit_hooks
        from retinue.evals.running import check_evaluated
        from retinue.evals.sets import find_eval_set_id
        from retinue.manifest import dependents
        from retinue.notices import outbox
        from retinue.parity import builtin
        from retinue.platform import hooks as platform_hooks
        from retinue.records import purging
        from retinue.runs import hooks as run_hooks
        from retinue.runs.builtins import catalog
        from retinue.runs.calls.recounting import recount_cap
        from retinue.runs.success_rate import latest_successes
        from retinue.server.celery import app
        from retinue.tools import builtins
        from retinue.tools import hooks as tool_hooks

        app.set_default()
        post_migrate.connect(purging.install, sender=apps.get_app_config("core"))
        post_migrate.connect(builtins.bring_up_to_date, sender=apps.get_app_config("tools"))
        tool_hooks.definitions_of_builtin.connect(
            lambda name: catalog.definitions(name) if name in catalog.OPERATIONS else builtin.definitions()
        )
        tool_hooks.call_platform_tool.connect(builtin.call)
        tool_hooks.find_rubric_id.connect(find_rubric_id)
        agent_hooks.find_eval_set_id.connect(find_eval_set_id)
        agent_hooks.check_evaluated.connect(check_evaluated)
        agent_hooks.latest_successes.connect(latest_successes)
        agent_hooks.recount_cap.connect(recount_cap)
        agent_hooks.reassign_approvals.connect(reassigning.reassign_after_commit)
        tool_hooks.check_tool_change.connect(rule_checks.check_tool_change)
        audit_hooks.refuse_if_used.connect(dependents.refuse_if_used)
        audit_hooks.sealed.connect(outbox.add_deliveries)
        platform_hooks.find_agent_id.connect(find_agent_id)
        run_hooks.request_approval.connect(queue.request_approval)
        run_hooks.supersede_approval.connect(queue.supersede_approval)
        run_hooks.cancel_approvals.connect(queue.cancel_approvals)

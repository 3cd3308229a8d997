"""Django app configuration, which connects the hooks between packages at start-up."""

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class ServerConfig(AppConfig):
    name = "retinue.server"

    def ready(self) -> None:
        from retinue.agents import hooks as agent_hooks
        from retinue.agents import rule_checks
        from retinue.agents.plain_rules import services as plain_rules
        from retinue.approvals import not_done, reassigning
        from retinue.audit import hooks as audit_hooks
        from retinue.builtins import catalog
        from retinue.calls import hooks as call_hooks
        from retinue.engine import driver
        from retinue.engine.success_rate import list_latest_successes
        from retinue.evals.running import check_evaluated
        from retinue.manifest import dependents
        from retinue.notices import outbox
        from retinue.origins.expressions import find_mistake
        from retinue.records import purging
        from retinue.runs.cap_recounts import recount_cap
        from retinue.self_api import builtin
        from retinue.server import drivers
        from retinue.server.celery import app
        from retinue.tools import builtins
        from retinue.tools import hooks as tool_hooks

        app.set_default()
        post_migrate.connect(purging.install, sender=apps.get_app_config("core"))
        post_migrate.connect(builtins.bring_up_to_date, sender=apps.get_app_config("tools"))
        tool_hooks.list_builtin_definitions.connect(
            lambda name: catalog.list_definitions(name) if name in catalog.OPERATIONS else builtin.list_definitions()
        )
        agent_hooks.check_evaluated.connect(check_evaluated)
        agent_hooks.list_latest_successes.connect(list_latest_successes)
        agent_hooks.recount_cap.connect(recount_cap)
        agent_hooks.find_origins_mistake.connect(find_mistake)
        agent_hooks.reassign_approvals.connect(reassigning.reassign_after_commit)
        call_hooks.report_not_done.connect(not_done.report)
        tool_hooks.check_tool_change.connect(rule_checks.check_tool_change)
        tool_hooks.check_money_change.connect(plain_rules.check_money_change)
        audit_hooks.refuse_if_used.connect(dependents.refuse_if_used)
        audit_hooks.sealed.connect(outbox.add_deliveries)
        driver.make_driver.connect(drivers.make_driver)

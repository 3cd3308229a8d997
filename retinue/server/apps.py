from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate


class ServerConfig(AppConfig):
    name = "retinue.server"

    def ready(self) -> None:
        from retinue.agents.services import find_agent_id
        from retinue.approvals import queue
        from retinue.audit import hooks as audit_hooks
        from retinue.notices import outbox
        from retinue.platform import hooks as platform_hooks
        from retinue.records import purging
        from retinue.runs import hooks as run_hooks
        from retinue.server.celery import app

        app.set_default()
        post_migrate.connect(purging.install, sender=apps.get_app_config("core"))
        audit_hooks.sealed.connect(outbox.add_deliveries)
        platform_hooks.find_agent_id.connect(find_agent_id)
        run_hooks.request_approval.connect(queue.request_approval)
        run_hooks.supersede_approval.connect(queue.supersede_approval)
        run_hooks.cancel_approvals.connect(queue.cancel_approvals)

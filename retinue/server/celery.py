"""The Celery app, whose messages tell workers to look for due runs."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from django.conf import settings

from retinue.core.broker import WORK_QUEUE


def _build_configuration() -> dict[str, Any]:
    return {
        "broker_url": _require_certificate(settings.REDIS_URL),
        "task_default_queue": WORK_QUEUE,
        "task_ignore_result": True,
        # Messages are acknowledged on receipt. Lost work comes back through the sweeper, within seconds.
        "task_acks_late": False,
        # A full worker leaves messages for the other workers.
        "worker_prefetch_multiplier": 1,
        "worker_disable_prefetch": True,
        "worker_enable_remote_control": False,
        "worker_redirect_stdouts": False,
        "broker_connection_max_retries": None,
        "broker_connection_retry_on_startup": True,
        # A request must not hang on a dead broker.
        "broker_transport_options": {
            "max_retries": 0,
            "ack_emulation": False,  # There is no need to keep a message until it is acknowledged.
            "socket_connect_timeout": 1,
            "socket_timeout": 2,
            "socket_keepalive": True,
            "health_check_interval": 2,  # This is also how soon a worker replaces a silent connection.
        },
    }


def _require_certificate(url: str) -> str:
    """Make Celery verify TLS certificates by default, as our other Redis clients do."""
    parts = urlsplit(url)
    if parts.scheme != "rediss":
        return url
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true", **dict(parse_qsl(parts.query))}
    return parts._replace(query=urlencode(options)).geturl()


# Celery's Django fix-up is off, because it closes database pools around tasks. Scopes manage connections.
app = Celery("retinue", fixups=[], set_as_current=False)
app.add_defaults(_build_configuration)

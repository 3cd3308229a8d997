"""Sets up a process and checks its configuration before it serves. Each error is one line that names the remedy."""

import atexit
import gc
import logging
import os
import threading

from click import ClickException

GC_THRESHOLD = 20_000
MIN_KEY_LENGTH = 16
REQUIRED = ("DATABASE_URL", "REDIS_URL", "RETINUE_SECRET_KEY", "RETINUE_OPERATOR_KEY")


def set_up_django() -> None:
    # By default Python looks for garbage after every 700 new objects, and through all objects at exit. With thousands
    # of modules, that is a quarter of what it costs to start and stop a process.
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "retinue.server.settings"
    try:
        django.setup()
    except ValueError as error:
        raise ClickException(f"A setting is not valid. {error.__cause__ or error}") from error


def require(*names: str) -> None:
    if missing := [name for name in names if not os.environ.get(name)]:
        raise ClickException(f"Set {', '.join(missing)}, or use `retinue serve`, which generates any missing setting.")


def check() -> None:
    require(*REQUIRED)
    for name in ("RETINUE_SECRET_KEY", "RETINUE_OPERATOR_KEY"):
        if len(os.environ[name]) < MIN_KEY_LENGTH:
            raise ClickException(f"{name} needs {MIN_KEY_LENGTH} characters or more. Try `openssl rand -hex 32`.")
    if not os.environ["REDIS_URL"].startswith(("redis://", "rediss://")):
        raise ClickException("REDIS_URL must look like redis://:password@host:6379/0, or rediss:// for TLS.")
    set_up_django()
    check_database_answers()

    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from retinue.core import outbound_proxy, sql_functions
    from retinue.core.addresses import list_allowed_networks
    from retinue.core.isolation import find_isolation_problem
    from retinue.core.scope import check_each_new_server
    from retinue.platform.restores import hold_tenants_if_data_was_lost

    try:
        list_allowed_networks([])
    except ValueError as error:
        raise ClickException(f"RETINUE_ALLOWED_NETWORKS must be a comma-separated list of CIDRs: {error}.") from error
    try:
        outbound_proxy.get_proxy("")
    except ValueError as error:
        raise ClickException(str(error)) from None
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()) or not sql_functions.are_installed():
        raise ClickException("The database's tables are missing or out of date. Run `retinue migrate`.")
    if problem := find_isolation_problem():
        raise ClickException(problem)
    connection.close()
    check_redis()
    check_each_new_server(hold_tenants_if_data_was_lost)


def check_redis() -> None:
    """Refuse a Redis that can never work. A Redis that is only unavailable does not stop a process from starting."""
    from redis import exceptions

    from retinue.core.broker import get_redis

    try:
        # This changes nothing, and names keys in two slots, as Celery does. INFO would miss a cluster behind a proxy.
        get_redis().rpoplpush("retinue:empty-1", "retinue:empty-2")
    except (ValueError, TypeError) as error:
        raise ClickException(f"REDIS_URL is not valid: {error}") from error
    except exceptions.RedisError as error:
        cluster_errors = (exceptions.ClusterCrossSlotError, exceptions.ClusterDownError, exceptions.AskError)
        if isinstance(error, cluster_errors) or "cluster mode" in str(error):
            raise ClickException(
                "REDIS_URL names a Redis in cluster mode, which Retinue cannot use. Use one with cluster mode disabled."
            ) from error
        if "DB index" in str(error):
            raise ClickException(
                "The Redis in REDIS_URL has no database of that number. Use /0, on a Redis with cluster mode disabled."
            ) from error
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise ClickException(
                f"The certificate of the server in REDIS_URL is not trusted: {error} "
                "For a private certificate authority, add ?ssl_ca_certs=/path/to/ca.pem to the URL."
            ) from error


def check_database_answers() -> None:
    import psycopg
    from django.db import connection

    if connection.vendor != "postgresql":
        raise ClickException("DATABASE_URL must name a PostgreSQL database: postgresql://user:password@host/name.")
    try:
        # The pool is bypassed, because it would hide the reason behind a timeout.
        psycopg.connect(**connection.get_connection_params()).close()
    except psycopg.Error as error:
        raise ClickException(f"Cannot connect to the database: {str(error).splitlines()[0]}") from error


def check_sandbox() -> None:
    from django.conf import settings

    from retinue.sandbox import commands
    from retinue.sandbox.datatypes import Unavailable

    try:
        if settings.RETINUE_SANDBOX_TOOLCHAIN:
            commands.check(settings.RETINUE_SANDBOX_TOOLCHAIN)
    except Unavailable as error:
        raise ClickException(f"RETINUE_SANDBOX_TOOLCHAIN is set, but no sandbox can be made. {error}") from error


def begin_loading_embeddings() -> None:
    from retinue.workspace.embeddings import get_embedder

    get_embedder()


def warn_of_fake_model() -> None:
    from django.conf import settings

    if settings.RETINUE_FAKE_MODEL:
        logging.getLogger(__name__).warning("New runs use the fake model, so each run's input chooses its tool calls.")


def begin_telemetry(role: str) -> None:
    from retinue.core.telemetry import logs, metrics, traces

    logging.captureWarnings(True)
    threading.excepthook = logs.report_uncaught
    traces.start(role)
    metrics.start_sending()

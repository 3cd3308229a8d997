"""Django's settings, which all come from the environment: see docs/reference/settings.md.

This module can be imported with no variable set. `startup.check` refuses to serve while a variable is missing.
"""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from retinue.core import batching, postgres
from retinue.core.telemetry.logs import hide_path, is_failure
from retinue.sandbox.datatypes import Limits
from retinue.server.variables import VARIABLES

django_stubs_ext.monkeypatch()

_Number = TypeVar("_Number", int, float)

env = environ.Env()


def _read(name: str) -> str:
    return env.str(name, "") or VARIABLES[name].default


def _read_secret(name: str) -> str:
    # `env` would treat a value that starts with "$" as the name of another variable.
    return env.ENVIRON.get(name, VARIABLES[name].default)


def _read_positive(name: str, kind: type[_Number]) -> _Number:
    with suppress(ValueError):
        if 0 < (number := kind(_read(name))) < 1_000_000:
            return number
    raise ValueError(f"{name} must be a positive number, such as {VARIABLES[name].default}.")


def _read_choice(name: str, *choices: str) -> str:
    if (value := _read(name).lower()) not in choices:
        raise ValueError(f"{name} must be {' or '.join(choices)}.")
    return value


SECRET_KEY = _read_secret("RETINUE_SECRET_KEY")
SECRET_KEY_FALLBACKS = [key for key in _read_secret("RETINUE_OLD_SECRET_KEYS").split(",") if key]
RETINUE_OPERATOR_KEY = _read_secret("RETINUE_OPERATOR_KEY")

REDIS_URL = _read("REDIS_URL")
RETINUE_ALLOWED_NETWORKS = [cidr.strip() for cidr in _read("RETINUE_ALLOWED_NETWORKS").split(",") if cidr.strip()]
RETINUE_OUTBOUND_PROXY = _read_secret("RETINUE_OUTBOUND_PROXY")
RETINUE_PROXY_RESOLVES_NAMES = _read_choice("RETINUE_PROXY_RESOLVES_NAMES", "false", "true") == "true"
RETINUE_NO_PROXY = [host for one in _read("RETINUE_NO_PROXY").lower().split(",") if (host := one.strip(" .*"))]
DEFAULT_LEASE_SECONDS = float(VARIABLES["RETINUE_LEASE_SECONDS"].default)
RETINUE_LEASE_SECONDS = _read_positive("RETINUE_LEASE_SECONDS", float)
RETINUE_MODEL_TIMEOUT_SECONDS = _read_positive("RETINUE_MODEL_TIMEOUT_SECONDS", float)
RETINUE_WORKER_THREADS = _read_positive("RETINUE_WORKER_THREADS", int)
RETINUE_FAKE_MODEL = _read_choice("RETINUE_FAKE_MODEL", "false", "true") == "true"

RETINUE_PUBLIC_URL = _read("RETINUE_PUBLIC_URL").rstrip("/")

_files = _read("RETINUE_FILE_STORAGE")
if _files.startswith("s3://"):
    if not find_spec("storages"):
        raise ValueError("RETINUE_FILE_STORAGE names a bucket, which needs the `s3` extra to be installed.")
    from botocore.config import Config

    _bucket, _, _prefix = _files.removeprefix("s3://").partition("/")
    _timeouts = Config(connect_timeout=5, read_timeout=15, retries={"total_max_attempts": 2})
    _options = {"bucket_name": _bucket, "location": _prefix, "client_config": _timeouts}
    _storage = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": _options}
elif "://" in _files:
    raise ValueError("RETINUE_FILE_STORAGE must be a folder, or look like s3://bucket/prefix.")
else:
    _storage = {"BACKEND": "retinue.workspace.storage.Folder", "OPTIONS": {"location": _files}}
STORAGES = {"default": _storage, "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}}
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700

_model = _read("RETINUE_EMBEDDING_MODEL")
RETINUE_EMBEDDING_MODEL = None if _model == "none" else _model

RETINUE_SANDBOX_TOOLCHAIN = Path(_toolchain) if (_toolchain := _read("RETINUE_SANDBOX_TOOLCHAIN")) else None
RETINUE_SANDBOX_SLOTS = _read_positive("RETINUE_SANDBOX_SLOTS", int)
RETINUE_SANDBOX_LIMITS = Limits(
    seconds=_read_positive("RETINUE_SANDBOX_SECONDS", float),
    memory_bytes=_read_positive("RETINUE_SANDBOX_MEMORY_MB", int) * 2**20,
    processes=_read_positive("RETINUE_SANDBOX_PROCESSES", int),
    disk_bytes=_read_positive("RETINUE_SANDBOX_DISK_MB", int) * 2**20,
)

RETINUE_SENDS_EMAIL = bool(_email_url := _read_secret("RETINUE_EMAIL_URL"))
if _email_url:
    if not _email_url.startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
        raise ValueError("RETINUE_EMAIL_URL must look like smtp+tls://user:password@host:587.")
    vars().update({name: value for name, value in env.email_url_config(_email_url).items() if value})
DEFAULT_FROM_EMAIL = _read("RETINUE_EMAIL_FROM")
EMAIL_TIMEOUT = 15

_database = env.db_url_config(_read("DATABASE_URL") or "postgresql:///unset")
_pool = {
    "min_size": 1,
    "max_size": _read_positive("RETINUE_DATABASE_POOL_SIZE", int),
    "timeout": 10,
    "reconnect_timeout": 2,
    "connection_class": batching.BatchingConnection,
}
DATABASES = {
    "default": {
        **_database,
        "OPTIONS": {**postgres.PARAMETERS, **_database.get("OPTIONS", {}), "pool": _pool},
        "DISABLE_SERVER_SIDE_CURSORS": True,  # Such a cursor would not send the deferred writes first.
    }
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.postgres",
    "guardian",
    "drf_spectacular",
    "retinue.core",
    "retinue.audit",
    "retinue.platform",
    "retinue.tools",
    "retinue.workspace",
    "retinue.agents",
    "retinue.runs",
    "retinue.approvals",
    "retinue.notices",
    "retinue.evals",
    "retinue.triggers",
    "retinue.search",
    "retinue.connections",
    "retinue.metering",
    "retinue.hosting",
    "django_htmx",
    "retinue.console",
    "retinue.server",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "retinue.server.middleware.ignore_trailing_slash",
    "retinue.server.middleware.allow_any_origin",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "retinue.server.urls"
ALLOWED_HOSTS = ["*"]  # No link that goes to anyone else is built from the Host header.
STATIC_URL = "/static/"
_processors = ["django.template.context_processors.request", "django.contrib.messages.context_processors.messages"]
_template_tags = ["retinue.console.templatetags.console", "retinue.console.templatetags.cards"]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": _processors, "builtins": _template_tags},
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
CSRF_COOKIE_NAME, CSRF_COOKIE_PATH, CSRF_COOKIE_HTTPONLY = "retinue_csrf", "/console", True
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = SECURE_SSL_REDIRECT = RETINUE_PUBLIC_URL.startswith("https://")
if SECURE_SSL_REDIRECT:
    SECURE_SSL_HOST, SECURE_PROXY_SSL_HEADER = urlsplit(RETINUE_PUBLIC_URL).netloc, ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)/?$"]  # These are requested from behind the proxy.
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS, SECURE_HSTS_PRELOAD = 365 * 24 * 3600, True, True
CSRF_TRUSTED_ORIGINS = [RETINUE_PUBLIC_URL] if RETINUE_PUBLIC_URL else []
CSRF_FAILURE_VIEW = "retinue.console.pages.csrf_failed"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000
TIME_ZONE = "UTC"
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20

AUTH_USER_MODEL = "platform.Member"
AUTHENTICATION_BACKENDS = ["guardian.backends.ObjectPermissionBackend"]
AUTH_PASSWORD_VALIDATORS = [{"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"}]
PASSWORD_RESET_TIMEOUT = 3600
ANONYMOUS_USER_NAME = None
SILENCED_SYSTEM_CHECKS = ["fields.W342"]  # A one-to-one field could not be a TenantKey.

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["retinue.platform.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["retinue.core.api.permissions.HasDeclaredRole"],
    "DEFAULT_PARSER_CLASSES": ["retinue.core.api.formats.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["retinue.core.api.formats.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "retinue.core.api.formats.AlwaysJSON",
    "DEFAULT_PAGINATION_CLASS": "retinue.core.api.pagination.KeysetPagination",
    "DEFAULT_FILTER_BACKENDS": ["retinue.core.api.filters.StrictFilters"],
    "DEFAULT_SCHEMA_CLASS": "retinue.core.api.schema.ConventionsSchema",
    "EXCEPTION_HANDLER": "drf_standardized_errors.handler.exception_handler",
    "UNAUTHENTICATED_USER": None,
}
DRF_STANDARDIZED_ERRORS = {"EXCEPTION_HANDLER_CLASS": "retinue.core.api.errors.DomainErrorHandler"}
SPECTACULAR_SETTINGS = {
    "TITLE": "Retinue",
    "VERSION": "1",
    "DESCRIPTION": (
        "Retinue runs AI agents that call your tools. A gate checks every tool call, and an audit log records it.\n\n"
        "Your API key identifies your tenant and you. A request with an unknown field returns 400, and an id from "
        "another tenant returns 404. Responses may gain new fields and new enum values, so ignore any that you do "
        "not know."
    ),
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [
        "retinue.core.api.schema.apply_conventions",
        "retinue.audit.event_schemas.add_event_schemas",
    ],
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None, "defaultModelsExpandDepth": 0},
}

RETINUE_TRACE_CONTENT = _read_choice("RETINUE_TRACE_CONTENT", "false", "true") == "true"
RETINUE_LOG_CONTENT = _read_choice("RETINUE_LOG_CONTENT", "false", "true") == "true"
_log_format = _read_choice("RETINUE_LOG_FORMAT", "json", "text")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": f"retinue.core.telemetry.logs.{_log_format.title()}Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": _read("RETINUE_LOG_LEVEL").upper()},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},  # A 4xx concerns the caller, not the operator.
        "django.request": {"filters": [is_failure, hide_path]},
        "celery.app.trace": {"level": "WARNING"},  # A task only tells a worker to look for runs.
        "celery.worker.strategy": {"level": "WARNING"},
        "psycopg.pool": {"level": "ERROR"},
        # Below this level these libraries log URLs and headers, and so credentials.
        **{
            name: {"level": "WARNING"}
            for name in ("httpx2", "httpcore2", "botocore", "google", "msal", "uvicorn.access")
        },
        "huggingface_hub": {"level": "ERROR"},
        # The MCP SDK, under both of its names, quotes whatever a server has sent.
        **{name: {"level": "CRITICAL"} for name in ("mcp", "client")},
    },
}

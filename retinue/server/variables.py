"""Declares every environment variable. `settings` takes its defaults from here, and so does the settings reference."""

from dataclasses import dataclass
from importlib.util import find_spec

import platformdirs

from retinue.sandbox.datatypes import Limits


@dataclass(frozen=True)
class Variable:
    name: str
    meaning: str
    default: str = ""
    default_in_words: str = ""  # For the reference, if the default depends on the machine or on the command.


_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"

GROUPS = {
    "Required": [
        Variable("DATABASE_URL", "PostgreSQL 15 or newer. The role must not be a superuser or have `BYPASSRLS`."),
        Variable("REDIS_URL", "Redis or Valkey, not in cluster mode. Persistence is not needed."),
        Variable("RETINUE_SECRET_KEY", "Encrypts credentials, webhook secrets and the audit log's signing keys."),
        Variable("RETINUE_OPERATOR_KEY", "The operator's API key, for `/v1/tenants` and `/metrics`."),
    ],
    "Database and storage": [
        Variable(
            "RETINUE_OWNER_DATABASE_URL",
            "Connects as the role that owns the tables. Only `migrate` uses this role.",
            default_in_words="`DATABASE_URL`",
        ),
        Variable(
            "RETINUE_DATABASE_POOL_SIZE",
            "Pooled connections per process. The sweeper and the API each open one more.",
            "10",
        ),
        Variable("RETINUE_OLD_SECRET_KEYS", "Earlier secret keys, comma-separated, during a key rotation."),
        Variable(
            "RETINUE_FILE_STORAGE",
            "A folder that all processes share, or `s3://bucket/prefix`. S3 needs the `s3` extra, and reads the "
            "standard variables such as `AWS_ACCESS_KEY_ID` and `AWS_ENDPOINT_URL`.",
            str(platformdirs.user_data_path("retinue") / "files"),
            "`~/.local/share/retinue/files`; under `serve`, `files` in the data folder",
        ),
        Variable(
            "RETINUE_EMBEDDING_MODEL",
            "The model for semantic search: `none`, or a Hugging Face name or folder with `tokenizer.json` and "
            "`onnx/model_quantized.onnx`.",
            _EMBEDDING_MODEL if find_spec("onnxruntime") and find_spec("tokenizers") else "none",
            f"`{_EMBEDDING_MODEL}` with the `embeddings` extra",
        ),
    ],
    "Network and email": [
        Variable(
            "RETINUE_PUBLIC_URL",
            "The address in links, callback URLs and triggers' URLs. An `https` address enforces HTTPS.",
            default_in_words="Under `serve`, the server's address",
        ),
        Variable(
            "RETINUE_ALLOWED_NETWORKS",
            "Private networks that all tenants' tools, model providers and webhooks may reach, such as "
            "`10.1.0.0/16,127.0.0.1/32`.",
        ),
        Variable(
            "RETINUE_OUTBOUND_PROXY",
            "An HTTP proxy for requests to tenants' tools, model providers, webhooks and identity providers, such as "
            "`http://USER:PASSWORD@proxy:3128`.",
        ),
        Variable(
            "RETINUE_NO_PROXY",
            "Hosts to reach without that proxy, comma-separated, such as `corp.example,10.1.0.0/16`. A name covers "
            "its subdomains.",
        ),
        Variable(
            "RETINUE_PROXY_RESOLVES_NAMES",
            "`true` passes `https` names that this machine cannot resolve to that proxy, unchecked. The proxy must "
            "then refuse private addresses itself.",
            "false",
        ),
        Variable(
            "FORWARDED_ALLOW_IPS",
            "Your reverse proxies' addresses or networks, comma-separated.",
            default_in_words="Loopback",
        ),
        Variable("SSL_CERT_FILE", "The certificate authorities to trust for outgoing requests."),
        Variable(
            "RETINUE_EMAIL_URL",
            "The mail server, such as `smtp+tls://user:password@host:587`. `smtp+ssl://` and `smtp://` also work.",
        ),
        Variable("RETINUE_EMAIL_FROM", "The sender's address.", "retinue@localhost"),
    ],
    "Workers": [
        Variable("RETINUE_WORKER_THREADS", "Runs that one worker executes at once.", "500"),
        Variable("RETINUE_LEASE_SECONDS", "How long a worker may be silent before its runs are taken over.", "6"),
        Variable("RETINUE_MODEL_TIMEOUT_SECONDS", "The time allowed for one whole model reply.", "900"),
        Variable(
            "RETINUE_FAKE_MODEL",
            "If `true`, all new runs use [the fake model](fake-model.md). `serve --fake-model` sets this variable.",
            "false",
        ),
    ],
    "Sandbox": [
        Variable("RETINUE_SANDBOX_TOOLCHAIN", "The folder of programs that commands can use. Enables the shell."),
        Variable("RETINUE_SANDBOX_SLOTS", "Commands that one worker executes at once. Further commands wait.", "4"),
        Variable("RETINUE_SANDBOX_SECONDS", "A command is stopped after this time.", f"{Limits.seconds:g}"),
        Variable(
            "RETINUE_SANDBOX_MEMORY_MB", "A command is stopped above this memory use.", str(Limits.memory_bytes >> 20)
        ),
        Variable("RETINUE_SANDBOX_PROCESSES", "Processes and threads per command.", str(Limits.processes)),
        Variable("RETINUE_SANDBOX_DISK_MB", "The size of each writable folder.", str(Limits.disk_bytes >> 20)),
    ],
    "Logs and traces": [
        Variable("RETINUE_LOG_LEVEL", "A Python logging level. No level logs credentials.", "WARNING"),
        Variable("RETINUE_LOG_FORMAT", "`json` or `text`. Under `serve`, the default is `text`.", "json"),
        Variable("RETINUE_LOG_CONTENT", "Log unexpected errors' messages, which may quote tenant data.", "false"),
        Variable("OTEL_EXPORTER_OTLP_ENDPOINT", "An OTLP/HTTP collector. Enables tracing."),
        Variable("OTEL_SERVICE_NAME", "The service name in traces.", default_in_words="Such as `retinue-worker`"),
        Variable("RETINUE_TRACE_CONTENT", "Include model replies, tool arguments and results in traces.", "false"),
    ],
    "Docker Compose": [
        Variable("POSTGRES_PASSWORD", "The PostgreSQL superuser's password."),
        Variable("REDIS_PASSWORD", "Valkey's password."),
        Variable("RETINUE_OWNER_PASSWORD", "The password that `roles.sql` gives the role that owns the tables."),
        Variable("RETINUE_APP_PASSWORD", "The password that `roles.sql` gives the role that Retinue runs as."),
        Variable(
            "RETINUE_STOP_GRACE_PERIOD",
            "A stopping container's time to finish its calls. Keep this above the model timeout.",
            default_in_words="Set in `docker-compose.yml`",
        ),
    ],
    "Client commands": [
        Variable("RETINUE_URL", "The server that commands such as `run` and `apply` call. The clients read it too."),
        Variable("RETINUE_API_KEY", "The API key for that server."),
        Variable("ANTHROPIC_API_KEY", "The key for `demo --claude`. The server never uses this key."),
        Variable("ANTHROPIC_BASE_URL", "Another API address for `demo --claude`."),
    ],
}

VARIABLES = {variable.name: variable for group in GROUPS.values() for variable in group}

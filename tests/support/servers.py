import environ
from django.conf import settings


def use_servers(servers):
    """Point this process's settings at the test session's PostgreSQL, Valkey and file storage."""
    settings.DATABASES["default"].update(environ.Env.db_url_config(servers["DATABASE_URL"]))
    settings.REDIS_URL = servers["REDIS_URL"]
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = servers["RETINUE_SECRET_KEY"], []
    settings.RETINUE_OPERATOR_KEY = servers["RETINUE_OPERATOR_KEY"]
    settings.RETINUE_ALLOWED_NETWORKS = []
    settings.STORAGES["default"].update(
        BACKEND="retinue.workspace.storage.Folder", OPTIONS={"location": servers["RETINUE_FILE_STORAGE"]}
    )
    settings.RETINUE_EMBEDDING_MODEL = settings.RETINUE_SANDBOX_TOOLCHAIN = None

"""Django app configuration, which lets migrations see every tenant's rows, and installs the hot path's SQL."""

from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class CoreConfig(AppConfig):
    name = "retinue.core"

    def ready(self) -> None:
        from retinue.core import isolation, sql_functions

        pre_migrate.connect(isolation.open_to_migrations, sender=self)
        post_migrate.connect(sql_functions.install, sender=self)
        post_migrate.connect(isolation.close_after_migrations, sender=self)

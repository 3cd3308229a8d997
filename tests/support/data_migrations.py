from django.db import connection
from django.db.migrations.loader import MigrationLoader


def migrate_data(app, name_ends_with):
    """Runs a data migration again, on rows that a test has put back as an earlier release stored them."""
    loader = MigrationLoader(None)
    [key] = [key for key in loader.disk_migrations if key[0] == app and key[1].endswith(name_ends_with)]
    with connection.schema_editor() as editor:
        loader.disk_migrations[key].apply(loader.project_state(key, at_end=False), editor)

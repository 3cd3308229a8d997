"""A stored .xlsx or .docx file had its media type only if the host knew the extension. Give each its own."""

from django.db import migrations

SET_TYPES = """
    SELECT set_config('retinue.scope', 'system', true);
    UPDATE workspace_content content SET media_type = 'application/vnd.openxmlformats-officedocument.' || known.ending
    FROM workspace_fileversion file,
        (VALUES ('.xlsx', 'spreadsheetml.sheet'), ('.docx', 'wordprocessingml.document')) known (extension, ending)
    WHERE file.content_id = content.id AND lower(right(file.path, 5)) = known.extension
        AND content.encoding IS NULL AND content.media_type = 'application/octet-stream';
    SELECT set_config('retinue.scope', '', true);
"""


class Migration(migrations.Migration):
    dependencies = [("workspace", "0005_scope_stored_memories")]

    operations = [migrations.RunSQL(SET_TYPES)]

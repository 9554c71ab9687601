from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0015_undo_exports")]

    operations = [
        migrations.AddField(
            model_name="passage",
            name="is_private",
            field=models.BooleanField(default=False, help_text="Its file or import made it private, not a take-back."),
        ),
        migrations.RunSQL(
            "UPDATE memories_passage SET is_private = true"
            " WHERE document_id IN (SELECT id FROM memories_document WHERE private_to_id IS NOT NULL)",
            migrations.RunSQL.noop,
        ),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memories", "0014_index_each_layer")]

    operations = [
        migrations.AlterField(
            model_name="undostep",
            name="document",
            field=models.ForeignKey(null=True, on_delete=models.CASCADE, related_name="+", to="memories.document"),
        ),
    ]

from django.db import models


class StoredFile(models.Model):
    """A file of `DatabaseStorage`."""

    name = models.CharField(max_length=255, unique=True, null=True)  # noqa: DJ001 (many have none)
    size = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)


class StoredBlock(models.Model):
    file = models.ForeignKey(StoredFile, models.CASCADE, related_name="blocks")
    data = models.BinaryField()

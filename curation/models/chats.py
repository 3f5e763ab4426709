from django.db import models


class ChatRecord(models.Model):
    """A row that went into a fine-tuning chat. It does not point at a Row, which may come later, or go."""

    # A digest of the repository and upstream's id.
    key = models.CharField(max_length=64, unique=True)
    # The name of the first folder of chats that held it.
    folder = models.CharField(max_length=255)

    def __str__(self) -> str:
        return self.key

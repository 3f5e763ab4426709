from django.conf import settings
from django.db import models

LONGEST_NAME = 100


class Token(models.Model):
    """Lets a script act as one person. Revoking it deletes it."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=LONGEST_NAME)
    # The token's SHA-256. It takes no key, so the token still works where a backup is restored.
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

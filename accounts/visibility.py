"""The one visibility rule: a reader sees the workspace's shared rows and their own private ones."""

from dataclasses import dataclass
from typing import Self, TypeVar
from uuid import UUID

from django.conf import settings
from django.db import connection, models
from django.db.models import Case, Q, When

from accounts.actor import Actor
from accounts.models import Workspace

Row = TypeVar("Row", bound=models.Model)


@dataclass(frozen=True)
class Layer:
    """A workspace's shared rows, or one user's private rows, which lie over them."""

    workspace_id: UUID
    user_id: int | None = None

    @classmethod
    def of(cls, actor: Actor) -> "Layer":
        return cls(actor.workspace.id, actor.user.id)

    @property
    def shared(self) -> "Layer":
        return Layer(self.workspace_id)

    @property
    def visible(self) -> Q:
        """The filter for the rows that a reader of this layer may see, within its workspace."""
        return Q(private_to=None) | Q(private_to=self.user_id)

    def sees(self, private_to_id: int | None) -> bool:
        """The same rule as `visible`, for a row that is already loaded."""
        return private_to_id in (None, self.user_id)

    @property
    def columns(self) -> dict[str, UUID | int | None]:
        return {"workspace_id": self.workspace_id, "private_to_id": self.user_id}


class ScopedQuerySet(models.QuerySet[Row]):
    def _is_seen(self, layer: Layer) -> Q:
        return Q(layer.visible, workspace=layer.workspace_id)

    def seen_from(self, layer: Layer) -> Self:
        return self.filter(self._is_seen(layer))

    def checked_for(self, layer: Layer) -> Self:
        """Like `seen_from`, for rows that are looked up by a key. No index can serve this filter.

        Until its statistics catch up with an import, the planner would rather scan the whole workspace for each key.
        """
        return self.filter(Case(When(self._is_seen(layer), then=True), default=False))

    def visible_to(self, actor: Actor) -> Self:
        return self.seen_from(Layer.of(actor))

    def in_layer(self, layer: Layer) -> Self:
        return self.filter(**layer.columns)


class Scoped(models.Model):
    """A memory, or anything that is derived from memories."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="+")
    private_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+")

    objects = ScopedQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def layer(self) -> Layer:
        return Layer(self.workspace_id, self.private_to_id)


def lock_workspace(workspace_id: UUID) -> None:
    """Held until the transaction ends, by whatever changes a stored memory or what is derived from one.

    Without it, a worker could store the evidence of a memory that was deleted or made private while it was being read.
    New memories need no lock, so nothing blocks a write.
    """
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(%s)", [workspace_id.int >> 65])

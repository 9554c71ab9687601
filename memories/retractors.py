"""Calls the apps that derive data from memories. This app may not import them, so they are given by name."""

from collections.abc import Sequence

from django.conf import settings
from django.utils.module_loading import import_string

from memories import queue
from memories.models import Memory


def retract(*memories: Memory) -> None:
    """Under the workspace's lock: takes back all that was derived from these memories."""
    queue.dequeue(memories)
    for path in settings.RETRACTORS:
        import_string(path)(*memories)


def drop_borrowed_words(memories: Sequence[Memory]) -> None:
    """Under the lock, after these memories were deleted, rewritten or changed scope. Give them with their old text."""
    for path in settings.BORROWERS:
        import_string(path)(memories)

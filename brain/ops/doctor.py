"""Looks an installation over, and says what to do about each thing that is wrong."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F, Max, Min
from django.utils import timezone

from accounts.errors import BrainError
from brain import assets
from brain.ops import stored_secrets
from brain.ops.database import applied_migrations, known_migrations, run, snapshot
from brain.ops.integrity import TOTALS
from brain.ops.reembed_job import has_index, lacking
from brain.runtime.startup import embedded_database, has_pending_migrations
from graph.extraction.dispatch import local_extractor
from graph.extraction.findings import PassageInContext
from graph.models import Extraction
from memories import queue
from memories.embeddings.choice import models_in_use
from memories.models import Embedding, Pending
from themes.models import Dream, DreamStatus

# Room for PostgreSQL's write-ahead log to reach its usual size.
LEAST_FREE_BYTES = 1_000_000_000
# Twice the time for which a task may run.
STALLED = timedelta(minutes=10)
SHOWN = 20
REPAIR = "Run `brain doctor --repair`."
_SAMPLE = "Checkout is built with Stripe."
_BROKEN_INDEXES = """
SELECT indexrelid::regclass FROM pg_index JOIN pg_stat_user_tables ON relid = indrelid
WHERE NOT indisvalid AND schemaname = current_schema()
  AND indexrelid NOT IN (SELECT index_relid FROM pg_stat_progress_create_index WHERE index_relid IS NOT NULL)
"""


@dataclass(frozen=True)
class Trouble:
    what: str
    advice: str = ""


def _schema() -> Iterator[Trouble]:
    if not (applied := applied_migrations()):
        yield Trouble("The database is empty.", "Check BRAIN_HOME and DATABASE_URL, or run `brain up`.")
    elif applied - known_migrations():
        yield Trouble("A later release of Brain has migrated the database.", "Upgrade this one.")
    elif has_pending_migrations():
        yield Trouble("The database is an earlier release's.", "Run `brain backup`, then `brain up`, which migrates.")


def _database() -> Iterator[Trouble]:
    for name, harmful, effect in (
        ("transaction_read_only", "on", "nothing can be written"),
        ("fsync", "off", "a power cut can destroy the database"),
        ("autovacuum", "off", "queries will grow ever slower"),
    ):
        if run("SELECT current_setting(%s)", [name]) == [(harmful,)]:
            yield Trouble(f"PostgreSQL has {name} {harmful}, so {effect}.", "Change that on the server.")
    for (index,) in run(_BROKEN_INDEXES):
        yield Trouble(f"The index {index} was left half built.", f"Run REINDEX INDEX CONCURRENTLY {index}.")
    if (embedded := embedded_database()) and (free := shutil.disk_usage(embedded.home.path).free) < LEAST_FREE_BYTES:
        yield Trouble(f"The disk of {embedded.home.path} has {free // 1_000_000:,} MB left.", "Make room on it.")


def _models() -> Iterator[Trouble]:
    try:
        assets.prepare()
        for model in models_in_use():
            model.read_query(_SAMPLE)
        local_extractor().extract(PassageInContext(_SAMPLE, timezone.now()))
    except BrainError as error:
        yield Trouble(str(error))


def _vectors() -> Iterator[Trouble]:
    in_use = models_in_use()
    for model in in_use:
        advice = f"Run `brain reembed {model.name}`."
        # The workers embed the memories in their queue.
        if count := lacking(model).filter(workspace__embedding_model=model.name, pending=None).count():
            yield Trouble(f"{count:,} memories have no vector, and are found by their words alone.", advice)
        if not has_index(model):
            yield Trouble("The vectors have no index, so recall is slow in a large workspace.", advice)
    others = Embedding.objects.exclude(model=F("workspace__embedding_model")).values_list("model", flat=True)
    if len(in_use) > 1 or others.exists():
        names = " and ".join(sorted({*others.distinct(), *(model.name for model in in_use)}))
        yield Trouble(
            f"A change of model has not finished: there are vectors of {names}.",
            "Unless it is still running, run `brain reembed` with the one to keep.",
        )


def _queue() -> Iterator[Trouble]:
    if set_aside := Pending.objects.filter(failed=True).count():
        yield Trouble(
            f"{set_aside:,} memories could not be read, and were set aside.",
            "See why, and retry them, under Queued memories in the admin.",
        )
    long_ago = timezone.now() - STALLED
    # A long queue that moves is an import at work.
    waits = queue.due().aggregate(since=Min("due_at", default=timezone.now()))["since"] < long_ago
    if waits and Extraction.objects.aggregate(last=Max("finished_at", default=long_ago))["last"] <= long_ago:
        yield Trouble(
            f"{queue.due().count():,} memories wait, and none has been read for {STALLED.seconds // 60} minutes.",
            "Start `brain up` or `brain worker`, or restart it.",
        )
    for dream in Dream.objects.order_by("workspace_id", "-created_at").distinct("workspace_id"):
        if dream.status == DreamStatus.FAILED:
            yield Trouble(
                f"The last dream of {dream.workspace} failed.", f"Look for {dream} in the log, then run `brain dream`."
            )


def _totals() -> Iterator[Trouble]:
    # Rows and their totals change together, so a snapshot of a busy Brain agrees with itself.
    with snapshot():
        wrong = {total.fault: sum(map(len, total.wrong().values())) for total in TOTALS}
    yield from (Trouble(f"{count:,} {fault}.", REPAIR) for fault, count in wrong.items() if count)


def _secrets() -> Iterator[Trouble]:
    """Rows are named by their ids alone, since some are private."""
    if found := [f"{row._meta.verbose_name} {row.pk}" for row in stored_secrets.find()]:
        more = f", and {len(found) - SHOWN:,} more" if len(found) > SHOWN else ""
        yield Trouble(
            f"A token, key or password seems to be stored in {', '.join(found[:SHOWN])}{more}.",
            "Change those secrets, since backups and exports have them too, then run `brain doctor --mask-secrets`.",
        )


CHECKS: dict[str, Callable[[], Iterator[Trouble]]] = {
    "database": _database,
    "models": _models,
    "vectors": _vectors,
    "queue": _queue,
    "totals": _totals,
    "secrets": _secrets,
}


def examine(*, repair: bool = False, mask: bool = False) -> Iterator[tuple[str, list[Trouble]]]:
    """Each check's name, with what it found. `repair` first works out again the totals, and `mask` masks secrets."""
    if unfit := list(_schema()):
        # The other checks would ask for tables that are not there.
        yield "database", unfit
        return
    if repair:
        for total in TOTALS:
            total.repair()
    if mask:
        stored_secrets.mask_all()
    for name, check in CHECKS.items():
        yield name, list(check())

"""Bulk loading: with COPY, without checks, and with the indexes built afterwards."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from operator import attrgetter
from typing import Any
from unittest import mock

from django.db import connection
from django.db.models import JSONField, QuerySet
from pgvector.django import HalfVectorField

MANY = 20_000
_inserting = QuerySet.bulk_create
_DISPENSABLE = (
    "SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexdef LIKE 'CREATE INDEX%'"
)


def execute(*statements: str) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _copy(rows: QuerySet[Any], objects: Iterable[Any], **options: Any) -> list[Any]:
    objects, meta = list(objects), rows.model._meta
    if options.get("update_conflicts"):
        return _inserting(rows, objects, **options)
    fields = meta.concrete_fields
    values_of = attrgetter(*(field.attname for field in fields))
    special = [(n, field) for n, field in enumerate(fields) if isinstance(field, JSONField | HalfVectorField)]
    with connection.cursor() as cursor:
        if meta.auto_field:
            sequence = [meta.db_table, meta.auto_field.column, len(objects)]
            cursor.execute("SELECT nextval(pg_get_serial_sequence(%s, %s)) FROM generate_series(1, %s)", sequence)
            for each, (key,) in zip(objects, cursor.fetchall(), strict=True):
                each.pk = key
        columns = ", ".join(f'"{field.column}"' for field in fields)
        with cursor.copy(f"COPY {meta.db_table} ({columns}) FROM STDIN") as copy:
            for each in objects:
                each._prepare_related_fields_for_save("bulk_create")
                values = list(values_of(each))
                for number, field in special:
                    values[number] = field.get_db_prep_save(values[number], connection)
                copy.write_row(values)
        # Nothing else can see these rows before the commit, and the next query would be planned for an empty table.
        if len(objects) >= MANY:
            cursor.execute(f"ANALYZE {meta.db_table}")
    return objects


@contextmanager
def copying() -> Iterator[None]:
    """Inside it, `bulk_create` copies, and foreign keys go unchecked."""
    execute("SET session_replication_role = replica", "SET synchronous_commit = off")
    with mock.patch.object(QuerySet, "bulk_create", _copy):
        yield
    execute("RESET session_replication_role")


@contextmanager
def indexes_afterwards() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(_DISPENSABLE)
        indexes = dict(cursor.fetchall())
    execute(*(f'DROP INDEX "{name}"' for name in indexes))
    yield
    # The vectors' index is built many times more slowly once it outgrows this. A million take 1.2 GB.
    execute("SET maintenance_work_mem = '2GB'", "SET max_parallel_maintenance_workers = 0")
    for name, statement in indexes.items():
        execute(statement)
        sys.stderr.write(f"Built {name}\n")
    execute("ANALYZE")

"""Queries that are built and planned once, for the paths that run on every request or recall.

The ORM takes longer to build a look-up by id, and PostgreSQL to plan it, than the look-up takes. These queries are
still made from querysets, so the rule of visibility stays written once.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic
from uuid import UUID

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, F, Lookup, Model, QuerySet, TextField
from psycopg.sql import quote

from accounts.visibility import Layer, Row

_PARAMETER = re.compile(r"%\((\w+)\)s")
# Placeholder ids that match no row. Compiling a queryset turns each of them into a query parameter.
_WORKSPACE, _USER = UUID(int=0), -1
# Pass this layer to queries that need no workspace. A query that does need one then finds nothing.
NO_LAYER = Layer(_WORKSPACE)


def any_layer(*, shared: bool) -> Layer:
    """A placeholder layer for building a `Query`. The real one is given at run time, so all readers share a plan."""
    return Layer(_WORKSPACE, None if shared else _USER)


class Parameter(Expression):
    """In a queryset of a `Query`, a value that is given each time that it runs."""

    def __init__(self, name: str) -> None:
        super().__init__(TextField())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def _compiled(source: QuerySet[Any] | str, names: list[str]) -> str:
    """SQL with numbered parameters, whose names are added to `names`."""

    def numbered(name: str) -> str:
        if name not in names:
            names.append(name)
        return f"${names.index(name) + 1}"

    def written(value: Any) -> str:
        if isinstance(value, Parameter):
            return numbered(value.name)
        # The other values stay in the text, where the planner can match them with a partial index.
        return numbered("workspace") if value == _WORKSPACE else numbered("user") if value == _USER else quote(value)

    if isinstance(source, str):
        return _PARAMETER.sub(lambda found: numbered(found[1]), source)
    text, values = source.query.sql_with_params()
    return text % tuple(map(written, values))


@cache
def _is_behind_pooler() -> bool:
    """A pooler makes up the process id that it gives a client. PgBouncer before 1.21 loses prepared statements."""
    direct = connection.connection
    return direct.execute("SELECT pg_backend_pid()").fetchone() != (direct.info.backend_pid,)


@dataclass(frozen=True)
class Query:
    text: str
    parameters: tuple[str, ...]

    @classmethod
    def over(cls, statement: QuerySet[Any] | str, /, **tables: QuerySet[Any] | str) -> "Query":
        """Builds `WITH name AS (table), ...

        statement`. A table may use earlier ones. Write parameters as `%(name)s`.
        """
        names: list[str] = []
        views = ", ".join(f"{name} AS NOT MATERIALIZED ({_compiled(rows, names)})" for name, rows in tables.items())
        text = _compiled(statement, names)
        return cls(f"WITH {views} {text}" if views else text, tuple(names))

    def run(self, layer: Layer, **values: Any) -> list[tuple[Any, ...]]:
        values |= {"workspace": layer.workspace_id, "user": layer.user_id}
        # Each use of Django's `connection` would look this up again.
        database = connections[DEFAULT_DB_ALIAS]
        with database.cursor() as cursor, database.wrap_database_errors:
            if _is_behind_pooler():
                database.connection.prepare_threshold = None
            # Django's own cursor writes the values into the text, and such a query cannot be prepared.
            cursor.cursor = psycopg.RawCursor(database.connection)
            cursor.cursor.format = psycopg.pq.Format.BINARY
            cursor.execute(self.text, [values[name] for name in self.parameters])
            return list(cursor.cursor.fetchall())


def _columns(model: type[Model]) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields]


def instances(model: type[Row], rows: Sequence[Sequence[Any]]) -> list[Row]:
    """Builds model instances from rows, which must hold all of the model's columns."""
    columns = _columns(model)
    return [model.from_db(DEFAULT_DB_ALIAS, columns, row) for row in rows]


class _Among(Lookup):
    """Unlike `in`, it has one text for any number of keys."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, values = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", [*values, Parameter("keys")]


class _Shape:
    """Where a model's columns stand in a row, and those of the models that are selected with it."""

    def __init__(self, model: type[Model], related: Any, selected: list[str], path: str = "") -> None:
        self.model, self.columns = model, _columns(model)
        self.place = slice(len(selected), len(selected) + len(self.columns))
        self.key = len(selected) + self.columns.index(model._meta.pk.attname)
        selected += [path + column for column in self.columns]
        self.joins: list[tuple[Any, _Shape]] = []
        for name, further in (related or {}).items():
            link: Any = model._meta.get_field(name)
            self.joins.append((link, _Shape(link.related_model, further, selected, f"{path}{name}__")))

    def read(self, row: Sequence[Any]) -> Any:
        if row[self.key] is None:
            return None
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.columns, row[self.place])
        for link, shape in self.joins:
            link.set_cached_value(instance, shape.read(row))
        return instance


class ByKey(Generic[Row]):
    """Fetches a queryset's rows by a field, in its order, and with what it names in `select_related`."""

    def __init__(self, rows: Callable[[Layer], QuerySet[Row]], key: str = "id") -> None:
        self.rows, self.key = rows, key
        self._prepared = cache(self._prepare)

    def _prepare(self, shared: bool) -> tuple[Query, _Shape]:
        rows, selected = self.rows(any_layer(shared=shared)), list[str]()
        shape = _Shape(rows.model, rows.query.select_related, selected)
        return Query.over(rows.filter(_Among(F(self.key), None)).values_list(*selected)), shape

    def __call__(self, keys: Collection[Any], layer: Layer = NO_LAYER) -> dict[Any, Row]:
        query, shape = self._prepared(layer.user_id is None)
        found = map(shape.read, query.run(layer, keys=list(keys)) if keys else ())
        return {getattr(instance, self.key): instance for instance in found}

"""Records in a form that suits either database, read and written through the models of a past migration."""

from base64 import b64decode
from collections.abc import Generator, Iterable
from itertools import chain, islice
from typing import Any

from django.db import connection, transaction
from django.db.migrations.state import ProjectState
from django.db.models import AutoField, BinaryField, ExpressionWrapper, F, Field, Model

from curation.actions.backups.file import Record, Table

# A record can be megabytes long.
AT_ONCE = 16
# These are signed or keyed with the secret key, which stays in its home.
LEFT_OUT = ("django_session", "curation_sentform")


def models_by_table(state: ProjectState) -> dict[str, type[Model]]:
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.db_table not in LEFT_OUT}


def read_table(model: type[Model]) -> tuple[Table, Generator[Record, None, None]]:
    fields = _fields(model)
    # Packed values are copied as they are stored.
    values = [
        ExpressionWrapper(F(each.attname), BinaryField()) if _is_binary(each) else each.attname
        for each in fields.values()
    ]
    records = model._base_manager.order_by("pk").values_list(*values)
    table = Table(model._meta.db_table, list(fields), records.count(), _last_id(model))
    return table, (list(record) for record in records.iterator(AT_ONCE))


def write_table(model: type[Model], table: Table, records: Iterable[Record]) -> None:
    """In SQL, because saving a model would set its times to now."""
    known, database = _fields(model), transaction.get_connection()
    if sorted(table.columns) != sorted(known):
        raise ValueError(f"{table.name} has the wrong columns")
    fields = [known[column] for column in table.columns]
    quote = database.ops.quote_name
    columns, places = ", ".join(map(quote, table.columns)), ", ".join(["%s"] * len(fields))
    stored = ([_stored(*pair, database) for pair in zip(fields, record, strict=True)] for record in records)
    with database.cursor() as cursor:
        while some := list(islice(stored, AT_ONCE)):
            values = ", ".join([f"({places})"] * len(some))
            cursor.execute(f"INSERT INTO {quote(table.name)} ({columns}) VALUES {values}", [*chain(*some)])
    if table.last_id:
        _set_last_id(model, table.last_id)


def _fields(model: type[Model]) -> dict[str, "Field[Any, Any]"]:
    return {str(field.column): field for field in model._meta.concrete_fields}


def _is_binary(field: "Field[Any, Any]") -> bool:
    return field.get_internal_type() == "BinaryField"


def _stored(field: "Field[Any, Any]", value: Any, database: Any) -> Any:
    if value is None:
        return None
    if _is_binary(field):
        return b64decode(value, validate=True)
    return field.get_db_prep_save(field.to_python(value), database)


def _last_id(model: type[Model]) -> int | None:
    table, key = model._meta.db_table, model._meta.pk
    if not isinstance(key, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, key.column]
            )
        last: int | None = cursor.fetchone()[0]
    return last


def _set_last_id(model: type[Model], last: int) -> None:
    table, key = model._meta.db_table, model._meta.pk
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, key.column, last])

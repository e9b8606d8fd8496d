"""The base of results that pandas and notebooks can show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import UnionType
from typing import TYPE_CHECKING, Any, ClassVar, Union, get_args, get_origin

from pydantic import BaseModel

from chembase.errors import InputError, did_you_mean

if TYPE_CHECKING:
    import pandas

_IDENTIFIERS = ("id", "name", "sample", "template")
"""The fields that tell the rows of an inner table which outer row they belong to."""


class Viewable(BaseModel):
    """A pydantic model whose lists of records are DataFrames, and that a notebook can show."""

    # No field or private attribute, so that it is never stored, compared, copied or pickled.
    __slots__ = ("_html",)

    main_table: ClassVar[str | None] = None
    """What `to_pandas()` gives. With None, that is the model itself, as one row."""

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """The main table as a DataFrame, or the list of records that `table` names.

        A dotted name, such as `publications.misses`, joins the lists of all publications.
        """
        import pandas

        tables, name = dict(_tables(type(self))), table or self.main_table
        if name is None:
            return pandas.DataFrame([_cells(self)])
        if name not in tables:
            raise InputError(
                f"This result has no table {name}.",
                fix=f"{did_you_mean(name, tables)}Its tables: {', '.join(tables) or 'none'}.",
            )
        rows = list(_rows(self, name.split(".")))
        return pandas.DataFrame(rows, columns=None if rows else _columns(tables[name]))

    def _repr_html_(self) -> str | None:
        render: Callable[[], str] | None = getattr(self, "_html", None)
        return render() if render else None


def show_as(result: Viewable, html: Callable[[], str]) -> None:
    """Gives a result what a notebook shows of it."""
    object.__setattr__(result, "_html", html)


def _rows(record: Any, path: Sequence[str]) -> Iterator[dict[str, Any]]:
    if not path:
        yield _cells(record)
        return
    value = getattr(record, path[0])
    if isinstance(value, BaseModel):
        yield from _rows(value, path[1:])
        return
    for each in value or ():
        known = [key for key in _IDENTIFIERS if path[1:] and hasattr(each, key)]
        owner = {f"{path[0]}.{key}": getattr(each, key) for key in known}
        yield from (owner | row for row in _rows(each, path[1:]))


def _cells(record: BaseModel | Mapping[str, Any]) -> dict[str, Any]:
    """A record as one row. An inner record's fields get dotted names, and tables are left out."""
    if not isinstance(record, BaseModel):
        return dict(record)
    cells: dict[str, Any] = {}
    for name in _columns(type(record)):
        value = getattr(record, name)
        if isinstance(value, BaseModel):
            cells |= {f"{name}.{key}": inner for key, inner in _cells(value).items()}
        else:
            cells[name] = value
    return cells


def _columns(record: type) -> list[str]:
    return [name for name, held in _fields(record).items() if not _row_type(held)]


def _tables(record: type) -> Iterator[tuple[str, type]]:
    """The dotted name of each list of records in such a record, with the type of its rows."""
    for name, held in _fields(record).items():
        if row := _row_type(held):
            yield name, row
        yield from ((f"{name}.{inner}", of) for inner, of in _tables(row or held))


def _fields(record: Any) -> dict[str, Any]:
    """Each field's type, without its `| None`. There are none unless `record` is a model."""
    fields = {}
    for name, info in getattr(record, "model_fields", {}).items():
        is_union = get_origin(info.annotation) in (Union, UnionType)
        fields[name] = get_args(info.annotation)[0] if is_union else info.annotation
    return fields


def _row_type(held: Any) -> type | None:
    """The type of the rows, if `held` is a list of models or of dictionaries."""
    if get_origin(held) not in (list, tuple, Sequence):
        return None
    item = get_origin(get_args(held)[0]) or get_args(held)[0]
    return item if isinstance(item, type) and issubclass(item, BaseModel | Mapping) else None

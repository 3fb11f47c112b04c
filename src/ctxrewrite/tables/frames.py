"""Results as data frames. Neither pandas nor polars is imported until it is asked for."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from ctxrewrite.errors import SettingError
from ctxrewrite.records import Row


class Records(list[Row]):
    """A list of dicts that can become a data frame."""

    def __init__(self, rows: Iterable[Row] = (), signatures: Mapping[str, str] | None = None):
        super().__init__(rows)
        self.signatures = dict(signatures or {})
        """Those of your own metrics, by which a report knows their direction."""

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Raises `SettingError` if pandas is not installed."""
        return _library("pandas").DataFrame(list(self))

    def to_polars(self) -> Any:
        """A `polars.DataFrame`. Raises `SettingError` if polars is not installed."""
        # By default polars reads only 100 rows for the columns, and would lose a later `fault`.
        return _library("polars").DataFrame(list(self), infer_schema_length=None, strict=False)


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise SettingError(f"a {name} data frame needs {name}; run: pip install {name}") from None

"""A list of texts in one cell, as JSON, Python, NumPy or R prints it."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_ITEM = rf"(?:{_QUOTED}|None|null|nan|NA)"
# NumPy puts no commas between items, so Python would read them as one glued string.
_ITEMS = rf"\s*+(?:{_ITEM}(?:[,\s]++{_ITEM})*+[,\s]*+)?"
_LIST = re.compile(rf"\[{_ITEMS}\]|c\({_ITEMS}\)|\((?=\)|{_ITEM},){_ITEMS}\)")


def list_in(cell: Any) -> Any:
    """The texts, without missing ones, or else the cell: `[deleted]` and `[1]` are no lists."""
    if not (isinstance(cell, str) and _LIST.fullmatch(cell.strip())):
        return cell
    with suppress(ValueError, SyntaxError):
        return [_unquoted(quoted) for quoted in re.findall(_QUOTED, cell)]
    return cell


def _unquoted(quoted: str) -> Any:
    with suppress(ValueError):
        return json.loads(quoted)
    with warnings.catch_warnings(action="ignore"):  # An unknown escape stays as it is.
        return ast.literal_eval(quoted)

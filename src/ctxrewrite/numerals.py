"""Numbers as spreadsheets write them, with a decimal point or a decimal comma."""

import math
import re
from contextlib import suppress
from typing import Any


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} \xa0\u202f'’]\d{{3}})+"
    return re.compile(
        rf"\s*(?P<sign>[+−-]?)(?=[{decimal}]?\d)(?P<whole>{grouped}|\d*)"
        rf"(?:[{decimal}](?P<fraction>\d+))?(?P<exponent>[eE][+-]?\d+)?(?P<percent>\s?%)?\s*"
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}


class DecimalComma(str):
    """A cell such as `1,695`, in a table whose other cells show that its comma is decimal."""

    def __float__(self) -> float:
        return readings(self)[","]


def number_in(cell: Any) -> float | None:
    """A cell's finite number, or None.

    `0,75`, `1.234,5`, `1,234.5` and `75%` are numbers. `1,695` alone could be either of two, and
    so is none, unless its table has made it a `DecimalComma`.
    """
    number = math.nan
    with suppress(TypeError, OverflowError):
        try:
            number = float(cell)
        except ValueError:
            found = readings(str(cell))
            if "," not in str(cell) or len(found) == 1:
                number = next(iter(found.values()), math.nan)
    return number if math.isfinite(number) else None


def readings(text: str) -> dict[str, float]:
    """The number that `text` spells, for each decimal mark under which it spells one."""
    matches = {mark: pattern.fullmatch(text) for mark, pattern in _PATTERNS.items()}
    return {mark: _value(match) for mark, match in matches.items() if match}


def _value(match: re.Match[str]) -> float:
    part = match.groupdict("")
    sign, whole = part["sign"].replace("−", "-"), re.sub(r"\D", "", part["whole"])
    number = float(f"{sign}{whole}.{part['fraction']}{part['exponent']}")
    return number / 100 if part["percent"] else number

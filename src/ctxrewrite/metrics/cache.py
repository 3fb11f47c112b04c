"""How metrics share work."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item", bound=Hashable)
_Result = TypeVar("_Result")


class ChunkCache:
    """Results for one chunk of rows. It is dropped with the chunk, so memory stays flat."""

    def __init__(self) -> None:
        self._results: defaultdict[Hashable, dict[Any, Any]] = defaultdict(dict)

    def each_once(
        self,
        job: Hashable,
        compute: Callable[[list[_Item]], Sequence[_Result]],
        items: Sequence[_Item],
    ) -> list[_Result]:
        """`compute`'s result for each item, calling it only on those that `job` has not seen."""
        known = self._results[job]
        if new := [item for item in dict.fromkeys(items) if item not in known]:
            known.update(zip(new, compute(new), strict=True))
        return [known[item] for item in items]

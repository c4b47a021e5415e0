"""Caches what was computed from a memory, or from one of its documents, for as long as that object lives."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar, TypeVarTuple


class _HasCache(Protocol):
    derived: dict[object, Any]


S = TypeVar("S", bound=_HasCache)
T = TypeVar("T")
Given = TypeVarTuple("Given")


def once(compute: Callable[[S, *Given], T]) -> Callable[[S, *Given], T]:
    """Cache a function's result on its first argument. An unchanged document outlasts a reloading of the memory."""

    @wraps(compute)
    def remembered(source: S, *given: *Given) -> T:
        if (key := (compute, given)) not in source.derived:
            source.derived[key] = compute(source, *given)
        result: T = source.derived[key]
        return result

    return remembered

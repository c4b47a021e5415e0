"""Calling pdfium without ctypes' checks on each argument, which cost more than most of the calls do."""

import ctypes
from array import array
from typing import Any

Pointer = ctypes.c_void_p


def quick(function: Any, returns: Any = ctypes.c_int) -> Any:
    """Return a function of `pypdfium2.raw` that checks nothing. Pass it only `int`s of C, and `Pointer`s."""
    unchecked = ctypes.cast(function, ctypes.PYFUNCTYPE(returns))
    unchecked.argtypes = None  # type: ignore[assignment]
    return unchecked


def by_reference(handle: Any) -> Any:
    """Return a handle in the form that ctypes passes fastest."""
    return ctypes.byref(handle.contents)


class Answers:
    """Numbers for pdfium to write into. `places` point at the `values`, which hold until the next call."""

    def __init__(self, kind: str, count: int) -> None:
        self.values: array[float] = array(kind, [0] * count)
        start = ctypes.c_char.from_buffer(self.values)
        self.places = [ctypes.byref(start, index * self.values.itemsize) for index in range(count)]

"""A note's tag against its place. A file in the private folder counts as restricted whatever it says."""

from enum import Enum, auto

from lamina.core.layers.document import Document
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of


class Misplaced(Enum):
    INSIDE = auto()
    OUTSIDE = auto()


def stated_tag(document: Document) -> Sensitivity:
    return Sensitivity.SECRET if document.is_secret else sensitivity_of(document.page)


def is_untagged(document: Document) -> bool:
    has_key = any("sensitivity" in header.values for header in document.page.headers)
    return not document.binary and not has_key and stated_tag(document) is Sensitivity.INTERNAL


def misplaced(document: Document) -> Misplaced | None:
    if not document.file.private:
        return Misplaced.INSIDE if document.sensitivity.is_restricted and not document.file.outside else None
    is_open = not stated_tag(document).is_restricted and "sensitivity" in document.page.meta
    return Misplaced.OUTSIDE if is_open else None

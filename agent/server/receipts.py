"""What a proposal is answered with."""

from pydantic import BaseModel

from lamina.core.privacy.credentials import mask
from lamina.core.review.api import Receipt
from lamina.core.text.display import printable


class ProposalConflict(BaseModel):
    check: str
    path: str
    line: int
    message: str


class Saved(BaseModel):
    path: str
    conflicts: list[ProposalConflict]
    message: str


def saved(receipt: Receipt, key: str) -> Saved:
    message = "Saved to the inbox." if receipt.is_new else "This was already in the inbox."
    if receipt.masked:
        message += " A credential in it was masked."
    if receipt.redated:
        message += f" Relative dates were rewritten, so it reads: {receipt.redated}"
    message += f" No memory changes until the user approves it, with {key} in Lamina."
    conflicts = [
        ProposalConflict(check=each.check, path=_sendable(each.path), line=each.line, message=_sendable(each.message))
        for each in receipt.conflicts
    ]
    return Saved(path=receipt.path, conflicts=conflicts, message=message)


def _sendable(text: str) -> str:
    """JSON cannot hold the stray bytes that a file's name may have."""
    return printable(mask(text))

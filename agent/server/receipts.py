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
    """The reply to a proposal: where it was saved, and its conflicts."""

    path: str
    conflicts: list[ProposalConflict]
    message: str


def reply_for_receipt(receipt: Receipt, key: str) -> Saved:
    """Build the reply to a proposal. `key` is the app's key with which the user reviews it."""
    message = "Saved to the inbox." if receipt.is_new else "This was already in the inbox."
    if receipt.masked:
        message += " A credential in it was masked."
    if receipt.redated:
        message += f" Relative dates were rewritten, so it reads: {receipt.redated}"
    message += f" No memory changes until the user approves it, with {key} in Lamina."
    conflicts = [
        ProposalConflict(
            check=each.check, path=_safe_for_json(each.path), line=each.line, message=_safe_for_json(each.message)
        )
        for each in receipt.conflicts
    ]
    return Saved(path=receipt.path, conflicts=conflicts, message=message)


def _safe_for_json(text: str) -> str:
    """Mask credentials, and replace the stray bytes of a file's name, which JSON cannot hold."""
    return printable(mask(text))

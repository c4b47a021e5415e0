"""Resolving the places where two versions of a file disagree: after a preview, a sync, or another tool's merge."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from rich.text import Text
from textual.app import ComposeResult

from lamina.core.changes.conflict import MergeQuestion
from lamina.core.messages import tr, tr_count
from lamina.core.sync.api import UnfinishedMerge, plan_merge, unfinished_merge_at
from lamina.core.text.display import one_line
from lamina.core.text.merge import Choice, Dispute, Keep
from lamina.core.text.splice import split_lines
from lamina.core.workspace.storage import Record
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.prompt import Prompt
from lamina.tui.keys import Command
from lamina.tui.keys.dialogs import MERGE
from lamina.tui.services import Services
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffLine, DiffView, hunk_lines
from lamina.tui.widgets.rows import Row, RowList
from lamina.tui.widgets.split import Split

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Answers = Mapping[str, Sequence[Choice]]


class Mergeable(Protocol[T_co]):
    """Something with merge questions, which turns the answers to them into a result."""

    @property
    def questions(self) -> Sequence[MergeQuestion]: ...

    def answered(self, answers: Answers) -> T_co: ...


@dataclass(eq=False)
class _DisputePlace:
    """One place where the versions disagree, and what the user keeps there."""

    question: MergeQuestion
    dispute: Dispute
    keep: Choice = Keep.BOTH

    @property
    def id(self) -> str:
        return hashlib.sha256(ascii((self.question.name, self.dispute)).encode()).hexdigest()[:16]

    @property
    def verdict(self) -> str:
        """Return the user's choice in words, such as "keep both"."""
        if isinstance(self.keep, tuple):
            return tr("your own")
        if self.keep is Keep.BOTH:
            return tr("keep the file") if any(self.question.missing) else tr("keep both")
        side = self.keep is Keep.OURS
        return tr("delete it") if self.question.missing[side] else tr("keep {side}", side=self.question.sides[side])


class MergeScreen(Base[T]):
    GROUPS = (MERGE, keys.LEAVING)
    AUTO_FOCUS = "RowList"

    def __init__(self, subject: Mergeable[T], earlier: Answers | None = None) -> None:
        super().__init__()
        self._subject, self._autosave = subject, self.services.autosave("merge")
        self._places = [
            _DisputePlace(question, dispute, *(earlier or {}).get(question.name, ())[index : index + 1])
            for question in subject.questions
            for index, dispute in enumerate(question.disputes)
        ]
        self._list = RowList[_DisputePlace](classes="box minor")
        self._list.border_title = paint.title(
            tr_count(
                "Changed on both sides: {count:,} place", "Changed on both sides: {count:,} places", len(self._places)
            )
        )
        self._sides = DiffView(classes="box major", focusable=False)

    def compose(self) -> ComposeResult:
        yield self.heading(tr("Merge"), tr("everything else merges by itself"))
        yield from (Split(self._list, self._sides), self.key_bar)

    def offers(self, action: str) -> bool:
        return action != "write" or (self._list.value is not None and self._list.value.question.by_line)

    def bar_commands(self) -> list[Command]:
        sides = self._list.value.question.sides if self._list.value else ()
        titles = dict(zip(("keep('theirs')", "keep('ours')"), map(_capitalise_side, sides), strict=False))
        return [
            each._replace(title=titles[each.action], short=each.title) if each.action in titles else each
            for each in super().bar_commands()
        ]

    def on_mount(self) -> None:
        def restore_typed_text(typed: Record | None) -> None:
            for place in self._places:
                if isinstance(text := (typed or {}).get(place.id), str):
                    place.keep = tuple(split_lines(text))
            self._draw_places()

        self._draw_places()
        in_background(self, self._autosave.read, restore_typed_text)

    def on_lazy_view_moved(self) -> None:
        self.key_bar.refresh()
        if place := self._list.value:
            self._sides.name_the_place(place.question.name)
            self._sides.set_items(_both_versions_lines(place))

    def on_lazy_view_chosen(self) -> None:
        self.action_go_on()

    def action_keep(self, choice: str) -> None:
        """Keep one version, or both, at the selected place."""
        if place := self._list.value:
            self._set_choice(place, Keep(choice))

    def action_write(self) -> None:
        """Let the user type their own version of the selected place."""
        if (place := self._list.value) is None or not place.question.by_line:
            self.services.tell(tr("Here only a whole version can be kept."))
            return
        lines = place.keep if isinstance(place.keep, tuple) else place.dispute.lines_kept(place.keep)
        text = "\n".join(line.rstrip("\r\n") for line in lines)

        def keep_typed_text(new: str) -> None:
            if new != text or isinstance(place.keep, tuple):
                self._set_choice(place, tuple(split_lines(new)))

        self.app.push_screen(Prompt(tr("These lines of {name}", name=place.question.name), text, keep_typed_text))

    def action_go_on(self) -> None:
        """Close the screen with the choices made."""
        answers: dict[str, list[Choice]] = {}
        for place in self._places:
            answers.setdefault(place.question.name, []).append(place.keep)
        self.leave(self._subject.answered(answers))

    def _set_choice(self, place: _DisputePlace, keep: Choice) -> None:
        place.keep = keep
        self._autosave.keep(
            {each.id: "\n".join(each.keep) for each in self._places if isinstance(each.keep, tuple)} or None
        )
        self._draw_places()

    def _draw_places(self) -> None:
        self._list.update_rows([_dispute_row(place) for place in self._places], id)
        self.on_lazy_view_moved()


def _dispute_row(place: _DisputePlace) -> Row[_DisputePlace]:
    first = next((line for line in (*place.dispute.theirs, *place.dispute.ours) if line.strip()), "")
    hint = paint.muted(f"  {one_line(first[:200])}") if place.question.by_line else Text()
    return Row(paint.text(one_line(place.question.name), hint), place, paint.text((one_line(place.verdict), "accent")))


def _both_versions_lines(place: _DisputePlace) -> list[DiffLine]:
    dispute, question = place.dispute, place.question
    is_hidden = not question.by_line and not any((dispute.theirs, dispute.ours))
    lines: list[DiffLine] = []
    if isinstance(place.keep, tuple):
        lines += _version_lines(paint.text((tr("Your own"), "subheading")), "+", place.keep)
    for index, (content, keep) in enumerate(((dispute.theirs, Keep.THEIRS), (dispute.ours, Keep.OURS))):
        key = MERGE.key("ours" if index else "theirs")
        label = paint.text((f"{key} ", "key"), (_capitalise_side(question.sides[index]), "subheading"))
        empty = tr("(no file)") if question.missing[index] else tr("(not shown)") if is_hidden else ""
        lines += _version_lines(label, "+" if place.keep in (keep, Keep.BOTH) else "-", content, empty)
    return lines + (
        _version_lines(paint.text((tr("Both started from"), "subheading")), " ", dispute.base) if dispute.base else []
    )


def _version_lines(label: Text, sign: str, content: Sequence[str], empty: str = "") -> list[DiffLine]:
    return [
        DiffLine(label),
        *hunk_lines([sign + line.rstrip("\r\n") for line in content] or [empty or tr("(nothing)")]),
        DiffLine(Text()),
    ]


def _capitalise_side(words: str) -> str:
    """Return a side's name as a label, capitalised unless it is a branch's name."""
    bare = one_line(words.removeprefix("the "))
    own = tr("the file's"), tr("Lamina's"), tr("this machine's"), tr("the remote's"), tr("the upper"), tr("the lower")
    return bare[:1].upper() + bare[1:] if words in own or bare.endswith(("'s", "upper", "lower")) else bare


class BareQuestions(NamedTuple):
    """Merge questions whose result is just the answers."""

    questions: Sequence[MergeQuestion]

    def answered(self, answers: Answers) -> Answers:
        return answers


def open_merge(services: Services, name: str) -> None:
    """Start merging a conflict copy, or a file with conflict marks."""

    def resolve_leftover(leftover: UnfinishedMerge | None) -> None:
        def propose_merge(answers: Answers | None) -> None:
            if answers is not None and leftover:
                choices = answers.get(leftover.merging.question.name, ())
                services.propose(lambda memory: plan_merge(memory, leftover, choices))

        if leftover is None:
            services.tell(tr("{name} has nothing left to merge.", name=name))
        elif leftover.merging.question.disputes:
            services.push_screen(MergeScreen(BareQuestions([leftover.merging.question])), propose_merge)
        else:
            propose_merge({})

    in_background(
        services.app,
        lambda: unfinished_merge_at(services.current_memory(), services.workspace.locate(name)),
        resolve_leftover,
    )

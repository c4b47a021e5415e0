"""The instincts, by domain, each with its evidence; and evolving them."""

from collections import defaultdict
from collections.abc import Sequence

from textual.app import ComposeResult

from lamina.core.instincts.api import FORMS, Instinct, Sighting, all_instincts, evolved_path
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.review.api import (
    Cluster,
    candidate_from_instincts,
    cluster_of,
    clusters,
    is_ready,
    may_be_shared,
    plan_dismiss,
    plan_keep,
    review_state_of,
)
from lamina.core.text.display import one_line
from lamina.tui import keys
from lamina.tui.background import in_background
from lamina.tui.base_screen import Base
from lamina.tui.dialogs.picker import Option, Picker
from lamina.tui.instincts.details import ListedInstinct, domain_row, instinct_details, instinct_row
from lamina.tui.keys.sessions import INSTINCTS
from lamina.tui.reader.screen import ReaderScreen
from lamina.tui.widgets import paint
from lamina.tui.widgets.diff_view import DiffView
from lamina.tui.widgets.document_view import Selection
from lamina.tui.widgets.rows import Row, RowList, invitation
from lamina.tui.widgets.split import Split

_NOTHING = to_translate(
    "No instinct has shown itself yet. One appears when you repeat a correction, when the same "
    "thing fixes a failing command, when one step keeps following another, or when one tool is "
    "chosen over its rivals. Past sessions count, and so do tool calls in a project that is "
    "connected. {} shows the connection."
)
_PICKER_LINES, _MEMBER_WIDTH = 15, 64
_FORMS = {
    "skill": (to_translate("Skill"), to_translate("Claude loads it when it applies")),
    "command": (to_translate("Command"), to_translate("you run it by name")),
    "agent": (to_translate("Agent"), to_translate("Claude hands work to it")),
}


class InstinctsScreen(Base[None]):
    GROUPS = (INSTINCTS, keys.LEAVING)
    DEFAULT_CSS = """
    InstinctsScreen.-narrow .split > .major { height: 3fr; }
    InstinctsScreen.-narrow .split > .minor { height: 2fr; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._list = RowList[ListedInstinct](classes="box major")
        self._detail = DiffView(classes="box minor", focusable=False)
        self._listed: list[ListedInstinct] = []
        self._marked: set[str] = set()

    @property
    def selection(self) -> Selection | None:
        if (current := self._list.value) is None:
            return None
        instinct = current.instinct
        return Selection(
            self.services.workspace.locate(instinct.path) if instinct.path else None, instinct.line, instinct.rule
        )

    @property
    def _marked_or_selected(self) -> list[Instinct]:
        marked = [each.instinct for each in self._listed if each.instinct.id in self._marked]
        return marked or ([self._list.value.instinct] if self._list.value else [])

    def compose(self) -> ComposeResult:
        yield self.heading(tr("Instincts"), tr("patterns that your sessions show"))
        yield from (Split(self._list, self._detail), self.key_bar)

    def offers(self, action: str) -> bool:
        if action == "keep":
            return any(instinct.kind != "file" for instinct in self._marked_or_selected)
        return bool(self._listed) or action == "back"

    def on_mount(self) -> None:
        self._list.show_waiting(tr("Reading sessions and observations…"))
        self._load_instincts()

    def memory_changed(self, memory: Memory) -> None:
        self._load_instincts()

    def on_lazy_view_moved(self) -> None:
        current = self._list.value
        self._detail.border_title = paint.title(current.kind if current else "")
        self._detail.set_items(instinct_details(current) if current else [])
        self.key_bar.refresh()

    def on_lazy_view_chosen(self) -> None:
        self.action_open()

    def action_mark(self) -> None:
        if current := self._list.value:
            self._marked ^= {current.instinct.id}
            self._draw_list()
            self._list.action_move(1)

    def action_open(self) -> None:
        """Open the selected instinct's latest evidence, or its file."""
        if (current := self._list.value) is None:
            return
        instinct = current.instinct
        told = [
            each for each in instinct.evidence if each.confirms and each.path.endswith((f"{each.session}.jsonl", ".gz"))
        ]
        if told and instinct.kind != "file":
            self._open_session_at_evidence(told[-1])
        elif instinct.path:
            self.app.push_screen(ReaderScreen(instinct.path, instinct.line))
        else:
            self.services.tell(
                tr(
                    "Its evidence is in a log: {path}, line {line}.",
                    path=instinct.evidence[-1].path,
                    line=instinct.evidence[-1].line,
                )
            )

    def action_evolve(self) -> None:
        """Ask whether to turn the marked or related instincts into a skill, a command or an agent."""
        if (current := self._list.value) is None:
            return
        group = list(current.cluster.instincts) if current.cluster and not self._marked else self._marked_or_selected
        usual = cluster_of(group).form
        forms = [cluster_of(group, form) for form in sorted(FORMS, key=lambda form: form != usual)]
        options = [
            Option(tr(_FORMS[each.form][0]), each, tr(_FORMS[each.form][1]), below=evolved_path(each.form, each.title))
            for each in forms
        ]
        title = tr_count("Turn {count:,} instinct into", "Turn {count:,} instincts into", len(group))
        self.app.push_screen(Picker(title, options, intro=self._member_list(group)), self._review_cluster)

    def _member_list(self, group: Sequence[Instinct]) -> str:
        """Return the instincts as a bulleted list, cut to the room that the picker has."""
        room, width = max(2, self.size.height - _PICKER_LINES), min(self.size.width - 12, _MEMBER_WIDTH)
        shown = group if len(group) <= room else group[: room - 1]
        lines = [f"• {paint.clipped(paint.text(one_line(instinct.rule)), width).plain}" for instinct in shown]
        return "\n".join(
            lines + ([tr("and {number} more", number=len(group) - len(shown))] if len(shown) < len(group) else [])
        )

    def action_keep(self) -> None:
        """Offer to write the marked or selected instincts to files."""
        if self.offers("keep"):
            chosen = self._marked_or_selected
            self.services.propose(lambda memory: plan_keep(memory, chosen), self._marked.clear)

    def action_silence(self) -> None:
        """Offer to dismiss the marked or selected instincts."""
        if chosen := self._marked_or_selected:
            self.services.propose(lambda memory: plan_dismiss(memory, chosen), self._marked.clear)

    def _review_cluster(self, cluster: Cluster | None) -> None:
        from lamina.tui.review.screen import ReviewScreen

        if cluster and not all(each.may_be_shared for each in self._listed if each.instinct in cluster.instincts):
            self.services.tell(
                tr("One of these is in a restricted file, and Claude would read what it is turned into."), "error"
            )
        elif cluster:
            self._marked.clear()
            self._draw_list()
            candidate = candidate_from_instincts(
                cluster.instincts, evolved_path(cluster.form, cluster.title), cluster.title
            )
            self.app.push_screen(ReviewScreen(only=candidate))

    def _open_session_at_evidence(self, seen: Sighting) -> None:
        from lamina.tui.sessions.one_session import SessionScreen

        services = self.services

        def exchange_number() -> int:
            exchanges = services.library.session(services.library.find(seen.session)).blocks
            return max((at for at, each in enumerate(exchanges, 1) if each.line <= seen.line), default=1)

        in_background(self, exchange_number, lambda at: services.push_screen(SessionScreen(seen.session, at)))

    def _load_instincts(self) -> None:
        services = self.services

        def read_instincts() -> list[ListedInstinct]:
            memory = services.fresh_memory()
            found = [
                ListedInstinct(each, review_state_of(memory, each), is_ready(memory, each), may_be_shared(memory, each))
                for each in all_instincts(memory)
            ]
            ready = clusters([each.instinct for each in found if each.is_ready])
            by_id = {instinct.id: cluster for cluster in ready for instinct in cluster.instincts}
            shown = (each for each in found if each.standing != "dismissed")
            return [each._replace(cluster=by_id.get(each.instinct.id)) for each in shown]

        def show_instincts(listed: list[ListedInstinct]) -> None:
            self._listed = listed
            self._draw_list()

        in_background(self, read_instincts, show_instincts, replacing="instincts")

    def _draw_list(self) -> None:
        rows = [row for group in _group_by_domain(self._listed) for row in self._domain_rows(group)]
        ready = len({each.cluster.title for each in self._listed if each.cluster})
        marked = tr_count(" · {count:,} group ready", " · {count:,} groups ready", ready) if ready else ""
        marked = tr(" · {number} marked", number=len(self._marked)) if self._marked else marked
        self._list.border_title = paint.title(
            tr_count("{count:,} instinct", "{count:,} instincts", len(self._listed)) + marked
        )
        self._list.update_rows(rows or [invitation(tr(_NOTHING), "connect")], lambda each: each.instinct.id)
        self.on_lazy_view_moved()

    def _domain_rows(self, group: Sequence[ListedInstinct]) -> list[Row[ListedInstinct]]:
        return [domain_row(group), *(instinct_row(each, each.instinct.id in self._marked) for each in group)]


def _group_by_domain(listed: Sequence[ListedInstinct]) -> list[list[ListedInstinct]]:
    """Group the instincts by domain, those with most to evolve first."""
    groups: dict[str, list[ListedInstinct]] = defaultdict(list)
    for each in listed:
        groups[each.instinct.domain].append(each)
    return sorted(groups.values(), key=lambda group: -sum(each.cluster is not None for each in group))

"""A session as Lamina keeps it. Every text in here has been masked."""

from datetime import datetime

from msgspec import Struct, field

from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.agents import AGENTS, CLAUDE, Agent
from lamina.core.text.dates.parse import parse_moment


class Task(Struct, array_like=True, gc=False):
    text: str
    done: bool


class CommandFix(Struct, array_like=True, gc=False):
    """A command that failed, and what made it work: another command, edits to `files`, or an installation."""

    command: str
    error: str
    instead: str
    files: list[str]
    installed: str = ""


class ToolCall(Struct, array_like=True, gc=False):
    """A tool call that did something, and its command, file or name. `error` is None if it worked."""

    tool: str
    subject: str
    error: str | None = None
    line: int = 0


DECLINED = "you turn it down"


class Exchange(Struct, omit_defaults=True, gc=False):
    """One human prompt and Claude's reply."""

    id: str
    time: str
    line: int
    prompt: str = ""
    is_prompt: bool = True
    """False for a slash command, and for a reply that no prompt comes before."""
    replies: list[str] = field(default_factory=list)
    """Claude's messages in order, with what the user said between them marked by `ASIDE`."""
    unpasted: str | None = None
    """The prompt without the text that was pasted into it, if any was."""
    ended: str = ""
    branch: str = ""
    files: list[str] = field(default_factory=list)
    read: list[str] = field(default_factory=list)
    """Also the Markdown files that a search or a command showed; a shell pattern stays a pattern."""
    commands: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)
    """The to-dos that were added or finished here."""
    dropped_tasks: list[str] = field(default_factory=list)
    choices: list[tuple[str, str]] = field(default_factory=list)
    """Questions that Claude put as a form, with the answers."""
    plans: list[str] = field(default_factory=list)
    """The titles of plans that the user approved."""
    objections: list[str] = field(default_factory=list)
    """The reasons typed when a tool call was turned down."""
    fixes: list[CommandFix] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    interrupts: bool = False
    """The user stopped Claude in order to say this."""
    after_compaction: bool = False
    is_taken_back: bool = False
    """The user went back to before it. It can be searched, and counts for nothing else."""
    links: list[str] = field(default_factory=list)
    """The pull requests that were opened here."""
    drafts: dict[str, int] = field(default_factory=dict)
    """The `draft_key` of each wrap-up that Claude sent from here, and how many replies came before it."""
    tag: str = ""
    """The strictest sensitivity tag seen in a file that was read here."""

    @property
    def text(self) -> str:
        """The prompt and the replies as one text."""
        return "\n\n".join(filter(None, [self.prompt, *self.replies]))

    @property
    def sensitivity(self) -> Sensitivity:
        return Sensitivity.__members__.get(self.tag or "INTERNAL", Sensitivity.UNREADABLE)

    @property
    def moment(self) -> datetime | None:
        """When the exchange began."""
        return parse_moment(self.time)

    @property
    def last_moment(self) -> datetime | None:
        """When the exchange ended."""
        return parse_moment(self.ended or self.time)


ASIDE = "**You:** "


class Summary(Struct, omit_defaults=True, gc=False):
    id: str
    origin: str = "claude-code"
    """Or "codex", "claude.ai", or "chat" for a saved text."""
    title: str = ""
    title_rank: int = 0
    started: str = ""
    ended: str = ""
    last_prompt: str = ""
    """When the user last said something."""
    prompts: int = 0
    blocks: int = 0
    files: list[str] = field(default_factory=list)
    cwd: str = ""
    branch: str = ""
    context_tokens: int = 0
    largest_context: int = 0
    window: int = 0
    """The size of the context window, where the transcript states it."""
    compactions: int = 0
    is_scripted: bool = False
    """Started with `claude -p` or `codex exec`, so nobody was there to correct it."""
    skipped: int = 0
    """Records that were damaged."""
    first_fault: str = ""
    """Which line was the first that could not be read, and why."""

    @property
    def agent(self) -> Agent:
        """Who held the session. An imported chat was with Claude."""
        return AGENTS.get(self.origin, CLAUDE)

    @property
    def is_imported_chat(self) -> bool:
        return self.origin not in AGENTS


class Session(Struct, gc=False):
    summary: Summary
    blocks: list[Exchange] = field(default_factory=list)

    def summarise(self) -> None:
        """Bring the summary's counts, times and title up to date with the exchanges."""
        summary, exchanges = self.summary, self.blocks
        prompts = [each for each in exchanges if each.is_prompt]
        times = [time for each in exchanges for time in (each.time, each.ended) if time > "2000"]
        summary.prompts, summary.blocks = len(prompts), len(exchanges)
        summary.started, summary.ended = min(times, default=""), max(times, default="")
        summary.last_prompt = max((each.time for each in prompts), default=summary.started)
        summary.files = list(dict.fromkeys(file for each in exchanges for file in each.files))
        summary.branch = next((each.branch for each in reversed(exchanges) if each.branch), "")
        if not summary.title_rank:
            standing = [each for each in prompts if not each.is_taken_back]
            first = next(
                (each for each in (*standing, *exchanges) if each.prompt or (each.replies and not each.tag)), None
            )
            summary.title = " ".join((first.prompt or first.text)[:300].split())[:100] if first else ""

    def absorb(self, older: "Session") -> None:
        """Take in the exchanges that only an older copy still has, or has more of."""
        own = {each.id: each for each in self.blocks}
        kept = [each for each in older.blocks if each.id not in own or len(own[each.id].replies) < len(each.replies)]
        if kept:
            self.blocks = sorted((own | {each.id: each for each in kept}).values(), key=lambda each: each.time)
            self.summarise()

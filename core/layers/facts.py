"""Facts: what recurred and is now permanent, in a few topic files."""

from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.placement import is_warning
from lamina.core.text.regex import regex
from lamina.core.text.words import keywords, plain, slug
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

TOPICS = ("stack", "conventions", "pitfalls")
_SAME_TOPIC = {
    "stack": ("stack", "techcontext", "tech"),
    "conventions": ("conventions", "convenciones", "systempatterns"),
    "pitfalls": ("pitfalls", "gotchas", "trampas", "systempatterns"),
}
_ABOUT_THE_STACK = regex(
    r"(?i)\b(?:v?\d+\.\d+|version|runs? on|we use|uses|database|library|framework|deployed|hosted|port \d+|usamos)\b"
)


def facts_path(memory: Memory, text: str, category: str = "") -> Path:
    """Return the topic file that this fact fits, which may not exist yet."""
    configured = memory.workspace.configured(Layer.FACTS)
    if configured and configured.suffix.lower() in MARKDOWN_SUFFIXES:
        return configured
    by_name, by_keyword, one_per_file = _index_topic_files(memory)
    folder = configured or next(iter(memory.folders(Layer.FACTS)), memory.root / "facts")
    if one_per_file:
        return folder / f"{slug(plain(text)) or 'fact'}.md"
    topic = "pitfalls" if is_warning(text) else "stack" if _ABOUT_THE_STACK.search(text) else "conventions"
    sharing = sorted(each for word in keywords(text) for each in by_keyword.get(word, ()))
    named = [name for _, name in sharing if keywords(name) <= keywords(text)]
    for name in (slug(category), *([] if slug(category) in TOPICS else [*named, *_SAME_TOPIC[topic], "facts"])):
        if name in by_name:
            return by_name[name]
    topic = slug(category) if slug(category) in TOPICS else topic
    if same := [path for name, path in by_name.items() if set(name.split("-")) & set(_SAME_TOPIC[topic])]:
        return same[0]  # such as recurring-pitfalls.md
    path = folder / f"{topic}.md"
    tagged = memory.at(path)
    return path.with_stem(f"{path.stem}-2") if tagged else path


class _TopicFiles(NamedTuple):
    by_name: dict[str, Path]
    by_keyword: dict[str, list[tuple[int, str]]]
    """The names that say a subject, each with its position, under one of its words."""
    one_per_file: bool


@once
def _index_topic_files(memory: Memory) -> _TopicFiles:
    configured = memory.workspace.configured(Layer.FACTS)
    usable = [doc for doc in memory.open_documents(Layer.FACTS) if not doc.describes_its_folder]
    usable = [doc for doc in usable if configured is None or doc.path.is_relative_to(configured)]
    found = _TopicFiles({slug(doc.path.stem): doc.path for doc in usable}, {}, keeps_one_fact_per_file(usable))
    for position, name in enumerate(found.by_name):
        if name not in TOPICS and keywords(name):
            found.by_keyword.setdefault(min(keywords(name)), []).append((position, name))
    return found


def keeps_one_fact_per_file(documents: list[Document]) -> bool:
    single = list(filter(states_its_fact_in_the_title, documents))
    return len(single) > 1 and len(single) * 2 > len(documents)


def states_its_fact_in_the_title(document: Document) -> bool:
    return document.layer is Layer.FACTS and len(document.title.split()) > 3 and document.path.stem.count("-") > 1

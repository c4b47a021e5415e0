"""Finds what an owner has titled as lessons in Markdown that is not memory, such as a README or a plan.

Any guide or report may have "Common mistakes", "Troubleshooting" or "Takeaways", so only plainer words count here.
"""

from functools import partial

from lamina.core.layers.docs import doc_files
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.spans import LessonFinder, Span
from lamina.core.layers.lessons.wording import LONGEST_GROUP_TITLE
from lamina.core.layers.memory import Memory
from lamina.core.pace import paced
from lamina.core.text.heading_hints import calls_itself_a_lesson, has_cue, spaced
from lamina.core.text.words import count_words
from lamina.core.workspace.evidence import is_of_the_project
from lamina.core.workspace.file_cache import FileCache, state_of
from lamina.core.workspace.layer import MemoryFile

_CACHE = "docs-with-lessons-1.json"  # raise the number when the cues change
_LEARNED = """lessons learn, we learned, i learned, lecciones aprendidas, licoes aprendidas, lecons apprises,
    经验教训, 經驗教訓, 踩坑记录, 踩过的坑, 避坑记录, 学んだこと, 배운 점"""
_IN_A_SHORT_TITLE = """learnings, gotchas, footguns, landmines, hard won, hard way, known pitfalls, known traps,
    aprendizajes, aprendizados, pegadinhas, fallstricke, stolperfallen, грабли, 教训, 教訓, 踩坑, ハマり,
    落とし穴, 교훈, 시행착오"""


def docs_with_lessons(memory: Memory) -> list[Document]:
    """Return the docs that have lessons. The others are not read again until they change."""
    cache = FileCache(memory.workspace.cache / _CACHE)
    files = (file for file in paced(doc_files(memory)) if is_of_the_project(file.name))
    found = [file for file in files if cache.get(file.name, state_of(file.path), partial(_has_lessons, file))]
    cache.save()
    return list(map(Document, found))


def spans_in_a_doc(document: Document) -> list[Span]:
    finder = LessonFinder(document.page)
    if _is_all_lessons(document):
        return finder.in_the_whole_text()
    titled = finder.in_sections(each for each in finder.sections_on_lessons() if _announces_lessons(each.title))
    return finder.with_the_labelled(titled)


def _has_lessons(file: MemoryFile) -> bool:
    page = (document := Document(file)).page
    is_titled = _is_all_lessons(document) or any(_announces_lessons(section.title) for section in page.sections)
    return is_titled or any(map(calls_itself_a_lesson, page.lines))


def _is_all_lessons(document: Document) -> bool:
    return _announces_lessons(document.path.stem) or _announces_lessons(document.title.partition(" — ")[0])


def _announces_lessons(title: str) -> bool:
    words = spaced(title)
    return has_cue(words, _LEARNED) or (count_words(words) <= LONGEST_GROUP_TITLE and has_cue(words, _IN_A_SHORT_TITLE))

"""A passage that matched, on its way to becoming a hit."""

from tantivy import DocAddress

from lamina.core.search.analysis import analyzer, terms
from lamina.core.search.index import Index
from lamina.core.search.rows import Stored
from lamina.core.search.shard import Shard, View


class Source:
    """One shard of one workspace, as it is for the length of a search."""

    def __init__(self, index: Index, shard: Shard, view: View) -> None:
        self.index, self.shard, self.view = index, shard, view
        self.is_talk = shard is index.talk


class Found:
    """Its row is read only if it gets far enough for that to matter."""

    __slots__ = ("_row", "_words", "address", "score", "source", "unit")

    def __init__(self, source: Source, score: float, unit: int, address: DocAddress) -> None:
        self.source, self.score, self.unit, self.address = source, score, unit, address
        self._row: Stored | None = None
        self._words: frozenset[str] | None = None

    @property
    def row(self) -> Stored:
        if self._row is None:
            self._row = Stored.at(self.source.view.searcher, self.address)
        return self._row

    @property
    def words(self) -> frozenset[str]:
        if self._words is None:
            text = self.row.text
            self._words = frozenset(analyzer().analyze(text) if text.isascii() else terms(text))
        return self._words

    @property
    def identity(self) -> object:
        """Equal for a block that a resumed session repeats, and for a file that several workspaces list."""
        row = self.row
        if row.session:
            return row.about.rpartition("\t")[2]
        return row.path if row.path.startswith("/") else (self.source.shard, row.path)

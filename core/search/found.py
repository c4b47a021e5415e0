"""A passage that matched, on its way to becoming a hit."""

from tantivy import DocAddress

from lamina.core.search.analysis import rough_terms
from lamina.core.search.index import Index
from lamina.core.search.rows import Stored
from lamina.core.search.shard import Shard, View
from lamina.core.workspace.layer import is_outside

_KEPT = 500


class Source:
    """One shard of one workspace, as it is for the length of a search."""

    def __init__(self, index: Index, shard: Shard, view: View) -> None:
        self.index, self.shard, self.view = index, shard, view
        self.is_talk = shard is index.talk


class Found:
    """Its row is read only if it gets far enough for that to matter."""

    __slots__ = ("_read", "address", "score", "source", "unit")

    def __init__(self, source: Source, score: float, unit: int, address: DocAddress) -> None:
        self.source, self.score, self.unit, self.address = source, score, unit, address
        self._read: tuple[Stored, frozenset[str]] | None = None

    @property
    def row(self) -> Stored:
        return (self._read or self._load())[0]

    @property
    def words(self) -> frozenset[str]:
        return (self._read or self._load())[1]

    @property
    def identity(self) -> object:
        """Equal for a block that a resumed session repeats, and for a file that several workspaces list."""
        row = self.row
        if row.session:
            return row.about.rpartition("\t")[2]
        return row.path if is_outside(row.path) else (self.source.shard, row.path)

    def _load(self) -> tuple[Stored, frozenset[str]]:
        """The next keystroke mostly finds the same passages."""
        view, key = self.source.view, (self.address.segment_ord, self.address.doc)
        if (read := view.recently_read.get(key)) is None:
            if len(view.recently_read) > _KEPT:
                view.recently_read = {}
            row = Stored.at(view.searcher, self.address)
            read = view.recently_read[key] = row, frozenset(rough_terms(row.text))
        self._read = read
        return read

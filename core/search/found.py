"""A passage that matched, on its way to becoming a hit."""

from tantivy import DocAddress

from lamina.core.search.index import Index
from lamina.core.search.rows import Stored
from lamina.core.search.shard import ReadRow, Shard, View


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
        self._read: ReadRow | None = None

    @property
    def row(self) -> Stored:
        return (self._read or self._load()).row

    @property
    def words(self) -> frozenset[str]:
        return (self._read or self._load()).words

    @property
    def is_outside(self) -> bool:
        return (self._read or self._load()).is_outside

    @property
    def identity(self) -> object:
        """Equal for a block that a resumed session repeats, and for a file that several workspaces list."""
        row = self.row
        if row.session:
            return row.about.rpartition("\t")[2]
        return row.path if self.is_outside else (self.source.shard, row.path)

    def _load(self) -> ReadRow:
        read = self._read = self.source.view.read(self.address.segment_ord, self.address.doc)
        return read

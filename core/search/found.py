"""A passage that matched, on its way to becoming a hit."""

from tantivy import DocAddress

from lamina.core.search.index import Index
from lamina.core.search.rows import StoredRow
from lamina.core.search.shard import ReadRow, Shard, View


class Source:
    """One shard of one workspace, as it is for the length of a search."""

    def __init__(self, index: Index, shard: Shard, view: View) -> None:
        self.index, self.shard, self.view = index, shard, view
        self.is_talk, self.is_beside = shard is index.talk, index.is_beside(shard)
        self.has_files = shard is index.files or shard is index.docs


class Found:
    """A scored passage that matched. Its stored row is read only when it is needed."""

    __slots__ = ("_read", "address", "is_exact", "score", "source", "unit")

    def __init__(self, source: Source, score: float, unit: int, address: DocAddress) -> None:
        self.source, self.score, self.unit, self.address = source, score, unit, address
        self.is_exact = False
        """It has the identifier or the run of words that was typed."""
        self._read: ReadRow | None = None

    @property
    def row(self) -> StoredRow:
        return (self._read or self._load_row()).row

    @property
    def words(self) -> frozenset[str]:
        return (self._read or self._load_row()).words

    @property
    def is_outside(self) -> bool:
        return (self._read or self._load_row()).is_outside

    @property
    def identity(self) -> object:
        """A key for duplicates: an exchange or a commit that is repeated, or a file in several workspaces."""
        row = self.row
        if row.session:
            return row.about.rpartition("\t")[2]
        if row.commit:
            return row.about  # a rebase or a pick keeps the subject and the time
        return row.path if self.is_outside else (self.source.shard, row.path)

    def _load_row(self) -> ReadRow:
        read = self._read = self.source.view.read(self.address.segment_ord, self.address.doc)
        return read

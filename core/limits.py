"""How large what Lamina is given may be. docs/reference/formats.md says what happens beyond each limit."""

MB = 1_000_000

# Memory and settings
FILE_BYTES = 16 * MB
FILE_LINES = 200_000
LINE_CHARACTERS = 10_000
HEADER_LINES = 400
HEADER_CHARACTERS = 100_000
INDEX_LINES, INDEX_BYTES = 200, 25_000
"""What Claude Code loads of a MEMORY.md."""
CONFIG_BYTES = 1 * MB
CHANGED_FILE_BYTES = 200 * MB
SYNCED_FILE_BYTES = 50 * MB
REMOTE_BYTES = 2_000 * MB

# Nesting
DATA_DEPTH = 50
"""Of YAML, and of a TOML key."""
DOCUMENT_DEPTH = 256
"""Of HTML, Word files and exports."""
LIST_DEPTH = 12
MEMORY_FOLDER_DEPTH = 40
PROJECT_FOLDER_DEPTH = 6

# Input
INPUT_BYTES = 10 * MB
STORE_EXPORT_BYTES = 100 * MB
QUERY_CHARACTERS = 2_000
QUERY_WORDS = 48

# Material
MATERIAL_FILES = 2_000
MATERIAL_BYTES = {"pdf": 500 * MB, "word": 100 * MB, "notebook": 100 * MB}
MATERIAL_TEXT_BYTES = 10 * MB
CONVERSION_SECONDS = 300
CONVERSION_MEMORY = 2_000 * MB

# Sessions
RECORD_BYTES = 48 * MB
"""A line of a transcript, a hook's event, or one conversation of an export."""

# Archives, once unpacked
EXPANSION = 200
WORD_UNPACKED_BYTES = 300 * MB
EXPORT_UNPACKED_BYTES = 4_000 * MB
COPY_UNPACKED_BYTES = 500 * MB


def in_megabytes(size: int) -> str:
    return f"{size // MB:,} MB"

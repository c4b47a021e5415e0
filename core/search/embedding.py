"""Texts as vectors, from a small model that runs in this process. Its libraries are imported only when it is used."""

import hashlib
import os
from functools import lru_cache
from typing import TYPE_CHECKING

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.search.model_files import ModelFiles, require_model
from lamina.core.workspace.workspace import Workspace

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

_MAX_TOKENS = 192
_MAX_CHARACTERS = 2_000
_ERRORS_ONLY = 3


class Embedder:
    """Runs the model that turns texts into vectors. Safe to share between threads."""

    def __init__(self, files: ModelFiles) -> None:
        # As it loads, onnxruntime would make a device ID and start reporting to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()  # some Windows builds ignore the variable
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the rest of the machine stays free while vectors are built
        options.log_severity_level = _ERRORS_ONLY
        network = files.network.read_bytes()
        self.id = hashlib.sha256(network).hexdigest()[:12]
        """Vectors can be compared only with those of the same ID."""
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self.dimensions = int(self.token_vectors("a").shape[1])

    def token_ids(self, text: str) -> list[int]:
        """Return the text's token IDs, including the markers that the model puts at both ends."""
        return self._tokenizer.encode(text[:_MAX_CHARACTERS].encode("utf-8", "replace").decode()).ids

    def token_vectors(self, text: str) -> "Vectors":
        """Run the model on a text, and return one vector per token."""
        import numpy as np

        ids = np.array([self.token_ids(text)], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vectors: Vectors = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return vectors


def unit_length(rows: "Vectors") -> "Vectors":
    """Scale each vector to length 1."""
    import numpy as np

    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9)
    return scaled


def load_embedder(workspace: Workspace) -> Embedder:
    """Load the model even if semantic search is off. It never downloads; a UserError says what is missing."""
    files = require_model(workspace)
    try:
        return _cached_embedder(files, files.network.stat().st_mtime_ns)
    except Exception as error:  # both libraries raise types of their own, with nothing in common
        chosen = workspace.user_config.search.model_folder
        raise UserError(
            tr("The model in {parent} cannot be loaded.", parent=files.tokenizer.parent),
            hint=tr("It must be a sentence embedding model.")
            if chosen
            else tr("Delete that folder, and download it again."),
        ) from error


@lru_cache(maxsize=1)
def _cached_embedder(files: ModelFiles, modified_ns: int) -> Embedder:
    return Embedder(files)

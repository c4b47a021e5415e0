"""Where the embedding model's files are, and fetching them when the user asks for that."""

import logging
import os
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.storage import make_private_folder
from lamina.core.workspace.workspace import Workspace

_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_PATIENCE_SECONDS = 30
_TOKENIZER = "tokenizer.json"
# Where published models keep their ONNX export, the smallest first.
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


def has_extra() -> bool:
    """True if the libraries of lamina[semantic] are installed."""
    return all(find_spec(name) for name in _LIBRARIES)


def require_extra() -> None:
    """Raise UserError unless the libraries of lamina[semantic] are installed."""
    if not has_extra():
        raise UserError(
            tr("Semantic search needs the extra lamina[semantic]."),
            hint=tr("In Lamina's folder, run: pip install '.[semantic]' (or pipx install --force '.[semantic]')."),
        )


def model_folder(workspace: Workspace) -> Path:
    settings = workspace.user_config.search
    return settings.model_folder or workspace.homes.cache / "models" / settings.model.replace("/", "--")


def model_files(workspace: Workspace) -> ModelFiles | None:
    """Return the paths of the model's network and tokenizer, or None if either is missing."""
    folder = model_folder(workspace)
    network = next((folder / name for name in _NETWORKS if os.path.isfile(folder / name)), None)
    return ModelFiles(network, folder / _TOKENIZER) if network and os.path.isfile(folder / _TOKENIZER) else None


def needs_download(workspace: Workspace) -> bool:
    """True if the model has yet to be downloaded. Raises UserError if the extra is not installed."""
    require_extra()
    return workspace.user_config.search.model_folder is None and model_files(workspace) is None


def require_model(workspace: Workspace) -> ModelFiles:
    """Return the model's files, or raise a UserError that says how to get them."""
    require_extra()
    if files := model_files(workspace):
        return files
    settings = workspace.user_config.search
    if settings.model_folder:
        raise UserError(
            tr("{model_folder} holds no model.", model_folder=settings.model_folder),
            hint=tr(
                "It needs {tokenizer} and model.onnx. It is named in {config_file}.",
                tokenizer=_TOKENIZER,
                config_file=workspace.homes.config_file,
            ),
        )
    raise UserError(
        tr("The model {model} has not been downloaded.", model=settings.model),
        hint=tr("`lamina search --semantic WORDS` gets it, once."),
    )


def download_model(workspace: Workspace) -> None:
    """Download the model from huggingface.co: search's only use of the network. No stored token is sent."""
    require_extra()
    # The client would draw its own bars and warnings over the app, and report its use.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import RemoteEntryNotFoundError

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    name, folder = workspace.user_config.search.model, model_folder(workspace)
    instead = tr(
        "name a folder that holds the model as model_folder under [search] in {config_file}.",
        config_file=workspace.homes.config_file,
    )
    make_private_folder(folder)
    for network in _NETWORKS:
        try:
            # Offline, this fails at once, where a download would go on trying for half a minute.
            get_hf_file_metadata(hf_hub_url(name, network), token=False, timeout=_PATIENCE_SECONDS)
            for file in (network, _TOKENIZER):
                hf_hub_download(name, file, local_dir=folder, token=False)
            return
        except RemoteEntryNotFoundError:
            continue
        except Exception as error:  # the client passes on the errors of whichever HTTP library it uses
            raise UserError(
                tr("The model {name} could not be downloaded from huggingface.co.", name=name),
                hint=tr("Check the connection and the name, or {instead}", instead=instead),
            ) from error
    raise UserError(
        tr("The model {name} has no ONNX export with a {tokenizer}.", name=name, tokenizer=_TOKENIZER),
        hint=tr("Choose another, or {instead}", instead=instead),
    )

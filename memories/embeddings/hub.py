"""Fetches a pretrained encoder from the model hub, and keeps the int8 graphs that are built from it.

Each file is checked against a checksum before it is used, and fetched or built again if it is damaged.
"""

import fcntl
import hashlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from accounts.errors import UnavailableError
from memories.embeddings.mapped_graphs import save_graph, weights_file

Tensors = Mapping[str, NDArray[np.float32]]
# Raise it when `onnx_bert` builds something else, so that cached graphs are built again.
_GRAPH_FORMAT = 3
_WEIGHTS = "model.safetensors"


def _checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return "missing"


def _has_checksum(path: Path, checksum: str) -> bool:
    return _checksum(path) == checksum


def _graph_checksums(graph: Path) -> str:
    return f"{_checksum(graph)} {_checksum(weights_file(graph))}"


def _is_as_built(graph: Path) -> bool:
    noted = graph.with_suffix(".sha256")
    return noted.exists() and noted.read_text(errors="replace") == _graph_checksums(graph)


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """A file lock, so that one process fetches or builds a missing file while the others wait."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    # Pinned, because the extractor's weights are stored as a difference from exactly this revision.
    revision: str
    layers: int
    heads: int
    dimensions: int
    # The SHA-256 of each file.
    checksums: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]

    def _fetch(self, path: Path) -> None:
        from huggingface_hub import hf_hub_download

        if path.exists():
            sys.stderr.write(f"{path} is damaged\n")
        sys.stderr.write(f"Fetching {path.name} of {self.repository} into {path.parent}\n")
        try:
            # Forced, or the client would trust its own note that the file is complete.
            hf_hub_download(
                self.repository, path.name, revision=self.revision, local_dir=path.parent, force_download=True
            )
        except Exception as error:
            raise UnavailableError(
                f"Could not download {path.name} of {self.repository} ({type(error).__name__}): check that the disk "
                f"has room and huggingface.co can be reached, or put the file at {path}, and try again."
            ) from error
        if not _has_checksum(path, self.checksums[path.name]):
            path.unlink()
            raise UnavailableError(
                f"{path.name} of {self.repository} arrived damaged: check what stands between here and "
                "huggingface.co, and try again."
            )

    def _path(self, name: str, folder: Path) -> Path:
        return folder / f"{self.name}-{self.revision[:8]}" / name

    def file(self, name: str, folder: Path) -> Path:
        path = self._path(name, folder)
        if not _has_checksum(path, self.checksums[name]):
            with _alone_in(path.parent):
                if not _has_checksum(path, self.checksums[name]):
                    self._fetch(path)
        return path

    def weights(self, folder: Path) -> Tensors:
        from safetensors.numpy import load_file

        found = load_file(self.file(_WEIGHTS, folder))
        # A checkpoint with a head keeps its encoder under a prefix. Without a head, the pooler is unused.
        return {
            name.removeprefix("bert.").removeprefix("roberta.").removeprefix("deberta."): value
            for name, value in found.items()
            if value.dtype == np.float32 and not name.startswith("pooler")
        }

    def discard_weights(self, folder: Path) -> None:
        """Deletes the downloaded weights.

        Only building the ONNX graph needs them, and they are three times its size.
        """
        if (path := self._path(_WEIGHTS, folder)).exists():
            with _alone_in(folder):
                path.unlink(missing_ok=True)

    def tokenizer(self, folder: Path) -> Tokenizer:
        tokenizer = Tokenizer.from_file(str(self.file("tokenizer.json", folder)))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # Treat a literal "[SEP]" in a memory as text, not as a special token.
        tokenizer.encode_special_tokens = True
        return tokenizer

    def _build(self, path: Path, tune: Callable[[Tensors], Tensors]) -> None:
        from memories.embeddings import onnx_bert, onnx_deberta

        weights = tune(self.weights(path.parent))
        builder = onnx_deberta if onnx_deberta.DISTANCES in weights else onnx_bert
        content = builder.build(weights, layers=self.layers, heads=self.heads)
        try:
            save_graph(content, path)
            path.with_suffix(".sha256").write_text(_graph_checksums(path))
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise UnavailableError(f"{path} cannot be written ({error}): see to that, or set BRAIN_CACHE.") from error

    def graph(self, label: str, folder: Path, tune: Callable[[Tensors], Tensors] = dict) -> Path:
        path = folder / f"{label}-{self.revision[:8]}.{_GRAPH_FORMAT}.onnx"
        if not _is_as_built(path):
            with _alone_in(folder):
                if not _is_as_built(path):
                    self._build(path, tune)
        return path


E5_SMALL = Checkpoint(
    "intfloat/e5-small-v2",
    "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    layers=12,
    heads=12,
    dimensions=384,
    checksums={
        "model.safetensors": "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
    },
)


def open_session(model: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Texts are short: cores are better spent on several at once than on one.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # The arena would keep, for good, the most that several texts ever needed at once.
    options.enable_cpu_mem_arena = False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

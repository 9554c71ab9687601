"""The local extractor's weights: a rounded difference from the hub's encoder, two small heads, and a calibration."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memories.embeddings import hub

SHIPPED = Path(__file__).parent / "trained"
BASE = hub.Checkpoint(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    layers=12,
    heads=6,
    dimensions=384,
    checksums={
        "model.safetensors": "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
        "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    },
)
# A matrix's change is rounded to this share of its row's deviation, which compresses to about five bits a weight.
_STEP = 0.25


@dataclass(frozen=True)
class Weights:
    folder: Path = SHIPPED

    @property
    def difference(self) -> Path:
        return self.folder / "encoder.npz"

    @property
    def span_head(self) -> Path:
        return self.folder / "spans.onnx"

    @property
    def pair_head(self) -> Path:
        return self.folder / "pairs.onnx"

    @property
    def calibration(self) -> Path:
        return self.folder / "calibration.json"

    def coefficients(self) -> dict[str, list[float]]:
        return dict(json.loads(self.calibration.read_text(encoding="utf-8")))

    def save_difference(self, tuned: hub.Tensors, base: hub.Tensors) -> None:
        arrays: dict[str, NDArray[np.generic]] = {}
        for name, value in tuned.items():
            change = value - base.get(name, 0)
            if name.startswith("encoder.") and change.ndim == 2:
                step = np.maximum(change.std(axis=1, keepdims=True), 1e-9) * _STEP
                arrays[name], arrays[f"{name}.step"] = np.round(change / step).clip(-127, 127).astype(np.int8), step
            else:
                arrays[name] = change
        np.savez_compressed(self.difference, allow_pickle=False, **arrays)

    def _tuned(self, base: hub.Tensors) -> hub.Tensors:
        tuned = dict(base)
        with np.load(self.difference) as arrays:
            for name in (name for name in arrays if not name.endswith(".step")):
                tuned[name] = base.get(name, 0) + arrays[name] * arrays.get(f"{name}.step", 1)
        return tuned

    def encoder(self, models: Path) -> Path:
        """The tuned encoder's graph, built into the cache on first use."""
        digest = hashlib.sha256(self.difference.read_bytes()).hexdigest()[:12]
        return BASE.graph(f"extractor-{digest}", models, self._tuned)

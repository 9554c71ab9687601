"""Writes a trained network in the form that Brain runs."""

from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from graph.extraction.decoding import SPAN_LABELS
from graph.extraction.tokens import MARK_KINDS
from graph.extraction.weights import BASE, Weights
from memories.embeddings.hub import Tensors
from training.network import Network


def _halve(path: Path) -> None:
    """Stores a head's weights in 16 bits. Every version stays in the repository for ever."""
    model = onnx.load(path)
    for tensor in (tensor for tensor in model.graph.initializer if tensor.data_type == onnx.TensorProto.FLOAT):
        name, half = tensor.name, onnx.numpy_helper.to_array(tensor).astype(np.float16)
        tensor.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
        model.graph.node.insert(0, onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)


class _Likelihoods(nn.Module):
    """A head whose outputs are likelihoods. The last is the salience."""

    def __init__(self, head: nn.Module) -> None:
        super().__init__()
        self.head = head

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        *choices, salience = self.head(*inputs)
        return *(logits.softmax(-1) for logits in choices), salience.sigmoid()


def export(network: Network, base: Tensors, weights: Weights) -> None:
    weights.folder.mkdir(parents=True, exist_ok=True)
    weights.save_difference(network.encoder.tuned_weights(), base)
    inputs = {
        "states": torch.ones(1, 9, BASE.dimensions),
        "marks": torch.zeros(1, 9, MARK_KINDS),
        "spans": torch.tensor([[[1, 2], [3, 3], [5, 7]]]),
        "labels": torch.zeros(1, 3, len(SPAN_LABELS)),
    }
    for head, path, names in (
        (network.spans, weights.span_head, ["states", "spans"]),
        (network.pairs, weights.pair_head, ["states", "marks", "spans", "labels"]),
    ):
        sizes = {name: {1: "tokens" if name in {"states", "marks"} else "count"} for name in names}
        example = tuple(inputs[name] for name in names)
        # The tracing exporter writes no source paths into the file.
        torch.onnx.export(_Likelihoods(head).eval(), example, path, input_names=names, dynamic_axes=sizes, dynamo=False)
        _halve(path)

import hashlib
import socket
from dataclasses import replace

import numpy as np
import onnx.parser
import pytest
from safetensors.numpy import save

from accounts.errors import UnavailableError
from brain import assets
from graph.extraction.predictor import Predictor
from graph.extraction.weights import Weights
from memories.embeddings.hub import E5_SMALL, open_session
from memories.embeddings.mapped_graphs import weights_file

NUMBERS = np.arange(512, dtype=np.float32)
WEIGHTS = save({"weight": NUMBERS})
TINY = replace(E5_SMALL, checksums={"model.safetensors": hashlib.sha256(WEIGHTS).hexdigest()})


def adding(weights):
    model = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["": 17]> adding (float[512] x) => (float[512] y) { y = Add(x, weights) }'
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    return model.SerializeToString()


def works(graph):
    return (open_session(graph).run(None, {"x": NUMBERS})[0] == 2 * NUMBERS).all()


@pytest.fixture
def hub(monkeypatch):
    """What the next downloads bring. A graph adds the weights to its input."""
    deliveries = []

    def download(repository, name, *, local_dir, **_):
        (local_dir / name).write_bytes(deliveries.pop(0))

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("memories.embeddings.onnx_bert.build", lambda weights, **_: adding(weights["weight"]))
    return deliveries


@pytest.mark.parametrize("damaged", [b"", WEIGHTS[:100], WEIGHTS[:-1] + b"?"], ids=["empty", "half", "one byte"])
def test_damaged_files_are_made_again_and_only_they(hub, tmp_path, damaged):
    hub.append(WEIGHTS)
    graph, weights = TINY.graph("tiny", tmp_path), TINY.file("model.safetensors", tmp_path)

    for file in (graph, weights_file(graph)):
        file.write_bytes(damaged)
        assert works(TINY.graph("tiny", tmp_path))

    hub.append(WEIGHTS)
    for file in (graph, weights):
        file.write_bytes(damaged)
    assert works(TINY.graph("tiny", tmp_path))
    assert weights.read_bytes() == WEIGHTS


def test_discarded_weights_are_fetched_again_only_for_another_graph(hub, tmp_path):
    hub += [WEIGHTS, WEIGHTS]
    TINY.graph("tiny", tmp_path)
    TINY.discard_weights(tmp_path)

    assert list(tmp_path.rglob("*.safetensors")) == []
    assert (works(TINY.graph("tiny", tmp_path)), len(hub)) == (True, 1)
    assert (works(TINY.graph("other", tmp_path)), len(hub)) == (True, 0)


def test_a_download_that_fails_or_arrives_damaged_is_not_kept(hub, tmp_path):
    hub.append(WEIGHTS[:100])
    for cause in ("arrived damaged", "Could not download"):
        with pytest.raises(UnavailableError, match=cause):
            TINY.graph("tiny", tmp_path)

    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_cached_models_need_no_network(settings, monkeypatch):
    assets.prepare()
    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: asked.append(address) or [])

    assets.prepare()

    assert Predictor(Weights(), settings.MODELS_DIR).predict("Checkout is built with Stripe.").spans
    assert asked == []

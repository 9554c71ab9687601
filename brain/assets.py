"""The models that Brain needs before it can start."""

from django.conf import settings
from django.db import connection

from accounts.models import Workspace
from brain.recall.answers.span_finder import SQUAD, span_finder_graph
from brain.recall.reranker import MS_MARCO, reranker_graph
from graph.extraction.weights import BASE, Weights
from memories.embeddings.hub import E5_SMALL
from memories.embeddings.multilingual import MINILM
from memories.text.claims.entailment import NLI, entailment_graph
from themes.topics import SENTENCE_MODEL


def prepare(*, multilingual: bool = False) -> None:
    """Downloads and builds what the cache lacks, without loading any of it."""
    BASE.file("tokenizer.json", settings.MODELS_DIR)
    Weights().encoder(settings.MODELS_DIR)
    BASE.discard_weights(settings.MODELS_DIR)
    for checkpoint in (E5_SMALL, SENTENCE_MODEL, MINILM) if multilingual else (E5_SMALL, SENTENCE_MODEL):
        checkpoint.file("tokenizer.json", settings.MODELS_DIR)
        checkpoint.graph("embedder", settings.MODELS_DIR)
        checkpoint.discard_weights(settings.MODELS_DIR)
    for checkpoint, graph in ((MS_MARCO, reranker_graph), (SQUAD, span_finder_graph), (NLI, entailment_graph)):
        checkpoint.file("tokenizer.json", settings.MODELS_DIR)
        graph(settings.MODELS_DIR)
        checkpoint.discard_weights(settings.MODELS_DIR)


def prepare_those_in_use() -> None:
    multilingual = Workspace.objects.filter(embedding_model=MINILM.name).exists()
    # Left open, it would be shared with forked workers, or be missing from the pool.
    connection.close()
    prepare(multilingual=multilingual)

from collections import Counter

import pytest

from graph import ontology
from training import split
from training.documents import LABELS
from training.labels import LabelError, read_example


def test_nested_labels_are_read_and_plain_brackets_are_text():
    example = read_example("[WIP] [drop [Solr|Technology:s]|Decision:d]\n> d affects s")

    assert example.text == "[WIP] drop Solr"
    assert [example.text[span.start : span.end] for span in example.spans] == ["drop Solr", "Solr"]


@pytest.mark.parametrize(
    "block",
    [
        "[Solr|Thing:s]",
        "[Solr|Technology]",
        "[Solr|Technology:s]\n> s needs x",
        "[A|Person:a] [B|Plan:b]\n> a works_at b",
    ],
)
def test_a_wrong_label_is_refused(block):
    with pytest.raises(LabelError):
        read_example(block)


def test_the_corpus_is_sound_and_covers_the_ontology():
    examples = split.for_training(split.corpus())
    types = Counter(label.type for example in examples for label in (*example.spans, *example.relations))

    assert min(types[name] for name in (*ontology.ENTITY_TYPES, *ontology.RELATION_TYPES)) >= 100


def test_the_companies_that_are_set_aside_exist_and_are_apart():
    teams = {path.stem for path in LABELS.glob("*.jsonl")}

    assert {example.company for example in split.corpus()} | teams >= split.TUNING | split.HELD_OUT
    assert not split.TUNING & split.HELD_OUT

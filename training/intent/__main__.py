"""`python -m training.intent` writes brain/recall/intent.npz, in under a minute."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import yaml
from numpy.typing import NDArray

from benchmarks.harness import throwaway_brain
from memories.text.words import tokens_of

FOLDER = Path(__file__).parent
PER_PATTERN = 22
# A pattern for a set gives this many more queries for each of its choices.
PER_CHOICE = 2
FEWEST_USES = 4
STEPS, RATE, DECAY = 300, 0.5, 0.02
SCOPES = {"* ": "named", "+ ": "ours"}
# So often a word is hidden, so that the model also learns to go by meaning.
DROPOUT = 0.25
# How much a word weighs against one dimension of the vector.
WORD_SCALE = 3
# So often a slot is filled with a description.
DESCRIBED = 0.25
ENDINGS = ("?", "?", "?", "?", "", " now?", " these days?")


class Example(NamedTuple):
    """Each field but the text holds labels, which share the probability."""

    text: str
    topic: tuple[str, ...]
    answer: tuple[str, ...]
    scope: tuple[str, ...]


def _example(line: str, topic: str, fillers: dict[str, Any], chance: random.Random) -> Example:
    text, _, answer = line.lstrip("*+ ").partition(" > ")
    topics, scope = [topic], SCOPES.get(line[:2], "none")
    while choice := re.search(r"\(([^()]*)\)", text):
        text = text.replace(choice[0], chance.choice(choice[1].split("|")), 1)
    if kinds := re.search(r"<([\w,]+)>", text):
        answer = chance.choice(kinds[1].split(","))
        text = text.replace(kinds[0], chance.choice(fillers["nouns"][answer].split(", ")))
    while slot := re.search(r"\{(\w+)\}", text):
        options, described = fillers["slots"][slot[1]], fillers["descriptions"].get(slot[1])
        if described and topics == [topic] != ["none"] and chance.random() < DESCRIBED:
            second, options = chance.choice(list(described.items()))
            topics, scope = [topic, second], "none"
        text = text.replace(slot[0], chance.choice(options.split(", ")), 1)
    return Example(text + chance.choice(ENDINGS), tuple(topics), (answer or "none",), (scope,))


def examples(name: str, words: list[str]) -> Iterator[Example]:
    fillers, topic = yaml.safe_load((FOLDER / "fillers.yaml").read_text()), ""
    fillers["slots"]["word"] = ", ".join(words)
    for line in (FOLDER / name).read_text().splitlines():
        if line.startswith("["):
            topic = line.strip("[]")
        elif line and not line.startswith("#"):
            # Seeded by the line, so that a new pattern leaves the others' queries as they were.
            chance = random.Random(line)
            count = PER_PATTERN + (PER_CHOICE * line.count("|") if line[:2] in SCOPES else 0)
            yield from (_example(line, topic, fillers, chance) for _ in range(count))


def _fitted(
    vectors: NDArray[np.float32], spread: NDArray[np.float32], wanted: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Softmax regression, by gradient descent with momentum. The last row is the bias."""
    mean = vectors.mean(axis=0)
    inputs = np.c_[(vectors - mean) / spread, np.ones(len(vectors))].astype(np.float32)
    weights, speed = np.zeros((2, inputs.shape[1], wanted.shape[1]), np.float32)
    for _ in range(STEPS):
        chances = np.exp((scores := inputs @ weights) - scores.max(axis=1, keepdims=True))
        errors = chances / chances.sum(axis=1, keepdims=True) - wanted
        speed = 0.9 * speed + 0.1 * (inputs.T @ errors / len(inputs) + DECAY * weights)
        weights -= RATE * speed
    return np.vstack([weights[:-1] / spread[:, None], weights[-1] - (mean / spread) @ weights[:-1]])


def _own_words(starts: tuple[str, ...]) -> list[str]:
    """Those of the patterns with such a start, and of the nouns, without what fills the slots."""
    lines = [line for line in (FOLDER / "examples.txt").read_text().splitlines() if line.startswith(starts)]
    patterns = [re.sub(r"\{\w+\}|<.*?>| > .*|^[#[].*", " ", line) for line in lines]
    nouns = yaml.safe_load((FOLDER / "fillers.yaml").read_text())["nouns"].values()
    return sorted(set(tokens_of(" ".join([*patterns, *nouns, *ENDINGS]))))


def main() -> None:
    from brain.recall.intent import WEIGHTS_FILE, phrases_of
    from memories.embeddings.embedder import embedder

    tokenizer = embedder().tokenizer
    any_words = [word for n in range(2_500, 15_000) if (word := tokenizer.id_to_token(n) or "").isalpha()]
    found, own = list(dict.fromkeys(examples("examples.txt", any_words))), set(_own_words(("",)))
    counts = Counter(phrase for each in found for phrase in phrases_of(each.text) if own.issuperset(phrase.split()))
    vocabulary = sorted(phrase for phrase, count in counts.items() if count >= FEWEST_USES)
    forms = list(dict.fromkeys(examples("forms.txt", any_words)))
    texts = [each.text for each in (*found, *forms)]
    vectors = np.array([embedder().read_query(text).vector for text in texts])
    has = np.array([[phrase in each for phrase in vocabulary] for each in map(phrases_of, texts)])
    inputs = np.c_[vectors, has & (np.random.default_rng(1).random(has.shape) > DROPOUT)].astype(np.float32)
    spread = np.r_[vectors[: len(found)].std(axis=0), np.full(len(vocabulary), 1 / WORD_SCALE)].astype(np.float32)
    arrays: dict[str, Any] = {"vocabulary": np.array(vocabulary), "set_words": np.array(_own_words(tuple(SCOPES)))}
    heads = {
        head: (inputs[: len(found)], [getattr(each, head) for each in found]) for head in ("topic", "answer", "scope")
    }
    heads["form"] = inputs[len(found) :], [each.topic[:1] for each in forms]
    for head, (rows, given) in heads.items():
        labels = np.unique([label for each in given for label in each])
        wanted = np.array([np.isin(labels, each) for each in given], np.float32)
        arrays |= {head: _fitted(rows, spread, wanted / wanted.sum(axis=1, keepdims=True)), f"{head}_labels": labels}
    np.savez_compressed(WEIGHTS_FILE, **arrays)
    print(f"Wrote {WEIGHTS_FILE} from {len(texts):,} queries.")


if __name__ == "__main__":
    with throwaway_brain():
        main()

"""Text as the local extractor's network sees it. The trainer uses the same code."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, normalizers, pre_tokenizers, processors
from tokenizers.models import WordPiece

from graph.extraction.weights import BASE
from graph.extraction.windows import split_context
from graph.known_names import known_things
from memories.text.sentences import sentence_spans

# Each token's features: its letter case, the space before it, whether it is in a known name, and its part of the text.
CASES, GAPS, HINTS, PARTS = 4, 3, 4, 3
PRODUCT_HINT = 3
BODY, HEADING, LEAD = range(PARTS)
# Every text gets the word "we" at this index. It stands for the product, so relations have an end where none is named.
WE = 1
MAX_SPAN_WORDS = 16
_PIECE = re.compile(r"[^\W_]+|\S")
# A file's path, or a name with underscores. No mention starts or ends inside one.
_IDENTIFIER = re.compile(r"(?<![\w.@/-])(?:(?:[\w.@-]+/)+[\w-]+\.[a-z]{1,4}\b|[^\W_]+(?:_+[^\W_]+)+)")
_LONGEST_KNOWN = 5
# What lies between two spans says much about whether they are related. Kind 0 is the start of a sentence.
_MARKS = {";": 1, ",": 2, ":": 3, "(": 4, ")": 5, "and": 6}
MARK_KINDS = 7


@dataclass(frozen=True)
class Tokens:
    ids: NDArray[np.int64]
    features: NDArray[np.int64]
    offsets: list[tuple[int, int]]
    # For each token, which kinds of boundary it is.
    marks: NDArray[np.float32]
    # Every run of whole words in one sentence that could be a mention, as its first and last token.
    candidates: NDArray[np.int64]


def load_tokenizer(models: Path) -> Tokenizer:
    """The checkpoint's vocabulary, used as BERT would use it.

    The checkpoint's own tokenizer takes 100 MB, and does not split at punctuation, where a mention must be able to end.
    """
    pieces = json.loads(BASE.file("tokenizer.json", models).read_bytes())["model"]["vocab"]
    ids = {piece[1:] if piece[0] == "\u2581" else f"##{piece}": number for number, (piece, _) in enumerate(pieces)}
    # Some characters, such as a closing quote, have no form that opens a word.
    characters = {piece: number for number, (piece, _) in enumerate(pieces) if len(piece) == 1}
    tokenizer = Tokenizer(WordPiece(characters | ids, unk_token="##[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", ids["##[SEP]"]), ("[CLS]", ids["##[CLS]"]))
    return tokenizer


@cache
def _known() -> dict[tuple[str, ...], int]:
    return {
        tuple(_PIECE.findall(name.lower())): 1 + thing.is_service for thing in known_things() for name in thing.names
    }


def _hints(text: str, product: str, forget: Callable[[], bool]) -> NDArray[np.int64]:
    hints = np.zeros(len(text) + 1, dtype=np.int64)
    pieces = list(_PIECE.finditer(text))
    words = [piece[0].lower() for piece in pieces]
    for first in range(len(pieces)):
        for last in range(first, min(first + _LONGEST_KNOWN, len(pieces))):
            name = tuple(words[first : last + 1])
            hint = _known().get(name)
            if not hint and pieces[last][0][:-1].isupper() and pieces[last][0].endswith("s"):
                hint = _known().get((*name[:-1], name[-1][:-1]))
            if hint and not forget():
                hints[pieces[first].start() : pieces[last].end()] = hint
    own = _PIECE.findall(product.lower())
    if own and not forget():
        for first in range(len(pieces)):
            if words[first : first + len(own)] == own:
                hints[pieces[first].start() : pieces[first + len(own) - 1].end()] = PRODUCT_HINT
    return hints


def _case(piece: str) -> int:
    if piece == piece.lower():
        return 0
    if piece[0].isupper() and piece[1:] == piece[1:].lower():
        return 1
    return 2 if piece.isupper() else 3


def _gap(before: str) -> int:
    return 2 if "\n" in before else int(bool(before))


def _parts(text: str) -> list[tuple[int, int, int]]:
    """The start, end and part of the heading, the lead and each sentence of the body."""
    context = split_context(text)
    body = context.end()
    lines = [(*context.span(name), part) for name, part in (("heading", HEADING), ("lead", LEAD)) if context[name]]
    return lines + [(body + start, body + end, BODY) for start, end in sentence_spans(text[body:])]


def tokenize(tokenizer: Tokenizer, text: str, product: str = "", forget: Callable[[], bool] = lambda: False) -> Tokens:
    """`forget` hides a hint now and then in training, so that the network also learns to do without."""
    encoding = tokenizer.encode(text)
    ids, offsets, words = encoding.ids, encoding.offsets, encoding.word_ids
    ids.insert(WE, tokenizer.encode("we", add_special_tokens=False).ids[0])
    offsets.insert(WE, (0, 0))
    words.insert(WE, None)
    hints = _hints(text, product, forget)
    # For each character, its part and the number of its sentence.
    part_at, sentence_at = np.zeros(len(text) + 1, dtype=np.int64), np.full(len(text) + 1, -1)
    for number, (start, end, part) in enumerate(_parts(text)):
        part_at[start:end], sentence_at[start:end] = part, number
    sentence = [-1, -1, *(int(sentence_at[start]) for start, _ in offsets[WE + 1 : -1]), -1]
    features = np.zeros(len(ids), dtype=np.int64)
    features[WE] = PRODUCT_HINT * PARTS + HEADING
    marks = np.zeros((len(ids), MARK_KINDS), dtype=np.float32)
    inside = {place for match in _IDENTIFIER.finditer(text) for place in range(match.start() + 1, match.end())}
    firsts, lasts = [], []
    for index in range(WE + 1, len(ids) - 1):
        start, end = offsets[index]
        gap = _gap(text[offsets[index - 1][1] : start]) if index > WE + 1 else 2
        features[index] = ((_case(text[start:end]) * GAPS + gap) * HINTS + hints[start]) * PARTS + part_at[start]
        marks[index, 0] = sentence[index] not in (-1, sentence[index - 1])
        if kind := _MARKS.get(text[start:end]):
            marks[index, kind] = 1
        if words[index] != words[index - 1] and start not in inside:
            firsts.append(index)
        if words[index] != words[index + 1] and end not in inside:
            lasts.append(index)
    runs = ((first, last) for first in firsts for last in lasts[bisect_left(lasts, first) :][:MAX_SPAN_WORDS])
    candidates = np.array([run for run in runs if sentence[run[0]] == sentence[run[1]] >= 0], dtype=np.int64)
    return Tokens(np.array(ids, dtype=np.int64), features, offsets, marks, candidates.reshape(-1, 2))

"""Guesses what a word was meant to be when no memory contains it."""

from string import ascii_lowercase

from memories.embeddings.embedder import embedder
from memories.text.words import stem

SHORTEST, LONGEST = 4, 20
# The parts of a compound are among this many commonest words. Most pairs of letters have a token, so those need more.
COMMON_PART, COMMON_PAIR = 8_000, 100


def _one_slip_away(word: str) -> set[str]:
    letters = {*ascii_lowercase, *word}
    cuts = [(word[:n], word[n:]) for n in range(len(word) + 1)]
    swapped = {left + right[1::-1] + right[2:] for left, right in cuts}
    missing = {left + letter + right for left, right in cuts for letter in letters}
    # Most short words are one letter from another word, so they get only the two likeliest kinds of typo.
    if len(word) == SHORTEST:
        return swapped | missing
    return swapped | missing | {left + letter + right[1:] for left, right in cuts for letter in ("", *letters)}


def _is_compound(word: str) -> bool:
    """The model's vocabulary lacks many words of the trade, such as "uptime" and "login"."""

    def is_common(part: str) -> bool:
        rank = embedder().rank_of(part)
        return rank is not None and rank < (COMMON_PART if len(part) > 2 else COMMON_PAIR)

    return any(is_common(word[:n]) and is_common(word[n:]) for n in range(2, len(word) - 1))


def respellings(typed: str) -> list[str]:
    """Every word that is one typo away, in the form of `words_of`."""
    if not (SHORTEST <= len(typed) <= LONGEST and typed.isalpha()) or _is_compound(typed):
        return []
    return sorted(set(stem(list(_one_slip_away(typed)))))

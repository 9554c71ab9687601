"""Whether a text has the number or the time that a question asks for.

A model reads what the question asks for. The patterns here only spell numbers and times.
"""

import re

from brain.recall.intent import Intent

_NUMBER = (
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|for|four|fif|six|seven|eigh|nine|twen)"
    r"(teen|ty)|hundred|thousand|million|dozen|half|once|twice|free|none|unlimited)\b"
)
_TIME = (
    r"\b(every|each|daily|(second|minute|hour|night|\w*day|week|month|quarter|year|annual)(s|ly)?|january|february"
    r"|march|april|may|june|july|august|(septem|octo|novem|decem)ber|noon|midnight)\b"
)
_WRITTEN = {"number": re.compile(_NUMBER, re.IGNORECASE), "time": re.compile(f"{_NUMBER}|{_TIME}", re.IGNORECASE)}


def amount_missing(intent: Intent, text: str) -> float:
    """The probability that a number or a time was asked for, if the text has none."""
    return sum(intent.forms.get(form, 0) for form, written in _WRITTEN.items() if not written.search(text))

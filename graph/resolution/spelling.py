"""How a name is spelled, and the other spellings that could mean the same."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import dropwhile

from graph import ontology
from graph.known_names import known_things

LONGEST_KEY = 200
_LEADING = re.compile(r"^(?:the|an?|our|their|its|his|her|my|your)\s+(?=\S)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"['\u2019]s?$")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2010-\u2027]+[+#]*")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_LEGAL = {"inc", "corp", "corporation", "ltd", "limited", "llc", "llp", "plc", "gmbh", "co"}
_EMPTY_HEADS = _LEGAL | {"flow", "feature", "functionality", "integration", "plan", "tier"}
_VENDORS = {"aws", "apache", "google", "microsoft", "azure", "hashicorp", "oracle", "ibm", "redhat", "gcp"}
_STACK_HEADS = {"api", "sdk", "library", "framework", "database", "db", "platform", "instance", "bucket"}
_SUPPLIED = _VENDORS | {"amazon", "managed", "hosted"}
_KINDS_OF_STACK = {"sdk", "library", "framework", "bucket"}
_HEADS = {
    "Feature": {"page", "screen", "view", "module", "support", "tool"},
    "Component": {"service", "module", "app", "application", "cluster", "component", "library", "package", "repo"},
    "Product": {"app", "platform"},
    "Metric": {"rate", "score", "ratio"},
    "Channel": {"program", "programme", "campaign", "channel", "launch"},
    "Plan": {"edition", "package", "subscription"},
    "Segment": {"customer", "user", "segment"},
    "Technology": _STACK_HEADS,
    "Integration": _STACK_HEADS | {"cloud", "server"},
}
# Alone, these words could be short for anything.
_VAGUE = frozenset(
    "service api app system team cluster module rate time user page db database backend frontend".split()
)
_SMALL = {"of", "and", "for", "the", "to", "per"}


def display(surface: str) -> str:
    """A mention's words as a name: without markup, a leading article or a possessive."""
    name = " ".join(surface.replace("`", "").replace("**", "").split())
    if name.count('"') % 2 or name[:1] == name[-1:] == '"':
        name = name.replace('"', "")
    return _POSSESSIVE.sub("", _LEADING.sub("", name)).strip() or surface


def key(surface: str) -> str:
    """A name without its letter case, accents and punctuation."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", display(surface).casefold()))
    found = " ".join(_WORD.findall(unicodedata.normalize("NFC", plain).replace("&", " and ")))
    if len(found) > LONGEST_KEY:
        return f"{found[: LONGEST_KEY - 9]} {hashlib.sha256(found.encode()).hexdigest()[:8]}"
    return found


def singular(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "shes", "ches", "xes")) and not word.endswith("caches"):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")) else word


def _join(words: list[str]) -> str:
    """Spacing carries no meaning ("Dynamo DB"), except between digits ("1.12" is not "11.2")."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(words))


def _joined(name: str) -> str:
    return _join([singular(word) for word in key(name).split()])


@cache
def _usual_names() -> dict[str, str]:
    """A service also goes by its API. A framework does not: "the Rails API" is the team's own."""
    names = {_joined(name): _joined(thing.names[0]) for thing in known_things() for name in thing.names}
    services = (_joined(name) for thing in known_things() if thing.is_service for name in thing.names)
    return {f"{name}api": names[name] for name in services} | names


def _core(words: list[str]) -> str:
    joined = _join(words)
    return _usual_names().get(joined, joined)


@dataclass(frozen=True)
class ShortForm:
    core: str
    # The short form applies only if the long name has one of these types, and the short name a similar one.
    types: frozenset[str]
    # The dropped vendor, such as "Stripe" in "Stripe Checkout". If set, "Checkout" must be stated to need Stripe.
    supplier: str = ""


@dataclass(frozen=True)
class Spelling:
    # Names with one core are one name: it ignores plurals, spacing, well-known aliases and endings such as "Inc".
    core: str
    short_forms: tuple[ShortForm, ...]


def _short_forms(words: list[str]) -> list[ShortForm]:
    if len(words) < 2:
        return []
    forms = [ShortForm(_core(words[:-1]), frozenset({kind})) for kind, heads in _HEADS.items() if words[-1] in heads]
    # The "Acme support team" is not Acme.
    shortest = len(words) - 1 if words[-1] in {"team", "squad", "department", "office"} else 1
    companies = frozenset({"Organization", "Competitor"})
    forms += [ShortForm(_core(words[:length]), companies) for length in range(shortest, len(words))]
    if "of" not in words and "at" not in words:
        forms += [ShortForm(word, frozenset({"Person"})) for word in (words[0], words[-1])]
    forms.append(ShortForm(words[-1], frozenset({"Component", "Feature", "Metric", "Segment", "Channel"})))
    if len(words) > 2:
        forms.append(ShortForm(_core(words[1:]), frozenset({"Feature", "Metric", "Segment", "Channel"})))
    for count in (1, 2):
        if len(words) > count and _join(words[:count]) in _VENDORS:
            forms.append(ShortForm(_core(words[count:]), ontology.STACK | {"Product"}))
    forms.append(ShortForm(_core(words[1:]), ontology.BUILT | ontology.STACK, supplier=_core(words[:1])))
    if all(word.isalpha() for word in words):
        acronyms = {"".join(word[0] for word in words if word not in skipped) for skipped in ((), _SMALL)}
        for acronym in sorted(each for each in acronyms if len(each) > 1):
            # Most of a team's parts have a name of two words, so two letters would fit one by chance.
            never = {"Person", "Component"} if len(acronym) == 2 else {"Person"}
            forms.append(ShortForm(_core([acronym]), frozenset(ontology.ENTITY_TYPES) - never))
    return [form for form in forms if form.core not in _VAGUE]


def is_well_known(name: str) -> bool:
    return _joined(name) in _usual_names()


def _core_of_thing(words: list[str]) -> str:
    """Drops a vendor and a generic noun from around a well-known name: "AWS Lambda", "managed RDS service"."""
    bare = list(dropwhile(_SUPPLIED.__contains__, words))
    # Without a vendor's name before it, "Stripe service" is the team's own service and not Stripe.
    kinds = _KINDS_OF_STACK | {"service"} if bare != words else _KINDS_OF_STACK
    shorter = [words, bare, *(each[:-1] for each in (words, bare) if each and each[-1] in kinds)]
    return _core(next((each for each in shorter if _join(each) in _usual_names()), words))


@lru_cache(maxsize=50_000)
def spelling(name_key: str, *, is_person: bool = False) -> Spelling:
    words = name_key.split()
    if is_person:
        words = words[1:] if len(words) > 1 and words[0] in {"dr", "mr", "mrs", "ms", "prof"} else words
    else:
        words = [singular(word) for word in words]
        while len(words) > 1 and words[-1] in _EMPTY_HEADS | {"and"} and _join(words) not in _usual_names():
            words.pop()
        if len(words) > 1 and words[0] == "amazon" and _join(words) not in _usual_names():
            words[0] = "aws"
    return Spelling(_core(words) if is_person else _core_of_thing(words), tuple(_short_forms(words)))

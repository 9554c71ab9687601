"""Clients that use Brain over HTTP, repeat what was not acknowledged, and remember what was."""

import json
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import httpx2

from training.labels import CORPUS, read_file

PATIENCE_SECONDS = 600
PAUSE_SECONDS = 0.5
# Few enough that the clients write about the same things, and so contend for the same rows.
COMPANIES = 12
# The project of the one document that is edited and imported again and again.
HANDBOOK = "handbook"
SECTIONS = 12


@dataclass(frozen=True)
class Load:
    members: int
    import_rows: int
    # How often a member does each thing.
    habits: dict[str, int]
    # Seconds between two looks at an import or a dream, and so at least between two of them.
    rest: float


# With hooks, most requests are recalls. A fault does most harm to writes.
CROWD = Load(32, 100, {"recall": 168, "ask": 4, "fix": 1, "correct": 6, "write": 18, "confide": 3}, rest=30)
WRITERS = Load(4, 20, {"recall": 36, "ask": 3, "fix": 1, "correct": 20, "write": 30, "confide": 10}, rest=2)


@dataclass
class Ledger:
    """What Brain has acknowledged."""

    texts: dict[str, str] = field(default_factory=dict)  # by the memory's id
    corrected: set[str] = field(default_factory=set)
    imported: dict[str, str] = field(default_factory=dict)  # texts, by external id
    fixes: set[str] = field(default_factory=set)
    handbook: list[str] = field(default_factory=list)  # the sections of its latest edition
    # The status of each answer, or "none".
    answers: list[str] = field(default_factory=list)
    causes: set[str] = field(default_factory=set)  # of the 503s


class Client:
    def __init__(self, url: str, token: str, ledger: Ledger) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx2.Client(
            base_url=f"{url}/api/v1/",
            headers=headers,
            timeout=PATIENCE_SECONDS,
            trust_env=False,
            # The server closes idle connections, and a request that met one closing would count as unanswered.
            limits=httpx2.Limits(keepalive_expiry=1),
        )
        self._ledger = ledger

    def call(self, method: str, path: str, *, also: int = 0, **content: Any) -> Any:
        """Tries until it gets an answer that is no 5xx. That must be a success, or have the status `also`."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                answer = self._http.request(method, path, **content)
            except httpx2.TransportError:
                self._ledger.answers.append("none")
            else:
                self._ledger.answers.append(str(answer.status_code))
                if answer.status_code == httpx2.codes.SERVICE_UNAVAILABLE:
                    self._ledger.causes.add(answer.text)
                if not answer.is_server_error:
                    return None if answer.status_code == also else answer.raise_for_status().json()
            time.sleep(PAUSE_SECONDS)
        raise TimeoutError(f"Brain did not recover for {method} {path}")

    def write(self, text: str, external_id: str, scope: str = "shared") -> str:
        memory = self.call("POST", "memories/", json={"text": text, "external_id": external_id, "scope": scope})
        self._ledger.texts[memory["id"]] = text
        return str(memory["id"])

    def correct(self, memory_id: str, text: str) -> str:
        # A conflict means that an attempt whose answer was lost went through.
        new = self.call("POST", f"memories/{memory_id}/correct/", json={"text": text}, also=httpx2.codes.CONFLICT)
        new_id = new["id"] if new else self.call("GET", f"memories/{memory_id}/")["corrected_by"]
        self._ledger.corrected.add(memory_id)
        self._ledger.texts[new_id] = text
        return str(new_id)

    def upload(self, name: str, texts: Sequence[str]) -> str:
        rows = {f"{name} {number}": text for number, text in enumerate(texts)}
        lines = "\n".join(json.dumps({"text": text, "external_id": key}) for key, text in rows.items())
        upload = self.call("POST", "imports/", files={"files": (f"{name}.jsonl", lines.encode())})
        self._ledger.imported |= rows
        return str(upload["id"])

    def publish(self, sections: Sequence[str]) -> str:
        text = "\n\n".join(f"## Section {number}\n\n{section}" for number, section in enumerate(sections))
        form = {"source": HANDBOOK, "project": HANDBOOK}
        upload = self.call("POST", "imports/", data=form, files={"files": ("handbook.md", text.encode())})
        self._ledger.handbook = list(sections)
        return str(upload["id"])

    def fix_a_type(self, dice: random.Random) -> None:
        if hubs := self.call("GET", "entities/?limit=20")["results"]:
            fix = {"entity": dice.choice(hubs)["id"], "type": dice.choice(["Component", "Feature", "Technology"])}
            # The entity may have gone with a correction.
            if memory := self.call("POST", "graph/fixes/", json=fix, also=httpx2.codes.NOT_FOUND):
                self._ledger.fixes.add(memory["id"])


class Team:
    """Members who write, recall, ask, correct and fix, while one imports, one edits a source and one dreams."""

    def __init__(self, url: str, tokens: Sequence[str], load: Load, seed: int) -> None:
        self.ledger = Ledger()
        self._url, self._tokens, self._load, self._seed = url, tokens, load, seed
        self._stop = threading.Event()
        files = sorted(CORPUS.glob("notes-*.txt"))[:COMPANIES]
        self._notes = [example.text.strip() for file in files for example in read_file(file)[0]]

    def _member(self, client: Client, dice: random.Random, pause: float) -> None:
        own: list[str] = []
        while not self._stop.wait(dice.uniform(0, 2 * pause)):
            note = dice.choice(self._notes)
            match habit := dice.choices(list(self._load.habits), list(self._load.habits.values()))[0]:
                case "fix":
                    client.fix_a_type(dice)
                case "ask":
                    client.call("POST", "answers/", json={"question": f"What about {' '.join(note.split()[:5])}?"})
                case "recall":
                    client.call("POST", "recall/", json={"query": " ".join(note.split()[:8])})
                case "correct" if own:
                    own.append(client.correct(own.pop(dice.randrange(len(own))), note))
                case _:
                    scope = "private" if habit == "confide" else "shared"
                    own.append(client.write(note, f"{dice.getrandbits(64):x}", scope))

    def _follow(self, client: Client, upload: str) -> bool:
        """Waits for an import to end. False if the trial ends first."""
        while not self._stop.wait(self._load.rest):
            if client.call("GET", f"imports/{upload}/")["stage"] == "done":
                return True
        return False

    def _importer(self, client: Client, dice: random.Random, rows: int) -> None:
        for number in count():
            if not self._follow(client, client.upload(f"import-{number}", dice.choices(self._notes, k=rows))):
                return

    def _editor(self, client: Client, dice: random.Random, sections: int) -> None:
        plain = [note for note in self._notes if re.fullmatch(r"[A-Z][\w ,]{40,200}\.", note, re.ASCII)]
        edition = dice.sample(plain, sections)
        while self._follow(client, client.publish(edition)):
            edition[dice.randrange(sections)] = dice.choice([note for note in plain if note not in edition])

    def _dreamer(self, client: Client) -> None:
        while not self._stop.wait(self._load.rest):
            if not any(dream["finished_at"] is None for dream in client.call("GET", "dreams/?limit=2")["results"]):
                client.call("POST", "dreams/")

    @contextmanager
    def working(self, *, pause: float) -> Iterator[None]:
        """When the block ends, each finishes what it has begun."""
        members, import_rows = self._load.members, self._load.import_rows

        def client(number: int) -> Client:
            return Client(self._url, self._tokens[number % len(self._tokens)], self.ledger)

        def start(job: Callable[..., None], number: int, extent: float) -> Any:
            return threads.submit(job, client(number), random.Random(f"{self._seed} {number}"), extent)

        with ThreadPoolExecutor(members + 3) as threads:
            jobs = [start(self._member, number, pause) for number in range(members)]
            jobs += [start(self._importer, members, import_rows), start(self._editor, members + 1, SECTIONS)]
            jobs += [threads.submit(self._dreamer, client(0))]
            try:
                yield
            finally:
                self._stop.set()
        for job in jobs:
            job.result()

    def answers(self) -> Counter[str]:
        return Counter(self.ledger.answers)

"""Slack's export: a folder for each conversation with a file for each day, beside the lists of people and channels."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import Field

from accounts.errors import InvalidError
from brain.transfer.importers import messages
from brain.transfer.importers.contents import Content, DocumentDraft, Note, Problem, ReaderContext
from brain.transfer.importers.files import File
from brain.transfer.importers.readers.foreign_json import ForeignJson
from brain.transfer.importers.readers.json_items import items

_PEOPLE = ("users.json", "org_users.json")
_PRIVATE = ("groups.json", "dms.json", "mpims.json")
_LISTS = {*_PEOPLE, *_PRIVATE, "channels.json", "integration_logs.json", "canvases.json", "lists.json"}
_LISTS |= {"file_conversations.json", "huddle_transcripts.json", "content_flags.json"}
_TIME_STAMP = re.compile(r'"ts"\s*:\s*"\d{9,10}\.\d+"')
_MESSAGE = re.compile(r'"(?:user|bot_id|subtype)"\s*:')
# Any other subtype is a notice, such as a join, a new topic or the record of an edit.
_SPOKEN = {"", "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment", "bot_message"}
_REFERENCE = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
# These two patterns also match code, so that it can be left unchanged.
_EMOJI = re.compile(r"(```.+?```|`[^`\n]+`)|(?<![\w:])(?::(?:[a-z][a-z\d_+-]*|[+-]1|100):)+(?![\w:])", re.DOTALL)
_MARKS = re.compile(
    r"```(.+?)```|(`[^`\n]+`)|(?<![^\s(])([*_~])(?![\s*_~])((?:(?!\3)[^\n]){1,500}+)(?<!\s)\3(?![\w/])", re.DOTALL
)
_THREAD_NAME = 80

_Stamp = Annotated[str, Field(pattern=r"^(?:[0-9]{9,10}\.[0-9]+)?$")]


class _Profile(ForeignJson):
    real_name: str = ""
    name: str = ""


class _Listed(_Profile):
    """A person or a conversation."""

    id: str = ""
    profile: _Profile = _Profile()


class _Attachment(ForeignJson):
    title: str = ""
    text: str = ""


class _Message(ForeignJson):
    ts: _Stamp = ""
    thread_ts: _Stamp = ""
    subtype: str = ""
    text: str = ""
    user: str = ""
    username: str = ""
    user_profile: _Profile = _Profile()
    bot_profile: _Profile = _Profile()
    attachments: list[_Attachment] = []


@dataclass(frozen=True)
class _Directory:
    # Of people and conversations, by id.
    names: dict[str, str]
    # The folders of private channels and direct messages.
    private: set[str]


def is_day(head: str) -> bool:
    return bool(_TIME_STAMP.search(head) and _MESSAGE.search(head))


def is_list(file: File, context: ReaderContext) -> bool:
    beside = [file.path.with_name(name) in context.files for name in ("channels.json", *_PEOPLE)]
    return file.path.name in _LISTS and beside[0] and any(beside[1:])


@lru_cache(maxsize=8)
def _listed(file: File, _opener: object) -> list[_Listed]:
    """The opener is part of the cache's key, since two teams' files may agree in path, size and time."""
    found = list(_Listed.each(items(file)))
    if problem := next((each for each in found if isinstance(each, Problem)), None):
        raise InvalidError(f"{file.path.name} is damaged. {problem.message}")
    return [each for each in found if isinstance(each, _Listed)]


def _directory(root: PurePosixPath, context: ReaderContext) -> _Directory:
    directory = _Directory({}, set())
    for name in (*_PEOPLE, "channels.json", *_PRIVATE):
        file = context.files.get(root / name)
        for each in _listed(file, file.open) if file else ():
            directory.names[each.id] = each.profile.real_name or each.real_name or each.name
            if name in _PRIVATE:
                directory.private.add(each.name or each.id)
    return directory


def _plain(message: _Message, names: dict[str, str]) -> str:
    def reference(found: re.Match[str]) -> str:
        sign, target, label = found.groups()
        if sign in {"@", "#"}:
            return sign + (names.get(target) or label or ("someone" if sign == "@" else "channel"))
        return label or (f"@{target.partition('^')[0]}" if sign else target.removeprefix("mailto:"))

    def unmarked(found: re.Match[str]) -> str:
        block, code, mark, words = found.groups()
        return f"\n```\n{block}\n```\n" if block else code or ("" if mark == "~" else words)

    # Beside a text, an attachment is the preview of a link.
    text = message.text or "\n\n".join(f"{each.title}\n\n{each.text}" for each in message.attachments)
    return html.unescape(_MARKS.sub(unmarked, _EMOJI.sub(r"\1", _REFERENCE.sub(reference, text))))


def _time(stamp: str) -> datetime:
    return datetime.fromtimestamp(float(stamp), UTC)


def _opening(file: File, context: ReaderContext, stamp: str, in_file: str) -> str:
    """A reply lies in the file of its own day, so its thread may open in one that was stored before."""
    # Days are cut in the workspace's time zone.
    paths = [file.path.with_name(f"{_time(stamp) + timedelta(days):%Y-%m-%d}.json") for days in (-1, 0, 1)]
    stored = context.stored_text([file.path, *paths], stamp)
    return "" if stored == "" else in_file or (stored or "").split(": ", 1)[-1]


def _messages(
    file: File, context: ReaderContext, names: dict[str, str], title: str
) -> Iterator[messages.ImportedMessage | Problem]:
    said, openings = dict[str, str](), dict[str, str]()
    for message in _Message.each(items(file)):
        if isinstance(message, Problem):
            yield message
        elif message.subtype in _SPOKEN:
            text, stamp = _plain(message, names), "" if message.thread_ts == message.ts else message.thread_ts
            if not stamp:
                said[message.ts] = text
            elif stamp not in openings:
                openings[stamp] = _opening(file, context, stamp, said.get(stamp, ""))
            thread = stamp and messages.one_line(openings[stamp], _THREAD_NAME)
            known = names.get(message.user) or message.user_profile.real_name
            yield messages.ImportedMessage(
                speaker=known or message.username or message.bot_profile.name,
                text=text,
                key=message.ts,
                time=_time(message.ts) if message.ts else None,
                heading=" > ".join(filter(None, (title, thread))),
                is_markdown=False,
                metadata={"thread": message.thread_ts} if message.thread_ts else {},
            )


def read(file: File, context: ReaderContext) -> Iterator[Content]:
    folder = file.path.parent
    directory = _directory(folder.parent, context)
    is_direct = bool(re.fullmatch(r"D[A-Z\d]{8,}|mpdm-.*", folder.name))
    title = "Direct messages" if is_direct else folder.name and f"#{folder.name}"
    if not directory.names:
        yield Note("Without users.json, some people have no name: import the whole of Slack's export.")
    yield DocumentDraft(
        path=file.path,
        title=f"{title} {file.path.stem}".strip(),
        passages=messages.passages(_messages(file, context, directory.names, title)),
        is_personal=is_direct or folder.name in directory.private,
    )

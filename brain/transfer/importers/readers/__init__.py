"""The formats, and how a file's content tells them apart. Its name settles only what the content leaves open."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from accounts.errors import InvalidError
from brain.transfer.importers import zips
from brain.transfer.importers.charsets import encoding_of
from brain.transfer.importers.contents import (
    Content,
    DocumentDraft,
    ForeignError,
    MemberEnd,
    Note,
    PassageDraft,
    Problem,
    ReaderContext,
)
from brain.transfer.importers.conversion import BINARY_CONVERTERS, DOCUMENT_CONVERTERS
from brain.transfer.importers.documents import notion, obsidian
from brain.transfer.importers.documents.parser import DOCUMENT_SUFFIXES, MARKDOWN_SUFFIXES
from brain.transfer.importers.files import File
from brain.transfer.importers.readers import (
    assistants,
    captions,
    claude_code,
    git_log,
    github,
    json_document,
    json_lines,
    knowledge_graph,
    prose,
    slack,
    tables,
    workbooks,
)
from brain.transfer.importers.texts import head_of

# It raises InvalidError if it cannot go on.
Reader = Callable[[File, ReaderContext], Iterator[Content]]

_BY_SUFFIX: dict[str, Reader] = {
    **dict.fromkeys(DOCUMENT_SUFFIXES, prose.read),
    **dict.fromkeys(tables.SUFFIXES, tables.read),
    **dict.fromkeys(workbooks.SUFFIXES, workbooks.read),
    ".json": json_document.read,
    **dict.fromkeys(json_lines.SUFFIXES, json_lines.read),
    ".vtt": captions.read,
    git_log.SUFFIX: git_log.read,
}
# What is taken from a folder.
SUFFIXES = (*_BY_SUFFIX, ".zip")

_JSON = re.compile(r'(?:\[\s*){0,2}\{\s*"[^"\n]*"\s*:')
_JSON_OF_TOOLS: dict[Reader, Callable[[str], bool]] = {
    assistants.read: assistants.is_conversations,
    claude_code.read: claude_code.is_transcript,
    slack.read: slack.is_day,
    github.read: github.is_issues,
}
_UNREADABLE = (InvalidError, RecursionError, *zips.DAMAGE)


def is_binary(file: File) -> bool:
    return file.path.suffix.lower() in {*BINARY_CONVERTERS, *workbooks.SUFFIXES, ".zip"}


def _json_format(head: str, suffix: str) -> Reader:
    line, _, rest = head.partition("\n")
    first = json_lines.parse(line.strip(json_lines.PADDING))
    if json_lines.is_export_header(first):
        raise InvalidError("It is one of Brain's exports: unpack it, and import it by itself.")
    if knowledge_graph.OPENING.match(line) or (isinstance(first, dict) and knowledge_graph.is_item(first)):
        return knowledge_graph.read
    if reader := next((reader for reader, wrote in _JSON_OF_TOOLS.items() if wrote(head)), None):
        return reader
    if suffix in json_lines.SUFFIXES and line.startswith("{") and line.strip() != "{":
        return json_lines.read
    return json_lines.read if isinstance(first, dict) and rest else json_document.read


def _head(file: File) -> str:
    """The start of the file, for detecting its format. A code fence is stripped, except in a Markdown file."""
    is_markdown = file.path.suffix.lower() in MARKDOWN_SUFFIXES
    return head_of(file).strip(json_lines.PADDING) if is_markdown else json_lines.bare(head_of(file))


def is_export(file: File) -> bool:
    return not is_binary(file) and json_lines.is_export_header(json_lines.parse(_head(file).partition("\n")[0]))


def _reader_of(file: File) -> Reader:
    suffix = file.path.suffix.lower() or ".txt"
    if is_binary(file) or suffix in {*DOCUMENT_CONVERTERS, git_log.SUFFIX}:
        return _BY_SUFFIX.get(suffix, _read_zip)
    head = _head(file)
    if head.startswith("WEBVTT"):
        return captions.read
    # Hugo's pages open with front matter in JSON.
    if _JSON.match(head) and (suffix not in MARKDOWN_SUFFIXES or head.endswith(("}", "]"))):
        return _json_format(head, suffix)
    # A chat whose start is cut off must not be shared as rows.
    if suffix in json_lines.SUFFIXES and claude_code.is_transcript(head):
        return claude_code.read
    if suffix not in MARKDOWN_SUFFIXES and tables.is_table(head):
        return tables.read
    if suffix not in _BY_SUFFIX:
        raise InvalidError(f"Brain does not read {suffix} files. It reads {', '.join(SUFFIXES)}.")
    return _BY_SUFFIX[suffix]


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, InvalidError) else f"It is damaged, or is no zip ({str(error)[:100]})."


def _named(passages: Iterable[PassageDraft | Problem], name: str) -> Iterator[PassageDraft | Problem]:
    """Puts the file's name before each problem, and catches the errors of readers that only fail when iterated."""
    try:
        yield from (Problem(f"{name}: {each.message}") if isinstance(each, Problem) else each for each in passages)
    except _UNREADABLE as error:
        yield Problem(f"{name}: {_cause(error)}")


def _read_member(member: File, name: str, context: ReaderContext) -> Iterator[Content]:
    try:
        for each in read_file(member, context):
            if isinstance(each, DocumentDraft):
                yield replace(each, passages=_named(each.passages, name))
            elif not isinstance(each, MemberEnd):
                yield replace(each, message=f"{name}: {each.message}")
    except ForeignError as error:
        yield Note(f"{name}: {error}")
    except _UNREADABLE as error:
        yield Problem(f"{name}: {_cause(error)}")


def _read_zip(file: File, context: ReaderContext) -> Iterator[Content]:
    with file.open() as stream:
        try:
            members, others = zips.members(zips.open_zip(stream), file, SUFFIXES)
        except zips.DAMAGE as error:
            raise InvalidError(_cause(error)) from error
        if not members:
            raise ForeignError("It holds no file of a format that Brain reads.")
        within = replace(context, files={member.path: member for member in members})
        context.on_members(within.files)
        for number, path in enumerate(sorted(within.files)):
            if number >= context.members_read:
                yield from _read_member(within.files[path], str(path.relative_to(file.path)), within)
            yield MemberEnd(path)
    if others:
        yield Note(f"Files of other formats are left out: {others:,}.")


def _is_bookkeeping(file: File, context: ReaderContext) -> bool:
    """Whether it only serves the other files of its export."""
    is_marker = file.path.parts[-2:] == obsidian.MARKER.parts
    return is_marker or slack.is_list(file, context) or notion.is_partial_view(file.path, context.files)


def read_file(file: File, context: ReaderContext) -> Iterator[Content]:
    if _is_bookkeeping(file, context):
        return
    if not is_binary(file):
        file = replace(file, encoding=encoding_of(file))
    reader = _reader_of(file)
    is_personal = reader is not assistants.read and assistants.is_beside_conversations(file, context)
    if is_personal and (file.path.suffix == ".json" or file.path.name == "chat.html"):
        yield Note("It is left out: it holds an account's details, or a copy of its conversations.")
        return
    for each in reader(file, context):
        yield replace(each, is_personal=True) if is_personal and isinstance(each, DocumentDraft) else each
    if not is_binary(file) and not file.encoding.lower().startswith(("utf", "ascii")):
        yield Note(f"It was read as {file.encoding}. If its letters look wrong, name another with --encoding.")

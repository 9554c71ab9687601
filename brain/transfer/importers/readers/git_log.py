"""A repository's commit messages. `sources.git.log_file` puts them in a file, which is read like any other."""

import re
from collections.abc import Iterator

from brain.transfer.importers import messages
from brain.transfer.importers.contents import Content, DocumentDraft, Note, Problem, ReaderContext
from brain.transfer.importers.files import File
from brain.transfer.importers.readers.foreign_json import ForeignJson, Time
from brain.transfer.importers.readers.json_items import items

SUFFIX = ".gitlog"
_NOISE = re.compile(
    r"""(?:fixup|squash|amend)!.*|merge[ ](?:branch|pull[ ]request|remote|tag).*|(?:\w+\(deps(?:-dev)?\):|bump)[ ].*
    |(?:\w+(?:\([^()]*\))?:[ ])?(?:
        wip|initial[ ]commit|(?:release[ ]|version[ ])?v?\d+(?:\.\d+)+\S*|update[ ]\S+\.\w+
        |(?:fix(?:e[sd])?[ ])?(?:a[ ])?(?:typos?|lint(?:ing)?|format(?:ting)?|whitespace|tests?|ci|build)
        |(?:address(?:ed)?[ ])?(?:pr[ ]|review[ ])?(?:comments|feedback)|apply[ ]suggestions?[ ]from[ ].*|\S+
    )\.?(?:[ ]\(\#\d+\))?""",
    re.IGNORECASE | re.VERBOSE,
)
_TRAILER = re.compile(
    r"^(?:[\w-]+-by|change-id|reviewed-on|git-svn-id): .*|^\(cherry picked from commit \w+\)",
    re.IGNORECASE | re.MULTILINE,
)


class _Commit(ForeignJson):
    hash: str
    author: str = ""
    date: Time = None
    message: str = ""


def _is_noise(commit: _Commit, subject: str, body: str) -> bool:
    is_bot = commit.author.endswith(("[bot]", " Bot"))
    return is_bot or (not body and len(subject) < 200 and bool(_NOISE.fullmatch(subject)))


def read(file: File, context: ReaderContext) -> Iterator[Content]:
    left_out = 0

    def commits() -> Iterator[messages.ImportedMessage | Problem]:
        nonlocal left_out
        seen = set()
        for commit in _Commit.each(items(file)):
            if isinstance(commit, Problem):
                yield commit
                continue
            subject, _, body = commit.message.strip().partition("\n\n")
            body = _TRAILER.sub("", body).strip()
            # A rebase changes the hash, but not these.
            key = f"{commit.date:%Y%m%d%H%M%S} {commit.author[:50]} {subject[:100]}" if commit.date else commit.hash
            if key in seen or _is_noise(commit, subject, body):
                left_out += 1
                continue
            seen.add(key)
            yield messages.ImportedMessage(
                speaker=commit.author,
                text=f"{subject}\n\n{body}",
                key=key,
                time=commit.date,
                heading=f"Commit {commit.hash[:10]}",
                is_markdown=False,
                metadata={"commit": messages.one_line(commit.hash)},
            )

    yield DocumentDraft(path=file.path, title="Commits", passages=messages.passages(commits()), is_log=True)
    if left_out:
        yield Note(f'Commits by bots, or with a message such as "wip", are left out: {left_out:,}.')

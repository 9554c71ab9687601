"""Which files of a folder are left alone: hidden ones, installed packages, and whatever a .gitignore names."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from brain.transfer.importers.documents.obsidian import MARKER


def is_hidden(name: str) -> bool:
    # "~$" starts the lock file of a document that is open in Word or Excel.
    return name.startswith((".", "~$")) or name in {"node_modules", "__MACOSX"}


def is_hidden_path(parts: Sequence[str]) -> bool:
    return any(map(is_hidden, parts)) and tuple(parts[-2:]) != MARKER.parts


class IgnoreRules:
    def __init__(self, read: Callable[[PurePosixPath], bytes]) -> None:
        """`read` gives a file's content, which is empty if there is no such file."""
        self._read = read
        self._rules = cache(self._rules_of)

    def _rules_of(self, folder: PurePosixPath) -> GitIgnoreSpec:
        names = (".gitignore",) if folder.parts else (".git/info/exclude", ".gitignore")
        texts = (self._read(folder / name).decode("utf-8-sig", "replace") for name in names)
        return GitIgnoreSpec.from_lines(line for text in texts for line in text.splitlines() if _is_pattern(line))

    def names(self, path: PurePosixPath, *, is_folder: bool = False) -> bool:
        """Whether a rule names this very path. As in git, the nearest .gitignore that has a say decides."""
        for folder in path.parents:
            verdict = self._rules(folder).check_file(f"{path.relative_to(folder)}{'/' * is_folder}").include
            if verdict is not None:
                return verdict
        return False

    def covers(self, path: PurePosixPath, *, is_folder: bool = False) -> bool:
        return self.names(path, is_folder=is_folder) or any(self.names(up, is_folder=True) for up in path.parents)


def _is_pattern(line: str) -> bool:
    """Git passes over a line that it cannot parse, such as a lone "!"."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True

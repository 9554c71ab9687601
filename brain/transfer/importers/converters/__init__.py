"""Turns the bytes of other formats into Markdown or sheets. It runs in a child process, and never imports Django."""

from dataclasses import dataclass, field


class ConversionError(Exception):
    """Its text names the cause for the user."""


# Set on the line, 10 with a raised 2 would read 102.
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
PROTECTED = "It is protected by a password: save a copy without one."


@dataclass
class Converted:
    markdown: str = ""
    # What the file calls itself outside its text.
    title: str = ""
    # A workbook's rows, by the name of their sheet.
    sheets: dict[str, list[list[str]]] = field(default_factory=dict)
    # What was left out, for the report.
    notes: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join([self.markdown, *(cell for rows in self.sheets.values() for row in rows for cell in row)])

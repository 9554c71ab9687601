"""reStructuredText, by way of HTML."""

import re
import textwrap

from docutils import core, nodes
from docutils.parsers.rst import Directive, directives, languages, roles

from brain.transfer.importers.converters import Converted
from brain.transfer.importers.converters.html import to_markdown

# No file or address that a document names is opened. A mistake in its markup stays in the text as written.
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "docinfo_xform": False,
    # A lone section would become a subtitle, which is no heading.
    "doctitle_xform": False,
    "initial_header_level": 1,
    "strip_comments": True,
    "syntax_highlight": "none",
    "smart_quotes": False,
    "line_length_limit": 1_000_000,
}
_CODE = {"code", "code-block", "sourcecode", "math", "mermaid", "uml", "graphviz"}
_NAVIGATION = {"toctree", "contents", "index", "highlight", "currentmodule"}
_OPTIONS = re.compile(r":[\w-]+:(?: .*)?")


class _AnyDirective(Directive):
    """Keeps the text of Sphinx's directives, which docutils does not know and would drop."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        if self.name in _NAVIGATION:
            return []
        lines = [line for line in self.block_text.split("\n")[1:] if not _OPTIONS.fullmatch(line.strip())]
        if self.name in _CODE:
            return [nodes.literal_block(text=textwrap.dedent("\n".join(lines)).strip("\n"))]
        section = nodes.container()
        self.state.nested_parse(self.content, self.content_offset, section)
        return [section]


def _any_role(name: str, raw: str, text: str, *_: object) -> tuple[list[nodes.Node], list[nodes.Node]]:
    """In :ref:`the guide <target>`, the reader sees only the words."""
    return [nodes.Text(re.sub(r"(?<=\S)\s+<[^<>]*>$", "", text).lstrip("~"))], []


def convert(data: bytes) -> Converted:
    text, known = data.decode(), languages.get_language("en")
    for name in {*re.findall(r"\.\. ([\w:-]+)::", text)} - known.directives.keys() | _CODE | _NAVIGATION:
        directives.register_directive(name, _AnyDirective)
    for name in {*re.findall(r":([\w:-]{1,40}):`", text)} - known.roles.keys():
        roles.register_local_role(name, _any_role)  # type: ignore[arg-type]
    tree = core.publish_doctree(text, settings_overrides=_SETTINGS | {"report_level": 3, "warning_stream": False})
    for message in list(tree.findall(nodes.system_message)):
        unread = [block for block in message.findall(nodes.literal_block) if message["level"] > 2]
        message.parent.replace(message, unread)
    # The writer would open a picture to embed it.
    for image in list(tree.findall(nodes.image)):
        image.parent.replace(image, nodes.inline())
    html = core.publish_from_doctree(tree, writer="html5", settings_overrides=_SETTINGS | {"stylesheet_path": []})
    # Without the page's title, which docutils makes up.
    return Converted(to_markdown(html.decode()).markdown)

"""HTML without its navigation. Confluence's and Notion's exports are HTML with a few habits of their own."""

import re

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from brain.transfer.importers.converters import RAISED, Converted

_CONTENT = "main, [role=main]"
_NEVER_TEXT = (
    "head, title, script, style, noscript, template, svg, img, iframe, select, nav, [hidden], [aria-hidden=true], "
    "[role=navigation], [role=banner], [role=contentinfo], [role=search], .headerlink, .toc-macro, .table_of_contents"
)
# Within an article these are part of it, and elsewhere part of the site.
_FRAME_NAMES = "header footer nav navbar navigation menu sidebar breadcrumb breadcrumbs toc cookie-banner skip-link"
_FRAME = "header, footer, aside, button, " + ", ".join(
    f":is(div, ul, ol, a):is(.{name}, #{name})" for name in _FRAME_NAMES.split()
)
_OPEN_TASK = ".checkbox-off, input[type=checkbox]:not([checked])"
_DONE_TASK = ".checkbox-on, input[type=checkbox][checked]"
_BYLINE_DATE = re.compile(r".*\bon (.+\d{4})")


def _remove(tags: list[Tag]) -> None:
    for tag in tags:
        tag.extract()


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text(" ").split())


def _from_confluence(page: BeautifulSoup, title: Tag) -> None:
    """Its title starts with the space's name, and its byline ends in the date of the last change."""
    title.string = _words(title).partition(" : ")[2] or _words(title)
    for byline in page.select(".page-metadata"):
        date = _BYLINE_DATE.fullmatch(_words(byline))
        byline.string = f"Updated: {date[1]}" if date else ""
    _remove(page.select("#breadcrumb-section, #footer, .pageSection:has(#attachments), .expand-control-icon"))
    for task in page.select(".inline-task-list > li"):
        task.insert(0, "[x] " if "checked" in task.get_attribute_list("class") else "[ ] ")


def _content(page: BeautifulSoup) -> Tag:
    heading = page.find("h1")
    _remove(page.select(_NEVER_TEXT))
    root = page.select_one(_CONTENT) or page
    _remove(
        [tag for tag in root.select(_FRAME) if not (tag.css.closest(f"article, {_CONTENT}") or tag.find("article"))]
    )
    # A list that only links to the site's other pages is a menu, whatever it is called.
    for items in root.select("ul"):
        links = items.select("a[href]:not([href*='//'])")
        is_menu = len(links) > 2 and _words(items) == " ".join(map(_words, links))
        _remove([items] if is_menu and not items.css.closest(f"article, #main-content, {_CONTENT}") else [])
    if heading and not root.find("h1"):
        root.insert(0, heading.extract())
    return root


def _as_lines(tag: Tag, pairs: list[tuple[Tag, Tag]]) -> None:
    for name, value in pairs:
        name.string = f"{_words(name).rstrip(':')}: "
        name.name, value.name = "span", "div"
        # The name joins the value's first paragraph.
        (value.find("p") or value).insert(0, name.extract())
    tag.name = "div"


def _simplify_table(table: Tag) -> None:
    """Markdown has only tables with a header on top and a line of text in each cell."""
    rows = [row.find_all(["th", "td"], recursive=False) for row in table.find_all("tr")]
    is_layout = table.find(["table", "h1", "h2", "h3"]) or all(len(row) < 2 for row in rows)
    runs_down = all([cell.name for cell in row] == ["th", "td"] for row in rows)
    if runs_down and not is_layout:
        _as_lines(table, [(name, value) for name, value in rows])
    if runs_down or is_layout:
        for part in [table, *table.find_all(["thead", "tbody", "tr", "th", "td"])]:
            part.name = "div" if part is table or not part.find_parent("table") else part.name


def to_markdown(html: str) -> Converted:
    page = BeautifulSoup(html, "html.parser")
    title = _words(page.title) if page.title else ""
    if heading := page.select_one("#title-heading #title-text"):
        _from_confluence(page, heading)
    root = _content(page)
    for selector, box in ((_OPEN_TASK, "[ ] "), (_DONE_TASK, "[x] ")):
        for mark in root.select(selector):
            mark.replace_with(box)
    # This is how docutils marks code within a line.
    for literal in root.select("span.literal"):
        literal.name = "code"
    for text in (text for raised in root.find_all("sup") for text in raised.find_all(string=True)):
        text.replace_with(str(text).translate(RAISED))
    for table in root.find_all("table"):
        _simplify_table(table)
    for terms in root.find_all("dl"):
        names = terms.find_all("dt", recursive=False)
        _as_lines(terms, [(name, dd) for name in names if (dd := name.find_next_sibling()) and dd.name == "dd"])
    writer = MarkdownConverter(
        heading_style="atx", escape_misc=True, table_infer_header=True, autolinks=False, sup_symbol="", bullets="-"
    )
    return Converted(writer.convert_soup(root), title)


def convert(data: bytes) -> Converted:
    return to_markdown(data.decode())

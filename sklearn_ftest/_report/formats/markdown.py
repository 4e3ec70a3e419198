"""Markdown with pipe tables."""

import html
import re

from ..document import Section
from .text import printable, rows

# Where a backslash keeps a line from being a list, a rule or the like, in Pandoc and MyST too.
_BLOCK_START = re.compile(r"^(?=[-+=:%(])|^(?:\d+|[a-z]|[ivx]+)(?=[.)](?: |$))", re.IGNORECASE)


def render(heading: str, sections: list[Section]) -> str:
    parts = [f"### {_markdown(heading)}"] if heading else []
    for section in sections:
        if section.title:
            parts.append(f"**{_markdown(section.title)}**")
        if section.columns:
            head, *body = (" | ".join(row) for row in rows(section.columns, _cell))
            rule = " | ".join(":--" if column.is_text else "--:" for column in section.columns)
            parts.append("\n".join(f"| {row} |" for row in (head, rule, *body)))
        if section.lines:
            parts.append("  \n".join(map(_line, section.lines)))
    return "\n\n".join(parts) + "\n"


def _cell(text: str) -> str:
    # Plain spaces would lose the indent that sets a level under its category.
    return re.sub("^  ", "&emsp;", _markdown(text))


def _line(text: str) -> str:
    # An indent would start a block of code.
    return _BLOCK_START.sub(r"\g<0>\\", _markdown(text).strip())


def _markdown(text: str) -> str:
    text = html.escape(printable(text), quote=False)
    return re.sub(r"[\\`*_\[\]|#~$@{}^]|:(?=//)|(?<=www)\.", r"\\\g<0>", text)

"""LaTeX whose tables break across pages and stay inside the text width."""

import re
from collections.abc import Callable

from ..document import Section
from .latex_text import escape, needs_unicode_engine, roman_width, width
from .layout import GAP, Placed, parts

# The text width of the article class, at any of its type sizes, in ems of each table font.
_ROOM = {"footnotesize": 38.8, "scriptsize": 42.2}
# A longtable would leave its title behind at the foot of a page.
_KEEP_WITH_TABLE = r"\penalty0\ifdim\dimexpr\pagegoal-\pagetotal<8\baselineskip\newpage\fi"
_PACKAGES = r"\usepackage{array,longtable}"
_PDFLATEX = [r"\usepackage[T1]{fontenc}", r"\usepackage{lmodern}"]
_XELATEX = [
    r"\usepackage{fontspec}",
    r"\IfFontExistsTF{Noto Serif CJK JP}{\setmainfont{Noto Serif CJK JP}}{",
    r"\IfFontExistsTF{Hiragino Mincho ProN}{\setmainfont{Hiragino Mincho ProN}}{",
    r"\IfFontExistsTF{Yu Mincho}{\setmainfont{Yu Mincho}}{",
    r"\setmainfont{HaranoAjiMincho-Regular.otf}}}}",
    r'\XeTeXlinebreaklocale "ja"',
]


def render(heading: str, sections: list[Section], standalone: bool) -> str:
    engine, fonts, body = "pdflatex", _PDFLATEX, _body(heading, sections, roman_width)
    if needs_unicode_engine(body):
        engine, fonts, body = "xelatex", _XELATEX, _body(heading, sections, width)
        # Japanese fonts lack many accented letters.
        body = re.sub("[\u0100-\u017f]+", r"{\\fontfamily{lmr}\\selectfont \g<0>}", body)
    if standalone:
        start = [f"% !TeX program = {engine}", r"\documentclass{article}", _PACKAGES, *fonts]
        return "\n".join([*start, r"\begin{document}", body, r"\end{document}", ""])
    needs = [f"Compile with {engine}, with this in the preamble:", _PACKAGES, *fonts]
    return "".join(f"% {line}\n" for line in needs) + body + "\n"


def _body(heading: str, sections: list[Section], measure: Callable[[str], float]) -> str:
    blocks = [rf"\subsection*{{\raggedright {escape(heading)}}}"] if heading else []
    for section in sections:
        if section.title:
            blocks.append(
                rf"{_KEEP_WITH_TABLE}\subsubsection*{{\raggedright {escape(section.title)}}}"
            )
        if section.columns:
            fits = {
                size: list(parts(section.columns, room, measure)) for size, room in _ROOM.items()
            }
            # The smaller font is used only where it saves splitting a table.
            size = min(fits, key=lambda size: len(fits[size]))
            blocks.extend(_table(part, size, measure) for part in fits[size])
        if section.lines:
            lines = "\\par\n".join(map(escape, section.lines))
            blocks.append(rf"{{\smallskip\small\raggedright {lines}\par}}")
    return "\n\n".join(blocks)


def _cells(placed: Placed, measure: Callable[[str], float]) -> list[str]:
    texts = [placed.column.heading, *placed.column.cells]
    cells = (escape(text, lambda word: measure(word) > placed.width) for text in texts)
    return [re.sub("^  ", "~~", cell) for cell in cells]  # LaTeX would drop a level's indent.


def _table(part: list[Placed], size: str, measure: Callable[[str], float]) -> str:
    layout = ""
    columns = [_cells(placed, measure) for placed in part]
    for placed in part:
        ragged = "raggedright" if placed.column.is_text else "raggedleft"
        layout += rf">{{\{ragged}\arraybackslash}}p{{{placed.width:.2f}em}}"
    head, *body = (" & ".join(row) + r" \\" for row in zip(*columns, strict=True))
    return "\n".join(
        [
            rf"{{\{size}\setlength{{\tabcolsep}}{{{GAP / 2}em}}",
            r"\renewcommand{\arraystretch}{1.15}",
            r"\setlength{\LTpre}{4pt}\setlength{\LTpost}{4pt}",
            rf"\begin{{longtable}}[l]{{@{{}}{layout}@{{}}}}",
            r"\hline",
            head,
            r"\hline\endhead",
            r"\hline\endfoot",
            *body,
            r"\end{longtable}}",
        ]
    )

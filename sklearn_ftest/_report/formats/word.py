"""A Word file whose tables are ruled as journals ask: above, under the headings, and below."""

from os import PathLike, fspath

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt

from ..document import Column, Section
from .latex_text import width
from .layout import GAP, Placed, parts
from .text import printable, rows

_POINTS = 9
# The room for a table, in ems, on a page that stands and on one that lies.
_UPRIGHT, _LYING = (Inches(inches).pt / _POINTS - GAP for inches in (6.5, 9.8))
_RULE = 'w:val="single" w:sz="6" w:color="auto"'
_MARGIN = f'w:w="{Pt(_POINTS * GAP / 2).twips}" w:type="dxa"'
_TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="Ruled">
  <w:name w:val="Ruled"/>
  <w:tblPr>
    <w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/></w:tblBorders>
    <w:tblCellMar><w:left {_MARGIN}/><w:right {_MARGIN}/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom {_RULE}/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def write(heading: str, sections: list[Section], path: str | PathLike[str]) -> None:
    tables = [section.columns for section in sections if section.columns]
    is_lying = len(tables) == 1 and not _fits_upright(tables[0])
    document = _blank_document(is_lying)
    if heading:
        document.add_heading(printable(heading), 1)
    for section in sections:
        if section.title:
            document.add_heading(printable(section.title), 2)
        if section.columns:
            for part in parts(section.columns, _LYING if is_lying else _UPRIGHT, width):
                _add_table(document, part)
                # Word joins tables that nothing separates.
                document.add_paragraph(style="Table Text")
        for line in section.lines:
            document.add_paragraph(
                printable(line), "Table Text" if section.columns else "No Spacing"
            )
    document.save(fspath(path))


def _fits_upright(columns: list[Column]) -> bool:
    first, *others = parts(columns, _UPRIGHT, width)
    return not others and all(p.column.is_text or p.width >= p.unwrapped for p in first)


def _blank_document(is_lying: bool) -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page = document.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    if is_lying:
        page.orientation = WD_ORIENT.LANDSCAPE
        page.page_width, page.page_height = page.page_height, page.page_width
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(0.6)
    document.styles.element.append(parse_xml(_TABLE_STYLE))
    style = document.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    style.font.name, style.font.size = "Times New Roman", Pt(_POINTS)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1)
    style.paragraph_format.line_spacing = 1
    return document


def _add_table(document: Document, part: list[Placed]) -> None:
    table = document.add_table(0, len(part), "Ruled")
    table.autofit = False
    for column, placed in zip(table.columns, part, strict=True):
        column.width = Pt(_POINTS * (placed.width + GAP))
    style = document.styles["Table Text"]
    for texts in rows([placed.column for placed in part], printable):
        for cell, text, placed in zip(table.add_row().cells, texts, part, strict=True):
            paragraph = cell.paragraphs[0]
            is_narrow = not placed.column.is_text and placed.width < placed.unwrapped
            # Left to itself, Word would break an interval at its dash.
            paragraph.text = text.replace(" (", "\n(") if is_narrow else text
            paragraph.style = style
            if not placed.column.is_text:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT

"""Tells categories from numbers, dates and identifiers that arrived as text, in any language.

Also tells, from the column names, when a file was read with the wrong layout.
"""

import re
from collections.abc import Iterable

from ..messages import about_columns, quoted, warn
from .dates import is_date
from .levels import Factor, folded, warn_of_spellings
from .schema import Schema


def layout_hint(names: list[str]) -> str:
    """Return advice if the column names show that a file was read with the wrong layout."""
    if names[0].startswith("sep="):
        return " The file starts with a 'sep=' line: use read_csv(skiprows=1)."
    for separator in ";\t|":
        if len(names) <= 2 and any(separator in name for name in names):
            return (
                f" The column name contains {separator!r}, so the file was not split into "
                f"columns: use read_csv(sep={separator!r})."
            )
    if sum(name.startswith("Unnamed: ") for name in names) >= max(len(names) / 2, 1):
        return (
            " Most columns have no name, so the file may have title rows above its header: "
            "use read_csv(skiprows=)."
        )
    return ""


_HANDFUL = 8
_MOST_BANDS = 25
_SAMPLE = 2000
_SINGLETON_SHARE = 0.05
_SCALE = {str(point) for point in range(11)}
_DIGITS = r"(?:\d{1,3}(?:[.,'\u2019\u066c _]\d\d\d?)*[.,'\u2019\u066c _]\d{3}|\d+)"
_NUMBER = re.compile(rf"[-+\u2212]?(?:{_DIGITS}(?:[.,\u066b]\d*)?|[.,]\d+)(?:e[-+]?\d+)?")
# Year, month and day; or a day and a year around a month.
_DATE = re.compile(
    r"\D*(?:\d{4}\D{1,2}\d\d?\D{1,2}\d\d?|\b\d\d?(?:\W\d\d?\W|\D{2,})(?:19|20)\d\d"
    r"|\d\d?[-/.](?:\d\d|[^\W\d]{3,})[-/.]\d\d)(?!\d).*"
)
# Signs ("?"), initials ("n/a", "k.A.") and a spreadsheet's errors. A word may be a real label.
_MISSING_MARK = re.compile(r"\W+|[^\W\d][./] ?[^\W\d]\.?|#[^\W\d]\S+")
# A number, after any sign or short code of a currency, and before any unit.
_AMOUNT = re.compile(rf"(?:[^\W\d]{{1,3}}\W+|\W*){_NUMBER.pattern}(?:m[23]|\D)*")
# The number of a family or a station, some with a letter that tells two apart: "136a", "c118".
_CODE = re.compile(r"[a-z]?\d+[a-c]?")
# A grade, a seat or a diagnosis: "B4", "AA1", "E11".
_GRADE = re.compile(r"[^\W\d]{1,2}\d+")
_DROP_IT = "Drop it or make it the index."
_AS_CATEGORY = 'If these really are categories, say so with astype("category").'


def check_text(schema: Schema, *, is_whole: bool = True) -> None:
    """Refuse text columns that are not categories. Identifiers show only in a whole table."""
    if faults := text_faults(schema, is_whole):
        raise ValueError(about_columns(faults) + layout_hint(schema.names()))


def text_faults(schema: Schema, is_whole: bool) -> dict[str, str]:
    """Say what is wrong with each column of text that is no category."""
    return {
        schema.name(position): f"Column {schema.name(position)!r} {fault} {_AS_CATEGORY}"
        for position, factor in schema.factors_as_given.items()
        if factor.is_text and (fault := _describe_fault(factor, is_whole))
    }


def _describe_fault(factor: Factor, is_whole: bool) -> str:
    cells = _cells(factor)
    numbers, marks = _matching(_NUMBER, cells), _matching(_MISSING_MARK, cells)
    others = cells - numbers - marks
    # Another chunk may bring the labels that go with a few whole numbers.
    may_get_labels = not is_whole and all(map(str.isdecimal, cells))
    has_few_marks = len(marks) <= 1 or len(marks) == 2 < len(numbers)
    if numbers and has_few_marks and not others and not may_get_labels:
        return describe_numbers(factor.levels)
    if are_dates(factor):
        return describe_dates(factor.levels)
    amounts = _matching(rf"\W*{_NUMBER.pattern}\W*", cells)
    are_amounts = len(amounts) > _HANDFUL * max(len(cells - amounts - marks), 1)
    are_codes = others and _matching(_CODE, cells) == cells
    # Codes repeat. A column of different values is more likely to hold mistyped amounts.
    are_groups = are_codes and not (is_whole and _is_mostly_distinct(factor))
    if are_amounts and not (are_groups or _is_scale(cells)):
        return describe_numbers(factor.levels)
    if is_whole and _is_mostly_distinct(factor):
        return (
            f"has {len(factor.levels):,} different values in {sum(factor.counts):,} rows, such as "
            f"{factor.levels[0]!r}, like an identifier or free text. {_DROP_IT}"
        )
    return ""


def is_identifier(factor: Factor) -> bool:
    """Recognise names and free text. Numbers and dates in a wrong spelling are neither."""
    return _is_mostly_distinct(factor) and _describe_fault(factor, True).endswith(_DROP_IT)


def has_many_singletons(factor: Factor, more_levels_than: int) -> bool:
    """Recognise titles and case numbers that repeat, but so little that new rows bring new ones."""
    if len(factor.levels) <= more_levels_than:
        return False
    # The share of rows that are alone in their level is the chance of an unseen one (Good-Turing).
    counts = _counts(factor)
    are_many = counts.count(1) > _SINGLETON_SHARE * sum(counts)
    return are_many and not _describe_fault(factor, True)


def _is_mostly_distinct(factor: Factor) -> bool:
    counts = _counts(factor)
    return sum(counts) >= 8 and len(counts) > 0.8 * sum(counts)


def _counts(factor: Factor) -> tuple[float, ...]:
    return tuple(factor.frequencies.values()) if factor.frequencies else factor.counts


def are_dates(factor: Factor, more_than: int = _HANDFUL) -> bool:
    cells = _cells(factor)
    return len(_matching(_DATE, cells)) > max(more_than, len(cells) / 2)


def describe_dates(cells: Iterable[object]) -> str:
    """Say which cell keeps a column from being read as dates, and what to do."""
    example = next((cell for cell in cells if not is_date(cell)), "")
    return (
        f"holds dates or times, but {str(example)!r} is not an unambiguous date, as '2020-05-31' "
        "and '31 May 2020' are. Convert them with pd.to_datetime(format=), or to a number or a "
        "category (the hour, say), or drop the column."
    )


def describe_numbers(levels: tuple[object, ...]) -> str:
    """Say which cell keeps a column from being read as numbers, and what to do."""
    odd = [
        str(level)
        for level in levels
        if not re.fullmatch(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?", str(level))
    ]
    example = odd[0] if odd else str(levels[0])
    fix = (
        "Write each cell as the number that it stands for, without units or currency signs, and "
        "convert it with pd.to_numeric or read_csv(decimal=, thousands=)."
    )
    if _MISSING_MARK.fullmatch(example):
        fix = f"If that marks a missing value, use read_csv(na_values=[{example!r}])."
    return f"holds numbers stored as text, in cells such as {example!r}. {fix}"


def warn_of_levels(schema: Schema) -> None:
    """Warn of categories that may be numbers, and of one level typed in several ways."""
    for position, factor in schema.factors_as_given.items():
        subject = f"Column {schema.name(position)!r} has {len(factor.levels):,} levels"
        warn_of_spellings(factor.levels, subject)
        if factor.is_text and (doubt := _describe_doubt(_cells(factor))):
            warn(f"{subject}, {doubt}. If they are amounts or dates, convert them. {_AS_CATEGORY}")
        if factor.declared and _has_many_numbers(_cells(factor)):
            warn(
                f"{subject}, each with a coefficient, and most are numbers. If it is numeric, "
                "convert it, or use read_spss(convert_categoricals=False) and check the labelled "
                'codes. If they are codes, name them: .cat.rename_categories("code {}".format).'
            )


def check_classes(classes: Factor, name: str) -> None:
    """Refuse classes that are amounts with a unit, and warn of those that may be."""
    cells = _cells(classes)
    if not classes.is_text or _are_numbered(cells):
        return
    advice = 'If they are classes, say so with target="classes".'
    amounts = _matching(_AMOUNT, cells)
    units = {_NUMBER.sub("0", cell) for cell in amounts}
    if len(amounts) - len(units) >= _HANDFUL and len(amounts) > len(cells) / 2:
        examples = tuple(level for level in classes.levels if folded(level) in amounts)
        raise ValueError(f"The target {name!r} {describe_numbers(examples)} {advice}")
    doubt = _describe_doubt(cells)
    if not doubt and len(amounts) > 2 and amounts == cells and len(units) == 1:
        doubt = f"each a number with the same unit, such as {classes.levels[0]!r}"
    if doubt:
        warn(
            f"The target {name!r} has {len(classes.levels):,} classes, {doubt}. If they are "
            f"amounts, convert them to numbers. {advice}"
        )


def _are_numbered(cells: set[str]) -> bool:
    """Recognise labels such as "class 1", "class 2", ..., of which some may be absent."""
    found = [re.fullmatch(r"[^\W\d]\D*(\d{1,4})", cell) for cell in cells]
    numbers = [int(match[1]) for match in found if match]
    return len(numbers) == len(cells) and max(numbers, default=0) < 2 * len(cells)


def _describe_doubt(cells: set[str]) -> str:
    numbers, marks = _matching(_NUMBER, cells), _matching(_MISSING_MARK, cells)
    labels = _matching(r"\D+", cells) | marks
    # On a scale, words stand for both ends, or for the point before 2, 3, ...
    has_both_ends = numbers <= _SCALE and len(labels - marks) > 1
    is_labelled_scale = has_both_ends or numbers == set(map(str, range(2, len(numbers) + 2)))
    if len(numbers) > 1 and labels and numbers | labels == cells and not is_labelled_scale:
        return f"all numbers except {quoted(sorted(labels))}"
    shapes = {_NUMBER.sub("0", cell) for cell in cells}
    if len(cells) - len(shapes) >= _HANDFUL and not (
        _is_scale(cells) or _are_grades(cells - labels)
    ):
        return f"and many differ only in their digits, such as {min(cells - labels)!r}"
    return ""


def _are_grades(cells: set[str]) -> bool:
    """Letters that never vary may be a currency, unless the numbers after them count up."""
    letters = {_NUMBER.sub("", cell) for cell in cells}
    return _matching(_GRADE, cells) == cells and (len(letters) > 1 or _are_numbered(cells))


def _has_many_numbers(cells: set[str]) -> bool:
    """Months and hours are often coded on purpose. Numbers beside a label seldom are."""
    numbers = _matching(_NUMBER, cells)
    limit = 24 if numbers == cells else max(_HANDFUL, len(cells) / 2)
    return len(numbers) > limit and not _is_scale(cells)


def _is_scale(cells: set[str]) -> bool:
    """Recognise points from 0 to 10, or bands with ends of their own, beside up to 3 labels."""
    bands = [ends for ends in map(_NUMBER.findall, cells) if len(ends) == 2]
    n_bands = min(len({low for low, _ in bands}), len({high for _, high in bands}), _MOST_BANDS)
    return max(len(cells & _SCALE), n_bands) >= len(cells) - 3


def _cells(factor: Factor) -> set[str]:
    return set(map(folded, factor.levels[:: len(factor.levels) // _SAMPLE + 1]))


def _matching(pattern: str | re.Pattern[str], cells: Iterable[str]) -> set[str]:
    return set(filter(re.compile(pattern).fullmatch, cells))

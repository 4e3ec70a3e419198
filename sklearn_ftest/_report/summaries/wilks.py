"""What only the summary of a selection for classes or several targets says."""

import numpy as np

from ..._data.table.levels import Factor
from ..._model.moments import require_r_factor
from ..._model.selection.selection import Selection
from .. import numbers
from ..document import Column, Section
from ..translations.summaries import Labels

_MOST_CLASSES = 50


def target_lines(selection: Selection, labels: Labels) -> list[str]:
    """Name the test, and count the classes or the targets."""
    targets = selection.targets
    if selection.model is not None:
        return []
    if targets.classes is not None:
        count = len(targets.classes.levels)
        advice = [labels("two_values")] if count == 2 else []
        return [labels("wilks_test"), labels("classes", count), *advice]
    lines = [labels("wilks_test"), labels("targets", len(targets.names))]
    if dropped := [targets.names[j] for j in selection.path.null_model.dropped_targets]:
        lines.append(labels("dependent_targets", labels.listing(dropped)))
    return lines


def class_levels(selection: Selection, classes: Factor, labels: Labels) -> Section:
    """List each class with its rows, and its share of the weight."""
    shown, counts = slice(_MOST_CLASSES), np.array(classes.counts)
    columns = [
        Column("", [str(level) for level in classes.levels[shown]], is_text=True),
        Column(labels("class_frequency"), list(map(numbers.frequency, classes.counts[shown]))),
    ]
    shares = counts / counts.sum()
    if selection.weight_type and len(counts) > 1:
        # The responses are the indicators of all classes but the first.
        r_factor = require_r_factor(selection.chosen_moments)
        others = r_factor.means[r_factor.n_columns :]
        shares = np.append(1 - others.sum(), others)
        weights = shares[shown] * r_factor.counts.weight_sum
        columns.append(Column(labels("class_weight"), numbers.column(weights)))
    columns.append(Column(labels("class_proportion"), numbers.fixed(shares[shown], 4)))
    rest = len(counts) - _MOST_CLASSES
    lines = [labels("more_classes", rest)] if rest > 0 else []
    return Section(labels("class_levels"), columns, lines)

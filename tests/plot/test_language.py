"""Plots in Japanese."""

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.text import Text
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor

from sklearn_ftest import BestSubsetSelector, FTestForwardSelector, compare_with_forest, plot
from sklearn_ftest.plot._drawing.fonts import japanese_font

X, y = load_diabetes(return_X_y=True, as_frame=True)
X = X[["bmi", "bp", "s5"]].rename(columns={"bp": "血圧"})
NAMES = [*plot.__all__, "comparison"]


def draw(name, language, **options):
    if name == "comparison":
        result = compare_with_forest(X, y, forest=DecisionTreeRegressor(), cv=2)
        return result.plot(language=language, **options)
    selector = BestSubsetSelector() if name == "SubsetDisplay" else FTestForwardSelector()
    arguments = {"EffectDisplay": ("血圧",)}.get(name, ())
    if name in ("AddedVariableDisplay", "ResidualDisplay", "StabilityDisplay"):
        arguments = X, y
    return getattr(plot, name).from_estimator(
        selector.fit(X, y), *arguments, language=language, **options
    )


@pytest.mark.skipif(japanese_font() is None, reason="No Japanese font is installed.")
@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize("name", NAMES)
def test_japanese_is_drawn_with_every_glyph_and_settings_stay(name):
    pyplot.close(pyplot.figure())  # The first figure settles the backend.
    settings = dict(matplotlib.rcParams)
    figure = draw(name, "ja").figure_
    figure.canvas.draw()
    pyplot.close(figure)
    assert not figure.axes[0].get_title().isascii()
    assert dict(matplotlib.rcParams) == settings


@pytest.mark.parametrize("name", NAMES)
def test_an_unknown_language_is_refused(name):
    with pytest.raises(ValueError, match="language must be 'en' or 'ja'"):
        draw(name, "jp")


@pytest.mark.parametrize("name", [name for name in NAMES if name != "ResidualDisplay"])
def test_labels_replace_names(name):
    figure = draw(name, "en", labels={"血圧": "Pressure"}).figure_
    texts = " ".join(text.get_text() for text in figure.findobj(Text))
    pyplot.close(figure)
    assert "Pressure" in texts and "血圧" not in texts


def test_residual_plots_name_a_labelled_target():
    display = draw("ResidualDisplay", "en", labels={"target": "Cost in $ or $"})
    pyplot.close(display.figure_)
    for axis in display.axes_[::2]:
        assert axis.get_xlabel() == "Fitted: Cost in $ or $"
        assert not axis.xaxis.label.get_parse_math()

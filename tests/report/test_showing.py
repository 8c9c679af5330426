import csv
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from support.score_tables import CATS, DOGS, ROWS, save_photo, save_table

from edgeghost.classes import Classes
from edgeghost.evaluation import Sweep, evaluate_scores
from edgeghost.report.canvas import DARK, PLOT, SIZE
from edgeghost.report.charts import evaluation_charts, roc_chart, thinned
from edgeghost.report.wording import percent, threshold_text

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def table(tmp_path):
    return save_table(tmp_path / "scores.csv")


@pytest.fixture(scope="module")
def roc():
    classes = Classes(("cat", "dog"), ("cat",))
    return evaluation_charts(evaluate_scores(["cat"] * 100 + ["dog"] * 100, CATS + DOGS, classes=classes))[0]


def test_the_terminal_shows_every_figure_within_80_columns(cli, table, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = cli("evaluate", table).out
    assert max(map(len, out.splitlines())) <= 80
    assert re.search(r"really cat +98 caught \(TP\) +2 missed \(FN\)", out)
    assert re.search(r"Recall +98.0% +93.0% to 99.8% +98 of 100", out)
    assert re.search(r"among dog +15.0%", out)


def test_the_page_needs_nothing_else(cli, table, tmp_path):
    cli("evaluate", table, "--html", tmp_path / "new/page.html")
    page = (tmp_path / "new/page.html").read_text()
    assert page.count("<svg") == 4
    assert "98.0% raise an alarm and 2.0% are missed" in page
    assert not re.search(r'https?:|<script|<link|(src|href)="(?!data:|#)', page)
    assert set(re.findall(r'(?:href="|url\()#(\w+)', page)) <= set(re.findall(r' id="(\w+)"', page))


def test_names_stay_text(cli, tmp_path):
    label, name = r"<i>[red]$\猫$", "<b>[bold]\x1b[2J.jpg"
    table = save_table(tmp_path / "<u>.csv", [(name, label, 0.1), (name, "dog\x07", 0.9), (name, label, 0.8)])
    options = ["--html", tmp_path / "page.html", "--charts", tmp_path, "--chart-format", "svg"]
    out = cli("evaluate", table, "--positive", label, *options).out
    assert label in out
    assert r"<b>[bold]\x1b[2J.jpg" in out
    page = (tmp_path / "page.html").read_text()
    assert not re.search(r"<i>\[|<b>\[|<u>", page)
    assert "&lt;b&gt;[bold]" in page
    assert f"{label} (2)" in ElementTree.parse(tmp_path / "scores.svg").getroot().itertext()


def test_a_table_shows_only_the_pictures_that_lie_beside_it(cli, tmp_path):
    save_photo(tmp_path / "test/near.png", 1)
    far = save_photo(tmp_path / "far.png", 1)
    rows = [(name, "cat", 0.1) for name in ("near.png", "../far.png", far, "absent.png", "scores.csv")]
    cli("evaluate", save_table(tmp_path / "test/scores.csv", rows), "--html", tmp_path / "page.html")
    assert re.findall(r'<img [^>]*alt="(.*?)"', (tmp_path / "page.html").read_text()) == ["near.png"]


def test_the_threshold_table_and_the_exact_curves(cli, table, tmp_path):
    cli("evaluate", table, "--thresholds", tmp_path / "steps.csv", "--curves", tmp_path / "curves.csv")
    steps, curves = (
        list(csv.DictReader((tmp_path / name).read_text().split())) for name in ("steps.csv", "curves.csv")
    )
    assert [float(row["threshold"]) for row in steps] == [round(0.01 * step, 2) for step in range(101)]
    assert [float(row["threshold"]) for row in curves] == sorted({*CATS, *DOGS}, reverse=True)
    for row in steps + curves:
        counts = [sum(score >= float(row["threshold"]) for score in scores) for scores in (CATS, DOGS)]
        assert [int(row["tp"]), int(row["fp"])] == counts
    assert steps[-1]["precision"] == ""


def test_charts_save_as_png(cli, table, tmp_path):
    cli("evaluate", table, "--charts", tmp_path / "charts")
    sizes = {path.stem: Image.open(path).size for path in (tmp_path / "charts").iterdir()}
    assert sizes == dict.fromkeys(("roc", "precision-recall", "scores", "reliability"), (1035, 900))


def test_the_input_is_never_overwritten(cli, table):
    assert "another name" in cli("evaluate", table, "--thresholds", table, fails=True).err
    assert len(table.read_text().splitlines()) == len(ROWS) + 1


def test_the_operating_point_lies_where_the_plot_rectangle_says(roc):
    root = ElementTree.fromstring(roc.svg())
    assert root.get("viewBox") == f"0 0 {SIZE[0]} {SIZE[1]}"
    dot = root.find(f".//*[@id='point']//{SVG}use")
    expected = [PLOT.left + 0.15 * PLOT.width, PLOT.top + 0.02 * PLOT.height]
    assert [float(dot.get("x")), float(dot.get("y"))] == pytest.approx(expected)


def test_charts_are_translated_and_themed_from_any_thread(roc):
    chart = replace(roc, x_title="误报率")
    with ThreadPoolExecutor(3) as pool:
        (svg,) = set(pool.map(chart.svg, [DARK] * 3))
    assert ">误报率<" in svg
    assert DARK.paper in svg
    assert not re.search(r": #[0-9a-f]{6}", chart.inline())


def test_a_long_curve_is_thinned_without_moving():
    random = np.random.default_rng(0)
    truth = random.random(200_000) < 0.5
    sweep = Sweep.of(truth, random.normal(size=len(truth)) + truth)
    x, y = thinned(sweep.roc().fpr, sweep.roc().recall)
    assert len(x) < 2500
    assert np.trapezoid(y, x) == pytest.approx(sweep.roc_auc(), abs=1e-4)
    assert len(roc_chart({"": sweep}).svg()) < 80_000


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0.0%"), (0.0003, "0.03%"), (0.915, "91.5%"), (0.9999, "99.99%"), (1, "100.0%")]
)
def test_rounding_never_makes_a_figure_look_perfect(value, text):
    assert percent(value) == text


@pytest.mark.parametrize(("value", "text"), [(0.7, "0.7"), (0.999999999, "0.99999999"), (-20, "-20")])
def test_a_shown_threshold_still_fires_on_its_score(value, text):
    assert threshold_text(value) == text

"""The frame that every chart is drawn in: size, colours and type, as SVG or PNG."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from edgeghost.report.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Rectangle(NamedTuple):
    left: float
    top: float
    width: float
    height: float


SIZE = (345, 300)
"""Every chart's width and height in points, which is also its SVG view box."""

PLOT = Rectangle(left=54, top=12, width=273, height=243)
"""Where the axes lie in the view box. On a curve, (x, y) is at left + x·width, top + (1 − y)·height."""

FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "Microsoft YaHei")


@dataclass(frozen=True)
class Theme:
    """Colours. The series follow Okabe and Ito's set, which people with any colour vision tell apart."""

    paper: str
    ink: str
    muted: str
    grid: str
    series: tuple[str, ...]

    def colour(self, index: int) -> str:
        return self.series[index % len(self.series)]

    @property
    def variables(self) -> dict[str, str]:
        """The colours, as the CSS variables that `Chart.inline` reads."""
        named = {"paper": self.paper, "ink": self.ink, "muted": self.muted, "grid": self.grid}
        series = {f"series-{index}": colour for index, colour in enumerate(self.series)}
        return {f"--chart-{name}": colour for name, colour in (named | series).items()}


LIGHT = Theme(
    "#ffffff", "#1b2027", "#59636e", "#e4e8ec", ("#0072b2", "#d55e00", "#009e73", "#b5578c", "#9a7400", "#4b4f55")
)
DARK = Theme(
    "#14181d", "#e9edf1", "#a3adb8", "#2c333b", ("#56b4e9", "#f0a030", "#2fc79a", "#e08fbd", "#f0e442", "#c4c9cf")
)

# matplotlib keeps its settings and its fonts in globals, so a server's threads must take turns.
_drawing = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Chart:
    """A chart that is drawn only when asked for. Use `dataclasses.replace` to translate its titles."""

    name: str
    """The stem of its file's name."""
    title: str
    caption: str
    x_title: str
    y_title: str
    draw: Callable[["Axes", Theme], None]

    def svg(self, theme: Theme = LIGHT) -> str:
        """An SVG file. Text stays text, so the viewer's fonts show any script."""
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        svg = self._render(theme, format="svg", metadata=blank).decode()
        return svg[svg.index("<svg") :]

    def png(self, theme: Theme = LIGHT) -> bytes:
        return self._render(theme, format="png", dpi=216, metadata={"Software": None})

    def inline(self) -> str:
        """SVG to put inside a page, which sets its colours through `Theme.variables`."""
        variables = {colour: f"var({name}, {colour})" for name, colour in LIGHT.variables.items()}

        def restyle(tag: re.Match[str]) -> str:
            bare = re.sub(r' xmlns(:\w+)?="[^"]*"| id="\w+_\d+"|font-family: [^;"]*;? ?', "", tag[0])
            return re.sub(r"#[0-9a-f]{6}\b", lambda colour: variables.get(colour[0], colour[0]), bare)

        return re.sub(r"<[^>]*>", restyle, re.sub(r"<style.*?</style>", "", self.svg(), flags=re.DOTALL))

    def _render(self, theme: Theme, **options: Any) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        (width, height), file = SIZE, io.BytesIO()
        with _drawing, matplotlib.rc_context(_style(theme)), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure = Figure(figsize=(width / 72, height / 72))
            bottom = height - PLOT.top - PLOT.height
            axes = figure.add_axes((PLOT.left / width, bottom / height, PLOT.width / width, PLOT.height / height))
            axes.set(xlabel=printable(self.x_title), ylabel=printable(self.y_title))
            self.draw(axes, theme)
            figure.savefig(file, **options)
        return file.getvalue()


def legend(axes: "Axes", entries: Sequence[tuple[Any, str]], place: Any) -> None:
    """A legend of artists and their names. A long name loses its middle, so that the chart stays visible."""
    names = [printable(name if len(name) <= 32 else f"{name[:14]}…{name[-17:]}") for _, name in entries]
    if entries:
        axes.legend([artist for artist, _ in entries], names, loc=place)


@cache
def _style(theme: Theme) -> Any:
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return {
        "font.family": [*(font for font in FONTS if font in installed), "sans-serif"],
        "font.size": 10.5,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "edgeghost",
        "savefig.bbox": None,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.labelpad": 6,
        "xtick.major.size": 0,
        "ytick.major.size": 0,
        "xtick.major.pad": 6,
        "ytick.major.pad": 5,
        "xtick.labelsize": 9.5,
        "ytick.labelsize": 9.5,
        "lines.linewidth": 2,
        "legend.fontsize": 9.5,
        "legend.framealpha": 0.9,
        **dict.fromkeys(("figure.facecolor", "axes.facecolor", "legend.facecolor"), theme.paper),
        **dict.fromkeys(("text.color", "axes.labelcolor"), theme.ink),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.muted),
        **dict.fromkeys(("grid.color", "legend.edgecolor"), theme.grid),
    }

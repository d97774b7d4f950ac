"""Draw run.py's JSON as an SVG chart: how many times faster than the fastest peer."""

import argparse
import sys
from dataclasses import dataclass
from html import escape
from math import log
from pathlib import Path

from results import PHASES, Phase, Result, load

TITLE = "Times faster than the fastest peer"
WIDTH, TOP, PITCH, BAR = 760, 84, 38, 18
LEFT: dict[Phase, int] = {"fit": 160, "predict": 460}
LONGEST = 180  # leaves room for a label

# The chart has its own ground, since a page's theme may differ from the system's.
STYLE = """
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif }
text { fill: #1f2328 } .note { fill: #59636e; font-size: 11.5px }
.strong { font-weight: 600 } .title { font-size: 17px }
.ground { fill: #fff; stroke: #d1d9e0 } .fit { fill: #0969da } .predict { fill: #bc4c00 }
line { stroke: #59636e; stroke-dasharray: 3 3 }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .note { fill: #9ea7b3 } line { stroke: #9ea7b3 }
  .ground { fill: #0d1117; stroke: #3d444d } .fit { fill: #4493f8 } .predict { fill: #f0883e }
}
"""


def figure(result: Result, phase: Phase) -> str:
    ratio = result.ratio(phase)
    return f"{ratio:.{2 if ratio < 1 else 1}f}\N{MULTIPLICATION SIGN}"


def peer_name(result: Result, phase: Phase) -> str:
    """The fastest peer, without its precision."""
    return escape(result.best_peer(phase).split()[0])


def text(x: float, y: float, classes: str, content: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" class="{classes}">{content}</text>'


@dataclass(frozen=True)
class Scale:
    """A logarithmic scale, which leaves a loss as plain to see as a large gain."""

    least: float
    greatest: float

    def place(self, ratio: float) -> float:
        return LONGEST * log(ratio / self.least) / log(self.greatest / self.least)


def bars(results: list[Result], phase: Phase, scale: Scale) -> list[str]:
    """One phase's column. A bar starts at the peer's line, and a loss lies to its left."""
    level, bottom = LEFT[phase] + scale.place(1), TOP + PITCH * len(results) - 10
    parts = [
        text(level, TOP - 16, "strong", phase.title()),
        f'<line x1="{level:.1f}" x2="{level:.1f}" y1="{TOP - 8}" y2="{bottom}"/>',
    ]
    for i, result in enumerate(results):
        y = TOP + i * PITCH
        start, end = sorted((level, LEFT[phase] + scale.place(result.ratio(phase))))
        extent = f'x="{start:.1f}" y="{y}" width="{end - start:.1f}" height="{BAR}"'
        peer = f'<tspan class="note" dx="6" font-weight="400">{peer_name(result, phase)}</tspan>'
        parts += [
            f'<rect class="{phase}" {extent}/>',
            text(end + 7, y + 13.5, "strong", figure(result, phase) + peer),
        ]
    return parts


def describe(case: str, result: Result) -> str:
    """One case in words, for those who cannot see the bars."""
    phases = (f"{p} {figure(result, p)} against {peer_name(result, p)}" for p in PHASES)
    return f"{escape(case)}: {', '.join(phases)}."


def page(title: str, description: str, height: int, parts: list[str], note: str) -> str:
    """A whole SVG file, with the title above the parts and the note below them."""
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img" aria-labelledby="title description">',
        f'<title id="title">{title}</title>',
        f'<desc id="description">{description}</desc>',
        f"<style>{STYLE}</style>",
        f'<rect class="ground" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="8"/>',
        text(20, 34, "strong title", title),
    ]
    return "\n".join([*head, *parts, text(20, height - 16, "note", note), "</svg>\n"])


def chart(results: dict[str, Result]) -> str:
    height = TOP + PITCH * len(results) + 26
    ratios = [result.ratio(phase) for result in results.values() for phase in PHASES]
    scale = Scale(min(1, *ratios), max(2, *ratios))
    in_words = (describe(*each) for each in results.items())
    parts: list[str] = []
    for i, (case, result) in enumerate(results.items()):
        y, size = TOP + i * PITCH, f"{result.rows:,} \N{MULTIPLICATION SIGN} {result.columns:,}"
        parts += [text(20, y + 7, "strong", escape(case)), text(20, y + 21, "note", size)]
    for phase in PHASES:
        parts += bars(list(results.values()), phase, scale)
    note = "Each bar names that peer, whose speed is the dashed line. The scale is logarithmic."
    return page(TITLE, " ".join(in_words), height, parts, note)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("svg", type=Path)
    parser.add_argument("--cases", nargs="+", help="which to draw, in order (default: all)")
    args = parser.parse_args()
    results = load(args.json)
    cases = args.cases or list(results)
    if missing := [case for case in cases if case not in results]:
        sys.exit(f"{args.json} has no result for {', '.join(missing)}")
    for case in cases:
        for disagreement in results[case].disagreements:
            print(f"warning: {disagreement}", file=sys.stderr)
    args.svg.write_text(chart({case: results[case] for case in cases}), encoding="utf-8")


if __name__ == "__main__":
    main()

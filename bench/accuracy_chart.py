"""Draw accuracy.py's JSON as an SVG chart: test error and time, each over CatBoost's."""

import json
from argparse import ArgumentParser
from html import escape
from pathlib import Path
from statistics import geometric_mean

from chart import page, text
from results import OURS

TITLE = "kernwright auto beside CatBoost, both at their defaults"
TOP, PITCH, BAR, LONGEST = 84, 24, 15, 230
# Each figure's heading, left edge and colour.
COLUMNS = {"error": ("Test error", 150, "fit"), "seconds": ("Time to fit", 460, "predict")}

Ratios = dict[str, dict[str, float]]  # by table, and then by figure


def load(path: Path) -> Ratios:
    """The tables from our best to our worst, and then their geometric mean."""
    ratios = {
        table: {figure: scores[OURS][figure] / scores["CatBoost"][figure] for figure in COLUMNS}
        for table, scores in json.loads(path.read_text(encoding="utf-8")).items()
    }
    mean = {figure: geometric_mean(each[figure] for each in ratios.values()) for figure in COLUMNS}
    ordered = sorted(ratios.items(), key=lambda item: item[1]["error"])
    return dict(ordered) | {"Geometric mean": mean}


def bars(ratios: Ratios, figure: str) -> list[str]:
    """One figure's column, with a line where CatBoost stands."""
    heading, left, colour = COLUMNS[figure]
    unit = LONGEST / max(1, *(each[figure] for each in ratios.values()))
    bottom = TOP + PITCH * len(ratios) - 4
    parts = [text(left, TOP - 16, "strong", heading)]
    for i, each in enumerate(ratios.values()):
        y, length = TOP + i * PITCH, unit * each[figure]
        parts += [
            f'<rect class="{colour}" x="{left}" y="{y}" width="{length:.1f}" height="{BAR}"/>',
            text(left + LONGEST + 8, y + 12, "strong", f"{each[figure]:.2f}"),
        ]
    x = f"{left + unit:.1f}"
    return [*parts, f'<line x1="{x}" x2="{x}" y1="{TOP - 8}" y2="{bottom}"/>']


def chart(ratios: Ratios) -> str:
    height = TOP + PITCH * len(ratios) + 34
    in_words = (
        f"{escape(table)}: error {each['error']:.2f}, time {each['seconds']:.2f}."
        for table, each in ratios.items()
    )
    parts: list[str] = []
    for i, table in enumerate(ratios):
        is_mean = i == len(ratios) - 1
        parts.append(text(20, TOP + i * PITCH + 12, "strong" if is_mean else "", escape(table)))
    for figure in COLUMNS:
        parts += bars(ratios, figure)
    note = "Each bar is our figure over CatBoost's, which is the dashed line. Shorter is better."
    return page(TITLE, " ".join(in_words), height, parts, note)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("svg", type=Path)
    args = parser.parse_args()
    args.svg.write_text(chart(load(args.json)), encoding="utf-8")


if __name__ == "__main__":
    main()

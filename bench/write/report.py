"""Turns the output of `run` into the manual's table, on standard output, and its plot.

usage: report.py PLOT.svg < results.tsv
"""

import math
import sys
from pathlib import Path

# Microseconds and the ratio to one write, by where, copies, bytes and way.
Results = dict[tuple[str, int, int, str], tuple[float, float]]

COPIES = (1, 2, 4, 8, 16, 32, 64)
LINES = [
    ("stream", "loop", "loop", "#d55e00"),
    ("stream", "cudaMemcpyToSymbol", "one-line cure", "#0072b2"),
    ("graph", "set", "set in a graph", "#56b4e9"),
    ("stream", "scatter", "scatter", "#009e73"),
]
LEFT, RIGHT, TOP, BOTTOM = 60, 520, 40, 320


def x_of(copies: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log2(copies) / 6


def y_of(ratio: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * math.log2(ratio * 2) / 6


def label(x: float, y: float, text: object, anchor: str, colour: str = "#222222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def plot(results: Results) -> str:
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 370" font-family="sans-serif" font-size="13">',
        '<rect width="640" height="370" fill="white"/>',
        label(LEFT, 22, "Writing 64 bytes and launching a kernel, as a multiple of one write", "start"),
        label((LEFT + RIGHT) / 2, BOTTOM + 40, "copies", "middle"),
    ]
    for ratio in (0.5, 1, 2, 4, 8, 16, 32):
        parts.append(f'<path d="M{LEFT} {y_of(ratio):.0f}H{RIGHT}" stroke="{"#444444" if ratio == 1 else "#e4e4e4"}"/>')
        parts.append(label(LEFT - 8, y_of(ratio) + 4, f"{ratio}x", "end"))
    parts += [label(x_of(copies), BOTTOM + 18, copies, "middle") for copies in COPIES]
    for where, way, name, colour in LINES:
        points = [(x_of(copies), y_of(results[where, copies, 64, way][1])) for copies in COPIES]
        path = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
        parts.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(label(RIGHT + 8, points[-1][1] + 4, name, "start", colour))
    return "\n".join([*parts, "</svg>", ""])


def table(results: Results) -> str:
    columns = [
        ("Loop", "stream", "loop"),
        ("CUDA's call", "stream", "cudaMemcpyToSymbol"),
        ("The same on stream 0", "legacy", "cudaMemcpyToSymbol"),
        ("`set`", "stream", "set"),
        ("`scatter`", "stream", "scatter"),
        ("Graph: loop", "graph", "loop"),
        ("Graph: CUDA's call", "graph", "cudaMemcpyToSymbol"),
        ("Graph: `set`", "graph", "set"),
        ("Busy: loop", "busy", "loop"),
        ("Busy: CUDA's call", "busy", "cudaMemcpyToSymbol"),
        ("Busy: `set`", "busy", "set"),
    ]
    rows = [["Copies", "Bytes", *(title for title, _, _ in columns)], ["---"] * (len(columns) + 2)]
    for copies in (8, 16, 1, 64):
        for size in (8, 64, 640, 4096, 61440):
            found = (results.get((where, copies, size, way)) for _, where, way in columns)
            rows.append([str(copies), f"{size:,}", *(f"{each[1]:.2f}" if each else "" for each in found)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    results = {(row[0], int(row[1]), int(row[2]), row[3]): (float(row[4]), float(row[5])) for row in rows}
    Path(sys.argv[1]).write_text(plot(results))
    print(table(results))


if __name__ == "__main__":
    main()

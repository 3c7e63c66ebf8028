"""Turns the output of `run` into the manual's tables, on standard output, and its plot.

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
    for copies in (1, 8, 16, 64):
        for size in (64, 640, 61440):
            found = (results.get((where, copies, size, way)) for _, where, way in columns)
            rows.append([str(copies), f"{size:,}", *(f"{each[1]:.2f}" if each else "" for each in found)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def busy_table(results: Results) -> str:
    """Against the loop from the same kind of memory."""
    lines = ["| More streams | Hardware queues | CUDA's call | From pageable memory | `set` |", "|---|---|---|---|---|"]
    for streams, queues in ((0, 8), (2, 8), (5, 8), (12, 8), (0, 1), (0, 32)):
        where = "busy" if (streams, queues) == (0, 8) else f"busy, {streams} more streams, {queues} queues"
        pairs = (("cudaMemcpyToSymbol", "loop"), ("cudaMemcpyToSymbol, pageable", "loop, pageable"), ("set", "loop"))
        ratios = (results[where, 16, 64, ours][1] / results[where, 16, 64, loop][1] for ours, loop in pairs)
        lines.append(f"| {streams} | {queues} | {' | '.join(f'{each:.2f}' for each in ratios)} |")
    return "\n".join(lines)


def other_table(results: Results) -> str:
    # What it says, what the baseline is, the group, and the ways of both.
    rows = [
        ("A launch through its wrapper", "CUDA's own", ("cudaLaunchKernel", 1, 64), "wrapped", "plain"),
        ("`cudaMemcpyAsync` to other memory", "CUDA's own", ("cudaMemcpyAsync", 1, 64), "wrapped", "plain"),
        ("A write of a variable that is not shared", "CUDA's own", ("cudaMemcpyToSymbolAsync", 1, 64), "wrapped", "plain"),
        ("Host time to queue 4 MB from pinned memory, 16 copies", "The loop", ("host time", 16, 4 << 20), "cudaMemcpyToSymbol", "loop"),
        ("12,800 writes from 64 threads, 8 copies", "One thread", ("12,800 writes", 8, 64), "64 threads", "one thread"),
        ("6,400 holds and launches from 32 threads, 2 copies", "Behind one mutex", ("6,400 holds from 32 threads", 2, 8), "hold", "behind one mutex"),
        ("`hold` and a launch, 16 copies", "`set`", ("hold", 16, 8), "hold", "set"),
        ("A batch of 16 neighbouring scalars, 16 copies", "The loop", ("neighbours", 16, 64), "batch", "loop"),
        ("A batch of 16 scattered scalars, 16 copies", "The loop", ("scattered", 16, 64), "batch", "loop"),
        ("Start-up with 1,000 variables in 64 files", "100 variables", ("start-up", 64, 4), "1000 variables", "100 variables"),
        ("Start-up with 2,000 instances of a template in 20 files", "200 instances", ("start-up", 20, 4), "2000 instances", "200 instances"),
        ("`find` among 1,000 variables", "100 variables", ("look-up", 64, 4), "1000 variables", "100 variables"),
        ("`attach` and its end, with 1,000 shared variables", "100 variables", ("attach", 1, 4), "1000 variables", "100 variables"),
        ("The same with 100, beside 1,000 attached modules", "No others", ("attach", 1, 4), "100 variables, 1000 modules", "100 variables"),
        ("A write to 1,000 attached modules", "100 modules", ("write to attached", 1, 4), "1000 modules", "100 modules"),
    ]
    lines = ["| Measurement | Baseline | Its microseconds | Ratio |", "|---|---|---|---|"]
    for what, baseline, (where, copies, size), ours, theirs in rows:
        time, ratio = results[where, copies, size, theirs][0], results[where, copies, size, ours][1]
        lines.append(f"| {what} | {baseline} | {time:,.{0 if time > 99 else 1}f} | {ratio:.{3 if 1 < ratio < 1.1 else 2}f} |")
    return "\n".join(lines)


def main() -> None:
    rows = (line.rstrip("\n").split("\t") for line in sys.stdin)
    results = {(row[0], int(row[1]), int(row[2]), row[3]): (float(row[4]), float(row[5])) for row in rows}
    Path(sys.argv[1]).write_text(plot(results))
    print(table(results), busy_table(results), other_table(results), sep="\n\n")


if __name__ == "__main__":
    main()

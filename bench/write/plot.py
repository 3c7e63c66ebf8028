"""Draws the cost of a 64-byte write against the number of copies, as SVG, from the output of `run`.

usage: plot.py < results.tsv > writes.svg
"""

import math
import sys

LINES = {"blocking loop": "#999999", "loop": "#d55e00", "set": "#0072b2", "scatter": "#009e73", "one -rdc copy": "#444444"}
LEFT, RIGHT, TOP, BOTTOM = 60, 520, 40, 320


def x_of(copies: float) -> float:
    return LEFT + (RIGHT - LEFT) * math.log2(copies) / 6


def y_of(microseconds: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * math.log2(microseconds / 4) / 7


def label(x: float, y: float, text: object, anchor: str, colour: str = "#222222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def main() -> None:
    rows = [line.rstrip("\n").split("\t") for line in sys.stdin]
    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 370" font-family="sans-serif" font-size="13">')
    print('<rect width="640" height="370" fill="white"/>')
    print(label(LEFT, 22, "Microseconds to write 64 bytes and launch a kernel", "start"))
    for microseconds in (5, 10, 20, 50, 100, 200, 500):
        print(f'<path d="M{LEFT} {y_of(microseconds):.0f}H{RIGHT}" stroke="#e4e4e4"/>')
        print(label(LEFT - 8, y_of(microseconds) + 4, microseconds, "end"))
    for copies in (1, 2, 4, 8, 16, 32, 64):
        print(label(x_of(copies), BOTTOM + 18, copies, "middle"))
    print(label((LEFT + RIGHT) / 2, BOTTOM + 40, "copies", "middle"))
    last_y = 0.0
    for way, colour in LINES.items():
        points = [(x_of(int(r[1])), y_of(float(r[4]))) for r in rows if (r[0], r[2], r[3]) == ("stream", "64", way)]
        path = " ".join(f"{x:.0f},{y:.0f}" for x, y in points)
        print(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        last_y = max(points[-1][1] + 4, last_y + 14)
        print(label(RIGHT + 8, last_y, way, "start", colour))
    print("</svg>")


if __name__ == "__main__":
    main()

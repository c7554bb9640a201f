"""Draws the races as an SVG: each library's speed, as a share of the fastest in its workload."""

from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from .ours import NAME
from .peers import RAW
from .scores import Heat, quickest
from .workloads import WORKLOADS

WIDTH, LEFT, LONGEST, ROW, GAP, TOP = 760, 150, 430, 16, 12, 52
OURS, THEIRS, INK = "#1769c4", "#a7adb5", "#1f2328"
PEERS_SHOWN = 2


def _bars(heat: Heat) -> list[tuple[str, float]]:
    """Million samples a second: ours at full precision, and then the fastest peers."""
    ours = quickest(each.result for each in heat.ours if each.result.precision == "full")
    names = {peer.name for peer in heat.peers} - {RAW}
    peers = [quickest(peer for peer in heat.peers if peer.name == name) for name in names]
    fastest = sorted(filter(None, peers), key=lambda peer: peer.seconds)[:PEERS_SHOWN]
    return [(each.name, heat.samples / each.seconds / 1e6) for each in (ours, *fastest) if each]


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def _group(name: str, bars: list[tuple[str, float]], top: int) -> Iterator[str]:
    yield _text(LEFT - 10, top + 11, name, 'text-anchor="end"')
    most = max(speed for _, speed in bars)
    for row, (library, speed) in enumerate(bars):
        y, length = top + row * ROW, LONGEST * speed / most
        fill = OURS if library == NAME else THEIRS
        yield f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{ROW - 3}" fill="{fill}"/>'
        figure = f"{speed:.3g}" if speed < 100 else f"{speed:,.0f}"
        yield _text(LEFT + length + 6, y + 11, f"{library} {figure}")


def draw(path: Path, heats: list[Heat], hardware: str) -> None:
    """Takes the races on the fewest threads."""
    threads = min((heat.threads for heat in heats), default=0)
    on = f", {threads} thread{'s' * (threads > 1)}" if threads else ""
    parts = [
        _text(12, 22, "Million samples a second", 'font-size="15" font-weight="bold"'),
        _text(12, 39, f"{hardware}{on}. Each workload has its own scale."),
    ]
    top = TOP
    for heat in heats:
        if heat.threads == threads and heat.workload in WORKLOADS and (bars := _bars(heat)):
            parts += _group(heat.workload, bars, top)
            top += len(bars) * ROW + GAP
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{top}"'
        f' font-family="sans-serif" font-size="12" fill="{INK}">\n'
        f'<rect width="{WIDTH}" height="{top}" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n",
        encoding="utf-8",
    )

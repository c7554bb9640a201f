"""Sets each of our results against the peers and its target."""

from collections.abc import Iterable
from dataclasses import dataclass

from .machines import Machine
from .ours import Variant
from .peers import RAW
from .race import Result
from .workloads import Plan

TARGET_CARD = "H100"  # the card for which the targets in milliseconds hold
RAW_MARGIN = 1.10  # on any other, the target is this many times the raw kernel's time
NEAR = 1.15


@dataclass
class Score:
    result: Result
    speedup: float | None = None  # times the speed of the fastest library
    of_raw: float | None = None  # times the time of the raw kernel of the same precision
    target: str = ""
    verdict: str = ""


@dataclass
class Heat:
    """One workload on one number of threads."""

    workload: str
    threads: int  # 0 on a GPU
    samples: int
    ours: list[Score]
    peers: list[Result]  # at every setting


def quickest(results: Iterable[Result]) -> Result | None:
    finished = (result for result in results if result.counts)
    return min(finished, key=lambda result: result.seconds, default=None)


def _score_margins(scored: Score, margins: dict[str, float], peers: list[Result]) -> None:
    verdicts = []
    for name, margin in margins.items():
        if best := quickest(peer for peer in peers if peer.name == name):
            speedup = best.seconds / scored.result.seconds
            verdicts.append(f"{'met' if speedup >= margin else 'missed'} ({speedup:.1f}x)")
        else:
            verdicts.append(f"needs {name}")
    scored.target = ", ".join(f"{margin:g}x {name}" for name, margin in margins.items())
    scored.verdict = ", ".join(verdicts)


def score(
    machine: Machine, plan: Plan, variant: Variant, result: Result, peers: list[Result]
) -> Score:
    scored = Score(result)
    if not result.counts:
        return scored
    library = quickest(peer for peer in peers if peer.name != RAW)
    raw = quickest(p for p in peers if p.name == RAW and p.precision == result.precision)
    if library:
        scored.speedup = library.seconds / result.seconds
    if raw:
        scored.of_raw = result.seconds / raw.seconds
    if plan.margins and variant.precision == "full":
        _score_margins(scored, plan.margins, peers)
    target = plan.targets.get(variant)
    if target is None:
        return scored

    if machine.name == "cpu":
        scored.target = f"{target:g}x"
        absent = set(plan.fastest_peers) - {peer.name for peer in peers if peer.counts}
        if absent:
            scored.verdict = f"needs {', '.join(sorted(absent))}"
        elif scored.speedup:
            scored.verdict = "met" if scored.speedup >= target else "missed"
    elif TARGET_CARD in machine.hardware:
        scored.target = f"{target:g} ms"
        scored.verdict = time_verdict(result.seconds * 1000 / target)
    else:
        scored.target = f"{RAW_MARGIN:.2f} of raw"
        if scored.of_raw:
            scored.verdict = time_verdict(scored.of_raw / RAW_MARGIN)
    return scored


def time_verdict(share_of_target: float) -> str:
    if share_of_target <= 1:
        return "met"
    return f"within {NEAR - 1:.0%}" if share_of_target <= NEAR else "missed"

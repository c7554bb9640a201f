"""The steps of a run: each workload's race with its costs, and the ratios that stand alone."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from . import (
    batches,
    cliffs,
    command,
    drop_ins,
    filters,
    first_result,
    formats,
    frameworks,
    growth,
    host_arrays,
    julia,
    kernels,
    launch,
    layouts,
    opencl,
    ours,
    out_of_core,
    package,
    peers,
    pictures,
    prefilter,
    resize,
    scaling,
    shaders,
    sweep,
    whole_calls,
)
from .costs import Cost, Figure, Ratio, measure_cost
from .device import Device
from .kernels import accessors, calls, header
from .machines import MACHINES
from .oracle import Oracle
from .problem import Problem
from .race import Contender, Result, explain, isolated, race
from .scores import Heat, score
from .whole_calls import Cases, Speedup
from .workloads import WORKLOADS, Plan, Workload

RATIOS = {
    "growth": growth.measure,
    "cliffs": cliffs.measure,
    "layouts": layouts.measure,
    "launch": launch.measure,
    "host-arrays": host_arrays.measure,
    "prefilter": prefilter.measure,
    "texture-unit": formats.texture_unit,
    "formats": formats.orders_and_srgb,
    "levels": formats.levels,
    "opencl": opencl.measure,
    "python": package.measure,
    "drop-ins": drop_ins.large,
    "tiny-drop-ins": drop_ins.tiny,
    "dask": out_of_core.measure,
    "julia": julia.measure,
    "cpp": accessors.measure,
    "glsl": shaders.measure,
}
CONTESTS: dict[str, Callable[[argparse.Namespace], Cases]] = {
    "batches": lambda chosen: batches.cases(chosen.device),
    "sweep": lambda chosen: sweep.cases(chosen.device, chosen.seed, chosen.cases),
    "pictures": lambda chosen: pictures.CASES if chosen.device == "cpu" else {},
    "filters": lambda chosen: filters.cases(chosen.device),
    "frameworks": lambda chosen: frameworks.cases(chosen.device),
    "threads": lambda chosen: scaling.CASES if chosen.device == "cpu" else {},
}
STEPS = [*WORKLOADS, *kernels.STEPS, "kernel-costs", *resize.STEPS, *CONTESTS, *RATIOS]
STEPS += ["first-compile", "command"]
CASE_OF = ": "  # between the name of a step and that of one of its cases


def chosen_steps(chosen: argparse.Namespace) -> list[str]:
    """Each contest is a step of its own, so that the others outlive its crash."""
    steps = []
    for step in chosen.only:
        if step in CONTESTS:
            steps += [step + CASE_OF + name for name in CONTESTS[step](chosen)]
        else:
            steps.append(step)
    return [step for step in steps if chosen.match.search(step)]


@dataclass
class Setup:
    version: str
    device: str
    hardware: str


@dataclass
class Findings:
    heats: list[Heat] = field(default_factory=list)
    costs: list[Cost] = field(default_factory=list)
    ratios: list[Ratio] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    speedups: list[Speedup] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # ours; a peer's stays in its result

    def extend(self, other: "Findings") -> None:
        for name, items in vars(other).items():
            getattr(self, name).extend(items)

    def add(self, heat: Heat) -> None:
        self.heats.append(heat)
        for result in (each.result for each in heat.ours if not each.result.counts):
            self.failures.append(f"{heat.workload}, {result.setting}: {result.complaint}")

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Records a failure, and lets what comes after it run."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.failures.append(f"{name}: {explain(error)}")


@dataclass
class Entrant:
    """A library's contenders for one problem. `header` names it, and holds any failure to enter."""

    header: Result
    contenders: list[Contender] = field(default_factory=list)

    def entries(self) -> list[tuple[Contender, Result]]:
        name, version = self.header.name, self.header.version
        return [(c, Result(name, version, c.setting, c.precision)) for c in self.contenders]


def _enter_peer(name: str, problem: Problem) -> Entrant:
    entrant = Entrant(Result(name))
    with isolated(entrant.header):
        try:
            peer = peers.load(name)
            entrant.header.version = peer.version()
        except ImportError as error:
            entrant.header.failure = f"missing ({error})"
        else:
            entrant.contenders.extend(peer.contenders(problem))
    return entrant


class Benchmark:
    def __init__(self, chosen: argparse.Namespace) -> None:
        self.chosen = chosen
        self.device = Device(chosen.build, chosen.device)
        self.machine = MACHINES[chosen.device]()
        self.variants = ours.variants(chosen.precision, chosen.image)

    def setup(self) -> Setup:
        return Setup(self.device.version, self.device.description, self.machine.hardware)

    def run(self, step: str) -> Findings:
        findings = Findings()
        with findings.attempt(step):
            if step in WORKLOADS:
                self._run_workload(step, WORKLOADS[step], findings)
            elif CASE_OF in step:
                if not self.chosen.no_costs:
                    findings.speedups.append(self._run_contest(*step.split(CASE_OF, 1)))
            elif step in kernels.STEPS:
                self._run_kernels(step, findings)
            elif step == "kernel-costs":
                if not self.chosen.no_costs:
                    self._run_kernel_costs(step, findings)
            elif step in resize.STEPS:
                for heat in resize.run(step, self.device, self.machine, self.chosen):
                    findings.add(heat)
            elif step == "first-compile":
                if not self.chosen.no_costs:
                    findings.figures.extend(frameworks.first_compiles(self.machine.name))
            elif step == "command":
                if self.machine.name == "cpu" and not self.chosen.no_costs:
                    findings.ratios.extend(command.measure(self.device.build, self.chosen.rounds))
            elif not self.chosen.no_costs:
                findings.ratios.extend(RATIOS[step](self.device, self.machine))
        return findings

    def _run_workload(self, name: str, workload: Workload, findings: Findings) -> None:
        plan = workload.plan(self.machine.name)
        if plan is None:
            return
        problem = workload.make(self.machine, plan.size)
        oracle = Oracle.of(problem)
        if not self.chosen.no_costs:
            for variant in ours.variants(self.chosen.precision, ours.IMAGES):
                with findings.attempt(f"{name}, {variant}, costs"):
                    findings.costs.append(measure_cost(name, self.device, problem, variant))
        entrants = [self._enter_ours(problem, variant) for variant in self.variants]
        entrants += [_enter_peer(peer, problem) for peer in self._peer_names(plan)]
        for threads in self.chosen.threads if self.machine.name == "cpu" else [0]:
            results, count = self._race(entrants, oracle, threads), len(self.variants)
            heat = Heat(name, threads, problem.samples, [], results[count:])
            for variant, result in zip(self.variants, results[:count], strict=True):
                heat.ours.append(score(self.machine, plan, variant, result, heat.peers))
                if not result.counts:
                    findings.failures.append(f"{name}, {variant}: {result.complaint}")
            findings.heats.append(heat)

    def _run_contest(self, step: str, name: str) -> Speedup:
        contest = CONTESTS[step](self.chosen)[name](self.machine)
        return whole_calls.measure(step, name, self.machine, contest)

    def _run_kernels(self, step: str, findings: Findings) -> None:
        if self.machine.name not in kernels.STEPS[step]:
            return
        findings.add(kernels.run(step, self.device, self.machine, self.chosen.rounds))

    def _run_kernel_costs(self, step: str, findings: Findings) -> None:
        with findings.attempt(step):
            if self.machine.name == "cpu":
                findings.ratios.extend(calls.measure(self.device))
            else:
                findings.figures.extend(first_result.measure(self.device))
        findings.figures.extend(header.measure(self.device))

    def _peer_names(self, plan: Plan) -> list[str]:
        wanted = set(self.chosen.peers)
        if "fastest" in wanted:
            wanted |= {*plan.fastest_peers, peers.RAW}
        return [name for name in peers.PEERS[self.machine.name] if name in wanted]

    def _enter_ours(self, problem: Problem, variant: ours.Variant) -> Entrant:
        entrant = Entrant(Result(ours.NAME, self.device.version, str(variant)))
        with isolated(entrant.header):
            entrant.contenders.append(ours.contender(self.device, problem, variant))
        return entrant

    def _race(self, entrants: list[Entrant], oracle: Oracle, threads: int) -> list[Result]:
        """Returns the results in the entrants' order."""
        entries, results = [], []
        for entrant in entrants:
            own = entrant.entries()
            entries += own
            results += [result for _, result in own]
            if entrant.header.failure:
                results.append(entrant.header)
        race(entries, oracle, threads, self.chosen.rounds)
        return results

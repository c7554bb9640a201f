"""anytex selftest: what it runs, and what it reports."""

import re

from command import fails, succeeds

PRECISIONS = ["full", "fast", "texture-unit"]


def verdicts(report):
    return re.findall(r"^  (\S+) +(holds|FAILS)", report, re.MULTILINE)


def test_every_promise_holds_on_every_device(monkeypatch):
    monkeypatch.delenv("ANYTEX_ISA", raising=False)
    monkeypatch.setenv("ANYTEX_OPENCL_SPECIALIZE", "never")  # PoCL would take minutes
    report, devices = succeeds("selftest"), succeeds("devices").splitlines()
    assert report.startswith(succeeds("--version"))
    assert report.endswith("Every promise holds.\n")
    for line in devices:
        assert re.sub(r", \d+ threads?$", "", line.split(maxsplit=1)[1]) in report
    has_vectors = "avx2" in devices[0]
    tested = has_vectors + sum("not available" not in line for line in devices)
    assert verdicts(report) == [(name, "holds") for name in PRECISIONS] * tested
    assert bool(re.search(r"the portable bits \(.*\d+ avx2\)", report)) == has_vectors


def test_the_portable_path_is_tested_once_and_held_to_its_record(monkeypatch):
    monkeypatch.setenv("ANYTEX_ISA", "scalar")
    report = succeeds("selftest", "--device", "cpu")
    assert verdicts(report) == [(name, "holds") for name in PRECISIONS]
    assert len(re.findall(r"the recorded bits \(\d+ scalar\)", report)) == 2
    assert "cuda" not in report


def test_a_device_that_is_asked_for_must_open():
    assert "cannot open the device" in fails("selftest", "--device", "cuda:99")

"""What NVTX costs: sparkprof's own ranges with no tool attached, the recorder, and importing."""

import json
import re
import statistics
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from inputs import ROOT

PAIRS = 10_000_000


def build(name: str, *options: str) -> Path:
    folder = ROOT / "build" / name
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, *options], stdout=subprocess.DEVNULL, check=True)
    subprocess.run(["cmake", "--build", folder, "--parallel", "2"], stdout=subprocess.DEVNULL, check=True)
    return folder


def builds() -> dict[str, Path]:
    return {
        "without": build("without-ranges", "-DSPARKPROF_NVTX=OFF"),
        "with": build("with-ranges", "-DSPARKPROF_NVTX=ON", "-DSPARKPROF_TESTS=ON"),
    }


def verdicts(
    program: Path, seconds: Mapping[str, Mapping[str, Sequence[float]]], scratch: Path
) -> Iterator[tuple[str, str]]:
    """`seconds` is by side and input. Each input's change and verdict, as `sparkprof compare` gives them."""
    for side, inputs in seconds.items():
        rows = (
            f"run-{run},{name},{1000 * time:.1f}\n" for name, times in inputs.items() for run, time in enumerate(times)
        )
        (scratch / f"{side}.csv").write_text("application_id,query,time/milliseconds\n" + "".join(rows))
    done = subprocess.check_output([program, "compare", "--json", "without.csv", "--vs", "with.csv"], cwd=scratch)
    for query in json.loads(done)["queries"]:
        low, high = query["interval_pct"]
        yield query["name"], f"{query['change_pct']:+.1f}% ({low:+.1f} to {high:+.1f}), {query['verdict']}"


def instructions(command: Sequence[str | Path]) -> int:
    counter = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    done = subprocess.run([*counter, *command, "--num-threads=1"], capture_output=True, text=True, check=True)
    return int(re.findall(r"I +refs: +([\d,]+)", done.stderr)[0].replace(",", ""))


def pair_ns(folder: Path, recording: Path | None) -> str:
    """Thread CPU time of a registered push and pop. The last run's file is left in `recording`."""
    record: list[str | Path] = [folder / "sparkprof", "nvtx", "record", "-o", recording] if recording else []
    times = []
    for _ in range(7):
        for old in recording.glob("*") if recording else ():
            old.unlink()
        times.append(float(subprocess.check_output([*record, folder / "tests/guests/nvtx-host", "cost", str(PAIRS)])))
    return f"{statistics.median(times):.0f} ns ({min(times):.0f} to {max(times):.0f})"

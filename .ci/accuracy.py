"""Fail when accuracy on the labelled corpus falls below its floors, or a wrong invoice passes.

accuracy.py SHARED_FOLDER CROSSFOOT_BINARY
"""

import json
import subprocess
import sys
from pathlib import Path

FIGURES = ("fields", "lines", "touchless")
FLOORS: dict[str, tuple[float, float, float]] = {
    "text --split tune": (0.965, 0.935, 0.85),
    "text --split aside": (0.90, 0.85, 0.70),
    "einvoice": (0.99, 0.99, 0.95),
    "scan": (0.85, 0.70, 0.40),
    "awkward": (1, 1, 1),
}


def shortfalls(shared: Path, binary: str, part: str) -> list[str]:
    folder, *options = part.split()
    command = [sys.executable, "-B", str(shared / "tools/score.py"), str(shared / "corpus" / folder), *options]
    output = subprocess.run([*command, "--bin", binary], check=True, stdout=subprocess.PIPE, text=True).stdout
    score = json.loads(output.splitlines()[-1])
    print(f"{part}: {score}")
    low = [name for name, floor in zip(FIGURES, FLOORS[part], strict=True) if score[name] < floor]
    faults = [name for name in ("errors", "false_passes") if score[name]]
    return [f"{part}: {name} is {score[name]}" for name in low + faults]


def main() -> int:
    shared, binary = Path(sys.argv[1]), sys.argv[2]
    failures = [failure for part in FLOORS for failure in shortfalls(shared, binary, part)]
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

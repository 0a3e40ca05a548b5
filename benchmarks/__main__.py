"""Runs the benchmarks: `python -m benchmarks [NAME...] [--scale 0.1]`."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.harness import Figure

NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if "\ndef run(scale" in path.read_text(encoding="utf-8")
)


def _line(figure: Figure) -> str:
    bounds = {">=": figure.at_least, "<=": figure.at_most}
    target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
    verdict = f"  target {target}: {'met' if figure.met else 'MISSED'}" if target else ""
    return f"  {figure.name:<66} {figure.value:>12,.2f} {figure.unit}{verdict}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--scale", type=float, default=1.0, help="1 is the documented size")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is called {', '.join(sorted(unknown))}")
    missed = 0
    for name in arguments.names or NAMES:
        print(name, flush=True)
        for figure in importlib.import_module(f"benchmarks.{name}").run(arguments.scale):
            print(_line(figure), flush=True)
            missed += not figure.met
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

"""Checks every driver and rewrites the table, or prints the verdicts of the drivers named."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import sublane
from generated import rewrite
from shipped import drivers, packages, table

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/authoring/reach.md"
SECONDS, WORKERS = 120, 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/shipped", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as jax/matmul")
    names = parser.parse_args().names
    every = [*drivers.drivers_of("jax"), *drivers.drivers_of("tokamax")]
    if unknown := set(names) - {driver.name for driver in every}:
        parser.error(f"there is no driver {', '.join(sorted(unknown))}")
    chosen = [driver for driver in every if driver.name in names or not names]
    sources = [packages.jax()]
    if any(driver.package == "tokamax" for driver in chosen):
        sources.append(packages.tokamax(ROOT / ".cache/tokamax"))

    results = []
    session = sublane.Session(workers=WORKERS, timeout=SECONDS, cache=ROOT / ".cache/shipped")
    with session, ThreadPoolExecutor(WORKERS) as threads:
        for result in threads.map(partial(drivers.check, session), chosen):
            results.append(result)
            print(f"{result.verdict}\n" if names else table.row(result), flush=True)
    if names:
        return
    versions = results[0].verdict.versions
    compiler = f"libtpu {versions.libtpu}" if versions.libtpu else "no libtpu"
    used = (
        f"With jax {versions.jax}, {compiler} and tokamax "
        f"{packages.tokamax_version()}, and {SECONDS} s for each capture."
    )
    parts = [f"{table.totals(results)} {used}", table.table(results)]
    parts += [table.coverage(package, results) for package in sources]
    rewrite(PAGE, "scripts/shipped", "\n\n".join(parts))


if __name__ == "__main__":
    main()

"""python -m recallgate.cross_check RUN...: holds the nDCG, recall and MRR of finished runs to those of ir_measures."""

import argparse
import json
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import ir_measures

CUTOFFS = (1, 3, 5, 10, 100)
#: Ours, and its name in ir_measures.
MEASURES = {"mrr": "RR", **{f"ndcg@{k}": f"nDCG@{k}" for k in CUTOFFS}, **{f"recall@{k}": f"R@{k}" for k in CUTOFFS}}
#: Equal to four decimals.
TOLERANCE = 5e-5


def differences(ours: Mapping[str, float], qrels: Path, run: Path) -> dict[str, float]:
    """By metric, how far ours lies from what ir_measures makes of the TREC files."""
    measures = {name: ir_measures.parse_measure(theirs) for name, theirs in MEASURES.items()}
    judged, ranked = ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(run))
    theirs = ir_measures.calc_aggregate(measures.values(), judged, ranked)
    return {name: abs(ours[name] - theirs[measure]) for name, measure in measures.items()}


def check_run(folder: Path, recallgate: list[str]) -> Iterator[tuple[str, dict[str, float]]]:
    """For each suite and backend of the run that has gold documents."""
    results = json.loads((folder / "report.json").read_bytes())["results"]
    metrics = {
        (row["suite"], row["backend"], row["scale"]): row["metrics"] for row in results if "mrr" in row["metrics"]
    }
    if not metrics:
        return
    with TemporaryDirectory() as scratch:
        command = [*recallgate, "trec", str(folder.resolve()), "--output", scratch, "--json"]
        for files in json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["files"]:
            ours = metrics[files["suite"], files["backend"], files["scale"]]
            yield f"{files['suite']} on {files['backend']}", differences(ours, Path(files["qrels"]), Path(files["run"]))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("python -m recallgate.cross_check", description="Check metrics with ir_measures.")
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder, such as out/runs/ID")
    parser.add_argument("--recallgate", default="recallgate", metavar="COMMAND", help="how recallgate is started")
    given = parser.parse_args(arguments)
    for folder in given.runs:
        if not (folder / "report.json").is_file():
            parser.error(f"{folder} has no report.json; name the folder of a finished run")
    try:
        checked = [result for folder in given.runs for result in check_run(folder, shlex.split(given.recallgate))]
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"could not export the rankings: {error}; --recallgate says how recallgate is started")
    if not checked:
        parser.error("none of these runs has a suite with gold documents")
    unequal = 0
    for name, apart in checked:
        wrong = [f"{metric} by {amount:.4f}" for metric, amount in apart.items() if not amount < TOLERANCE]
        unequal += bool(wrong)
        print(f"{name}: " + (f"differs in {', '.join(wrong)}" if wrong else "equal"))
    print(f"{len(checked) - unequal} of {len(checked)} results equal ir_measures' in {len(MEASURES)} metrics")
    return 1 if unequal else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

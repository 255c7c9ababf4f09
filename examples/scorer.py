"""A recallgate scorer: how much of the gold's wording the first three hits keep.

recallgate eval --dataset my-suite.jsonl --scorer "python3 examples/scorer.py"
"""
import json
import re
import sys


def words(texts: list[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(texts).lower()))


def score(case: dict, hits: list[dict]) -> dict[str, float | None]:
    wanted = words(case["answers"] or [gold["text"] for gold in case["gold"]])
    given = words([hit["text"] for hit in hits[:3]])
    # None leaves the case out of the mean.
    return {"word-recall": len(wanted & given) / len(wanted) if wanted else None}


for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "result": score(request["case"], request["hits"])}), flush=True)

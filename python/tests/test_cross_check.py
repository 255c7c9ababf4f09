import json
import math
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

SECOND_PLACE = {
    "mrr": 0.5,
    "ndcg@1": 0.0,
    "recall@1": 0.0,
    **{f"ndcg@{k}": 1 / math.log2(3) for k in (3, 5, 10, 100)},
    **{f"recall@{k}": 1.0 for k in (3, 5, 10, 100)},
}


@pytest.mark.parametrize(
    ("metrics", "status", "line"),
    [(SECOND_PLACE, 0, "notes on mine: equal"), ({**SECOND_PLACE, "mrr": 0.5001}, 1, "differs in mrr by 0.0001")],
)
def test_tells_a_difference_in_the_fourth_decimal(
    metrics: dict[str, float],
    status: int,
    line: str,
    tmp_path: Path,
    capsys: pytest.CaptureFixture[str],
    require: Callable[[str], None],
) -> None:
    require("ir_measures")
    from recallgate.cross_check import main

    key = {"suite": "notes", "backend": "mine", "scale": None}
    (tmp_path / "report.json").write_text(json.dumps({"results": [{**key, "metrics": metrics}]}))
    (tmp_path / "qrels").write_text("q 0 gold 1\n")
    (tmp_path / "run").write_text("q Q0 other 1 2 mine\nq Q0 gold 2 1 mine\n")
    exported = json.dumps({"files": [{**key, "qrels": str(tmp_path / "qrels"), "run": str(tmp_path / "run")}]})
    exporter = shlex.join([sys.executable, "-c", f"print({exported!r})"])
    assert main([str(tmp_path), "--recallgate", exporter]) == status
    assert line in capsys.readouterr().out

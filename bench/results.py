"""What run.py measures, the ratios that follow, and their JSON file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

OURS = "Kernwright"

Phase = Literal["fit", "predict"]
PHASES: tuple[Phase, ...] = ("fit", "predict")


@dataclass(frozen=True)
class Run:
    """Seconds from parsed rows to a model, and to predictions; and the answers."""

    fit: float
    predict: float
    score: float
    objective: float | None = None
    runs: int = 1  # of which the seconds are medians

    def seconds(self, phase: Phase) -> float:
        return self.fit if phase == "fit" else self.predict


@dataclass(frozen=True)
class Result:
    """One case's contenders, from one race."""

    rows: int
    columns: int
    contenders: dict[str, Run]
    disagreements: list[str]

    def best_peer(self, phase: Phase) -> str:
        peers = (name for name in self.contenders if name != OURS)
        return min(peers, key=lambda name: self.contenders[name].seconds(phase))

    def ratio(self, phase: Phase) -> float:
        """The fastest peer's time over ours."""
        theirs, ours = self.contenders[self.best_peer(phase)], self.contenders[OURS]
        return theirs.seconds(phase) / ours.seconds(phase)


def load(path: Path) -> dict[str, Result]:
    results = {}
    for case, fields in json.loads(path.read_text()).items():
        fields["contenders"] = {name: Run(**run) for name, run in fields["contenders"].items()}
        results[case] = Result(**fields)
    return results


def save(path: Path, results: dict[str, Result]) -> None:
    fields = {case: asdict(result) for case, result in results.items()}
    path.write_text(json.dumps(fields, indent=2) + "\n")

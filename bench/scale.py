"""Train on many rows within --memory 2GiB, and fail unless every fit converges within it."""

import json
import sys
from functools import partial
from statistics import median

from contenders import kernwright_eval, kernwright_train
from harness import build, chosen_cases, files, interleave, options, workspace

MEMORY = 2 << 30


def main() -> None:
    args = options(__doc__, ["waves25k", "waves250k"]).parse_args()
    cases = chosen_cases(args)
    wrong: list[str] = []
    with workspace(args.keep) as folder:
        binary = build("kernwright", folder)
        train = {
            case.name: partial(kernwright_train, binary, case, files(case, args, folder), MEMORY)
            for case in cases
        }
        runs = interleave(train, args.repeats)
        print("                rows    fit s  peak MB  support vectors    score  converged  runs")
        for case in cases:
            fits = [json.loads(run.output) for run in runs[case.name]]
            seconds = median(fit["seconds"]["fit"] for fit in fits)
            peak = max(run.peak_bytes for run in runs[case.name])
            converged = all(fit["converged"] for fit in fits)
            _, score = kernwright_eval(binary, case, folder / case.name)
            print(
                f"{case.name:<12}{case.rows:8}{seconds:9.2f}{peak / 1e6:9.0f}{fits[0]['atoms']:17}"
                f"{score:9.5f}{'yes' if converged else 'no':>11}{len(fits):6}"
            )
            if not converged or peak > MEMORY + case.bytes:
                wrong.append(case.name)
    if wrong:
        sys.exit(f"Not converged, or over the cap and the data together: {', '.join(wrong)}.")


if __name__ == "__main__":
    main()

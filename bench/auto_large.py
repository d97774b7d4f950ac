"""Time and score `kernwright auto` on whole tables, and on a million generated rows."""

import json

from contenders import execute, kernwright_eval
from harness import build, chosen_cases, files, options, workspace


def main() -> None:
    args = options(__doc__, ["pol", "elevators", "kin40k", "letter", "heights1m"]).parse_args()
    cases = chosen_cases(args)
    with workspace(args.keep) as folder:
        binary = build("kernwright", folder)
        print("                rows  seconds  peak MB  printed score  test score")
        for case in cases:
            work = files(case, args, folder)
            task = "regress" if case.regression else "classify"
            flags = ("--task", task, "--json", "--quiet", "-o", work / "model.kw")
            run = execute(binary, "auto", work / "train", *flags)
            _, score = kernwright_eval(binary, case, work)
            print(
                f"{case.name:<12}{case.rows:8}{run.seconds:9.1f}{run.peak_bytes / 1e6:9.0f}"
                f"{json.loads(run.output)['score']:15.5f}{score:12.5f}",
                flush=True,
            )


if __name__ == "__main__":
    main()

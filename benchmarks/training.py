"""Self-play's steps a second, learning included, against MaskablePPO's, on all cores."""

import tempfile
from dataclasses import replace

from teenpatti_agents.storage.runs import Progress
from teenpatti_agents.training import Settings, train


def rate(settings: Settings) -> float:
    marks: list[tuple[int, float]] = []

    def note(progress: Progress) -> None:
        marks.append((progress.steps, progress.seconds))

    with tempfile.TemporaryDirectory() as folder:
        train("standard", replace(settings, minutes=0.4), folder, report=note)
    (first_steps, first_time), (steps, time) = marks[0], marks[-1]  # the first update compiles
    return (steps - first_steps) / (time - first_time)


def main() -> None:
    maskable = rate(Settings(algo="maskable-ppo"))
    print(f"maskable-ppo       {maskable:>9,.0f} steps a second, the learner's")
    for method in ("ranges", "ppo"):
        own = rate(Settings(method=method))
        print(f"selfplay by {method:<6} {own:>9,.0f}, every seat's: {own / maskable:.1f} times")


if __name__ == "__main__":
    main()

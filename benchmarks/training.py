"""Self-play's steps a second, learning included, against MaskablePPO's, on all cores."""

import tempfile

from teenpatti_agents.training import Settings, train
from teenpatti_agents.training.folder import Progress
from teenpatti_agents.training.settings import Algorithm


def rate(algo: Algorithm, preset: str) -> float:
    marks: list[tuple[int, float]] = []

    def note(progress: Progress) -> None:
        marks.append((progress.steps, progress.seconds))

    with tempfile.TemporaryDirectory() as folder:
        train(preset, Settings(algo=algo, minutes=0.4), folder, report=note)
    (first_steps, first_time), (steps, time) = marks[0], marks[-1]  # the first update compiles
    return (steps - first_steps) / (time - first_time)


def main() -> None:
    selfplay, maskable = rate("selfplay", "standard"), rate("maskable-ppo", "standard")
    print(f"selfplay     {selfplay:>9,.0f} steps a second, every seat's")
    print(f"maskable-ppo {maskable:>9,.0f} steps a second, the learner's")
    print(f"{selfplay / maskable:.1f} times")


if __name__ == "__main__":
    main()

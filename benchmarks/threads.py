"""`Tables` on two threads against one. Choosing the actions is timed too, and stays on one."""

from stepping import FASTEST, teen_patti
from timing import rates


def main() -> None:
    for name, options in {"Tables": {}, "reuse, compact": FASTEST}.items():
        for batch in (4096, 16384, 65536):
            jobs = {threads: teen_patti(batch, threads=threads, **options) for threads in (1, 2)}
            one, two = rates(jobs, rounds=15).values()
            print(
                f"{name:<15}{batch:>6} tables: {one / 1e6:.1f} and {two / 1e6:.1f} million steps"
                f" a second, {two / one:.2f} times"
            )


if __name__ == "__main__":
    main()

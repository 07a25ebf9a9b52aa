"""The loop round either algorithm: updates, logs and checkpoints."""

import pickle
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path

import teenpatti_env as tp
from teenpatti_env.checks import require
from teenpatti_env.core.player import policy

from ..interrupts import deferred_interrupts
from ..learners.distributed import Distributed
from ..learners.league import League
from ..learners.ppo.learner import PPO
from ..learners.random_rules import coverage
from ..learners.ranges.learner import RangeLearner
from ..learners.settings import Settings, command
from ..learners.threads import use_threads
from ..learners.trainer import Diverged, Trainer, explaining_memory, timed_update
from ..loading import load
from ..storage import runs
from ..storage.agents import save_agent
from ..storage.folders import CHECKPOINT, PLAN, check_unused, claimed, shell_word
from ..storage.runs import Progress
from .log import Log
from .measuring import Measurer
from .starting import starting_network


def run(
    rules: tp.Rules,
    settings: Settings,
    folder: Path | None,
    resume: bool,
    report: Callable[[Progress], None],
) -> Path:
    with ExitStack() as stack, explaining_memory(". Any checkpoint is intact, for --resume"):
        distributed = stack.enter_context(closing(Distributed(settings.device)))
        threads = use_threads(stack, settings.threads, settings.method == "ranges")
        advice, own = "pass --resume, or choose another folder", PLAN if resume else None
        if distributed.first and folder:
            check_unused(folder, advice, own)  # before the slow start
        trainer = _trainer(rules, settings, distributed, threads)

        start = b""
        if distributed.first:
            folder = folder or runs.new_folder(settings.algo)
            stack.enter_context(claimed(folder, advice, own))
            start = pickle.dumps((folder, *runs.read_checkpoint(folder)))
            runs.write_plan(folder, rules, asdict(settings))
        folder, state, progress = pickle.loads(distributed.from_first(start))
        assert isinstance(folder, Path)
        if state:
            try:
                trainer.restore(state)
            except KeyError:
                raise ValueError(f"{folder / CHECKPOINT} does not fit {folder / PLAN}") from None
        elif settings.start_from:
            trainer.start_from(starting_network(settings.start_from, rules, settings.seed))
        if distributed.first:
            log, measurer = Log(folder), Measurer(rules, settings, progress.seconds)

        def done() -> bool:
            return distributed.first and settings.share_done(progress.steps, progress.seconds) >= 1

        def save() -> None:
            if distributed.first:
                runs.write_checkpoint(folder, trainer.state(), progress)
                made = {"seed": settings.seed, "command": command(rules, settings, progress.steps)}
                details = {"settings": asdict(settings)} | made | asdict(progress)
                details |= {"covers": coverage()} if settings.random_rules else {}
                save_agent(folder, trainer.agent(), rules, **details)

        interrupted = stack.enter_context(deferred_interrupts())
        saved_at = progress.seconds
        carry_on = f"carry on with --resume --out {shell_word(folder)}"
        try:
            while True:
                finished, stopped = distributed.total([done(), interrupted.is_set()])
                if finished or stopped:
                    break
                figures = timed_update(trainer, progress)
                if distributed.first:
                    measured = measurer.due(trainer.agent, progress.seconds, last=done())
                    log.note(progress, figures | measured, always=bool(measured))
                    report(progress)
                if progress.seconds - saved_at >= settings.checkpoint_every:
                    save()
                    saved_at = progress.seconds
            save()
        except Diverged:
            raise Diverged(
                f"training diverged after {progress.steps:,} steps. Any checkpoint in {folder} is"
                " from before that, and intact: try --resume with a lower --learning-rate"
            ) from None
        except OSError as error:
            if error.errno is None:
                raise
            raise OSError(
                f"cannot write {error.filename or folder}: {error.strerror}."
                f" The last checkpoint is intact; {carry_on}"
            ) from None
        if not finished:
            raise KeyboardInterrupt(f"stopped and saved: {carry_on}")
        return folder


def _trainer(
    rules: tp.Rules, settings: Settings, distributed: Distributed, threads: int
) -> Trainer:
    if settings.algo == "selfplay":
        for each in settings.all_rules(rules):  # an opponent must be able to sit at every table
            opponents = [load(name, each) for name in settings.opponents]
        for opponent in opponents if settings.method == "ranges" else ():
            policy(opponent, rules, "training by ranges, unlike --method ppo,")
        league = League(opponents, settings.league_share)
        if settings.method == "ranges":
            return RangeLearner(rules, settings, distributed, league, threads)
        return PPO(rules, settings, distributed, league)
    if distributed.count > 1:
        raise ValueError("only --algo selfplay runs on several ranks")
    require("sb3_contrib", "train")
    from ..learners.maskable import Maskable

    return Maskable(rules, settings, distributed.device)

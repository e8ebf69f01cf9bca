"""A batch: workers that play jobs in parallel, each with a fixed version of a solver.

with Batch(request) as batch:
    batch.add(request.version())
    for position, outcome in batch.play([Job(case, table), ...]):
        ...
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, nullcontext
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Self

from ahc022.tester.core import interrupts
from ahc022.tester.core.game import Limits, Outcome
from ahc022.tester.core.notices import log
from ahc022.tester.core.problem import Problem
from ahc022.tester.play.request import MAX_JOBS, Request
from ahc022.tester.play.stage import LOT_SECONDS, Job
from ahc022.tester.process.clock import clock_library
from ahc022.tester.process.load import machine_name
from ahc022.tester.project.sandbox import scratch_folder, write_back
from ahc022.tester.project.version import Version


class Batch:
    """Plays jobs. Entering it starts the workers; leaving it saves the files that solvers wrote.

    games: how many there will be, if that is known. limits: in place of the request's.
    """

    def __init__(
        self, request: Request, games: int = MAX_JOBS, limits: Limits | None = None
    ) -> None:
        self.request, self.games, self.limits = request, games, limits or request.limits
        self.versions: list[Version] = []
        self.on_game: Callable[[Outcome], None] = lambda outcome: None
        """It is called after each game that a solver has played."""
        self.started = self.replayed = 0
        """How many games were started, and how many were played again because of other load."""
        self._running: dict[Future[list[Outcome]], list[tuple[int, Job]]] = {}
        self._finished: SimpleQueue[Future[list[Outcome]]] = SimpleQueue()

    def __enter__(self) -> Self:
        from ahc022.tester.play import cluster, workers  # joblib is slow to load

        self._workers: cluster.ClusterWorkers | workers.LocalWorkers
        with ExitStack() as stack:
            if address := self.request.given.get("cluster"):
                self._workers = cluster.ClusterWorkers(address, self.limits)
            else:
                folder = stack.enter_context(scratch_folder())
                self._workers = workers.LocalWorkers(
                    self.request.jobs, self.games, self.limits, folder
                )
            stack.callback(self.request.files.release)
            stack.callback(self._close)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()
        if self.replayed:
            games = f"{self.replayed:,} game{'s' * (self.replayed > 1)}"
            log.warning(f"Other load made {games} late, so each was played again alone.")

    @property
    def width(self) -> int:
        """How many jobs are under way at once."""
        return self._workers.width

    @property
    def place(self) -> tuple[str, int]:
        """The machine, and how many games it may play at a time. A cluster's number varies."""
        return machine_name(self.request.given.get("cluster", "")), self._workers.jobs

    @property
    def problem(self) -> Problem:
        """The first version's problem, whose scorer or tester scores every game."""
        return self.versions[0].problem

    def add(self, version: Version) -> int:
        """Make a version ready to play. Gives its number, by which a job names it."""
        if {self.limits.time_scale, *self.request.time_scales} != {1}:
            version = version._replace(clock=clock_library())
        self._workers.add(version, self.request.files.read)
        self.versions.append(version)
        return len(self.versions) - 1

    def play(self, jobs: Iterable[Job], ahead: bool = False) -> Iterator[tuple[int, Outcome]]:
        """Each job's position and outcome, as they finish.

        Jobs are drawn only as needed, unless they are of one version and may be drawn `ahead`.
        A job whose worker died, or that may have been crowded out of its time, gets a second
        chance alone at the end.
        """
        while self._running:  # what an earlier call left under way
            self._workers.end_games()
            if future := self._next_finished(0.05):
                del self._running[future]
        again: list[tuple[int, Job]] = []
        for alone, due in ((False, enumerate(jobs)), (True, iter(again))):
            for position, job, outcome in self._stream(due, alone, ahead and not alone):
                if not alone and (outcome is None or (outcome.crowded and self.width > 1)):
                    again.append((position, job))
                    self.replayed += outcome is not None
                    continue
                if outcome is None:
                    died = "the worker that played it was killed, twice"
                    outcome = Outcome("RE", message=died, key=self.problem.key_of_case(job.case))
                if not job.stored:
                    self.on_game(outcome)
                yield position, outcome

    def play_all(self, jobs: Iterable[Job]) -> list[Outcome]:
        """The outcomes, in the order of the jobs."""
        return [outcome for _, outcome in sorted(self.play(jobs), key=lambda pair: pair[0])]

    def _stream(
        self, jobs: Iterator[tuple[int, Job]], alone: bool, ahead: bool
    ) -> Iterator[tuple[int, Job, Outcome | None]]:
        """Keep the workers busy. Very short games are sent in groups, to save messages."""
        waiting: deque[tuple[int, Job]] = deque()

        def fill(size: int) -> None:
            while len(self._running) < (1 if alone else self.width):
                waiting.extend(islice(jobs, max(size - len(waiting), 0)))
                if not (lot := [waiting.popleft() for _ in range(min(size, len(waiting)))]):
                    return
                future = self._workers.submit([job for _, job in lot])
                self._running[future] = lot
                self.started += sum(not job.stored for _, job in lot)
                future.add_done_callback(self._finished.put)

        fill(1)
        while self._running:
            if future := self._next_finished(1):
                lot = self._running.pop(future)
                outcomes: Sequence[Outcome | None]
                outcomes = self._workers.outcomes(future) or [None] * len(lot)
                waiting.extendleft(reversed(left := lot[len(outcomes) :]))
                self.started -= sum(not job.stored for _, job in left)
                quick = ahead and all(each and each.seconds < LOT_SECONDS / 4 for each in outcomes)
                if self.width > 1 or ahead:  # no core waits while the caller takes its time
                    fill(len(outcomes) + 1 if quick else 1)
                yield from ((*due, outcome) for due, outcome in zip(lot, outcomes, strict=False))
                fill(1)

    def _next_finished(self, seconds: float) -> "Future[list[Outcome]] | None":
        try:
            return self._finished.get(timeout=seconds)
        except Empty:
            self._workers.check()
            return None

    def _close(self) -> None:
        with interrupts.held() if self._workers.stages else nullcontext():
            if self._running:
                self._workers.end_games()
            self._workers.close()
            for stage in self._workers.stages:
                if stage.sandbox.project.writes_back:
                    write_back(stage.sandbox, self.request.store.aside())

"""The controller and the watchers, and what is done to them."""

import json
import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from api import NAMESPACE, Json
from plans import DEADLINE

# The API server's certificate is valid from an hour ago.
CLOCK_OFFSETS = ("+0", "-45m", "-15m", "-40", "+40", "+15m", "+3h")


class Process:
    def __init__(self, command: list[str], log: Path, environment: dict[str, str]) -> None:
        self.command, self.log, self.environment = command, log, environment
        self.child: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self.log.open("ab") as output, self.log.with_suffix(".err").open("ab") as errors:
            self.child = subprocess.Popen(self.command, stdout=output, stderr=errors, env=self.environment)

    def kill(self) -> None:
        if self.child:
            self.child.kill()
            self.child.wait()
        self.child = None

    def exit_status(self) -> int | None:
        return self.child.poll() if self.child else None

    def verdicts(self) -> list[Json]:
        lines = self.log.read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith("\n")]


class World:
    """Runs the controller and two guards. Every watcher has a clock of its own."""

    def __init__(self, state: Path, rollguard: str, controller: str, seed: int) -> None:
        self.state, self.rollguard, self.rng = state, rollguard, random.Random(seed)
        self.environment = {**os.environ, "KUBECONFIG": str(state / "kubeconfig")}
        self.library = subprocess.check_output(
            ["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"], text=True
        )
        flags = "--leader-elect=false --metricsPort 0 --healthzPort 0 --loglevel warn --qps 200 --burst 400"
        command = [controller, *flags.split(), "--kubeconfig", str(state / "kubeconfig")]
        self.controller = Process(command, state / "rollouts.log", self.environment)
        self.watchers: list[Process] = []
        self.guards = [self.watcher(f"guard-{number}", ["--abort"]) for number in range(2)]
        self.upsets: Counter[str] = Counter()
        # From when until when the controller was away.
        self.outages: list[tuple[float, float]] = []
        self.next_outage = time.time() + DEADLINE * 2
        self.controller.start()

    def watcher(self, name: str, flags: list[str]) -> Process:
        clock = self.state / f"{name}.clock"
        clock.write_text(self.rng.choice(CLOCK_OFFSETS))
        faked = {"LD_PRELOAD": self.library.strip(), "FAKETIME_TIMESTAMP_FILE": str(clock)}
        faked |= {"FAKETIME_CACHE_DURATION": "1", "DONT_FAKE_MONOTONIC": "1"}
        command = [self.rollguard, "watch", "-n", NAMESPACE, "--format=json-lines", *flags]
        process = Process(command, self.state / f"{name}.jsonl", self.environment | faked)
        process.start()
        self.watchers.append(process)
        return process

    def tick(self) -> None:
        now = time.time()
        if not self.controller.child and now >= self.outages[-1][1]:
            self.controller.start()
        elif self.controller.child and now >= self.next_outage:
            is_long = len(self.outages) % 3 == 1
            self.controller.kill()
            self.outages.append((now, now + DEADLINE * (1.3 if is_long else self.rng.uniform(0, 0.2))))
            self.upsets[
                "controller outages longer than the deadline" if is_long else "controller restarts"
            ] += 1
            self.next_outage = self.outages[-1][1] + DEADLINE * self.rng.uniform(2, 4)
        running = [watcher for watcher in self.watchers if watcher.child and watcher.exit_status() is None]
        victim = self.rng.choice(self.guards if self.rng.random() < 0.3 or not running else running)
        if (luck := self.rng.random()) < 0.15 and victim in running:
            victim.kill()
            victim.start()
            self.upsets["watchers killed and started again"] += 1
        elif luck > 0.7:
            moved = victim.log.with_suffix(".moved")
            moved.write_text(self.rng.choice(CLOCK_OFFSETS))
            moved.replace(victim.log.with_suffix(".clock"))
            self.upsets["clock jumps"] += 1

    def was_away(self, since: float) -> bool:
        """Whether the controller was away since then, or still catching up."""
        return any(end + DEADLINE / 3 > since for _, end in self.outages)

    def stop(self) -> None:
        for process in (self.controller, *self.watchers):
            process.kill()

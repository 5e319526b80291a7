"""One release from its first version to its end, and what rollguard got wrong about it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from api import HASH, Api, Json, image_of
from kubelet import Kubelet
from plans import DEADLINE, HEALTHY, NEW, NEW_IS_SICK, Plan
from processes import Process, World

# For the trial's own polling, a flapping pod's turn, and a watcher that is just starting.
TOLERANCE = 10
PATIENCE = DEADLINE * 20


@dataclass
class Result:
    plan: Plan
    mistakes: list[str] = field(default_factory=list)
    passed: bool = False
    aborted: bool = False
    # Seconds from the deadline to the gate's report, for a sick release.
    lateness: float | None = None
    # How often the gate failed a healthy release while the controller was away.
    outage_stalls: int = 0


class Story:
    def __init__(self, api: Api, world: World, plan: Plan) -> None:
        self.api, self.world, self.plan = api, world, plan
        self.kubelet, self.result = Kubelet(api, plan), Result(plan)
        self.mark: tuple[object, ...] = ()
        self.best, self.moved_at = (0, 0), time.time()
        self.promote_at: float | None = None
        self.upset_at, self.last_upset = float("inf"), 0.0

    def tell(self) -> Iterator[None]:
        """Yields whenever it waits for the next list of objects."""
        plan = self.plan
        for plural, manifest in plan.manifests():
            self.api.call("POST", plural, body=manifest)
        yield
        while self.status().get("phase") != "Healthy":
            yield from self.wait(0)
        flags = [plan.name, *(["--abort"] if plan.gate_aborts else [])]
        flags += {"plain": [], "image": ["--image", NEW], "pause": ["--until-pause"]}[plan.gate]
        if plan.gate == "image":
            gate = self.world.watcher(plan.name, flags)
            yield from self.wait(plan.rng.uniform(1, 8))
            if gate.exit_status() is not None:
                self.result.mistakes.append("the gate ended before its version was applied")
        if plan.fault in ("stable-down", "both-down"):
            self.kubelet.is_stable_down = True
            yield from self.wait(3)
        self.apply()
        if plan.gate != "image":
            gate = self.world.watcher(plan.name, flags)
        yield from self.follow(gate)
        if plan.fault not in HEALTHY:
            yield from self.await_guard()
        if self.result.aborted and plan.fault not in (*NEW_IS_SICK, "failed-analysis"):
            self.result.mistakes.append("aborted although the new version was not at fault")
        if self.result.mistakes:
            self.result.mistakes += [
                f"  {it['time']} {it['verdict']}: {it['reason']}" for it in gate.verdicts()[-6:]
            ]
        gate.kill()
        for plural, manifest in reversed(plan.manifests()):
            self.api.call("DELETE", plural, f"/{manifest['metadata']['name']}")

    def apply(self) -> None:
        plan = self.plan
        if plan.fault == "invalid-spec":
            self.patch({"spec": {"strategy": {"canary": {"steps": [{"setWeight": 150}]}}}})
        holder = "deployments" if plan.has_workload_ref else "rollouts"
        self.api.call("PATCH", holder, f"/{plan.name}", {"spec": {"template": plan.template(NEW)}})
        self.moved_at = time.time()
        self.upset_at = self.moved_at + plan.rng.uniform(1, 10)

    def follow(self, gate: Process) -> Iterator[None]:
        result, is_healthy, began = self.result, self.plan.fault in HEALTHY, time.time()
        while time.time() < began + PATIENCE:
            yield from self.wait(0)
            self.track()
            if (status := gate.exit_status()) is None:
                if is_healthy:
                    self.meddle()
            elif status == 0:
                result.passed = True
                if not (is_healthy and self.is_released()):
                    result.mistakes.append("passed although it was not finished")
                return
            elif status != 1:
                result.mistakes.append(
                    f"the gate exited with {status}: {gate.log.with_suffix('.err').read_text()}"
                )
                return
            elif not is_healthy:
                self.judge_report(gate)
                return
            elif result.aborted or not self.world.was_away(time.time() - DEADLINE - TOLERANCE):
                result.mistakes.append("the gate failed a healthy release")
                return
            else:
                result.outage_stalls += 1
                while self.world.was_away(time.time()):
                    yield from self.wait(0)
                gate.start()
        result.mistakes.append("the gate never ended")

    def judge_report(self, gate: Process) -> None:
        """A watcher's times are the API server's, which is on this machine."""
        reports = [it for it in gate.verdicts() if it["verdict"] in ("stalled", "aborted")]
        said_at = datetime.fromisoformat(reports[0]["time"]).timestamp()
        self.result.lateness = said_at - self.moved_at - DEADLINE
        if self.result.lateness > TOLERANCE:
            self.result.mistakes.append(f"reported {self.result.lateness:.0f}s after its deadline")

    def await_guard(self) -> Iterator[None]:
        """A release that must be spared is left with the guards for as long as one that must not be."""
        until = time.time() + DEADLINE
        while not self.result.aborted and (time.time() < until or self.may_yet_fail()):
            yield from self.wait(0)
            self.track()
            until = max(until, self.moved_at + DEADLINE + TOLERANCE)
        if self.plan.fault in NEW_IS_SICK and not self.result.aborted:
            self.result.mistakes.append("not aborted although the new version was at fault")

    def may_yet_fail(self) -> bool:
        return self.plan.fault in NEW_IS_SICK and self.world.was_away(time.time() - DEADLINE)

    def track(self) -> None:
        """Keeps the time of the last progress, worked out apart from rollguard."""
        status, new = self.status(), self.new_set(self.api.of("replicasets", self.plan.name))
        self.result.aborted |= bool(status.get("abort"))
        self.kubelet.has_paused |= bool(new and status.get("pauseConditions"))
        if self.result.aborted:
            return
        mark = (status.get("currentPodHash"), status.get("currentStepIndex"), self.kubelet.has_paused)
        counts = (
            new.get("status", {}).get("readyReplicas", 0),
            new.get("status", {}).get("availableReplicas", 0),
        )
        if mark != self.mark or counts[0] > self.best[0] or counts[1] > self.best[1]:
            self.mark, self.best, self.moved_at = mark, counts, time.time()

    def meddle(self) -> None:
        """What people, autoscalers and drained nodes do to a healthy release."""
        plan, now = self.plan, time.time()
        if (
            not (self.status().get("pauseConditions") and self.is_manual(self.status()))
            or plan.gate == "pause"
        ):
            self.promote_at = None
        elif self.promote_at is None:
            self.promote_at = now + DEADLINE * plan.rng.choice([0.05, 0.2, 1.3])
        elif now >= self.promote_at:
            self.patch({"status": {"pauseConditions": None}}, "/status")
            self.promote_at = None
        pods = [pod for pod in self.api.of("pods", plan.name) if image_of(pod["spec"]) == NEW]
        if now >= self.upset_at and pods:
            self.upset_at, self.last_upset = now + plan.rng.uniform(8, 25), now
            if plan.fault == "evicted":
                self.api.call("DELETE", "pods", f"/{plan.rng.choice(pods)['metadata']['name']}")
            elif plan.fault == "scaled":
                self.patch({"spec": {"replicas": plan.rng.randint(2, 5)}})

    def is_manual(self, status: Json) -> bool:
        if self.plan.strategy == "blue-green":
            return {"pause": {}} in self.plan.steps
        return bool([*self.plan.steps, {}][status["currentStepIndex"]] == {"pause": {}})

    def is_released(self) -> bool:
        """By direct reads. The trial itself may just have taken a pod away, or asked for more."""
        status = self.api.call("GET", "rollouts", f"/{self.plan.name}")["status"]
        new = self.new_set(
            self.api.call("GET", "replicasets", f"?labelSelector=app%3D{self.plan.name}")["items"]
        )
        if not new:
            return False
        has_pods = new["status"].get("availableReplicas", 0) >= new["spec"]["replicas"]
        is_paused = self.plan.gate == "pause" and status.get("pauseConditions") and self.is_manual(status)
        revision = status["currentPodHash" if is_paused else "stableRS"]
        is_upset = self.plan.fault in ("evicted", "scaled") and time.time() < self.last_upset + TOLERANCE / 2
        return bool(revision == new["metadata"]["labels"][HASH] and (has_pods or is_upset))

    def wait(self, seconds: float) -> Iterator[None]:
        until = time.time() + seconds
        while True:
            yield
            self.kubelet.tick()
            if time.time() >= until:
                return

    def status(self) -> Json:
        return next((it.get("status", {}) for it in self.api.of("rollouts", self.plan.name)), {})

    def patch(self, body: Json, part: str = "") -> None:
        self.api.call("PATCH", "rollouts", f"/{self.plan.name}{part}", body)

    @staticmethod
    def new_set(replica_sets: list[Json]) -> Json:
        """The Deployment of a `workloadRef` has ReplicaSets too."""
        own = (it for it in replica_sets if HASH in it["metadata"]["labels"])
        return next((it for it in own if image_of(it["spec"]["template"]["spec"]) == NEW), {})

"""Writes the status of one release's pods, as a kubelet would."""

import time

from api import Api, Json, image_of
from plans import NEW, Plan

# A flapping pod is ready for one turn in three.
TURN_SECONDS = 2


class Kubelet:
    def __init__(self, api: Api, plan: Plan) -> None:
        self.api, self.plan = api, plan
        self.is_stable_down = False
        self.has_paused = False
        self.starts_at: dict[str, float] = {}
        self.states: dict[str, str] = {}
        self.restarts: dict[str, int] = {}

    def tick(self) -> None:
        now, pods = time.time(), self.api.of("pods", self.plan.name)
        new = [pod["metadata"]["name"] for pod in pods if image_of(pod["spec"]) == NEW]
        for pod in pods:
            name = pod["metadata"]["name"]
            if name not in self.starts_at:
                self.starts_at[name] = now + (self.plan.start_seconds() if name in new else 0)
            if now >= self.starts_at[name]:
                old_state = "CrashLoopBackOff" if self.is_stable_down else "ready"
                self.write(name, self.new_state(new.index(name), now) if name in new else old_state)

    def new_state(self, index: int, now: float) -> str:
        turn = int(now / TURN_SECONDS) % 3
        match self.plan.fault:
            case "image-pull":
                return "ImagePullBackOff"
            case "never-ready":
                return "unready"
            case "both-down":
                return "CrashLoopBackOff"
            case "dies-in-pause" if self.has_paused:
                return "CrashLoopBackOff"
            case "flaps-in-pause" if self.has_paused:
                return "ready" if turn == 0 else "CrashLoopBackOff"
            case "crash-loop":
                # With a pod that never runs, the count keeps rising and the step never ends.
                return "ready" if index > 0 and turn == index % 3 else "CrashLoopBackOff"
        return "ready"

    def write(self, name: str, state: str) -> None:
        if self.states.get(name) == state:
            return
        self.states[name] = state
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        crashed = state == "CrashLoopBackOff"
        self.restarts[name] = self.restarts.get(name, 0) + crashed
        container: Json = {
            "name": "web",
            "image": "web",
            "imageID": "",
            "ready": state == "ready",
            "restartCount": self.restarts[name],
            "state": {"running": {}} if state in ("ready", "unready") else {"waiting": {"reason": state}},
            "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}} if crashed else {},
        }
        ready = {"type": "Ready", "status": str(state == "ready"), "lastTransitionTime": stamp}
        status = {"phase": "Running", "conditions": [ready], "containerStatuses": [container]}
        self.api.call("PATCH", "pods", f"/{name}/status", {"status": status})

"""Draws a release at random: its manifests, what is wrong with it, and how it is watched."""

import random
from dataclasses import dataclass

from api import Json

DEADLINE = 30
OLD, NEW = "registry.example.com/web:1", "registry.example.com/web:2"

# The new version is at fault, so the guard must abort.
NEW_IS_SICK = ("image-pull", "never-ready", "crash-loop", "dies-in-pause", "flaps-in-pause")
# These must be reported, and the guard must not abort.
OTHERWISE_SICK = ("stable-down", "both-down", "invalid-spec", "failed-analysis")
HEALTHY = ("plain", "slow-pods", "min-ready", "evicted", "scaled")


@dataclass
class Plan:
    name: str
    fault: str
    strategy: str
    replicas: int
    has_workload_ref: bool
    # `image` starts the gate before the change, and `pause` passes at the first manual pause.
    gate: str
    gate_aborts: bool
    steps: list[Json]
    rng: random.Random

    @staticmethod
    def draw(seed: int, number: int) -> "Plan":
        rng = random.Random(f"{seed}-{number}")
        fault = rng.choice(HEALTHY if rng.random() < 0.5 else NEW_IS_SICK + OTHERWISE_SICK)
        strategy = rng.choice(["basic", "istio", "istio", "blue-green"])
        if fault == "stable-down":
            strategy = "istio"
        elif fault in ("invalid-spec", "failed-analysis") and strategy == "blue-green":
            strategy = "basic"
        steps: list[Json] = []
        for weight in sorted(rng.sample([25, 34, 50, 75], rng.randint(1, 2))):
            waits: list[Json] = [{"pause": {}}, {"pause": {"duration": rng.randint(1, 12)}}, analysis("good")]
            steps += [{"setWeight": weight}, *rng.sample(waits, rng.randint(0, 1))]
        if fault in ("dies-in-pause", "flaps-in-pause", "stable-down"):
            steps = [steps[0], {"pause": {}}]
        elif fault == "failed-analysis":
            steps.insert(1, analysis("bad"))
        gate = rng.choice(["plain", "image", *(["pause"] if fault in HEALTHY + ("stable-down",) else [])])
        replicas, has_workload_ref, gate_aborts = rng.randint(2, 4), rng.random() < 0.25, rng.random() < 0.5
        return Plan(f"r{number}", fault, strategy, replicas, has_workload_ref, gate, gate_aborts, steps, rng)

    def template(self, image: str) -> Json:
        container = {"name": "web", "image": image}
        return {"metadata": {"labels": {"app": self.name}}, "spec": {"containers": [container]}}

    def manifests(self) -> list[tuple[str, Json]]:
        """Each with its plural, the Rollout last."""
        labels, stable, canary = {"app": self.name}, f"{self.name}-stable", f"{self.name}-canary"
        made: list[tuple[str, Json]] = []

        def add(version: str, kind: str, name: str, spec: Json) -> None:
            metadata = {"name": name, "labels": labels}
            made.append(
                (
                    f"{kind.lower()}s",
                    {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec},
                )
            )

        strategy: Json = {"canary": {"steps": self.steps}}
        if self.strategy != "basic":
            for service in (stable, canary):
                add("v1", "Service", service, {"selector": labels, "ports": [{"port": 80}]})
        if self.strategy == "istio":
            route = [
                {"destination": {"host": host}, "weight": share}
                for host, share in ((stable, 100), (canary, 0))
            ]
            add(
                "networking.istio.io/v1",
                "VirtualService",
                self.name,
                {"hosts": ["web"], "http": [{"route": route}]},
            )
            routing = {"istio": {"virtualService": {"name": self.name}}}
            strategy["canary"] |= {
                "stableService": stable,
                "canaryService": canary,
                "trafficRouting": routing,
            }
        elif self.strategy == "blue-green":
            timed = [step["pause"]["duration"] for step in self.steps if step.get("pause")]
            promotion = {
                "autoPromotionEnabled": {"pause": {}} not in self.steps,
                "autoPromotionSeconds": sum(timed),
            }
            strategy = {"blueGreen": {"activeService": stable, "previewService": canary, **promotion}}

        pods: Json = {"selector": {"matchLabels": labels}, "template": self.template(OLD)}
        if self.has_workload_ref:
            add("apps/v1", "Deployment", self.name, {"replicas": 0, **pods})
            pods = {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": self.name}}
        timing = {"progressDeadlineSeconds": DEADLINE, "minReadySeconds": self.min_ready_seconds()}
        add(
            "argoproj.io/v1alpha1",
            "Rollout",
            self.name,
            {"replicas": self.replicas, "strategy": strategy, **timing, **pods},
        )
        return made

    def min_ready_seconds(self) -> int:
        return DEADLINE * 2 // 3 if self.fault == "min-ready" else 0

    def start_seconds(self) -> float:
        """How long a healthy new pod takes. With `minReadySeconds`, the two pass the deadline."""
        least, most = (0.4, 0.6) if self.fault in ("slow-pods", "min-ready") else (0, 0.1)
        return DEADLINE * self.rng.uniform(least, most)


def analysis(name: str) -> Json:
    return {"analysis": {"templates": [{"templateName": name}]}}


def analysis_template(name: str, url: str, least: float) -> Json:
    provider = {"web": {"url": url, "jsonPath": "{$.rate}"}}
    metric = {
        "name": "rate",
        "count": 2,
        "interval": "3s",
        "successCondition": f"result >= {least}",
        "provider": provider,
    }
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "AnalysisTemplate", "metadata": {"name": name}}
    return {**head, "spec": {"metrics": [metric]}}

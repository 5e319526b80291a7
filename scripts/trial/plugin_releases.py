"""A release under either Istio router, and the steps by which a trial takes it forward."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from api import HASH, NAMESPACE, Api, Json, image_of
from plans import NEW, OLD

PLUGIN = "rollguard/istio"
PATIENCE = 240
Steps = Iterator[None]


class Stuck(Exception):
    pass


@dataclass
class Shape:
    steps: list[Json]
    has_subsets: bool = False
    protocols: tuple[str, ...] = ("http",)
    has_second_service: bool = False
    replicas: int = 2
    # Patches to the VirtualService's spec, the canary strategy and the Rollout's spec.
    routes: Json = field(default_factory=dict)
    canary: Json = field(default_factory=dict)
    spec: Json = field(default_factory=dict)


class Release:
    def __init__(self, api: Api, name: str, shape: Shape, has_plugin: bool) -> None:
        self.api, self.name, self.shape, self.has_plugin = api, name, shape, has_plugin
        # Whether the new pod of this number is ready now.
        self.is_ready: Callable[[int], bool] = lambda number: True
        self.written: dict[str, bool] = {}

    def virtual_services(self) -> list[str]:
        return [self.name, f"{self.name}-edge"][: 1 + self.shape.has_second_service]

    def routing(self) -> Json:
        listed = {
            "http": ["main"],
            "tcp": [{"port": 5432}],
            "tls": [{"port": 443, "sniHosts": ["a.example.com"]}],
        }
        keys = {"http": "routes", "tcp": "tcpRoutes", "tls": "tlsRoutes"}
        lists = {keys[protocol]: listed[protocol] for protocol in self.shape.protocols}
        settings: Json = {"virtualServices": [{"name": name, **lists} for name in self.virtual_services()]}
        if self.shape.has_subsets:
            settings["destinationRule"] = {
                "name": self.name,
                "stableSubsetName": "stable",
                "canarySubsetName": "canary",
            }
        routers = (
            {"istio": None, "plugins": {PLUGIN: settings}}
            if self.has_plugin
            else {"istio": settings, "plugins": None}
        )
        return {"managedRoutes": [{"name": "testers"}, {"name": "staff"}], **routers}

    def create(self) -> None:
        name, shape, labels = self.name, self.shape, {"app": self.name}

        def add(version: str, kind: str, called: str, spec: Json) -> None:
            manifest = {
                "apiVersion": version,
                "kind": kind,
                "metadata": {"name": called, "labels": labels},
                "spec": spec,
            }
            self.api.call("POST", f"{kind.lower()}s", body=manifest)

        canary: Json = {"steps": shape.steps, "trafficRouting": self.routing(), **shape.canary}
        sides = {side: {"host": f"{name}-{side}"} for side in ("stable", "canary")}
        if shape.has_subsets:
            subsets = [{"name": side, "labels": labels} for side in sides]
            add("networking.istio.io/v1", "DestinationRule", name, {"host": name, "subsets": subsets})
            sides = {side: {"host": name, "subset": side} for side in sides}
        else:
            for side in sides:
                add("v1", "Service", f"{name}-{side}", {"selector": labels, "ports": [{"port": 80}]})
                canary[f"{side}Service"] = f"{name}-{side}"
        route = [
            {"destination": {**to, "port": {"number": 80}}, "weight": 100 * (side == "stable")}
            for side, to in sides.items()
        ]
        other = {
            "name": "assets",
            "match": [{"uri": {"prefix": "/a"}}],
            "route": [{"destination": {"host": "assets"}}],
        }
        routes: Json = {
            "http": [other, {"name": "main", "route": route}],
            "tcp": [{"match": [{"port": 5432}], "route": route}],
            "tls": [{"match": [{"port": 443, "sniHosts": ["a.example.com"]}], "route": route}],
        }
        for called in self.virtual_services():
            spec = {"hosts": ["web"], **{key: routes[key] for key in shape.protocols}, **shape.routes}
            add("networking.istio.io/v1", "VirtualService", called, spec)
        pods = {"selector": {"matchLabels": labels}, "template": self.template(OLD)}
        add(
            "argoproj.io/v1alpha1",
            "Rollout",
            name,
            {"replicas": shape.replicas, "strategy": {"canary": canary}, **pods, **shape.spec},
        )

    def template(self, image: str) -> Json:
        container = {"name": "web", "image": image, "ports": [{"containerPort": 80}]}
        return {"metadata": {"labels": {"app": self.name}}, "spec": {"containers": [container]}}

    def patch(self, body: Json, part: str = "") -> None:
        self.api.call("PATCH", "rollouts", f"/{self.name}{part}", body)

    def status(self) -> Json:
        return next((it.get("status", {}) for it in self.api.of("rollouts", self.name)), {})

    def wait(self, what: str, is_there: Callable[[], object], patience: float = PATIENCE) -> Steps:
        until = time.time() + patience
        while True:
            yield
            self.play_kubelet()
            self.wake_controller()
            if is_there():
                return
            if time.time() > until:
                raise Stuck(f"{self.name} never got to {what}: {self.status().get('message')}")

    def wake_controller(self) -> None:
        """With either router, it can miss a promotion that comes just after its own write."""
        if self.status().get("phase") == "Paused" and not self.status().get("pauseConditions"):
            self.patch({"metadata": {"annotations": {"woken": str(int(time.time() / 5))}}})

    def sleep(self, seconds: float) -> Steps:
        until = time.time() + seconds
        yield from self.wait("the end of a sleep", lambda: time.time() > until)

    def play_kubelet(self) -> None:
        for number, pod in enumerate(self.api.of("pods", self.name)):
            name, is_ready = pod["metadata"]["name"], image_of(pod["spec"]) == OLD or self.is_ready(number)
            if self.written.get(name) != is_ready:
                self.written[name] = is_ready
                stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
                ready = {"type": "Ready", "status": str(is_ready), "lastTransitionTime": stamp}
                self.api.call(
                    "PATCH",
                    "pods",
                    f"/{name}/status",
                    {"status": {"phase": "Running", "conditions": [ready]}},
                )

    def begin(self) -> Steps:
        self.create()
        yield from self.wait("its first version", lambda: self.status().get("phase") == "Healthy")
        self.patch({"spec": {"template": self.template(NEW)}})

    def reach(self, index: int) -> Steps:
        """Waits until the release rests at that pause, or in that experiment."""

        def rests() -> bool:
            status = self.status()
            in_experiment = status.get("canary", {}).get("weights", {}).get("additional")
            is_held = (
                in_experiment if "experiment" in self.shape.steps[index] else status.get("pauseConditions")
            )
            return bool(status.get("currentStepIndex") == index and is_held)

        yield from self.wait(f"step {index}", rests)

    def promote(self, index: int) -> None:
        self.patch(
            {"status": {"pauseConditions": None, "controllerPause": False, "currentStepIndex": index + 1}},
            "/status",
        )

    def finish(self) -> Steps:
        def is_done() -> bool:
            weight = self.status().get("canary", {}).get("weights", {}).get("canary", {}).get("weight")
            return (
                self.status().get("phase") == "Healthy"
                and self.status()["stableRS"] == self.hashes()[NEW]
                and not weight
            )

        yield from self.wait("the end", is_done)

    def hashes(self) -> dict[str, str]:
        sets = [
            it
            for it in self.api.of("replicasets", self.name)
            if it["metadata"]["ownerReferences"][0]["kind"] == "Rollout"
        ]
        return {image_of(it["spec"]["template"]["spec"]): it["metadata"]["labels"][HASH] for it in sets}

    def spec_of(self, plural: str, name: str) -> Json:
        spec: Json = self.api.call("GET", plural, f"/{name}").get("spec", {})
        return spec

    def routes(self) -> str:
        """What Istio would be given, without this release's own name and hashes."""
        subsets = self.spec_of("destinationrules", self.name).get("subsets", [])
        # Argo's router adds a subset for each experiment, which no route names.
        subsets = [subset for subset in subsets if subset["name"] in ("stable", "canary")]
        specs = [self.spec_of("virtualservices", name) for name in self.virtual_services()]
        text = json.dumps([specs, subsets], sort_keys=True).replace(', "weight": 0', "")
        for image, pod_hash in self.hashes().items():
            text = text.replace(pod_hash, image)
        return text.replace(self.name, "NAME")

    def delete(self) -> None:
        self.api.call("DELETE", "rollouts", f"/{self.name}")

    def weights_since(self, version: str) -> set[int]:
        """Every weight of every revision of its VirtualService after that one."""
        query = (
            f"watch=true&timeoutSeconds=1&resourceVersion={version}&fieldSelector=metadata.name%3D{self.name}"
        )
        events = self.api.lines(f"apis/networking.istio.io/v1/namespaces/{NAMESPACE}/virtualservices?{query}")
        return {
            to.get("weight", 0) for event in events for to in event["object"]["spec"]["http"][-1]["route"]
        }

"""Canaries for the real Flagger: one for each rule with what the rule foretells, and random ones for `plan`."""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field

from api import Json
from plans import OLD

PROMETHEUS = "PROMETHEUS"


@dataclass
class Outcome:
    is_refused: bool = False
    was_initialised: bool = False
    phase: str = ""
    # The canary's weight on the route, each time that it changed.
    weights: list[int] = field(default_factory=lambda: [0])
    # Reads an object by its plural and name. One that is not there is empty.
    get: Callable[[str, str], Json] = lambda plural, name: {}


@dataclass
class Case:
    name: str
    # Patches to the specs of a valid Canary and its Deployment.
    canary: Json = field(default_factory=dict)
    deployment: Json = field(default_factory=dict)
    others: list[Json] = field(default_factory=list)
    # With no rule, the release must succeed with no finding, at the weights of `plan`.
    rule: str = ""
    holds: Callable[[Outcome], bool] = lambda it: it.phase == "Succeeded"

    def manifests(self) -> list[Json]:
        canary = made("Canary", self.name, merged(valid_canary(self.name), self.canary))
        target = made("Deployment", self.name, merged(valid_deployment(self.name), self.deployment))
        return [*self.others, target, canary]


VERSIONS = {
    "Canary": "flagger.app/v1beta1",
    "ConfigMap": "v1",
    "Deployment": "apps/v1",
    "HorizontalPodAutoscaler": "autoscaling/v2",
    "MetricTemplate": "flagger.app/v1beta1",
    "PodDisruptionBudget": "policy/v1",
    "Service": "v1",
    "VirtualService": "networking.istio.io/v1",
}


def made(kind: str, name: str, spec: Json, namespace: str = "trial") -> Json:
    head = {"apiVersion": VERSIONS[kind], "kind": kind, "metadata": {"name": name, "namespace": namespace}}
    return head | {"data" if kind == "ConfigMap" else "spec": spec}


def merged(base: Json, patch: Json) -> Json:
    result = copy.deepcopy(base)
    for key, value in patch.items():
        is_nested = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if is_nested else value
    return {key: value for key, value in result.items() if value is not None}


def reference(name: str) -> Json:
    return {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}


def valid_canary(name: str) -> Json:
    metrics = [{"name": "request-success-rate", "interval": "1m", "thresholdRange": {"min": 99}}]
    analysis = {"interval": "10s", "threshold": 2, "stepWeight": 25, "maxWeight": 50, "metrics": metrics}
    return {
        "provider": "istio",
        "targetRef": reference(name),
        "service": {"port": 8080},
        "analysis": analysis,
    }


def valid_deployment(name: str, **container: object) -> Json:
    containers = [{"name": "web", "image": OLD, "ports": [{"containerPort": 8080}], **container}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers}}
    return {"selector": {"matchLabels": {"app": name}}, "template": template}


def random_case(seed: int, number: int) -> Case:
    rng = random.Random(f"{seed}-{number}")
    step = rng.choice([15, 20, 25, 34, 50])
    analysis = rng.choice(
        [
            {"stepWeight": step, "maxWeight": rng.choice([None, 50, 60, 75])},
            {"stepWeight": step, "maxWeight": 50, "mirror": True},
            {"stepWeight": step, "maxWeight": 60, "stepWeightPromotion": rng.choice([20, 30, 50])},
            {"stepWeight": None, "maxWeight": None, "stepWeights": sorted(rng.sample(range(1, 100), 3))},
            {"stepWeight": None, "maxWeight": None, "iterations": rng.randint(1, 3)},
        ]
    )
    return Case(f"plan-{number}", {"analysis": analysis, "skipAnalysis": rng.random() < 0.1})


def is_refused(outcome: Outcome) -> bool:
    return outcome.is_refused


def never_starts(outcome: Outcome) -> bool:
    return not outcome.is_refused and not outcome.was_initialised


def is_rolled_back(outcome: Outcome) -> bool:
    return outcome.phase == "Failed"


def primary_pods(outcome: Outcome, name: str) -> Json:
    template: Json = outcome.get("deployments", f"{name}-primary")["spec"]["template"]
    return template


def is_relabelled(name: str) -> Callable[[Outcome], bool]:
    return lambda it: bool(primary_pods(it, name)["metadata"]["labels"]["app"] == f"{name}-primary")


def measuring(name: str, rule: str, query: str, namespace: str = "trial") -> Case:
    metric = {"name": name, "templateRef": {"name": name}, "interval": "1m", "thresholdRange": {"min": 1}}
    spec = {"provider": {"type": "prometheus", "address": PROMETHEUS}, "query": query}
    template = made("MetricTemplate", name, spec, namespace)
    return Case(name, {"analysis": {"metrics": [metric]}}, others=[template], rule=rule, holds=is_rolled_back)


def rule_cases() -> list[Case]:
    def analysis(**fields: object) -> Json:
        return {"analysis": fields}

    def labelled(labels: Json) -> Json:
        return {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}

    def site(name: str, host: str) -> Json:
        routes = [{"name": "mine", "route": [{"destination": {"host": host}}]}]
        return made(
            "VirtualService", name, {"hosts": ["example.com"], "gateways": ["public"], "http": routes}
        )

    spread = {"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}
    spread |= {"labelSelector": {"matchLabels": {"app": "ledger"}}}
    reads = {"envFrom": [{"configMapRef": {"name": "settings"}}]}
    too_high = [{"name": "request-success-rate", "thresholdRange": {"min": 101}}]
    valid_query = measuring("valid-query", "", "up{app='{{ target }}'}")
    valid_query.holds = Case.holds
    return [
        valid_query,
        Case("no-steps", analysis(stepWeight=None), rule="invalid-canary", holds=is_refused),
        Case("hours", analysis(interval="1h"), rule="invalid-duration", holds=is_refused),
        Case("misspelt", analysis(maxWeigth=50, maxWeight=None), rule="unknown-field", holds=is_refused),
        Case("no-ingress", {"provider": "nginx"}, rule="provider-not-wired", holds=never_starts),
        Case(
            "odd-label",
            {},
            labelled({"app": None, "x": "y"}),
            rule="unsupported-selector",
            holds=never_starts,
        ),
        Case("no-metrics", analysis(metrics=None), rule="analysis-cannot-fail"),
        Case("too-high", analysis(metrics=too_high), rule="invalid-threshold", holds=is_rolled_back),
        Case(
            "no-query",
            analysis(metrics=[{"name": "errors", "thresholdRange": {"max": 5}}]),
            rule="metric-without-query",
            holds=is_rolled_back,
        ),
        measuring("bad-query", "invalid-metric-template", "up{app='{{ .Target }}'}"),
        measuring("no-variable", "missing-query-input", "up{code='{{ variables.code }}'}"),
        measuring("elsewhere", "template-in-other-namespace", "up", "default"),
        Case(
            "flat-steps",
            analysis(stepWeight=None, maxWeight=None, stepWeights=[10, 10, 30]),
            rule="invalid-weights",
            holds=lambda it: it.phase == "Progressing" and it.weights == [0, 10],
        ),
        Case(
            "no-mesh",
            {"provider": "kubernetes"},
            rule="unsupported-by-provider",
            holds=lambda it: it.phase == "Succeeded" and it.weights == [0],
        ),
        Case(
            "slow",
            {"progressDeadlineSeconds": 15},
            valid_deployment("slow", readinessProbe={"tcpSocket": {"port": 8080}, "initialDelaySeconds": 60}),
            rule="deadline-too-short",
            holds=is_rolled_back,
        ),
        Case(
            "port",
            {"service": {"port": 80}},
            rule="wrong-target-port",
            holds=lambda it: it.get("services", "port")["spec"]["ports"][0]["targetPort"] == 80,
        ),
        Case(
            "scaled",
            others=[
                made(
                    "HorizontalPodAutoscaler",
                    "scaled",
                    {"scaleTargetRef": reference("scaled"), "maxReplicas": 3},
                )
            ],
            rule="autoscaler-not-copied",
            holds=lambda it: it.was_initialised and not it.get("horizontalpodautoscalers", "scaled-primary"),
        ),
        Case(
            "public",
            others=[made("Service", "public-lb", {"selector": {"app": "public"}, "ports": [{"port": 8080}]})],
            rule="service-selects-target",
            holds=lambda it: (
                is_relabelled("public")(it) and not it.get("deployments", "public")["spec"]["replicas"]
            ),
        ),
        Case(
            "budget",
            others=[made("PodDisruptionBudget", "budget", {"selector": {"matchLabels": {"app": "budget"}}})],
            rule="selector-misses-primary",
            holds=lambda it: (
                is_relabelled("budget")(it) and not it.get("poddisruptionbudgets", "budget-primary")
            ),
        ),
        Case(
            "spread",
            {},
            merged(
                labelled({"app": "ledger"}), {"template": {"spec": {"topologySpreadConstraints": [spread]}}}
            ),
            rule="affinity-not-rewritten",
            holds=lambda it: primary_pods(it, "spread")["spec"]["topologySpreadConstraints"] == [spread],
        ),
        Case(
            "sharing",
            {},
            valid_deployment("sharing", **reads),
            [
                made("ConfigMap", "settings", {"a": "b"}),
                *Case("sharer", {}, valid_deployment("sharer", **reads)).manifests(),
            ],
            rule="shared-config",
            holds=lambda it: all(
                "settings-primary" in str(primary_pods(it, name)) for name in ("sharing", "sharer")
            ),
        ),
        Case(
            "taken",
            others=[site("taken", "taken")],
            rule="overwrites-object",
            holds=lambda it: "mine" not in str(it.get("virtualservices", "taken")["spec"]),
        ),
        Case(
            "bypassed",
            others=[site("site", "bypassed")],
            rule="route-bypasses-split",
            holds=lambda it: (
                it.get("services", "bypassed")["spec"]["selector"] == {"app": "bypassed-primary"}
            ),
        ),
    ]

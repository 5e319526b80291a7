"""Holds the `flagger/` rules and `plan` to what the real Flagger does. It exits 1 for any disagreement."""

import argparse
import itertools
import json
import subprocess
import sys
import time
from pathlib import Path

from api import GROUPS, NAMESPACE, Api, Json, image_of, serve
from flagger_cases import PROMETHEUS, Case, Outcome, random_case, rule_cases
from plans import NEW
from processes import Process

START_SECONDS, RELEASE_SECONDS = 60, 240
MEASUREMENT = {"status": "success", "data": {"resultType": "vector", "result": [{"value": [0, "99.5"]}]}}


def create(api: Api, manifests: list[Json]) -> bool:
    """Returns whether the server took them all, as kubectl would send them."""
    for manifest in manifests:
        plural = manifest["kind"].lower().replace("canary", "canarie") + "s"
        path = f"{GROUPS[plural]}/namespaces/{manifest['metadata']['namespace']}/{plural}"
        try:
            api.request("POST", f"{path}?fieldValidation=Strict", manifest)
        except RuntimeError:
            return False
    return True


def observe(api: Api, outcomes: dict[str, Outcome], seconds: int) -> None:
    """Plays the kubelet, and notes each Canary's phase and weight."""
    first_seen: dict[str, float] = {}
    until = time.time() + seconds
    while time.time() < until:
        for pod in api.call("GET", "pods")["items"]:
            name, probe = pod["metadata"]["name"], pod["spec"]["containers"][0].get("readinessProbe", {})
            delay = probe.get("initialDelaySeconds", 0) if image_of(pod["spec"]) == NEW else 0
            if (
                pod["status"]["phase"] == "Pending"
                and time.time() >= first_seen.setdefault(name, time.time()) + delay
            ):
                ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
                api.call("PATCH", "pods", f"/{name}/status", {"status": ready})
        for canary in api.call("GET", "canaries")["items"]:
            if outcome := outcomes.get(canary["metadata"]["name"]):
                outcome.phase = canary.get("status", {}).get("phase", "")
                outcome.was_initialised |= outcome.phase == "Initialized"
        for route in api.call("GET", "virtualservices")["items"]:
            if outcome := outcomes.get(route["metadata"]["name"]):
                outcome.weights.append(route["spec"]["http"][0]["route"][-1].get("weight", 0))
                outcome.weights = changes(outcome.weights)
        time.sleep(1)


def changes(weights: list[int]) -> list[int]:
    return [weight for weight, _ in itertools.groupby(weights)]


def ask(rollguard: str, command: str, manifests: list[Json]) -> Json:
    objects = json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})
    done = subprocess.run(
        [rollguard, command, "-", "--format=json"], check=False, input=objects, text=True, capture_output=True
    )
    answer: Json = json.loads(done.stdout)
    return answer


def disagreement(rollguard: str, case: Case, manifests: list[Json], outcome: Outcome) -> str:
    findings = [it for it in ask(rollguard, "check", manifests)["findings"] if it["severity"] != "note"]
    rules = {finding["rule"] for finding in findings}
    if not case.holds(outcome):
        return f"Flagger did otherwise: phase {outcome.phase!r}, weights {outcome.weights}"
    if case.rule:
        return "" if f"flagger/{case.rule}" in rules else f"not reported; found {sorted(rules)}"
    if rules:
        return f"a valid release got {sorted(rules)}"
    stages = ask(rollguard, "plan", manifests)["plans"][0]["stages"]
    planned = changes([round(stage["askedPercent"]) for stage in stages])
    return "" if planned == outcome.weights else f"planned {planned}, and Flagger set {outcome.weights}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test-controller")
    for name in ("state", "rollguard", "controller"):
        parser.add_argument(name, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--releases", type=int, default=30)
    args = parser.parse_args()

    state, prometheus = Path(args.state), serve(MEASUREMENT)
    api = Api(state)
    api.request("POST", "api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
    cases = rule_cases() + [random_case(args.seed, number) for number in range(args.releases)]
    manifests = {
        it.name: json.loads(json.dumps(it.manifests()).replace(PROMETHEUS, prometheus)) for it in cases
    }
    outcomes = {name: Outcome(is_refused=not create(api, objects)) for name, objects in manifests.items()}
    flags = [
        f"-kubeconfig={api.kubeconfig}",
        f"-metrics-server={prometheus}",
        "-port=0",
        "-control-loop-interval=2s",
    ]
    flagger = Process([args.controller, *flags], state / "flagger.log", {})
    flagger.start()
    try:
        observe(api, outcomes, START_SECONDS)
        for case in cases:
            containers = manifests[case.name][-2]["spec"]["template"]["spec"]["containers"]
            change = {"spec": {"template": {"spec": {"containers": [containers[0] | {"image": NEW}]}}}}
            api.call("PATCH", "deployments", f"/{case.name}", change)
        observe(api, outcomes, RELEASE_SECONDS)
    finally:
        flagger.kill()

    mistakes = 0
    for case in cases:
        outcomes[case.name].get = lambda plural, name: api.call("GET", plural, f"/{name}")
        mistake = disagreement(args.rollguard, case, manifests[case.name], outcomes[case.name])
        mistakes += bool(mistake)
        print(f"{case.name:12} {case.rule or outcomes[case.name].weights!s:40} {mistake or 'agrees'}")
    print(f"{len(cases) - mistakes} of {len(cases)} agree")
    return bool(mistakes)


if __name__ == "__main__":
    sys.exit(main())

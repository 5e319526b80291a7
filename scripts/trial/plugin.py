"""Runs releases in the real Argo Rollouts, with rollguard's plugin and without. It exits 1 for any mistake."""

import argparse
import json
import os
import random
import re
import statistics
import sys
import time
from datetime import datetime
from pathlib import Path

from api import NAMESPACE, Api, Json
from plugin_releases import PLUGIN, Release, Shape, Steps, Stuck
from processes import Process

PAUSE: Json = {"pause": {}}
DEADLINE, INTERVAL = 30, 10


def expect(holds: object, claim: str) -> None:
    if not holds:
        raise Stuck(f"not so: {claim}")
    print(claim)


def unrelated_route(api: Api, has_plugin: bool) -> Steps:
    tcp = [{"match": [{"port": 9000}], "route": [{"destination": {"host": "ledger"}}]}]
    release = Release(
        api,
        f"tcp-{has_plugin:d}",
        Shape([{"setWeight": 50}], has_subsets=True, routes={"tcp": tcp}),
        has_plugin,
    )
    if has_plugin:
        yield from release.begin()
        yield from release.finish()
        expect(
            release.spec_of("virtualservices", release.name)["tcp"] == tcp,
            "TCP route, plugin: released, and the route is unchanged",
        )
    else:
        release.create()
        yield from release.wait("a verdict", lambda: release.status().get("phase") in ("Degraded", "Healthy"))
        expect("InvalidSpec" in release.status()["message"], "TCP route, built in: InvalidSpec")


def surplus_pods(api: Api, has_plugin: bool) -> Steps:
    shape = Shape(
        [{"setCanaryScale": {"replicas": 5}}, PAUSE], replicas=4, canary={"dynamicStableScale": True}
    )
    release = Release(api, f"surplus-{has_plugin:d}", shape, has_plugin)
    yield from release.begin()
    yield from release.reach(1)
    version = api.call("GET", "virtualservices")["metadata"]["resourceVersion"]
    release.patch({"status": {"promoteFull": True}}, "/status")
    yield from release.finish()
    weights = release.weights_since(version)
    expect(
        min(weights) >= 0 and max(weights) == (100 if has_plugin else 125),
        f"surplus pods, {router(has_plugin)}: weights {sorted(weights)}",
    )


def flapping(api: Api, has_plugin: bool, has_subsets: bool) -> Steps:
    analysis = {"analysis": {"templates": [{"templateName": "rollguard-progress", "clusterScope": True}]}}
    spec = {"progressDeadlineSeconds": DEADLINE, "progressDeadlineAbort": True}
    shape = Shape(
        [{"setWeight": 50}, PAUSE], has_subsets, replicas=4, canary=analysis if has_plugin else {}, spec=spec
    )
    release = Release(api, f"flap-{has_plugin:d}{has_subsets:d}", shape, has_plugin)
    is_first: list[int] = []

    def is_ready(number: int) -> bool:
        """One pod flaps and the other never starts."""
        is_first.append(number)
        return number == is_first[0] and time.time() % 8 < 4

    release.is_ready = is_ready
    yield from release.begin()
    if not has_plugin:
        yield from release.sleep(DEADLINE * 3 + INTERVAL)
        return expect(
            release.status()["phase"] == "Progressing",
            "flapping, built in: still Progressing after three deadlines",
        )
    yield from release.wait(
        "an abort", lambda: release.status().get("abort") and release.status()["phase"] == "Degraded"
    )
    run = next(
        it
        for it in api.call("GET", "analysisruns")["items"]
        if it["metadata"]["name"].startswith(release.name)
    )
    last = run["status"]["metricResults"][0]["measurements"][-1]
    best = datetime.fromisoformat(json.loads(last["metadata"]["state"])["progressAt"]).timestamp()
    seconds = datetime.fromisoformat(release.status()["abortedAt"]).timestamp() - best
    message = release.status()["message"]
    # A measurement and the abort each take a moment.
    expect(
        seconds <= DEADLINE + INTERVAL + 3 and "no progress" in message,
        f"flapping, plugin: aborted {seconds:.0f}s after its best: {message}",
    )


def move(api: Api) -> Steps:
    """Each pause must have the routes that the other router left at the last, with the new weight."""
    release = Release(
        api,
        "move",
        Shape([step for weight in (20, 40, 60) for step in ({"setWeight": weight}, PAUSE)], True),
        False,
    )
    yield from release.begin()
    for index in (1, 3, 5):
        yield from release.reach(index)
        before = release.routes()
        release.has_plugin = not release.has_plugin
        release.patch({"spec": {"strategy": {"canary": {"trafficRouting": release.routing()}}}})
        yield from release.sleep(8)
        expect(
            release.routes() == before and f'"weight": {(index + 1) * 10}' in before,
            f"a move to {router(release.has_plugin)} in a pause keeps the routes",
        )
        release.promote(index)
    yield from release.finish()


def router(has_plugin: bool) -> str:
    return "plugin" if has_plugin else "built in"


def random_shape(rng: random.Random) -> Shape:
    protocols = tuple(rng.sample(["http", "http", "tcp", "tls"], rng.randint(1, 3)))
    steps: list[Json] = []
    if rng.random() < 0.2:
        steps.append(
            {
                "experiment": {
                    "templates": [{"name": "trial", "specRef": "canary", "weight": rng.randint(1, 30)}]
                }
            }
        )
    for weight in sorted(rng.sample(range(1, 101), rng.randint(1, 2))):
        steps.append({"setWeight": weight})
        for name in rng.sample(["staff", "testers"], rng.choice([0, 0, 1, 2]) * ("http" in protocols)):
            match = [{"headerName": "x-who", "headerValue": {rng.choice(["exact", "prefix", "regex"]): name}}]
            steps.append(
                {"setHeaderRoute": {"name": name, **({"match": match} if rng.random() < 0.8 else {})}}
            )
        steps.append(PAUSE)
    canary = {"dynamicStableScale": rng.random() < 0.3}
    return Shape(
        steps, rng.random() < 0.5, tuple(set(protocols)), rng.random() < 0.3, rng.randint(1, 3), canary=canary
    )


def compare(api: Api, number: int, shape: Shape, compared: list[bool]) -> Steps:
    seen: list[list[str]] = []
    for has_plugin in (False, True):
        release = Release(api, f"r{number}-{has_plugin:d}x", shape, has_plugin)
        seen.append([])
        yield from release.begin()
        for index, step in enumerate(shape.steps):
            if step == PAUSE or "experiment" in step:
                yield from release.reach(index)
                seen[-1].append(release.routes())
                release.promote(index)
        yield from release.finish()
        seen[-1].append(release.routes())
        release.delete()
    for built_in, plugin in zip(*seen):
        compared.append(built_in == plugin)
        if built_in != plugin:
            raise Stuck(f"r{number} differs:\n  built in {built_in}\n  plugin   {plugin}")


def play(api: Api, stories: list[Steps], at_once: int) -> int:
    """Returns how many went wrong."""
    running: list[Steps] = []
    mistakes = 0
    while stories or running:
        while stories and len(running) < at_once:
            running.append(stories.pop(0))
        api.refresh()
        for story in list(running):
            try:
                next(story)
            except (StopIteration, Stuck) as end:
                running.remove(story)
                if isinstance(end, Stuck):
                    mistakes += 1
                    print(f"MISTAKE {end}")
        time.sleep(0.5)
    return mistakes


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test-plugin")
    for name in ("state", "plugin", "controller"):
        parser.add_argument(name, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--releases", type=int, default=100)
    args = parser.parse_args()

    state = Path(args.state)
    api = Api(state)
    for namespace in (NAMESPACE, "argo-rollouts"):
        api.request("POST", "api/v1/namespaces", {"metadata": {"name": namespace}})
    lists = {"trafficRouterPlugins": PLUGIN, "metricProviderPlugins": "rollguard/progress"}
    data = {
        key: json.dumps([{"name": name, "location": f"file://{args.plugin}"}]) for key, name in lists.items()
    }
    api.request(
        "POST",
        "api/v1/namespaces/argo-rollouts/configmaps",
        {"metadata": {"name": "argo-rollouts-config"}, "data": data},
    )
    # The controller copies its plugins into its working folder.
    os.chdir(state)
    flags = ["--leader-elect=false", "--metricsPort=0", "--healthzPort=0", "--qps=200", "--burst=400"]
    controller = Process(
        [args.controller, *flags], state / "rollouts.log", {"KUBECONFIG": str(api.kubeconfig)}
    )
    controller.start()
    compared: list[bool] = []
    try:
        cures = [
            story(api, has_plugin)
            for story in (unrelated_route, surplus_pods)
            for has_plugin in (False, True)
        ]
        cures += [
            flapping(api, False, False),
            flapping(api, True, False),
            flapping(api, True, True),
            move(api),
        ]
        mistakes = play(api, cures, len(cures))
        shapes = [random_shape(random.Random(f"{args.seed}-{number}")) for number in range(args.releases)]
        mistakes += play(
            api, [compare(api, number, shape, compared) for number, shape in enumerate(shapes)], 20
        )
    finally:
        controller.kill()
    print(f"{args.releases} random releases: the routes agree at {sum(compared)} of {len(compared)} rests")
    log = (state / "rollouts.err").read_text()
    for has_plugin in (False, True):
        times = re.findall(rf"Reconciliation completed.* rollout=r\d+-{has_plugin:d}x time_ms=([\d.]+)", log)
        print(
            f"{router(has_plugin)}: the median of {len(times)} reconciles takes {statistics.median(map(float, times or [0])):.1f} ms"
        )
    return bool(mistakes)


if __name__ == "__main__":
    sys.exit(main())

"""Holds `watch` to releases of the real Argo Rollouts. It prints each mistake and then the figures, and exits 1 for any mistake."""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from api import NAMESPACE, Api, serve
from plans import DEADLINE, HEALTHY, NEW_IS_SICK, Plan, analysis_template
from processes import World
from story import Result, Story

TICK_SECONDS = 0.7


def prepare(api: Api) -> None:
    for namespace in (NAMESPACE, "argo-rollouts"):
        api.request("POST", "api/v1/namespaces", {"metadata": {"name": namespace}})
    url = serve({"rate": 0.9})
    for name, least in (("good", 0.5), ("bad", 0.95)):
        template = analysis_template(name, url, least)
        api.call("POST", "analysistemplates", body=template)


def play(api: Api, world: World, plans: list[Plan], at_once: int) -> list[Result]:
    stories = [Story(api, world, plan) for plan in plans]
    waiting = [(story, story.tell()) for story in reversed(stories)]
    running: list[tuple[Story, Iterator[None]]] = []
    while waiting or running:
        began = time.time()
        if waiting and len(running) < at_once:
            running.append(waiting.pop())
        api.refresh()
        for story, telling in list(running):
            if next(telling, "over") == "over":
                running.remove((story, telling))
                plan, mistakes = story.plan, story.result.mistakes
                print(plan.name, plan.fault, plan.strategy, "\n  ".join(mistakes) or "ok", file=sys.stderr)
        world.tick()
        if any(guard.exit_status() is not None for guard in world.guards) or world.controller.exit_status():
            sys.exit("a guard or the controller has exited")
        time.sleep(max(0, began + TICK_SECONDS - time.time()))
    return [story.result for story in stories]


def report(results: list[Result], world: World) -> None:
    print(f"{'fault':16} releases passed reported aborted mistakes")
    for fault in sorted(
        {it.plan.fault for it in results}, key=lambda it: (it not in HEALTHY, it not in NEW_IS_SICK, it)
    ):
        own = [it for it in results if it.plan.fault == fault]
        flags = [(it.passed, it.lateness is not None, it.aborted, bool(it.mistakes)) for it in own]
        passed, reported, aborted, mistakes = map(sum, zip(*flags))
        print(f"{fault:16} {len(own):8} {passed:6} {reported:8} {aborted:7} {mistakes:8}")
    # The controller's own verdicts come long before the deadline.
    timed = [it for it in results if it.plan.fault not in ("invalid-spec", "failed-analysis")]
    if late := [it.lateness for it in timed if it.lateness is not None]:
        print(
            f"reported after the {DEADLINE}s deadline: median {statistics.median(late):.1f}s, at most {max(late):.1f}s"
        )
    print(f"healthy releases that stalled in an outage: {sum(it.outage_stalls > 0 for it in results)}")
    for what, count in world.upsets.items():
        print(f"{what}: {count}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/test-controller")
    for name in ("state", "rollguard", "controller"):
        parser.add_argument(name, help=argparse.SUPPRESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--releases", type=int, default=200)
    parser.add_argument("--at-once", type=int, default=30)
    args = parser.parse_args()

    api = Api(Path(args.state))
    prepare(api)
    world = World(Path(args.state), args.rollguard, args.controller, args.seed)
    try:
        results = play(
            api, world, [Plan.draw(args.seed, number) for number in range(args.releases)], args.at_once
        )
    finally:
        world.stop()
    report(results, world)
    return any(result.mistakes for result in results)


if __name__ == "__main__":
    sys.exit(main())

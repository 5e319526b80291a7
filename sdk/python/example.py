"""Prints the traffic split and the faults of each Rollout in a Kubernetes List.

kubectl get rollouts,replicasets -o json | python example.py policy.wasm
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from policy import Policy


def describe(policy: Policy, items: list[dict[str, Any]]) -> Iterator[str]:
    for rollout in (item for item in items if item["kind"] == "Rollout"):
        subject = json.dumps(rollout)
        related = [json.dumps(item) for item in items if item is not rollout]

        decision = policy.call("traffic.weights", rollout=subject, related=related)
        split = decision["split"]
        yield f"{decision['object']['name']}: canary {split['canary']}, stable {split['stable']}"

        for finding in policy.call("validate.check", request={"subject": subject, "related": related}):
            yield f"  {finding['severity']} {finding['rule']}: {finding['message']}"


if __name__ == "__main__":
    print(*describe(Policy(Path(sys.argv[1])), json.load(sys.stdin)["items"]), sep="\n")

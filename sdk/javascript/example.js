// Prints the traffic split and the faults of each Rollout in a Kubernetes List.
//
//   kubectl get rollouts,replicasets -o json | node example.js

import { json } from "node:stream/consumers";
import { traffic, validate } from "./generated/policy.js";

const { items } = /** @type {{items: {kind: string}[]}} */ (await json(process.stdin));

for (const rollout of items.filter((item) => item.kind === "Rollout")) {
  const subject = JSON.stringify(rollout);
  const related = items.filter((item) => item !== rollout).map((item) => JSON.stringify(item));

  const { object, split } = traffic.weights(subject, related, []);
  console.log(`${object.name}: canary ${split.canary}, stable ${split.stable}`);

  for (const finding of validate.check({ subject, related, settings: [] })) {
    console.log(`  ${finding.severity} ${finding.rule}: ${finding.message}`);
  }
}

// Answers the calls of the parity test through jco's typed bindings: a line in, a line out.

import { text } from "node:stream/consumers";
import {
  admission,
  argoPlugin,
  catalog,
  change,
  controllers,
  drift,
  progress,
  traffic,
  upgrade,
  validate,
} from "./generated/policy.js";

/** @type {Record<string, (args: any) => unknown>} */
const functions = {
  "validate.rules": () => validate.rules(),
  "validate.references": (a) => validate.references(a.subject, a.settings),
  "validate.check": (a) => validate.check(a.request),
  "traffic.references": (a) => traffic.references(a.subject, a.settings),
  "traffic.weights": (a) => traffic.weights(a.rollout, a.related, a.settings),
  "traffic.patches": (a) => traffic.patches(a.rollout, a.related, a.split, a.settings),
  "traffic.plan": (a) => traffic.plan(a.subject, a.related, a.settings),
  "traffic.plan-references": (a) => traffic.planReferences(a.subject, a.settings),
  "traffic.current-stage": (a) => traffic.currentStage(a.subject, a.related, a.settings),
  "traffic.canary": (a) => traffic.canary(a.phase, a.manifests, a.live, a.settings),
  "progress.step": (a) => progress.step(a.state, a.observation, a.settings),
  "progress.condense": (a) => progress.condense(a.object),
  "progress.references": (a) => progress.references(a.subject, a.settings),
  "progress.gate": (a) => progress.gate(a.state, a.observation, a.settings),
  "progress.explain-references": (a) => progress.explainReferences(a.subject, a.settings),
  "progress.explain": (a) => progress.explain(a.state, a.observation, a.settings),
  "drift.diff": (a) => drift.diff(a.request),
  "admission.review": (a) => admission.review(a.request),
  "admission.decide": (a) => admission.decide(a.objects, a.findings, a.settings),
  "catalog.groups": () => catalog.groups(),
  "change.references": (a) => change.references(a.subject, a.settings),
  "change.judge": (a) => change.judge(a.request),
  "controllers.release": (a) => controllers.release(a.version),
  "controllers.searches": () => controllers.searches(),
  "controllers.installed": (a) => controllers.installed(a.found, a.settings),
  "argo-plugin.references": (a) => argoPlugin.references(a.rollout, a.order, a.settings),
  "argo-plugin.carry-out": (a) => argoPlugin.carryOut(a.rollout, a.related, a.order, a.settings),
  "argo-plugin.measure": (a) => argoPlugin.measure(a.state, a.observation, a.revision),
  "upgrade.judge": (a) => upgrade.judge(a.request, a.version),
};

/** @param {{name: string, arguments: unknown}} call */
function answer(call) {
  try {
    return { ok: functions[call.name](call.arguments) };
  } catch (error) {
    // jco throws the error case of a result, as the payload of an Error.
    if (error instanceof Error && "payload" in error) return { err: error.payload };
    throw error;
  }
}

for (const line of (await text(process.stdin)).trimEnd().split("\n")) {
  const reply = answer(JSON.parse(line));
  console.log(JSON.stringify(reply, (_, value) => (typeof value === "bigint" ? Number(value) : value)));
}

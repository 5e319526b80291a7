// Command parity answers the calls of the parity test through the package's typed methods.
//
// It takes the path of policy.wasm, reads a call from each line of its input, and writes a line
// with {"ok": answer} or {"err": refusal} for each.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"rollguard"
)

type call struct {
	Name string
	// The parameters of every function.
	Arguments struct {
		Subject, Rollout, Object rollguard.JSON
		Related, Manifests, Live []rollguard.JSON
		Settings                 rollguard.Settings
		Split                    rollguard.Split
		Phase                    rollguard.CanaryPhase
		State, Version, Revision string
		Order                    rollguard.Order
		Found                    []rollguard.JSON
		Observation              rollguard.Observation
		Objects                  []rollguard.ObjectID
		Findings                 []rollguard.Finding
		Request                  json.RawMessage
	}
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: parity POLICY.wasm")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) error {
	component, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	policy, err := rollguard.New(ctx, component)
	if err != nil {
		return err
	}
	for input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); input.More(); {
		var next call
		if err := input.Decode(&next); err != nil {
			return err
		}
		answer, err := next.answer(ctx, policy)
		if refusal := new(rollguard.InvalidInputError); errors.As(err, &refusal) {
			err = output.Encode(map[string]any{"err": refusal})
		} else if err == nil {
			err = output.Encode(map[string]any{"ok": answer})
		}
		if err != nil {
			return err
		}
	}
	return policy.Close()
}

func (c call) answer(ctx context.Context, policy *rollguard.Policy) (any, error) {
	switch a := c.Arguments; c.Name {
	case "validate.rules":
		return policy.Rules(ctx)
	case "validate.references":
		return policy.References(ctx, a.Subject, a.Settings)
	case "validate.check":
		return withRequest(ctx, a.Request, policy.Check)
	case "traffic.references":
		return policy.TrafficReferences(ctx, a.Subject, a.Settings)
	case "traffic.weights":
		return policy.Weights(ctx, a.Rollout, a.Related, a.Settings)
	case "traffic.patches":
		return policy.Patches(ctx, a.Rollout, a.Related, a.Split, a.Settings)
	case "traffic.plan":
		return policy.Plan(ctx, a.Subject, a.Related, a.Settings)
	case "traffic.plan-references":
		return policy.PlanReferences(ctx, a.Subject, a.Settings)
	case "traffic.current-stage":
		return policy.CurrentStage(ctx, a.Subject, a.Related, a.Settings)
	case "traffic.canary":
		return policy.Canary(ctx, a.Phase, a.Manifests, a.Live, a.Settings)
	case "progress.step":
		return policy.Progress(ctx, a.State, a.Observation, a.Settings)
	case "progress.condense":
		return policy.Condense(ctx, a.Object)
	case "progress.references":
		return policy.ProgressReferences(ctx, a.Subject, a.Settings)
	case "progress.gate":
		return policy.Gate(ctx, a.State, a.Observation, a.Settings)
	case "progress.explain-references":
		return policy.ExplainReferences(ctx, a.Subject, a.Settings)
	case "progress.explain":
		return policy.Explain(ctx, a.State, a.Observation, a.Settings)
	case "drift.diff":
		return withRequest(ctx, a.Request, policy.Diff)
	case "admission.review":
		return withRequest(ctx, a.Request, policy.Review)
	case "admission.decide":
		return policy.Decide(ctx, a.Objects, a.Findings, a.Settings)
	case "catalog.groups":
		return policy.Groups(ctx)
	case "change.references":
		return policy.ChangeReferences(ctx, a.Subject, a.Settings)
	case "change.judge":
		return withRequest(ctx, a.Request, policy.JudgeChange)
	case "controllers.release":
		return policy.ArgoRelease(ctx, a.Version)
	case "controllers.searches":
		return policy.ControllerSearches(ctx)
	case "controllers.installed":
		return policy.InstalledControllers(ctx, a.Found, a.Settings)
	case "argo-plugin.references":
		return policy.OrderReferences(ctx, a.Rollout, a.Order, a.Settings)
	case "argo-plugin.carry-out":
		return policy.CarryOut(ctx, a.Rollout, a.Related, a.Order, a.Settings)
	case "argo-plugin.measure":
		return policy.Measure(ctx, a.State, a.Observation, a.Revision)
	case "upgrade.judge":
		return withRequest(ctx, a.Request, func(ctx context.Context, request rollguard.CheckRequest) (rollguard.Impact, error) {
			return policy.JudgeUpgrade(ctx, request, a.Version)
		})
	default:
		return nil, fmt.Errorf("no method for %s", c.Name)
	}
}

func withRequest[R, A any](ctx context.Context, text []byte, method func(context.Context, R) (A, error)) (any, error) {
	var request R
	if err := json.Unmarshal(text, &request); err != nil {
		return nil, err
	}
	return method(ctx, request)
}

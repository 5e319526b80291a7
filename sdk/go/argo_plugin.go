package rollguard

import "context"

// OrderReferences lists the objects that [Policy.CarryOut] reads for an order. One with no name stands
// for the Rollout's own objects of that kind.
func (p *Policy) OrderReferences(ctx context.Context, rollout JSON, order Order, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "argo-plugin.references",
		arguments{"rollout": rollout, "order": order, "settings": settings})
}

// CarryOut returns the patches for one call of a controller to its Istio router. If a patch meets a
// conflict, fetch the objects and call it again.
func (p *Policy) CarryOut(
	ctx context.Context, rollout JSON, related []JSON, order Order, settings Settings,
) (Changes, error) {
	return call[Changes](ctx, p, "argo-plugin.carry-out",
		arguments{"rollout": rollout, "related": related, "order": order, "settings": settings})
}

// Measure says whether the background analysis of the pod hash revision must abort the release.
// state is the State of the run's last measurement, or empty.
func (p *Policy) Measure(ctx context.Context, state string, observation Observation, revision string) (Measurement, error) {
	args := arguments{"observation": observation, "revision": revision}
	if state != "" {
		args["state"] = state
	}
	return call[Measurement](ctx, p, "argo-plugin.measure", args)
}

// Verb is what an [Order] asks for.
type Verb string

const (
	// VerbSetWeight gives the routes Weight and Additional. With no patch, they are verified.
	VerbSetWeight Verb = "set-weight"
	// VerbUpdateHash points the DestinationRule's subsets at the hashes.
	VerbUpdateHash Verb = "update-hash"
	// VerbSetHeaderRoute adds or removes the route of Step.
	VerbSetHeaderRoute Verb = "set-header-route"
	// VerbSetMirrorRoute adds or removes the route of Step.
	VerbSetMirrorRoute Verb = "set-mirror-route"
	// VerbRemoveManagedRoutes removes every route that a step added.
	VerbRemoveManagedRoutes Verb = "remove-managed-routes"
	// VerbRestore puts back weights and hashes that something else has overwritten.
	VerbRestore Verb = "restore"
)

// Order is one call of a controller to its router.
type Order struct {
	Verb Verb `json:"verb"`
	// Weight is the canary's as the controller gives it, in range or not.
	Weight int32 `json:"weight"`
	// Additional holds the weights of a running experiment.
	Additional []Destination `json:"additional"`
	CanaryHash string        `json:"canaryHash"`
	StableHash string        `json:"stableHash"`
	// Step is the body of a setHeaderRoute or setMirrorRoute step.
	Step JSON `json:"step,omitempty"`
}

// Destination is the Service of an experiment's template.
type Destination struct {
	Service string `json:"service"`
	Weight  int32  `json:"weight"`
}

// Changes is the result of [Policy.CarryOut].
type Changes struct {
	// Patches has one for each object that must change. Each holds the resourceVersion that was judged.
	Patches []Patch `json:"patches"`
	// Wait says why the order cannot be carried out yet; empty if it can.
	Wait string `json:"wait,omitempty"`
}

// Measurement is the result of [Policy.Measure].
type Measurement struct {
	// Failed is whether the release must be aborted.
	Failed  bool   `json:"failed"`
	Message string `json:"message"`
	// State is for the next call for this run.
	State string `json:"state"`
}

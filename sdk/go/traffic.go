package rollguard

import "context"

// TrafficReferences returns the objects that [Policy.Weights], [Policy.Patches], [Policy.Plan] and
// [Policy.Canary] read beside subject.
func (p *Policy) TrafficReferences(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "traffic.references", arguments{"subject": subject, "settings": settings})
}

// Weights returns the split and the replica counts that are right for a Rollout at this moment,
// given its ReplicaSets and Experiment. Unrelated objects are passed over.
func (p *Policy) Weights(ctx context.Context, rollout JSON, related []JSON, settings Settings) (Decision, error) {
	return call[Decision](ctx, p, "traffic.weights",
		arguments{"rollout": rollout, "related": related, "settings": settings})
}

// Patches returns the patches that give a split to the routes that a Rollout owns among related.
func (p *Policy) Patches(
	ctx context.Context, rollout JSON, related []JSON, split Split, settings Settings,
) (Routing, error) {
	return call[Routing](ctx, p, "traffic.patches",
		arguments{"rollout": rollout, "related": related, "split": split, "settings": settings})
}

// Split is how traffic is divided. Every weight is between 0 and Max, and together they make Max.
type Split struct {
	Canary uint32 `json:"canary"`
	Stable uint32 `json:"stable"`
	// Additional holds the weights of a running experiment.
	Additional []Share `json:"additional"`
	// Max is the weight that means all traffic; never 0.
	Max uint32 `json:"max"`
}

// Share is the weight of a destination that is neither the stable nor the canary.
type Share struct {
	// Name is the Service of an experiment's template, or the template's name until it has one.
	Name   string `json:"name"`
	Weight uint32 `json:"weight"`
}

// Decision is what a controller should do with a Rollout at this moment.
type Decision struct {
	Object ObjectID `json:"object"`
	// Split holds the weights or, with no router, the share that the available pods take.
	Split          Split  `json:"split"`
	CanaryReplicas uint32 `json:"canaryReplicas"`
	StableReplicas uint32 `json:"stableReplicas"`
	// ScaleDownDelaySeconds is how long an aborted canary keeps its pods before it shrinks.
	ScaleDownDelaySeconds uint32 `json:"scaleDownDelaySeconds"`
	// CanaryService takes the canary weight. It alternates with StableService under ping-pong.
	CanaryService string `json:"canaryService,omitempty"`
	StableService string `json:"stableService,omitempty"`
	// State is a word such as "stable", "stepping" or "aborting". The WIT lists them.
	State  string `json:"state"`
	Reason string `json:"reason"`
}

// Routing holds the changes that carry out a split.
type Routing struct {
	// Patches has one for each routing object that was given.
	Patches []Patch `json:"patches"`
	// Skipped describes each router or object that the Rollout uses and that has no patch here.
	Skipped []string `json:"skipped"`
}

// Patch is a change to one routing object.
type Patch struct {
	Object ObjectID `json:"object"`
	// Operations is a JSON Patch (RFC 6902); "[]" when the object already has the split.
	Operations JSON `json:"operations"`
}

package rollguard

import "context"

// Plan works out the next release of a Rollout or a Flagger Canary.
func (p *Policy) Plan(ctx context.Context, subject JSON, related []JSON, settings Settings) (Release, error) {
	return call[Release](ctx, p, "traffic.plan",
		arguments{"subject": subject, "related": related, "settings": settings})
}

// PlanReferences lists the objects that [Policy.Plan] and [Policy.CurrentStage] read beside subject.
func (p *Policy) PlanReferences(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "traffic.plan-references", arguments{"subject": subject, "settings": settings})
}

// CurrentStage returns the index in the plan's stages that a release under way has reached, or nil.
// The live version is subject or among related.
func (p *Policy) CurrentStage(ctx context.Context, subject JSON, related []JSON, settings Settings) (*uint32, error) {
	return call[*uint32](ctx, p, "traffic.current-stage",
		arguments{"subject": subject, "related": related, "settings": settings})
}

// Release is a whole release, worked out before it starts.
type Release struct {
	Object ObjectID `json:"object"`
	// Strategy is a few words, such as "canary with istio".
	Strategy string `json:"strategy"`
	// Replicas is the number of pods between releases.
	Replicas uint32  `json:"replicas"`
	Stages   []Stage `json:"stages"`
	// PeakPods is the most pods at once.
	PeakPods uint32 `json:"peakPods"`
	// LeastSeconds is the least time to finish.
	LeastSeconds uint64 `json:"leastSeconds"`
	// OpenEnded is whether any stage is.
	OpenEnded bool `json:"openEnded"`
	// Notes say what was assumed, and what the figures do not show.
	Notes []string `json:"notes"`
}

// Stage is one stage of a release, once its pods are available.
type Stage struct {
	// Path is the field that asks for this stage; empty for one that every release has.
	Path   string `json:"path"`
	Action string `json:"action"`
	// AskedPercent is the share of traffic that the manifest asks the canary to take.
	AskedPercent float64 `json:"askedPercent"`
	// DeliveredPercent is the share that it really takes.
	DeliveredPercent float64 `json:"deliveredPercent"`
	Stable           Side    `json:"stable"`
	Canary           Side    `json:"canary"`
	// PeakPods is the most pods at once, with an experiment's and without terminating ones.
	PeakPods uint32 `json:"peakPods"`
	// LeastSeconds leaves out the time that pods take to start.
	LeastSeconds uint64 `json:"leastSeconds"`
	// OpenEnded is whether it also waits for something with no known length, such as a person.
	OpenEnded bool `json:"openEnded"`
	// OnAbort says what an abort at this stage does.
	OnAbort string `json:"onAbort"`
}

// Side is one version's pods at one stage.
type Side struct {
	Pods uint32 `json:"pods"`
	// Load is the traffic of each, where 1 is a pod's traffic between releases.
	Load float64 `json:"load"`
}

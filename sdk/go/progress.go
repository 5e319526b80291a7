package rollguard

import (
	"context"
	"time"
)

// Progress judges whether a release is moving or stuck. Call it whenever a workload, its ReplicaSets or
// its Pods change, and again at the verdict's Deadline.
//
// state is the State of the workload's last outcome, or empty if it has not been seen before.
func (p *Policy) Progress(
	ctx context.Context, state string, observation Observation, settings Settings,
) (ProgressOutcome, error) {
	return call[ProgressOutcome](ctx, p, "progress.step", observed(state, observation, settings))
}

// ProgressReferences lists the workloads that [Policy.Progress] and [Policy.Gate] need beside subject.
func (p *Policy) ProgressReferences(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "progress.references", arguments{"subject": subject, "settings": settings})
}

func observed(state string, observation Observation, settings Settings) arguments {
	args := arguments{"observation": observation, "settings": settings}
	if state != "" {
		args["state"] = state
	}
	return args
}

// Condense shrinks an object for a cache. It returns nil for one that plays no part in a release.
func (p *Policy) Condense(ctx context.Context, object JSON) (*Condensed, error) {
	return call[*Condensed](ctx, p, "progress.condense", arguments{"object": object})
}

// Observation is a workload at one moment.
type Observation struct {
	Time time.Time `json:"time"`
	// Workload is a Rollout, a Deployment or a Flagger Canary, with its status.
	Workload JSON `json:"workload"`
	// Related holds its ReplicaSets and Pods, and what [Policy.ProgressReferences] asks for.
	Related []JSON `json:"related"`
}

// ProgressOutcome is the result of [Policy.Progress].
type ProgressOutcome struct {
	// State is for the next call for this workload. It is under 1 KB of text, and may be saved.
	State   string  `json:"state"`
	Verdict Verdict `json:"verdict"`
}

// Phase is where a release stands.
type Phase string

const (
	// PhaseProgressing is under way, and within its deadline.
	PhaseProgressing Phase = "progressing"
	// PhaseWaiting is held by a pause, an analysis, an experiment or a scale-down delay.
	PhaseWaiting Phase = "waiting"
	// PhaseComplete is fully promoted, with all of its pods available.
	PhaseComplete Phase = "complete"
	// PhaseAborted was aborted.
	PhaseAborted Phase = "aborted"
	// PhaseStalled has set no new best for progressDeadlineSeconds.
	PhaseStalled Phase = "stalled"
)

// Verdict is the judgement of one observation.
type Verdict struct {
	Object ObjectID `json:"object"`
	Phase  Phase    `json:"phase"`
	// Reason is the evidence, in words. It may quote the objects, so escape it for display.
	Reason string `json:"reason"`
	// Since is when it stalled; zero unless it has.
	Since time.Time `json:"since,omitzero"`
	// Deadline is when it will be stalled unless it sets a new best; zero unless it is progressing.
	Deadline time.Time `json:"deadline,omitzero"`
	// LastProgress is when it last set a new best, or began this revision and step.
	LastProgress time.Time `json:"lastProgress"`
	// Revision is a Rollout's pod hash or a Deployment's revision number.
	Revision string `json:"revision"`
	// StepIndex is the current canary step, from 0.
	StepIndex *uint32 `json:"stepIndex"`
	// AvailablePods counts those of this revision.
	AvailablePods uint32 `json:"availablePods"`
	// BestPods is the most that were available at once in this revision and step.
	BestPods uint32 `json:"bestPods"`
	// WantedPods is how many the controller asks for now.
	WantedPods uint32 `json:"wantedPods"`
	// Abortable is whether it is stalled, the new version is at fault, and an abort would return to a healthy one.
	Abortable bool `json:"abortable"`
	// StallID names this stall, whoever observes it; empty unless it is stalled.
	StallID string `json:"stallId,omitempty"`
}

// Condensed is an object cut down to what [Policy.Progress] reads.
type Condensed struct {
	Object ObjectID `json:"object"`
	// Workload is the one whose observations it belongs in; nil when no owner says.
	Workload *ObjectID `json:"workload"`
	// JSON stands in for the object. It holds no pod template, environment or command.
	JSON JSON `json:"json"`
}

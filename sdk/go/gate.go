package rollguard

import (
	"context"
	"time"
)

// Gate is [Policy.Progress] with what a pipeline that waits for the release should do. The settings
// "wanted-images", "wanted-revision" and "pass-at-pause" say what it waits for.
func (p *Policy) Gate(ctx context.Context, state string, observation Observation, settings Settings) (Ruling, error) {
	return call[Ruling](ctx, p, "progress.gate", observed(state, observation, settings))
}

// Ruling is the result of [Policy.Gate].
type Ruling struct {
	Outcome  ProgressOutcome `json:"outcome"`
	Decision GateDecision    `json:"decision"`
	// LookAgain is when to call again even if no object changes; zero if there is no need.
	LookAgain time.Time `json:"lookAgain,omitzero"`
}

// GateDecision is what a pipeline should do.
type GateDecision string

const (
	// GateWait means nothing yet.
	GateWait GateDecision = "wait"
	// GatePass means that the wanted version is released.
	GatePass GateDecision = "pass"
	// GateFail means that it stalled, was aborted or was replaced.
	GateFail GateDecision = "fail"
)

package rollguard

import "context"

// Canary works out one phase of a canary that a pipeline runs with plain Deployments, from the new
// manifests and the objects that the cluster holds. [CanaryDeploy] needs the setting "percentage".
func (p *Policy) Canary(
	ctx context.Context, phase CanaryPhase, manifests, live []JSON, settings Settings,
) (Procedure, error) {
	return call[Procedure](ctx, p, "traffic.canary",
		arguments{"phase": phase, "manifests": manifests, "live": live, "settings": settings})
}

// CanaryPhase is a phase of a pipeline's canary.
type CanaryPhase string

const (
	// CanaryDeploy runs the new version beside the stable one.
	CanaryDeploy CanaryPhase = "deploy"
	// CanaryStatus changes nothing. It has a "wait" for each canary that is not healthy.
	CanaryStatus CanaryPhase = "status"
	// CanaryPromote makes the new version the stable one. It refuses a canary that is not healthy,
	// unless the setting "promote-unhealthy" is "true".
	CanaryPromote CanaryPhase = "promote"
	// CanaryReject removes the new version.
	CanaryReject CanaryPhase = "reject"
)

// Procedure is one phase of a pipeline's canary.
type Procedure struct {
	// Actions are in a safe order. Each must finish before the next begins.
	Actions []Action `json:"actions"`
	// Outcomes has one for each Deployment in the manifests.
	Outcomes []CanaryOutcome `json:"outcomes"`
	// Notes say what was left out or changed, and why.
	Notes []string `json:"notes"`
}

// Action is one thing for a pipeline to do.
type Action struct {
	// Verb is "apply", "delete", or "wait" until a workload has rolled out.
	Verb   string   `json:"verb"`
	Object ObjectID `json:"object"`
	// Manifest is the object to apply.
	Manifest JSON   `json:"manifest,omitempty"`
	Reason   string `json:"reason"`
}

// CanaryOutcome is where one Deployment stands after a phase.
type CanaryOutcome struct {
	// Object is the stable Deployment.
	Object           ObjectID `json:"object"`
	StableReplicas   uint32   `json:"stableReplicas"`
	CanaryReplicas   uint32   `json:"canaryReplicas"`
	BaselineReplicas uint32   `json:"baselineReplicas"`
	// CanaryPercent is the share of traffic that the canary really gets.
	CanaryPercent float64 `json:"canaryPercent"`
}

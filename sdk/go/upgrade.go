package rollguard

import "context"

// JudgeUpgrade says what a move to another release of Argo Rollouts does to the request's subject.
// The request's settings say which release runs now.
func (p *Policy) JudgeUpgrade(ctx context.Context, request CheckRequest, version string) (Impact, error) {
	return call[Impact](ctx, p, "upgrade.judge", arguments{"request": request, "version": version})
}

// Impact is what another release of Argo Rollouts does to an object.
type Impact struct {
	// Current is the release that runs it now.
	Current string `json:"current"`
	// Brought holds the findings that only the other release has.
	Brought []DatedFinding `json:"brought"`
	// Fixed holds the errors and warnings that only the current release has.
	Fixed []DatedFinding `json:"fixed"`
	// Remaining holds the findings of both.
	Remaining   []Finding    `json:"remaining"`
	Differences []Difference `json:"differences"`
}

// DatedFinding is a finding that comes or goes.
type DatedFinding struct {
	Finding Finding `json:"finding"`
	// Since is the release that makes the difference, such as "1.4".
	Since string `json:"since"`
	// Rejects is whether the controller or the API server rejects the object for it.
	Rejects bool `json:"rejects"`
}

// Difference is something that the controller does differently, and that is no fault.
type Difference struct {
	Location    Location `json:"location"`
	Since       string   `json:"since"`
	Description string   `json:"description"`
}

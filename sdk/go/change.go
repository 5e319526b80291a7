package rollguard

import "context"

// ChangeReferences lists the objects that [Policy.JudgeChange] needs beside subject.
func (p *Policy) ChangeReferences(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "change.references", arguments{"subject": subject, "settings": settings})
}

// JudgeChange says what a change does to a Rollout or a Flagger Canary; nil if it does not touch it.
func (p *Policy) JudgeChange(ctx context.Context, request ChangeRequest) (*Consequence, error) {
	return call[*Consequence](ctx, p, "change.judge", arguments{"request": request})
}

// ChangeRequest holds the arguments of [Policy.JudgeChange].
type ChangeRequest struct {
	// Before is what runs now: manifests, or live objects.
	Before Revision `json:"before"`
	// After is what is to run. An object that only Before has counts as deleted.
	After    Revision `json:"after"`
	Settings Settings `json:"settings"`
}

// Revision is the objects on one side of a change.
type Revision struct {
	// Release is the Rollout or Canary; nil if this side has none.
	Release JSON `json:"release,omitzero"`
	// Related holds this side's objects that the references of either side ask for.
	Related []JSON `json:"related"`
}

// Effect is what a change does. Where several hold, the first of these wins. More may come.
type Effect string

const (
	// EffectRefused means that the API server or the controller does not accept the change.
	EffectRefused Effect = "refused"
	// EffectCreated means that the release is new, so no steps run.
	EffectCreated Effect = "created"
	// EffectRemoved means that the release is deleted.
	EffectRemoved Effect = "removed"
	// EffectDirect means that running pods, their configuration or their traffic change with no canary.
	EffectDirect Effect = "direct"
	// EffectStarts means that a canary or blue-green release begins.
	EffectStarts Effect = "starts"
	// EffectSettings means that only later releases are affected.
	EffectSettings Effect = "settings"
)

// Consequence is what a change does to a release.
type Consequence struct {
	Object ObjectID `json:"object"`
	Effect Effect   `json:"effect"`
	Reason string   `json:"reason"`
	// Causes are in the order of their effects.
	Causes         []Cause     `json:"causes"`
	LostSafeguards []Safeguard `json:"lostSafeguards"`
	// Findings are of the families running/ and update/. Their objects are numbered as in After.
	Findings []Finding `json:"findings"`
	// Plan is the release that begins, or nil.
	Plan *Release `json:"plan,omitempty"`
}

// Cause is one part of a change, and what it does.
type Cause struct {
	Object ObjectID `json:"object"`
	// Path is a JSON Pointer; empty for the whole object.
	Path   string `json:"path"`
	Effect Effect `json:"effect"`
	// Description never holds a value of a Secret, a ConfigMap or a variable.
	Description string `json:"description"`
}

// Safeguard is a check or a wait that later releases lose, or that gets weaker.
type Safeguard struct {
	Object ObjectID `json:"object"`
	// Path is its field before the change, or the new field that switches it off.
	Path        string `json:"path"`
	Description string `json:"description"`
}

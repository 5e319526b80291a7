package rollguard

import "context"

// Rules returns every rule that [Policy.Check] can report.
func (p *Policy) Rules(ctx context.Context) ([]Rule, error) {
	return call[[]Rule](ctx, p, "validate.rules", arguments{})
}

// References returns the objects that [Policy.Check] needs beside subject.
func (p *Policy) References(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	return call[[]Reference](ctx, p, "validate.references", arguments{"subject": subject, "settings": settings})
}

// Check returns every fault of the request's subject. A related object that is left out is never
// an error.
func (p *Policy) Check(ctx context.Context, request CheckRequest) ([]Finding, error) {
	return call[[]Finding](ctx, p, "validate.check", arguments{"request": request})
}

// Severity is how much a finding matters.
type Severity string

const (
	// SeverityNote means that something could not be checked.
	SeverityNote Severity = "note"
	// SeverityWarning is a hazard under ordinary conditions.
	SeverityWarning Severity = "warning"
	// SeverityError means that the release will be rejected, stall or misroute.
	SeverityError Severity = "error"
)

// Rule describes one rule.
type Rule struct {
	// ID is "family/name". It never changes its meaning.
	ID string `json:"id"`
	// Severity is the highest that its findings have.
	Severity Severity `json:"severity"`
	// Summary says what it finds, in one line.
	Summary string `json:"summary"`
	// Explanation says why that matters, in Markdown.
	Explanation string `json:"explanation"`
}

// Target selects objects. An empty Namespace or Name matches every object.
type Target struct {
	// Group is empty for the core API group.
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// Reference asks for objects that a subject needs beside it. Supply those that you have.
type Reference struct {
	// Target is the objects wanted. When it has a name, the subject refers to that object.
	Target Target `json:"target"`
	// ReferringTo narrows Target to the objects that refer to this one.
	ReferringTo *Target `json:"referringTo"`
	// Follow also asks for what the objects found need in their turn.
	Follow bool `json:"follow"`
}

// CheckRequest holds the arguments of [Policy.Check].
type CheckRequest struct {
	// Subject is the object to judge.
	Subject JSON `json:"subject"`
	// Previous is the version of it that the cluster holds, if any.
	Previous JSON `json:"previous,omitempty"`
	// Related holds what [Policy.References] asked for and, with Previous, the subject's CRD.
	Related  []JSON   `json:"related"`
	Settings Settings `json:"settings"`
}

// Location is a field of one of a request's objects.
type Location struct {
	// Object is 0 for the subject, and n for Related[n-1].
	Object uint32 `json:"object"`
	// Path is a JSON Pointer. Its last part may be one that the object lacks.
	Path string `json:"path"`
	// Label is a few words to print beside the field, or empty.
	Label string `json:"label"`
}

// Edit is one step of a repair, with the meaning of a JSON Patch operation.
type Edit struct {
	// Object is numbered as in [Location].
	Object uint32 `json:"object"`
	// Operation is "add", "replace", "remove", or "rename", which changes the last key of Path.
	Operation string `json:"operation"`
	Path      string `json:"path"`
	// Value is the new value, or the new key as a JSON string. It is empty for "remove".
	Value JSON `json:"value"`
}

// Finding is one fault.
type Finding struct {
	// Rule is the id of the rule that found it.
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Message says what is wrong and what will happen.
	Message string `json:"message"`
	// Help says what to do about it.
	Help     string   `json:"help"`
	Location Location `json:"location"`
	// Related holds other places that explain it.
	Related []Location `json:"related"`
	// Fix is the repair, when there is exactly one safe answer.
	Fix []Edit `json:"fix"`
}

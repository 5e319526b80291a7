package rollguard

import "context"

// Review decides whether a write to a cluster may go ahead. An update is denied only for a fault
// that it adds.
func (p *Policy) Review(ctx context.Context, request ReviewRequest) (Admission, error) {
	return call[Admission](ctx, p, "admission.review", arguments{"request": request})
}

// Decide decides on objects that were checked together. A [Location]'s Object is an index of objects.
func (p *Policy) Decide(ctx context.Context, objects []ObjectID, findings []Finding, settings Settings) (Admission, error) {
	return call[Admission](ctx, p, "admission.decide", arguments{"objects": objects, "findings": findings, "settings": settings})
}

// ReviewRequest holds the arguments of [Policy.Review]. Its objects go by number: 0 is Object, 1 is
// OldObject, and n+2 is Others[n].
type ReviewRequest struct {
	// Operation is "CREATE", "UPDATE", "DELETE" or "CONNECT".
	Operation string `json:"operation"`
	// Subresource is such as "status", or empty for the object itself.
	Subresource string `json:"subresource"`
	// Object is the object to store.
	Object JSON `json:"object,omitzero"`
	// OldObject is the object that it replaces, if any.
	OldObject JSON `json:"oldObject,omitzero"`
	// Others holds the other objects that Scenes name.
	Others []JSON `json:"others"`
	// Scenes is empty to judge Object alone.
	Scenes []Scene `json:"scenes"`
	// Opinions is empty unless other policies are in use.
	Opinions []Opinion `json:"opinions"`
	// Settings takes "enforce" and "severity", beside those of [Policy.Check].
	Settings Settings `json:"settings"`
}

// Scene is an object that a write touches, with the objects that [Policy.References] asks for.
type Scene struct {
	// Subject is 0, or an object that uses the one that is written.
	Subject uint32 `json:"subject"`
	// Before is what it needs before the write. For subject 0, what the old object needs.
	Before []uint32 `json:"before"`
	// After is what it needs after the write.
	After []uint32 `json:"after"`
}

// Opinion is what other policies find in one subject, given certain objects.
type Opinion struct {
	Subject uint32 `json:"subject"`
	// Related is a [Scene]'s Before or After, or empty.
	Related  []uint32  `json:"related"`
	Findings []Finding `json:"findings"`
}

// Admission is the decision on a write. Its findings number objects as the arguments do.
type Admission struct {
	Allowed bool `json:"allowed"`
	// Denials holds the reasons to refuse, a printable line each.
	Denials []string `json:"denials"`
	// Warnings holds printable lines, cut to what an API server passes on.
	Warnings []string `json:"warnings"`
	// Denying holds the findings that deny the write.
	Denying []Finding `json:"denying"`
	// Others holds the rest, the most severe first.
	Others []Finding `json:"others"`
}

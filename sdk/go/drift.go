package rollguard

import "context"

// Diff predicts what a forced server-side apply would change.
func (p *Policy) Diff(ctx context.Context, request DiffRequest) (Comparison, error) {
	return call[Comparison](ctx, p, "drift.diff", arguments{"request": request})
}

// DiffRequest holds the arguments of [Policy.Diff].
type DiffRequest struct {
	// Desired is the manifest to apply.
	Desired JSON `json:"desired"`
	// Live is the object that the cluster holds, with its managedFields; nil if it holds none.
	Live JSON `json:"live,omitempty"`
	// Related holds the CRD of a kind that has no built-in schema.
	Related  []JSON   `json:"related"`
	Settings Settings `json:"settings"`
}

// Status is how the cluster stands to a manifest.
type Status string

const (
	// StatusInSync means that the apply would change nothing.
	StatusInSync Status = "in-sync"
	// StatusChanged means that the apply would change the object.
	StatusChanged Status = "changed"
	// StatusMissing means that the apply would create the object.
	StatusMissing Status = "missing"
)

// Comparison is what applying one manifest would do.
type Comparison struct {
	Object ObjectID `json:"object"`
	Status Status   `json:"status"`
	// Manager is the field manager that was taken to apply, if there is one.
	Manager string `json:"manager,omitempty"`
	// Changes, made in this order, turn the live object into the new one.
	Changes []Change    `json:"changes"`
	Ignored []NonChange `json:"ignored"`
	Caveats []Caveat    `json:"caveats"`
}

// Change is a field that the apply would add, remove or replace. A Secret's values read "***".
type Change struct {
	// Path is a JSON Pointer.
	Path string `json:"path"`
	// Field is the same for people, such as "spec.containers[name=app].image".
	Field string `json:"field"`
	// Live is the value now; nil if the field is added.
	Live JSON `json:"live,omitempty"`
	// Desired is the value afterwards; nil if the field is removed.
	Desired JSON `json:"desired,omitempty"`
	// TakenFrom names the other managers that own the field now and would lose it.
	TakenFrom []string `json:"takenFrom"`
}

// NonChange is a difference from the live object that the apply would not act on.
type NonChange struct {
	Path  string `json:"path"`
	Field string `json:"field"`
	// Reason says why, such as "owned by kube-controller-manager".
	Reason string `json:"reason"`
}

// Caveat is something that could not be known, and that the prediction may be wrong for.
type Caveat struct {
	// Code is a word such as "no-schema". It never changes its meaning.
	Code    string `json:"code"`
	Message string `json:"message"`
}

package rollguard

import "errors"

// A call that runs out of time or is cancelled returns its context's error. These are the others.
// Test for them with [errors.Is].
var (
	// ErrOutOfMemory means that the call needed more than [WithMemoryLimit] allows.
	ErrOutOfMemory = errors.New("the policy reached its memory limit")
	// ErrTrap means that the policy crashed, or that its answer was malformed.
	ErrTrap = errors.New("the policy failed")
	// ErrClosed means that the call came after [Policy.Close].
	ErrClosed = errors.New("the policy is closed")
)

// InvalidInputError says why a call could not use its arguments. Test for it with [errors.As].
type InvalidInputError struct {
	// Message is the cause, in words.
	Message string `json:"message"`
	// Object is the object at fault, when there is one.
	Object *ObjectID `json:"object"`
	// Path is a JSON Pointer to the field at fault; empty for the whole object.
	Path string `json:"path"`
}

func (e *InvalidInputError) Error() string { return e.Message }

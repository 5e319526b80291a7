package rollguard

import "context"

// Groups returns the groups of rules that report nothing until the setting "enable" names them.
func (p *Policy) Groups(ctx context.Context) ([]Group, error) {
	return call[[]Group](ctx, p, "catalog.groups", arguments{})
}

// Group is a set of opt-in rules that one name turns on.
type Group struct {
	// Name is such as "pedantic".
	Name string `json:"name"`
	// Summary says what its rules have in common.
	Summary string `json:"summary"`
	// Rules holds the ids of its rules.
	Rules []string `json:"rules"`
}

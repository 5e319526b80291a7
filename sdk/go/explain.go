package rollguard

import "context"

// ExplainReferences lists the objects that [Policy.Explain] reads beside subject.
func (p *Policy) ExplainReferences(ctx context.Context, subject JSON, settings Settings) ([]Reference, error) {
	args := arguments{"subject": subject, "settings": settings}
	return call[[]Reference](ctx, p, "progress.explain-references", args)
}

// Explain says why a release stands where it does. With an empty state it goes by the times in the objects.
func (p *Policy) Explain(
	ctx context.Context, state string, observation Observation, settings Settings,
) (Account, error) {
	return call[Account](ctx, p, "progress.explain", observed(state, observation, settings))
}

// Account is the result of [Policy.Explain].
type Account struct {
	Verdict Verdict `json:"verdict"`
	// Facts are in the order in which to read them.
	Facts []Fact `json:"facts"`
	// Rules holds the starts of the ids of the rules whose warnings could explain it.
	Rules []string `json:"rules"`
	// Next is what to run next: first what shows more, then what acts.
	Next []Command `json:"next"`
}

// Fact is one line of an [Account].
type Fact struct {
	// Topic is a word such as "step" or "analysis".
	Topic string `json:"topic"`
	// Text may quote the objects, so escape it for display.
	Text string `json:"text"`
}

// Command is something for a person to run.
type Command struct {
	Purpose string `json:"purpose"`
	// Words holds the program and its arguments, not quoted.
	Words []string `json:"words"`
}

// Package rollguard calls rollguard's policy, which knows what will go wrong in a Kubernetes canary
// or blue-green release before it does.
//
// All judgement is in policy.wasm, which the command "rollguard component" writes out. This package
// runs that file in a sandbox with wazero, and needs no cgo.
package rollguard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/tetratelabs/wazero"
)

// Policy is a loaded policy. It is safe for concurrent use.
//
// Each call runs in a sandbox that no other call is using. Sandboxes are kept for later calls,
// except one in which a call failed, so after any error the next call works.
type Policy struct {
	config  config
	runtime wazero.Runtime
	module  wazero.CompiledModule
	// A call takes a slot and puts it back. A slot is nil while it has no sandbox.
	slots  chan *sandbox
	closed chan struct{}
	close  sync.Once
}

type config struct {
	memoryBytes uint64
	timeout     time.Duration
	concurrency int
	isolated    bool
}

// Option changes how a [Policy] runs its calls.
type Option func(*config)

// WithMemoryLimit bounds the memory of each sandbox. The default is 512 MiB.
func WithMemoryLimit(bytes uint64) Option {
	return func(c *config) { c.memoryBytes = bytes }
}

// WithTimeout bounds each call, whatever the deadline of its context. The default is 10 seconds.
func WithTimeout(timeout time.Duration) Option {
	return func(c *config) { c.timeout = timeout }
}

// WithConcurrency sets how many calls run at once; others wait. The default is GOMAXPROCS.
func WithConcurrency(calls int) Option {
	return func(c *config) { c.concurrency = max(calls, 1) }
}

// WithIsolation gives every call a new sandbox, so that nothing of one tenant's objects is ever in
// the memory that serves another.
func WithIsolation() Option {
	return func(c *config) { c.isolated = true }
}

// New compiles the bytes of policy.wasm. That takes seconds, so make one Policy and share it.
func New(ctx context.Context, component []byte, options ...Option) (*Policy, error) {
	c := config{memoryBytes: 512 << 20, timeout: 10 * time.Second, concurrency: runtime.GOMAXPROCS(0)}
	for _, option := range options {
		option(&c)
	}
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCloseOnContextDone(true))
	module, err := compile(ctx, engine, component)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("rollguard: cannot load the policy: %w", err), engine.Close(ctx))
	}
	p := &Policy{
		config:  c,
		runtime: engine,
		module:  module,
		slots:   make(chan *sandbox, c.concurrency),
		closed:  make(chan struct{}),
	}
	for range c.concurrency {
		p.slots <- nil
	}
	return p, nil
}

// Close waits for the calls that are running, and frees the policy. Later calls return [ErrClosed].
func (p *Policy) Close() error {
	p.close.Do(func() {
		close(p.closed)
		for range cap(p.slots) {
			<-p.slots
		}
	})
	return p.runtime.Close(context.Background())
}

// arguments are the parameters of a WIT function, by name.
type arguments map[string]any

// call runs one function of the WIT through its json interface.
func call[T any](ctx context.Context, p *Policy, function string, args arguments) (T, error) {
	var answer T
	input, err := json.Marshal(args)
	if err == nil {
		err = p.run(ctx, function, input, &answer)
	}
	if err != nil {
		var none T
		return none, fmt.Errorf("rollguard: %s: %w", function, err)
	}
	return answer, nil
}

func (p *Policy) run(ctx context.Context, function string, input []byte, answer any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var box *sandbox
	select {
	case box = <-p.slots:
		defer func() { p.slots <- box }()
	case <-p.closed:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}

	ctx, cancel := context.WithTimeout(ctx, p.config.timeout)
	defer cancel()
	if box == nil {
		var err error
		if box, err = start(ctx, p.runtime, p.module, p.config.memoryBytes); err != nil {
			return err
		}
	}
	output, ok, err := box.call(ctx, function, input)
	// wazero closes a module whose context has ended, even just after it has answered.
	if err != nil || ctx.Err() != nil || p.config.isolated || box.isBloated() {
		box.discard()
		box = nil
	}
	if err != nil {
		return err
	}
	if ok {
		return json.Unmarshal(output, answer)
	}
	refusal := new(InvalidInputError)
	if err := json.Unmarshal(output, refusal); err != nil {
		return err
	}
	return refusal
}

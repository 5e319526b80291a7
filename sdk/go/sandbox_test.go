package rollguard

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"
)

// Bodies for the function "call", in WebAssembly's binary form.
const (
	endlessLoop  = "\x03\x40\x0c\x00\x0b\x00" // (loop (br 0)) unreachable
	crash        = "\x00"                     // unreachable
	wildAddress  = "\x41\x7f"                 // (i32.const -1)
	zeroedResult = "\x41\x80\x08"             // (i32.const 1024), which reads as the answer ""
)

// fake returns a component with the policy's exports, and the given body for "call".
func fake(body string) []byte {
	sized := func(content string) string {
		return string([]byte{byte(len(content)) | 0x80, byte(len(content) >> 7)}) + content
	}
	function := func(body string) string { return sized("\x00" + body + "\x0b") }
	types := "\x02" + "\x60\x04\x7f\x7f\x7f\x7f\x01\x7f" + "\x60\x01\x7f\x00"
	exports := "\x04" + sized(callExport) + "\x00\x00" + sized(allocateExport) + "\x00\x01" +
		sized(freeExport) + "\x00\x02" + sized(memoryExport) + "\x02\x00"
	code := "\x03" + function(body) + function("\x41\x00") + function("")
	module := "\x00asm\x01\x00\x00\x00" + "\x01" + sized(types) + "\x03" + sized("\x03\x00\x00\x01") +
		"\x05" + sized("\x01\x00\x01") + "\x07" + sized(exports) + "\x0a" + sized(code)
	return []byte(componentHeader + "\x01" + sized(module))
}

func load(t *testing.T, body string, options ...Option) *Policy {
	t.Helper()
	policy, err := New(t.Context(), fake(body), append(options, WithConcurrency(1))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := policy.Close(); err != nil {
			t.Error(err)
		}
	})
	return policy
}

func keepsSandbox(policy *Policy) bool {
	box := <-policy.slots
	policy.slots <- box
	return box != nil
}

func TestAFailedSandboxIsDiscarded(t *testing.T) {
	for name, c := range map[string]struct {
		policy *Policy
		want   error
	}{
		"endless loop":     {load(t, endlessLoop, WithTimeout(50*time.Millisecond)), context.DeadlineExceeded},
		"crash":            {load(t, crash), ErrTrap},
		"wild address":     {load(t, wildAddress), ErrTrap},
		"no room to start": {load(t, crash, WithMemoryLimit(1)), ErrOutOfMemory},
	} {
		if _, err := c.policy.Rules(t.Context()); !errors.Is(err, c.want) || keepsSandbox(c.policy) {
			t.Errorf("%s: got %v, want %v and no sandbox", name, err, c.want)
		}
	}
}

func TestADeadlineInterruptsARunningCall(t *testing.T) {
	policy := load(t, endlessLoop, WithTimeout(time.Hour))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := policy.Rules(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestIsolationKeepsNoSandbox(t *testing.T) {
	var kept []bool
	for _, policy := range []*Policy{load(t, zeroedResult), load(t, zeroedResult, WithIsolation())} {
		// The answer is no JSON, but the call itself succeeds.
		_, _ = policy.Rules(t.Context())
		kept = append(kept, keepsSandbox(policy))
	}
	if !slices.Equal(kept, []bool{true, false}) {
		t.Errorf("kept %v", kept)
	}
}

func TestACallAfterCloseFails(t *testing.T) {
	policy := load(t, crash)
	if err := policy.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := policy.Rules(t.Context()); !errors.Is(err, ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestCloseWaitsForCallsThatOverlapIt(t *testing.T) {
	policy := load(t, endlessLoop, WithTimeout(5*time.Millisecond))
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			_, err := policy.Rules(t.Context())
			if !errors.Is(err, context.DeadlineExceeded) && !errors.Is(err, ErrClosed) {
				t.Errorf("got %v", err)
			}
			if err := policy.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

package rollguard_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"rollguard"
)

const memoryLimit = 16 << 20

var component = must(os.ReadFile("../../host/component/policy.wasm"))

// Compiling is slow, so the tests share one policy. Two slots make calls both overlap and queue.
var shared = sync.OnceValue(func() *rollguard.Policy {
	return must(rollguard.New(context.Background(), component,
		rollguard.WithMemoryLimit(memoryLimit), rollguard.WithConcurrency(2), rollguard.WithTimeout(time.Minute)))
})

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// release returns a Rollout at its step of 20%, with its ReplicaSets and HTTPRoute.
func release() (rollout rollguard.JSON, related []rollguard.JSON) {
	var list struct{ Items []json.RawMessage }
	must(0, json.Unmarshal(must(os.ReadFile("../testdata/release.json")), &list))
	for _, item := range list.Items[1:] {
		related = append(related, rollguard.JSON(item))
	}
	return rollguard.JSON(list.Items[0]), related
}

// numbers returns a request for an object that takes about 30 bytes of memory for each of count.
func numbers(count int) rollguard.CheckRequest {
	subject := `{"apiVersion": "v1", "kind": "Thing", "values": [` + strings.Repeat("0,", count) + `0]}`
	return rollguard.CheckRequest{Subject: rollguard.JSON(subject)}
}

func expectWorking(t *testing.T, policy *rollguard.Policy) {
	t.Helper()
	// One call for each slot.
	for range 2 {
		if findings, err := policy.Check(t.Context(), numbers(1)); err != nil || len(findings) > 0 {
			t.Fatalf("a sound object gave %v, %v", findings, err)
		}
	}
}

func TestCheckFindsAFault(t *testing.T) {
	rollout, related := release()
	faulty := bytes.Replace(rollout, []byte(`"canaryService": "checkout-canary"`), []byte(`"canaryService": "other"`), 1)
	findings := must(shared().Check(t.Context(), rollguard.CheckRequest{Subject: faulty, Related: related}))
	if !slices.ContainsFunc(findings, func(f rollguard.Finding) bool {
		return f.Severity == rollguard.SeverityError && f.Rule == "gateway/backend-not-in-route"
	}) {
		t.Errorf("got %+v", findings)
	}
}

func TestProgressCarriesItsState(t *testing.T) {
	deployment := rollguard.JSON(`{"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": {"name": "web", "annotations": {"deployment.kubernetes.io/revision": "2"}},
		"spec": {"replicas": 2, "progressDeadlineSeconds": 60}, "status": {"replicas": 2, "updatedReplicas": 2}}`)
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.FixedZone("east", 3600))
	first := must(shared().Progress(t.Context(), "", rollguard.Observation{Time: start, Workload: deployment}, nil))
	later := rollguard.Observation{Time: start.Add(time.Hour), Workload: deployment}
	verdict := must(shared().Progress(t.Context(), first.State, later, nil)).Verdict
	if verdict.Phase != rollguard.PhaseStalled || !verdict.Since.Equal(start.Add(time.Minute)) {
		t.Errorf("got %+v", verdict)
	}
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	rollout, related := release()
	var group sync.WaitGroup
	for weight := range 40 {
		group.Go(func() {
			settings := rollguard.Settings{"canary-weight": strconv.Itoa(weight)}
			decision, err := shared().Weights(t.Context(), rollout, related, settings)
			if err != nil || decision.Split.Canary != uint32(weight) {
				t.Errorf("weight %d gave %+v, %v", weight, decision, err)
			}
		})
	}
	group.Wait()
}

func TestBadInputIsAnInvalidInputError(t *testing.T) {
	for _, subject := range []string{"", "{", "[]", "\xff"} {
		_, err := shared().Check(t.Context(), rollguard.CheckRequest{Subject: rollguard.JSON(subject)})
		if refusal := new(rollguard.InvalidInputError); !errors.As(err, &refusal) {
			t.Errorf("%q gave %v", subject, err)
		}
	}
}

func TestMemoryIsLimited(t *testing.T) {
	if _, err := shared().Check(t.Context(), numbers(memoryLimit/16)); !errors.Is(err, rollguard.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
	expectWorking(t, shared())
}

func TestCallsLeakNoMemory(t *testing.T) {
	// Each call passes 1 MiB in, and gets 1 MiB out.
	name := strings.Repeat("a", 1<<20)
	request := rollguard.DiffRequest{Desired: rollguard.JSON(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "` + name + `"}}`)}
	for range 2 * memoryLimit >> 20 {
		if _, err := shared().Diff(t.Context(), request); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnEndedContextFailsTheCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 10 {
		if _, err := shared().Rules(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	expectWorking(t, shared())
}

func TestAFileThatIsNotThePolicyIsRefused(t *testing.T) {
	for cause, file := range map[string][]byte{
		"not a WebAssembly component": []byte("\x00asm\x01\x00\x00\x00"),
		"cut short":                   component[:len(component)/2],
		"does not export":             component[:8],
	} {
		if _, err := rollguard.New(t.Context(), file); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("expected %q, got %v", cause, err)
		}
	}
}

func BenchmarkWeights(b *testing.B) {
	policy := shared()
	rollout, related := release()
	for b.Loop() {
		must(policy.Weights(b.Context(), rollout, related, nil))
	}
}

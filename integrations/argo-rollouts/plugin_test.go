// These tests start the plugin as the controller does, and need an API server: see scripts/test-plugin.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	metricrpc "github.com/argoproj/argo-rollouts/metricproviders/plugin/rpc"
	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/v1alpha1"
	routerrpc "github.com/argoproj/argo-rollouts/rollout/trafficrouting/plugin/rpc"
	"github.com/argoproj/argo-rollouts/utils/plugin/types"
	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	patches "k8s.io/apimachinery/pkg/types"
)

const namespace = "default"

// start runs the built plugin. It is a second process, so only the RPC is between the two.
func start(t testing.TB, cookie, name string, environment ...string) any {
	path := os.Getenv("ROLLGUARD_ARGO_PLUGIN")
	if path == "" {
		t.Skip("run scripts/test-plugin")
	}
	command := exec.Command(path)
	command.Env = append(os.Environ(), environment...)
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig: handshake(cookie), Plugins: plugins[cookie], Cmd: command, SkipHostEnv: true, Logger: hclog.NewNullLogger(),
	})
	t.Cleanup(client.Kill)
	connection, err := client.Client()
	must(t, err)
	dispensed, err := connection.Dispense(name)
	must(t, err)
	succeeds(t, dispensed.(interface{ InitPlugin() types.RpcError }).InitPlugin())
	return dispensed
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func succeeds(t testing.TB, err types.RpcError) {
	t.Helper()
	if err.HasError() {
		t.Error(err)
	}
}

var api = sync.OnceValue(func() *cluster {
	c, err := connect()
	if err != nil {
		panic(err)
	}
	return c
})

func create(t testing.TB, kind, name, spec string) *unstructured.Unstructured {
	t.Helper()
	object := new(unstructured.Unstructured)
	text := fmt.Sprintf(`{"apiVersion": %q, "kind": %q, "metadata": {"name": %q}, "spec": %s}`, resources[kind].GroupVersion(), kind, name, spec)
	must(t, object.UnmarshalJSON([]byte(text)))
	created, err := api().in(kind, namespace).Create(t.Context(), object, metav1.CreateOptions{})
	must(t, err)
	return created
}

func merge(t testing.TB, kind, name, patch string, subresource ...string) {
	t.Helper()
	_, err := api().in(kind, namespace).Patch(t.Context(), name, patches.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	must(t, err)
}

func spec(t testing.TB, kind, name string) string {
	t.Helper()
	object, err := api().in(kind, namespace).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	text, err := json.Marshal(object.Object["spec"])
	must(t, err)
	return string(text)
}

func eventuallyHas(t testing.TB, kind, name, part string) {
	t.Helper()
	for range 600 {
		if strings.Contains(spec(t, kind, name), part) {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Fatalf("%s lacks %s", spec(t, kind, name), part)
}

func pods(name string) string {
	return fmt.Sprintf(`"selector": {"matchLabels": {"app": %[1]q}}, "template": {"metadata": {"labels": {"app": %[1]q}},
		"spec": {"containers": [{"name": "web", "image": "web:2"}]}}`, name)
}

func newRollout(t testing.TB, name, settings, steps string) *v1alpha1.Rollout {
	t.Helper()
	text, err := create(t, "Rollout", name, fmt.Sprintf(`{%[2]s, "progressDeadlineSeconds": 1, "strategy": {"canary": {
		"stableService": "%[1]s-stable", "canaryService": "%[1]s-canary", "steps": [%[4]s],
		"trafficRouting": {"managedRoutes": [{"name": "testers"}, {"name": "shadow"}], "plugins": {"rollguard/istio": %[3]s}}}}}`,
		name, pods(name), settings, steps)).MarshalJSON()
	must(t, err)
	rollout := new(v1alpha1.Rollout)
	must(t, json.Unmarshal(text, rollout))
	return rollout
}

func split(name string, canary int) string {
	return fmt.Sprintf(`[{"destination":{"host":"%[1]s-stable"},"weight":%[2]d},{"destination":{"host":"%[1]s-canary"},"weight":%[3]d}]`,
		name, 100-canary, canary)
}

func TestRouter(t *testing.T) {
	router := start(t, "trafficrouter", "RpcTrafficRouterPlugin").(routerrpc.TrafficRouterPlugin)
	const tcp = `"tcp":[{"match":[{"port":9000}],"route":[{"destination":{"host":"ledger"}}]}]`
	setUp := func(t *testing.T, name, steps string) *v1alpha1.Rollout {
		create(t, "VirtualService", name, `{"hosts": ["web"], "http": [{"route": `+split(name, 0)+`}], `+tcp+`}`)
		return newRollout(t, name, `{"virtualService": {"name": "`+name+`"}}`, steps)
	}

	t.Run("weights stay in range and an unrelated route stays as it is", func(t *testing.T) {
		rollout := setUp(t, "range", "")
		for asked, written := range map[int32]int{30: 30, 125: 100, -25: 0} {
			succeeds(t, router.SetWeight(rollout, asked, nil))
			if got := spec(t, "VirtualService", "range"); !strings.Contains(got, split("range", written)) || !strings.Contains(got, tcp) {
				t.Errorf("for %d: %s", asked, got)
			}
			for weight, want := range map[int32]types.RpcVerified{asked: types.Verified, 7: types.NotVerified} {
				if verified, err := router.VerifyWeight(rollout, weight, nil); verified != want || err.HasError() {
					t.Errorf("%d after %d is %v: %v", weight, asked, verified, err)
				}
			}
		}
	})

	t.Run("what a sync overwrites is restored", func(t *testing.T) {
		const subsets = `{"host": "web", "subsets": [{"name": "old"}, {"name": "new"}, {"name": "other"}]}`
		routes := `{"http": [{"route": [{"destination": {"host": "web", "subset": "old"}}, {"destination": {"host": "web", "subset": "new"}}]}]}`
		create(t, "VirtualService", "synced", routes)
		create(t, "DestinationRule", "synced", subsets)
		rollout := newRollout(t, "synced", `{"virtualService": {"name": "synced"},
			"destinationRule": {"name": "synced", "stableSubsetName": "old", "canarySubsetName": "new"}}`, "")
		succeeds(t, router.UpdateHash(rollout, "b", "a", nil))
		succeeds(t, router.SetWeight(rollout, 40, nil))
		merge(t, "VirtualService", "synced", `{"spec": `+routes+`}`)
		merge(t, "DestinationRule", "synced", `{"spec": `+subsets+`}`)
		eventuallyHas(t, "VirtualService", "synced", `"subset":"new"},"weight":40`)
		eventuallyHas(t, "DestinationRule", "synced", `{"labels":{"rollouts-pod-template-hash":"b"},"name":"new"},{"name":"other"}`)
	})

	t.Run("Rollouts share a VirtualService", func(t *testing.T) {
		var routes []string
		var rollouts []*v1alpha1.Rollout
		for number := range 6 {
			name := fmt.Sprint("sharer", number)
			routes = append(routes, fmt.Sprintf(`{"name": %q, "route": %s}`, name, split(name, 0)))
			rollouts = append(rollouts, newRollout(t, name, `{"virtualService": {"name": "shared", "routes": ["`+name+`"]}}`, ""))
		}
		create(t, "VirtualService", "shared", `{"http": [`+strings.Join(routes, ",")+`]}`)
		var writers sync.WaitGroup
		for number, rollout := range rollouts {
			writers.Go(func() { succeeds(t, router.SetWeight(rollout, int32(number+1), nil)) })
		}
		writers.Wait()
		for number, rollout := range rollouts {
			eventuallyHas(t, "VirtualService", "shared", split(rollout.Name, number+1))
		}
	})

	t.Run("added routes come and go, and a mirror of 0% stays one", func(t *testing.T) {
		rollout := setUp(t, "mirrored", `{"setMirrorRoute": {"name": "shadow", "percentage": 0, "match": [{"method": {"exact": "GET"}}]}}`)
		before := spec(t, "VirtualService", "mirrored")
		succeeds(t, router.SetMirrorRoute(rollout, rollout.Spec.Strategy.Canary.Steps[0].SetMirrorRoute))
		header := v1alpha1.HeaderRoutingMatch{HeaderName: "x-tester", HeaderValue: &v1alpha1.StringMatch{Exact: "yes"}}
		succeeds(t, router.SetHeaderRoute(rollout, &v1alpha1.SetHeaderRoute{Name: "testers", Match: []v1alpha1.HeaderRoutingMatch{header}}))
		eventuallyHas(t, "VirtualService", "mirrored", `"http":[{"match":[{"headers":{"x-tester":{"exact":"yes"}}}],"name":"testers"`)
		eventuallyHas(t, "VirtualService", "mirrored", `"mirror":{"host":"mirrored-canary"},"mirrorPercentage":{"value":0}`)
		succeeds(t, router.RemoveManagedRoutes(rollout))
		if after := spec(t, "VirtualService", "mirrored"); after != before {
			t.Errorf("%s became %s", before, after)
		}
	})

	t.Run("a call that fails costs only that call", func(t *testing.T) {
		lost := newRollout(t, "lost", `{"virtualService": {"name": "nowhere"}}`, "")
		if err := router.SetWeight(lost, 10, nil); !strings.Contains(err.Error(), "`nowhere` was not found") {
			t.Errorf("got %q", err)
		}
		if err := router.SetWeight(new(v1alpha1.Rollout), 10, nil); !err.HasError() {
			t.Error("an empty Rollout was taken")
		}
		succeeds(t, router.SetWeight(setUp(t, "next", ""), 10, nil))
	})
}

func TestMetric(t *testing.T) {
	measure := func(provider any, run *v1alpha1.AnalysisRun) v1alpha1.Measurement {
		measured := provider.(metricrpc.MetricProviderPlugin).Run(run, v1alpha1.Metric{Name: "progress"})
		run.Status.MetricResults = []v1alpha1.MetricResult{{Name: "progress", Measurements: []v1alpha1.Measurement{measured}}}
		return measured
	}
	provider := start(t, "metricprovider", "RpcMetricProviderPlugin")
	rollout := newRollout(t, "stuck", `{}`, `{"setWeight": 50}`)
	merge(t, "Rollout", "stuck", `{"status": {"observedGeneration": "1", "selector": "app=stuck", "stableRS": "old", "currentPodHash": "new",
		"currentStepIndex": 0, "replicas": 2, "updatedReplicas": 1, "availableReplicas": 1, "readyReplicas": 1}}`, "status")
	run := &v1alpha1.AnalysisRun{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Labels: map[string]string{v1alpha1.DefaultRolloutUniqueLabelKey: "new"},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(rollout, v1alpha1.SchemeGroupVersion.WithKind("Rollout"))},
	}}
	first := measure(provider, run)
	if first.Phase != v1alpha1.AnalysisPhaseSuccessful || first.Metadata[stateKey] == "" {
		t.Fatalf("at first: %+v", first)
	}

	// A second process stands for a restart, and its account may read nothing.
	kubeconfig, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	must(t, err)
	stranger := t.TempDir() + "/kubeconfig"
	must(t, os.WriteFile(stranger, []byte(strings.Replace(string(kubeconfig), "token: ", "token: x", 1)), 0o600))
	blind := measure(start(t, "metricprovider", "RpcMetricProviderPlugin", "KUBECONFIG="+stranger), run)
	if blind.Phase != v1alpha1.AnalysisPhaseSuccessful || !strings.HasPrefix(blind.Message, "not measured") || blind.Metadata[stateKey] != first.Metadata[stateKey] {
		t.Errorf("with no API server: %+v", blind)
	}

	time.Sleep(2 * time.Second)
	if late := measure(provider, run); late.Phase != v1alpha1.AnalysisPhaseFailed || !strings.Contains(late.Message, "no progress") {
		t.Errorf("past the deadline: %+v", late)
	}
	run.Labels[v1alpha1.DefaultRolloutUniqueLabelKey] = "earlier"
	if other := measure(provider, run); other.Phase != v1alpha1.AnalysisPhaseSuccessful {
		t.Errorf("for another revision: %+v", other)
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		start(b, "trafficrouter", "RpcTrafficRouterPlugin")
	}
}

// Most calls find the weights right, and so read without writing.
func BenchmarkSetWeight(b *testing.B) {
	router := start(b, "trafficrouter", "RpcTrafficRouterPlugin").(routerrpc.TrafficRouterPlugin)
	create(b, "VirtualService", "timed", `{"http": [{"route": `+split("timed", 0)+`}]}`)
	rollout := newRollout(b, "timed", `{"virtualService": {"name": "timed"}}`, "")
	for b.Loop() {
		succeeds(b, router.SetWeight(rollout, 30, nil))
	}
}

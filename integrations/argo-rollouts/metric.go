package main

import (
	"context"
	"errors"

	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/v1alpha1"
	"github.com/argoproj/argo-rollouts/utils/plugin/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"rollguard"
)

const (
	metricName = "rollguard/progress"
	// The policy's state rides in each measurement, and so outlives the controller.
	stateKey = "state"
)

var errNoRollout = errors.New("this metric works only in the background analysis of a Rollout")

// metric fails when a release has stalled through the fault of its new version.
type metric struct{}

func (*metric) InitPlugin() types.RpcError { return initialise() }

func (*metric) Type() string { return metricName }

func (*metric) Run(run *v1alpha1.AnalysisRun, definition v1alpha1.Metric) v1alpha1.Measurement {
	started := metav1.Now()
	answer := rollguard.Measurement{State: lastState(run, definition.Name)}
	err := guarded(func(ctx context.Context, t tools) error {
		measured, err := t.measure(ctx, run, answer.State)
		if err == nil {
			answer = measured
		}
		return err
	})
	finished := metav1.Now()
	measurement := v1alpha1.Measurement{
		Phase: v1alpha1.AnalysisPhaseSuccessful, Message: answer.Message, StartedAt: &started, FinishedAt: &finished,
		Metadata: map[string]string{stateKey: answer.State},
	}
	switch {
	case errors.Is(err, errNoRollout):
		measurement.Phase, measurement.Message = v1alpha1.AnalysisPhaseError, err.Error()
	case err != nil:
		// A few errors in a row would abort a healthy release.
		measurement.Message = "not measured: " + err.Error()
	case answer.Failed:
		measurement.Phase = v1alpha1.AnalysisPhaseFailed
	}
	return measurement
}

func (t tools) measure(ctx context.Context, run *v1alpha1.AnalysisRun, state string) (none rollguard.Measurement, _ error) {
	owner := metav1.GetControllerOf(run)
	if owner == nil || owner.Kind != "Rollout" {
		return none, errNoRollout
	}
	rollout, err := t.cluster.rollout(ctx, run.Namespace, owner.Name)
	if err != nil {
		return none, err
	}
	workload, err := textOf(rollout)
	if err != nil {
		return none, err
	}
	wanted, err := t.policy.ProgressReferences(ctx, workload, nil)
	if err != nil {
		return none, err
	}
	for _, kind := range []string{"ReplicaSet", "Pod"} {
		wanted = append(wanted, rollguard.Reference{Target: rollguard.Target{Kind: kind, Namespace: run.Namespace}})
	}
	selector, _, _ := unstructured.NestedString(rollout.Object, "status", "selector")
	related, err := t.cluster.fetch(ctx, wanted, selector)
	if err != nil {
		return none, err
	}
	observation := rollguard.Observation{Time: t.cluster.now(), Workload: workload, Related: related}
	return t.policy.Measure(ctx, state, observation, run.Labels[v1alpha1.DefaultRolloutUniqueLabelKey])
}

func lastState(run *v1alpha1.AnalysisRun, name string) string {
	for _, result := range run.Status.MetricResults {
		if count := len(result.Measurements); result.Name == name && count > 0 {
			return result.Measurements[count-1].Metadata[stateKey]
		}
	}
	return ""
}

// A measurement is finished when Run returns, so there is nothing to resume, end or collect.

func (*metric) Resume(_ *v1alpha1.AnalysisRun, _ v1alpha1.Metric, last v1alpha1.Measurement) v1alpha1.Measurement {
	return last
}

func (*metric) Terminate(_ *v1alpha1.AnalysisRun, _ v1alpha1.Metric, last v1alpha1.Measurement) v1alpha1.Measurement {
	return last
}

func (*metric) GarbageCollect(*v1alpha1.AnalysisRun, v1alpha1.Metric, int) types.RpcError {
	return types.RpcError{}
}

func (*metric) GetMetadata(v1alpha1.Metric) map[string]string { return nil }

package main

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/v1alpha1"
	"github.com/argoproj/argo-rollouts/utils/plugin/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"rollguard"
)

const routerName = "rollguard/istio"

// Many Rollouts may share one VirtualService.
var onConflict = wait.Backoff{Steps: 12, Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1}

// router turns each call of the controller into an order for the policy.
type router struct {
	keeper keeper
}

func (*router) InitPlugin() types.RpcError { return initialise() }

func (*router) Type() string { return routerName }

func (r *router) UpdateHash(
	rollout *v1alpha1.Rollout, canary, stable string, _ []v1alpha1.WeightDestination,
) types.RpcError {
	return r.give(rollout, rollguard.Order{Verb: rollguard.VerbUpdateHash, CanaryHash: canary, StableHash: stable})
}

func (r *router) SetWeight(rollout *v1alpha1.Rollout, weight int32, others []v1alpha1.WeightDestination) types.RpcError {
	return r.give(rollout, weightOrder(weight, others))
}

func (*router) VerifyWeight(
	rollout *v1alpha1.Rollout, weight int32, others []v1alpha1.WeightDestination,
) (types.RpcVerified, types.RpcError) {
	verified := types.NotVerified
	err := guarded(func(ctx context.Context, t tools) error {
		changes, _, err := t.changes(ctx, rollout, weightOrder(weight, others))
		if err == nil && len(changes.Patches) == 0 {
			verified = types.Verified
		}
		return err
	})
	return verified, rpcError(err)
}

func (r *router) SetHeaderRoute(rollout *v1alpha1.Rollout, step *v1alpha1.SetHeaderRoute) types.RpcError {
	return r.giveStep(rollout, rollguard.VerbSetHeaderRoute, step)
}

func (r *router) SetMirrorRoute(rollout *v1alpha1.Rollout, step *v1alpha1.SetMirrorRoute) types.RpcError {
	if step.Percentage == nil {
		// The RPC drops a pointer to zero, so `percentage: 0` would mirror everything.
		if err := guarded(func(ctx context.Context, t tools) error { return t.recoverPercentage(ctx, rollout, step) }); err != nil {
			return rpcError(err)
		}
	}
	return r.giveStep(rollout, rollguard.VerbSetMirrorRoute, step)
}

func (r *router) RemoveManagedRoutes(rollout *v1alpha1.Rollout) types.RpcError {
	return r.give(rollout, rollguard.Order{Verb: rollguard.VerbRemoveManagedRoutes})
}

func weightOrder(weight int32, others []v1alpha1.WeightDestination) rollguard.Order {
	order := rollguard.Order{Verb: rollguard.VerbSetWeight, Weight: weight}
	for _, other := range others {
		order.Additional = append(order.Additional, rollguard.Destination{Service: other.ServiceName, Weight: other.Weight})
	}
	return order
}

func (r *router) giveStep(rollout *v1alpha1.Rollout, verb rollguard.Verb, step any) types.RpcError {
	text, err := json.Marshal(step)
	if err != nil {
		return rpcError(err)
	}
	return r.give(rollout, rollguard.Order{Verb: verb, Step: text})
}

func (r *router) give(rollout *v1alpha1.Rollout, order rollguard.Order) types.RpcError {
	return rpcError(guarded(func(ctx context.Context, t tools) error {
		kept := r.keeper.lock(rollout)
		defer kept.Unlock()
		read, err := t.carryOut(ctx, rollout, order)
		if err == nil {
			r.keeper.remember(t.cluster, kept, rollout, order, read)
		}
		return err
	}))
}

// carryOut returns what it read.
func (t tools) carryOut(
	ctx context.Context, rollout *v1alpha1.Rollout, order rollguard.Order,
) (read []rollguard.Reference, err error) {
	// A patch that no longer fits its object is refused before its resourceVersion is compared.
	hasMoved := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsInvalid(err) }
	err = retry.OnError(onConflict, hasMoved, func() (err error) {
		var changes rollguard.Changes
		if changes, read, err = t.changes(ctx, rollout, order); err != nil {
			return err
		}
		if changes.Wait != "" {
			return errors.New(changes.Wait)
		}
		return t.cluster.patch(ctx, changes.Patches)
	})
	return read, err
}

// changes judges the controller's own copy of the Rollout. A newer one may have swapped ping and pong.
func (t tools) changes(
	ctx context.Context, rollout *v1alpha1.Rollout, order rollguard.Order,
) (changes rollguard.Changes, read []rollguard.Reference, err error) {
	rollout.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("Rollout"))
	rollout.ManagedFields = nil
	text, err := json.Marshal(rollout)
	if err != nil {
		return changes, nil, err
	}
	if read, err = t.policy.OrderReferences(ctx, text, order, nil); err != nil {
		return changes, nil, err
	}
	related, err := t.cluster.fetch(ctx, read, rollout.Status.Selector)
	if err != nil {
		return changes, nil, err
	}
	changes, err = t.policy.CarryOut(ctx, text, related, order, nil)
	return changes, read, err
}

func (t tools) recoverPercentage(ctx context.Context, rollout *v1alpha1.Rollout, step *v1alpha1.SetMirrorRoute) error {
	live, err := t.cluster.rollout(ctx, rollout.Namespace, rollout.Name)
	if err != nil {
		return err
	}
	steps, _, err := unstructured.NestedSlice(live.Object, "spec", "strategy", "canary", "steps")
	index := 0
	if current := rollout.Status.CurrentStepIndex; current != nil {
		index = int(*current)
	}
	if index < len(steps) {
		fields, _ := steps[index].(map[string]any)
		if percentage, found, _ := unstructured.NestedInt64(fields, "setMirrorRoute", "percentage"); found && percentage == 0 {
			step.Percentage = new(int32)
		}
	}
	return err
}

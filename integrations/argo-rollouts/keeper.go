package main

import (
	"context"
	"log"
	"reflect"
	"sync"

	"github.com/argoproj/argo-rollouts/pkg/apis/rollouts/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"rollguard"
)

const (
	restorers = 4
	// After this many failures, a restore is left to the Rollout's next reconcile.
	mostRestores = 10
)

// keeper gives a Rollout's last orders again when something else changes its routes.
// The controller watches VirtualServices only for its own Istio router.
type keeper struct {
	mutex    sync.Mutex
	rollouts map[cache.ObjectName]*kept
	// The Rollouts that use each routing object.
	users map[rollguard.Target]map[*kept]bool
	// By kind and namespace.
	watched map[rollguard.Target]bool
	queue   workqueue.TypedRateLimitingInterface[*kept]
}

// kept is what one Rollout's routes should be. Whoever writes them holds its lock.
type kept struct {
	sync.Mutex
	// The copy of the last SetWeight; nil before one.
	rollout *v1alpha1.Rollout
	order   rollguard.Order
	// Whether the order has hashes.
	hasHashes bool
}

func (k *keeper) lock(rollout *v1alpha1.Rollout) *kept {
	k.mutex.Lock()
	if k.rollouts == nil {
		k.start()
	}
	name := cache.MetaObjectToName(rollout)
	if k.rollouts[name] == nil {
		k.rollouts[name] = new(kept)
	}
	entry := k.rollouts[name]
	k.mutex.Unlock()
	entry.Lock()
	return entry
}

func (k *keeper) start() {
	k.rollouts, k.watched = map[cache.ObjectName]*kept{}, map[rollguard.Target]bool{}
	k.users = map[rollguard.Target]map[*kept]bool{}
	k.queue = workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[*kept]())
	for range restorers {
		go k.work()
	}
}

// remember notes an order that was carried out, and watches the objects that it read.
func (k *keeper) remember(
	c *cluster, entry *kept, rollout *v1alpha1.Rollout, order rollguard.Order, read []rollguard.Reference,
) {
	switch order.Verb {
	case rollguard.VerbSetWeight:
		entry.rollout, entry.order.Weight, entry.order.Additional = rollout, order.Weight, order.Additional
	case rollguard.VerbUpdateHash:
		entry.order.CanaryHash, entry.order.StableHash, entry.hasHashes = order.CanaryHash, order.StableHash, true
	default:
		return
	}
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, reference := range read {
		if target := reference.Target; target.Name != "" {
			if k.users[target] == nil {
				k.users[target] = map[*kept]bool{}
			}
			k.users[target][entry] = true
			k.watch(c, target)
		}
	}
}

// watch follows one namespace at a time, since the controller's role may be bound in only that.
func (k *keeper) watch(c *cluster, scope rollguard.Target) {
	scope.Name = ""
	if k.watched[scope] {
		return
	}
	k.watched[scope] = true
	changed := func(object any) {
		name, err := cache.DeletionHandlingObjectToName(object)
		if err != nil {
			return
		}
		target := scope
		target.Name = name.Name
		k.mutex.Lock()
		defer k.mutex.Unlock()
		for entry := range k.users[target] {
			k.queue.Add(entry)
		}
	}
	informer := metadatainformer.NewFilteredMetadataInformer(c.metadata, resources[scope.Kind], scope.Namespace, 0, nil, nil).Informer()
	handler := cache.ResourceEventHandlerFuncs{AddFunc: changed, DeleteFunc: changed, UpdateFunc: func(_, object any) { changed(object) }}
	if _, err := informer.AddEventHandler(handler); err != nil {
		log.Printf("cannot watch %s in %s: %v", scope.Kind, scope.Namespace, err)
	}
	go informer.Run(nil)
}

func (k *keeper) work() {
	for {
		entry, _ := k.queue.Get()
		err := guarded(func(ctx context.Context, t tools) error { return restore(ctx, t, entry) })
		if err != nil && k.queue.NumRequeues(entry) < mostRestores {
			k.queue.AddRateLimited(entry)
		} else {
			k.queue.Forget(entry)
			if err != nil {
				log.Printf("cannot restore a Rollout's routes: %v", err)
			}
		}
		k.queue.Done(entry)
	}
}

func restore(ctx context.Context, t tools, entry *kept) error {
	entry.Lock()
	defer entry.Unlock()
	if entry.rollout == nil {
		return nil
	}
	live, err := t.cluster.rollout(ctx, entry.rollout.Namespace, entry.rollout.Name)
	if apierrors.IsNotFound(err) || err == nil && !hasSameRouting(live, entry.rollout) {
		entry.rollout = nil
		return nil
	} else if err != nil {
		return err
	}
	order := entry.order
	if order.Verb = rollguard.VerbSetWeight; entry.hasHashes {
		order.Verb = rollguard.VerbRestore
	}
	_, err = t.carryOut(ctx, entry.rollout, order)
	return err
}

// hasSameRouting says whether the orders for an earlier copy of a Rollout still hold.
func hasSameRouting(live *unstructured.Unstructured, earlier *v1alpha1.Rollout) bool {
	now, _, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", "strategy", "canary", "trafficRouting", "plugins", routerName)
	var then any
	err := utiljson.Unmarshal(earlier.Spec.Strategy.Canary.TrafficRouting.Plugins[routerName], &then)
	return err == nil && live.GetUID() == earlier.UID && reflect.DeepEqual(now, then)
}

package main

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"rollguard"
)

// Users' ignoreDifferences name this manager for the fields that a Rollout writes.
const fieldManager = "rollouts-controller"

// The kinds that the policy asks for. The controller's role may read them all, in these versions.
var resources = map[string]schema.GroupVersionResource{
	"Deployment":      {Group: "apps", Version: "v1", Resource: "deployments"},
	"DestinationRule": {Group: "networking.istio.io", Version: "v1alpha3", Resource: "destinationrules"},
	"Pod":             {Version: "v1", Resource: "pods"},
	"PodTemplate":     {Version: "v1", Resource: "podtemplates"},
	"ReplicaSet":      {Group: "apps", Version: "v1", Resource: "replicasets"},
	"Rollout":         {Group: "argoproj.io", Version: "v1alpha1", Resource: "rollouts"},
	"VirtualService":  {Group: "networking.istio.io", Version: "v1alpha3", Resource: "virtualservices"},
}

// cluster is the API server, through the controller's own account.
type cluster struct {
	objects  dynamic.Interface
	metadata metadata.Interface
	// The Date of the latest answer, since this machine's clock may be wrong.
	date atomic.Int64
}

func connect() (*cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	c := new(cluster)
	// The controller's workers bound the number of requests.
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return dated{next, &c.date} })
	if c.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	c.metadata, err = metadata.NewForConfig(config)
	return c, err
}

type dated struct {
	next http.RoundTripper
	date *atomic.Int64
}

func (d dated) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(request)
	if err == nil {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			d.date.Store(date.Unix())
		}
	}
	return response, err
}

func (c *cluster) now() time.Time {
	if date := c.date.Load(); date != 0 {
		return time.Unix(date, 0).UTC()
	}
	return time.Now().UTC()
}

func (c *cluster) in(kind, namespace string) dynamic.ResourceInterface {
	return c.objects.Resource(resources[kind]).Namespace(namespace)
}

func (c *cluster) rollout(ctx context.Context, namespace, name string) (*unstructured.Unstructured, error) {
	return c.in("Rollout", namespace).Get(ctx, name, metav1.GetOptions{})
}

// fetch leaves out what is not there. A target with no name is listed by the label selector.
func (c *cluster) fetch(ctx context.Context, wanted []rollguard.Reference, selector string) ([]rollguard.JSON, error) {
	var found []unstructured.Unstructured
	for _, reference := range wanted {
		target := reference.Target
		client := c.in(target.Kind, target.Namespace)
		if target.Name == "" {
			list, err := client.List(ctx, metav1.ListOptions{LabelSelector: selector})
			if err != nil {
				return nil, err
			}
			found = append(found, list.Items...)
		} else if object, err := client.Get(ctx, target.Name, metav1.GetOptions{}); err == nil {
			found = append(found, *object)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	texts := make([]rollguard.JSON, len(found))
	for i := range found {
		var err error
		if texts[i], err = textOf(&found[i]); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func textOf(object *unstructured.Unstructured) (rollguard.JSON, error) {
	object.SetManagedFields(nil)
	return object.MarshalJSON()
}

func (c *cluster) patch(ctx context.Context, patches []rollguard.Patch) error {
	for _, patch := range patches {
		id, options := patch.Object, metav1.PatchOptions{FieldManager: fieldManager}
		if _, err := c.in(id.Kind, id.Namespace).Patch(ctx, id.Name, types.JSONPatchType, patch.Operations, options); err != nil {
			return fmt.Errorf("%s %s: %w", id.Kind, id.Name, err)
		}
	}
	return nil
}

// Command rollguard-argo-plugin is a traffic router and a metric provider for Argo Rollouts.
//
// The controller starts it once for each. It fetches objects, asks the policy, and writes the answer.
package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	metricrpc "github.com/argoproj/argo-rollouts/metricproviders/plugin/rpc"
	routerrpc "github.com/argoproj/argo-rollouts/rollout/trafficrouting/plugin/rpc"
	"github.com/argoproj/argo-rollouts/utils/plugin/types"
	"github.com/hashicorp/go-plugin"

	"rollguard"
	"rollguard/component"
)

const (
	cookieKey = "ARGO_ROLLOUTS_RPC_PLUGIN"

	// The controller gives a call no deadline, and one that hangs holds one of its workers.
	callTimeout = 15 * time.Second
)

// The plugins by the cookie that asks for them.
var plugins = map[string]plugin.PluginSet{
	"trafficrouter":  {"RpcTrafficRouterPlugin": &routerrpc.RpcTrafficRouterPlugin{Impl: &router{}}},
	"metricprovider": {"RpcMetricProviderPlugin": &metricrpc.RpcMetricProviderPlugin{Impl: &metric{}}},
}

func main() {
	cookie := os.Getenv(cookieKey)
	if plugins[cookie] == nil {
		fmt.Fprintln(os.Stderr, "Argo Rollouts runs this program. List it in argo-rollouts-config, as the "+
			"traffic router rollguard/istio or the metric provider rollguard/progress.")
		os.Exit(2)
	}
	plugin.Serve(&plugin.ServeConfig{HandshakeConfig: handshake(cookie), Plugins: plugins[cookie]})
}

func handshake(cookie string) plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: cookieKey, MagicCookieValue: cookie}
}

type tools struct {
	policy  *rollguard.Policy
	cluster *cluster
}

// load takes seconds, so it runs after the handshake.
var load = sync.OnceValues(func() (tools, error) {
	policy, err := rollguard.New(context.Background(), component.Bytes)
	if err != nil {
		return tools{}, err
	}
	cluster, err := connect()
	return tools{policy, cluster}, err
})

// guarded runs one call within its deadline. A panic costs that call, and not the process.
func guarded(work func(context.Context, tools) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the plugin crashed: %v", cause)
		}
	}()
	loaded, err := load()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	return work(ctx, loaded)
}

func initialise() types.RpcError {
	_, err := load()
	return rpcError(err)
}

func rpcError(err error) types.RpcError {
	if err == nil {
		return types.RpcError{}
	}
	return types.RpcError{ErrorString: err.Error()}
}

package rollguard_test

import (
	"context"
	"fmt"
	"log"

	"rollguard"
)

func Example() {
	ctx := context.Background()
	// component holds the bytes of policy.wasm. A program would take them in with go:embed.
	policy, err := rollguard.New(ctx, component)
	if err != nil {
		log.Fatal(err)
	}
	defer policy.Close()

	rollout, related := release()
	decision, err := policy.Weights(ctx, rollout, related, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("canary", decision.Split.Canary, "stable", decision.Split.Stable)

	routing, err := policy.Patches(ctx, rollout, related, decision.Split, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, patch := range routing.Patches {
		fmt.Println("patch", patch.Object.Kind, patch.Object.Name)
	}
	// Output:
	// canary 20 stable 80
	// patch HTTPRoute checkout
}

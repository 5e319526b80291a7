// Package component embeds the built policy, for the Go programs of this repository.
package component

import _ "embed"

// Bytes is policy.wasm.
//
//go:embed policy.wasm
var Bytes []byte

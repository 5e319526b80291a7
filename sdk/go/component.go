package rollguard

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tetratelabs/wazero"
)

const (
	componentHeader   = "\x00asm\x0d\x00\x01\x00"
	coreModuleSection = 1
)

// compile takes the core module out of a component, since wazero runs only core modules.
func compile(ctx context.Context, engine wazero.Runtime, component []byte) (wazero.CompiledModule, error) {
	core, err := coreModule(component)
	if err != nil {
		return nil, err
	}
	module, err := engine.CompileModule(ctx, core)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{callExport, freeExport, allocateExport} {
		if module.ExportedFunctions()[name] == nil {
			return nil, fmt.Errorf("it does not export %s", name)
		}
	}
	if module.ExportedMemories()[memoryExport] == nil {
		return nil, errors.New("it does not export its memory")
	}
	return module, nil
}

// coreModule walks the component's sections, each of which is an id, a length and that many bytes.
func coreModule(component []byte) ([]byte, error) {
	rest, ok := bytes.CutPrefix(component, []byte(componentHeader))
	if !ok {
		return nil, errors.New("it is not a WebAssembly component")
	}
	for len(rest) > 0 {
		length, width := binary.Uvarint(rest[1:])
		if width <= 0 || length > uint64(len(rest)-1-width) {
			return nil, errors.New("it is cut short")
		}
		id, body := rest[0], rest[1+width:]
		if id == coreModuleSection && bytes.Contains(body[:length], []byte(callExport)) {
			return body[:length], nil
		}
		rest = body[length:]
	}
	return nil, fmt.Errorf("it does not export %s", callExport)
}

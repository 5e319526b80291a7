package rollguard

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// The names that the component model's canonical ABI gives to the parts of the json interface.
const (
	callExport     = "rollguard:policy/json@0.1.0#call"
	freeExport     = "cabi_post_" + callExport
	allocateExport = "cabi_realloc"
	memoryExport   = "memory"
)

const (
	pageBytes = 64 << 10
	// WebAssembly memory never shrinks, so a sandbox that has grown past this is not kept.
	keptBytes = 32 << 20
)

var errOutOfBounds = errors.New("it gave an address outside its memory")

// sandbox is one instance of the policy. It serves one call at a time.
type sandbox struct {
	module                 api.Module
	memory                 *memory
	invoke, free, allocate api.Function
}

func start(ctx context.Context, engine wazero.Runtime, code wazero.CompiledModule, limit uint64) (*sandbox, error) {
	limit = min(limit, math.MaxInt)
	if uint64(code.ExportedMemories()[memoryExport].Min())*pageBytes > limit {
		return nil, ErrOutOfMemory
	}
	mem := &memory{limit: limit}
	allocator := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return mem })
	anonymous := wazero.NewModuleConfig().WithName("")
	module, err := engine.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocator), code, anonymous)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTrap, err)
	}
	return &sandbox{
		module:   module,
		memory:   mem,
		invoke:   module.ExportedFunction(callExport),
		free:     module.ExportedFunction(freeExport),
		allocate: module.ExportedFunction(allocateExport),
	}, nil
}

// call returns the JSON of the answer if ok, and otherwise of the refusal. After an error the
// sandbox must be discarded.
func (s *sandbox) call(ctx context.Context, function string, input []byte) (output []byte, ok bool, err error) {
	output, ok, err = s.exchange(ctx, []byte(function), input)
	switch {
	case err == nil:
		return output, ok, nil
	case s.memory.exhausted:
		return nil, false, ErrOutOfMemory
	case ctx.Err() != nil:
		return nil, false, ctx.Err()
	default:
		return nil, false, fmt.Errorf("%w: %w", ErrTrap, err)
	}
}

// exchange follows the canonical ABI for func(string, string) -> result<string, string>.
func (s *sandbox) exchange(ctx context.Context, texts ...[]byte) (output []byte, ok bool, err error) {
	var parameters []uint64
	for _, text := range texts {
		address, err := s.write(ctx, text)
		if err != nil {
			return nil, false, err
		}
		parameters = append(parameters, uint64(address), uint64(len(text)))
	}
	result, err := callForAddress(ctx, s.invoke, parameters...)
	if err != nil {
		return nil, false, err
	}
	// A result is three words: its case, then the address and the length of its string.
	words, inBounds := s.module.Memory().Read(result, 12)
	if !inBounds {
		return nil, false, errOutOfBounds
	}
	word := binary.LittleEndian.Uint32
	text, inBounds := s.module.Memory().Read(word(words[4:]), word(words[8:]))
	if !inBounds {
		return nil, false, errOutOfBounds
	}
	output, ok = bytes.Clone(text), words[0] == 0
	_, err = s.free.Call(ctx, uint64(result))
	return output, ok, err
}

// write copies text into memory that the policy allocates, and later frees.
func (s *sandbox) write(ctx context.Context, text []byte) (uint32, error) {
	const alignment = 1
	address, err := callForAddress(ctx, s.allocate, 0, 0, alignment, uint64(len(text)))
	if err == nil && !s.module.Memory().Write(address, text) {
		err = errOutOfBounds
	}
	return address, err
}

func callForAddress(ctx context.Context, function api.Function, parameters ...uint64) (uint32, error) {
	results, err := function.Call(ctx, parameters...)
	if err != nil {
		return 0, err
	}
	if len(results) != 1 {
		return 0, errors.New("it gave no address")
	}
	return api.DecodeU32(results[0]), nil
}

func (s *sandbox) isBloated() bool { return s.module.Memory().Size() > keptBytes }

func (s *sandbox) discard() {
	// Closing fails only over files, and the module has none.
	_ = s.module.Close(context.Background())
}

// memory is a sandbox's linear memory. Unlike wazero's own limit, it remembers that it refused to
// grow, which tells running out of memory from a crash.
type memory struct {
	buffer    []byte
	limit     uint64
	exhausted bool
}

func (m *memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		m.exhausted = true
		return nil
	}
	m.buffer = slices.Grow(m.buffer, int(size)-len(m.buffer))[:size]
	return m.buffer
}

// Free leaves the buffer to the garbage collector.
func (m *memory) Free() {}

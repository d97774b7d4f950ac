package gram

import (
	"sync"

	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/engine/simd"
)

// A Host computes kernel values on this machine's processor.
type Host struct {
	ISA simd.ISA
	// Pool supplies the threads. Nil means the calling goroutine alone.
	Pool *par.Pool
}

// NewHost returns the host with the current instruction set, and so many threads or else every core.
func NewHost(threads int) (Host, error) {
	isa, err := simd.Current()
	if err != nil {
		return Host{}, err
	}
	return Host{ISA: isa, Pool: par.New(threads)}, nil
}

// Operator returns the kernel matrix of a map and some atoms.
func (h Host) Operator(m Map, atoms Points) Operator {
	o := &hostOperator{isa: h.ISA, mapping: m, atoms: atoms}
	o.geometry = h.measure(m.base(), atoms.X)
	o.sweep = newSweep(h.pool(), o.geometry.doubleFor(m), atoms)
	o.rough = sync.OnceValue(o.newRoughSweep)
	o.panels = sync.OnceValue(func() []panel[float64] { return o.arithmetic.packAll(o.pool, atoms) })
	return o
}

func (o *hostOperator) newRoughSweep() *sweep[float32] {
	if !o.mapping.isKernel() {
		return nil
	}
	single := o.geometry.single()
	if single == nil {
		return nil
	}
	return newSweep(o.pool, single, o.atoms)
}

func (h Host) pool() *par.Pool {
	if h.Pool == nil {
		return par.New(1)
	}
	return h.Pool
}

// A hostOperator lays its atoms out on first use: as queries to stream past panels
// of points, or as panels for a few points at a time.
type hostOperator struct {
	isa     simd.ISA
	mapping Map
	atoms   Points

	geometry *geometry
	*sweep[float64]
	rough  func() *sweep[float32] // nil where float32 does not suit the map
	panels func() []panel[float64]

	bands par.FreeList[rowBand]
}

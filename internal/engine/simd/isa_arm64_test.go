//go:build !purego

package simd

import (
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// The tables start from the twin, which would pass every other test in NEON's name.
func TestNEONIsTheDefaultAndIsAssembly(t *testing.T) {
	isa := Available()[0]
	if isa.Name != "neon" {
		t.Fatalf("the fastest instruction set is %s", isa.Name)
	}
	checkAssembly(t, isa.Single)
	checkAssembly(t, isa.Double)
}

func checkAssembly[T Float](t *testing.T, o *Ops[T]) {
	t.Helper()
	routines := []any{
		o.Exp2, o.Exp2m1, o.Polynomial, o.Saturate, o.Sqrt, o.Clamp, o.MultiplyDifference,
		o.Accumulate, o.Shift, o.Gains, o.Find,
	}
	for m := range Paired { // which NEON lacks, as it would gain nothing
		routines = append(routines, o.grouped[m], o.single[m])
	}
	if roundoff[T]() == roundoff[float32]() {
		routines = append(routines, o.powers, o.dots.grouped[Dot], o.dots.single[Dot])
	}
	for _, f := range routines {
		if name := runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name(); !strings.Contains(name, "NEON") {
			t.Errorf("neon runs %s", name)
		}
	}
}

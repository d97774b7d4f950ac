package simd

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

// Variable names the environment variable that forces an instruction set.
const Variable = "KERNWRIGHT_ISA"

// An ISA is one instruction set's routines.
type ISA struct {
	Name   string
	Single *Ops[float32]
	Double *Ops[float64]
}

// Vector reports whether the routines are assembly.
func (i ISA) Vector() bool { return i.Name != twinName }

const twinName = "go"

// Available lists what this build can run on this processor, fastest first.
func Available() []ISA {
	return append(assembly(), ISA{twinName, twin[float32](), twin[float64]()})
}

// Current returns the instruction set that [Variable] names, or else the fastest.
var Current = sync.OnceValues(func() (ISA, error) { return choose(os.Getenv(Variable), Available()) })

func choose(name string, available []ISA) (ISA, error) {
	names := make([]string, len(available))
	for i, isa := range available {
		if name == "" || strings.EqualFold(name, isa.Name) {
			return isa, nil
		}
		names[i] = isa.Name
	}
	return ISA{}, fmt.Errorf("%s=%s: this build and processor offer only %s", Variable, name, strings.Join(names, ", "))
}

// OpsOf returns an instruction set's routines at the precision T.
func OpsOf[T Float](isa ISA) *Ops[T] {
	if single, ok := any(isa.Single).(*Ops[T]); ok {
		return single
	}
	return any(isa.Double).(*Ops[T])
}

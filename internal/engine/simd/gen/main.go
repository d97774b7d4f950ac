// Command gen writes the assembly of package simd. Each routine is described
// once and emitted for every pair of instruction set and precision.
package main

import (
	"flag"
	"log"

	. "github.com/mmcloughlin/avo/build"
)

// strip must equal simd.Strip: every vector's length is a multiple of it.
const strip = 32

var targets = []target{
	{name: "AVX2", vector: 32, element: 4, group: 6},
	{name: "AVX2", vector: 32, element: 8, group: 6},
	{name: "AVX512", vector: 64, element: 4, group: 12},
	{name: "AVX512", vector: 64, element: 8, group: 12},
}

var table = flag.String("table", "table_amd64.go", "file for the Go tables of routines")

func main() {
	ConstraintExpr("!purego")
	for _, t := range targets {
		for _, m := range pick(t, append(metrics, paired), metrics) {
			t.pairwise(m, "Group", t.group, 2)
			t.pairwise(m, "Row", 1, t.unroll())
		}
		for _, m := range pick(t, []metric{dot, paired}, nil) {
			t.dots(m, "Group", dotGroup)
			t.dots(m, "Row", 1)
		}
		if t.single() {
			t.powers()
		}
		t.exp2("exp2", false)
		t.exp2("exp2m1", true)
		t.polynomial()
		t.saturate()
		t.sqrt()
		t.clamp()
		t.multiplyDifference()
		t.stream()
		t.accumulate()
		t.shift()
		t.gains()
		t.find()
	}
	fence()
	Generate()
	if err := writeTable(*table, targets); err != nil {
		log.Fatal(err)
	}
}

package simd

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Short of registers, avo hands out the upper sixteen, which only AVX-512 has.
// No other test would notice on a processor that has them.
func TestAVX2UsesOnlyItsOwnRegisters(t *testing.T) {
	text, err := os.ReadFile("simd_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	foreign, checked := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b`), 0
	for routine := range strings.SplitSeq(string(text), "TEXT ·") {
		if name, _, _ := strings.Cut(routine, "("); strings.Contains(name, "AVX2") {
			checked++
			if register := foreign.FindString(routine); register != "" {
				t.Errorf("%s uses %s", name, register)
			}
		}
	}
	if checked == 0 {
		t.Error("found no AVX2 routine")
	}
}

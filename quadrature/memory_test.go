package quadrature_test

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
)

func TestAFitIsRefusedBeforeItPassesTheMemory(t *testing.T) {
	const memory = 40 << 20
	rng := testkit.Rand(1)
	d := sectors(rng, 3000, 1)
	full := trained(t, sectors(rng, 1500, 1), svm.Settings{Nu: 0.9})
	grow := func(s quadrature.Settings) error {
		_, _, err := quadrature.Grow(t.Context(), d, s)
		return err
	}
	for name, run := range map[string]func(quadrature.Settings) error{
		"forward": grow,
		"ukq": func(s quadrature.Settings) error {
			s.Method = quadrature.UKQ
			return grow(s)
		},
		"compress": func(s quadrature.Settings) error {
			_, _, err := quadrature.Compress(t.Context(), full, d, s)
			return err
		},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := run(quadrature.Settings{Atoms: 1000, Memory: memory})
		runtime.ReadMemStats(&after)
		e, typed := errors.AsType[*diag.Error](err)
		if !typed || !slices.Contains(e.Settings(), diag.Choice{Setting: diag.Memory}) {
			t.Errorf("%s: got the error %v", name, err)
		}
		if taken := after.TotalAlloc - before.TotalAlloc; taken > memory {
			t.Errorf("%s: refused after taking %d bytes", name, taken)
		}
	}
}

func TestMemoryDoesNotChangeAGrownModel(t *testing.T) {
	d := sectors(testkit.Rand(1), 200, 1)
	tight, _ := grown(t, d, quadrature.Settings{Atoms: 3, Memory: 32 << 20})
	ample, _ := grown(t, d, quadrature.Settings{Atoms: 3})
	if !slices.Equal(fileOf(tight), fileOf(ample)) {
		t.Error("the models differ")
	}
}

package model_test

import (
	"runtime"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

func TestOnlyLargeWorkStartsThreads(t *testing.T) {
	rng := testkit.Rand(1)
	m := testkit.Must(model.New(randomParts(testkit.Matrix(rng, 5000, 16, 1), "gaussian,rate=0.1", 1)))
	for _, c := range []struct {
		rows     int
		threaded bool
	}{{rows: 16}, {rows: 1000, threaded: true}} {
		before := runtime.NumGoroutine()
		most := 0
		count := func(float64) { most = max(most, runtime.NumGoroutine()) }
		options := model.PredictOptions{Threads: 4, Progress: count}
		_, _, err := m.Predict(t.Context(), data.FromMatrix(testkit.Matrix(rng, c.rows, 16, 1)), options)
		if err != nil || most > before != c.threaded {
			t.Errorf("%d rows: %d goroutines after %d, and the error %v", c.rows, most, before, err)
		}
	}
}

package progress_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/kernwright/kernwright/internal/progress"
)

func TestPartsAddUpAndNeverFall(t *testing.T) {
	var reports []float64
	m := progress.New(func(done float64) { reports = append(reports, done) })
	first := m.Part(0.5)
	second := m.PartOfRest(0.5)
	first.Set(0.5)
	first.Set(0.25)
	first.Set(math.NaN())
	second.Part(0.5).Set(1)
	first.Add(7)
	m.Set(1)
	if want := []float64{0.25, 0.25, 0.25, 0.375, 0.625, 1}; !slices.Equal(reports, want) {
		t.Errorf("got %v, want %v", reports, want)
	}
}

func TestPartsMayRunSideBySide(t *testing.T) {
	var reports []float64 // the race detector sees calls that overlap
	m := progress.New(func(done float64) { reports = append(reports, done) })
	var workers sync.WaitGroup
	for range 8 {
		part := m.Part(1.0 / 8)
		workers.Go(func() {
			for range 16 {
				part.Add(1.0 / 16)
			}
		})
	}
	workers.Wait()
	if !slices.IsSorted(reports) || reports[len(reports)-1] != 1 {
		t.Errorf("got %v", reports)
	}
}

func TestNobodyListens(t *testing.T) {
	m := progress.New(nil).Part(0.5).PartOfRest(0.5)
	m.Add(0.5)
	m.Set(1)
	if m.Func() != nil {
		t.Error("a nil meter has a function")
	}
}

package par

import (
	"sync/atomic"
	"testing"
	"time"
)

// Loops come at once, about when the helpers give up, and well after.
func TestLoopsAfterAnyPause(t *testing.T) {
	p := New(3)
	for round := range 60 {
		var sum atomic.Int64
		if err := p.For(t.Context(), 10, func(i int) { sum.Add(int64(i)) }); err != nil || sum.Load() != 45 {
			t.Fatalf("round %d: error %v, sum %d", round, err, sum.Load())
		}
		time.Sleep(patience * time.Duration(round%6) / 3)
	}
	for deadline := time.Now().Add(10 * time.Second); p.crew.lingering.Load() != 0; time.Sleep(patience) {
		if time.Now().After(deadline) {
			t.Fatal("a helper never leaves")
		}
	}
}

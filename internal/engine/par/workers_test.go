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
		err := p.For(t.Context(), 10, func(i int) { sum.Add(int64(i)) })
		if err != nil || sum.Load() != 45 {
			t.Fatalf("round %d: error %v, sum %d", round, err, sum.Load())
		}
		time.Sleep(spinTime * time.Duration(round%6) / 3)
	}
	deadline := time.Now().Add(10 * time.Second)
	for p.workers.spinning.Load() != 0 {
		if time.Now().After(deadline) {
			t.Fatal("a helper never leaves")
		}
		time.Sleep(spinTime)
	}
}

func TestAOneOffPoolDoesNotSpin(t *testing.T) {
	p := NewOneOff(3)
	var sum atomic.Int64
	p.Each(10, func(i int) { sum.Add(int64(i)) })
	polled := p.workers.spinUntil(func() bool { return true })
	if polled || sum.Load() != 45 {
		t.Errorf("polled: %v; the sum is %d", polled, sum.Load())
	}
}

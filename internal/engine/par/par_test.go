package par

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsVisitEachIndexOnce(t *testing.T) {
	p := New(4)
	var visits [7][50]atomic.Int32
	err := p.For(t.Context(), len(visits), func(i int) {
		if err := p.For(t.Context(), len(visits[i]), func(j int) { visits[i][j].Add(1) }); err != nil {
			t.Error(err)
		}
	})
	if err != nil || p.idle.Load() != 3 {
		t.Fatalf("error %v, %d idle threads", err, p.idle.Load())
	}
	for i := range visits {
		for j := range visits[i] {
			if n := visits[i][j].Load(); n != 1 {
				t.Errorf("(%d, %d) was visited %d times", i, j, n)
			}
		}
	}
}

func TestEveryThreadIsUsed(t *testing.T) {
	var barrier sync.WaitGroup
	barrier.Add(5)
	err := New(5).For(t.Context(), 5, func(int) {
		barrier.Done()
		barrier.Wait() // for ever, unless all five calls overlap
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestCancellingStopsTheLoop(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	err := New(1).For(ctx, 100, func(int) {
		calls++
		if calls == 3 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || calls != 3 {
		t.Errorf("error %v after %d calls", err, calls)
	}
}

package smo

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/kernwright/kernwright/internal/testkit"
)

// storedDirect is a stored matrix that passes for a [Direct] one.
type storedDirect struct {
	*stored[float32]
	overlaps int
}

func (m *storedDirect) MultiplyAt(ctx context.Context, dst []float64, rows, columns []int, weights []float64) error {
	aside := stored[float32]{k: m.k, restriction: rows}
	return aside.Multiply(ctx, dst, columns, weights)
}

// Together takes its functions in either order, as neither may depend on the other.
func (m *storedDirect) Together(product, other func()) {
	m.overlaps++
	if m.overlaps%2 == 0 {
		product, other = other, product
	}
	product()
	other()
}

// largeKernel returns k as a direct matrix that counts as large.
func largeKernel(t *testing.T, k [][]float64) (Kernel, *storedDirect) {
	t.Helper()
	usual := largeRows
	largeRows = len(k)
	t.Cleanup(func() { largeRows = usual })
	kernel, single := storedKernel(k)
	direct := &storedDirect{stored: single}
	kernel.Single = direct
	return kernel, direct
}

func TestOverlappedRoundsConverge(t *testing.T) {
	for seed, epsilon := range []float64{-1, 0, 0.05} {
		p, k := random(uint64(seed), 1100, 0.5, epsilon)
		for i := 0; i < len(k); i += 10 {
			p.Lower[i], p.Upper[i] = 0, 0 // a held row, which has the offsets of a locked one
		}
		kernel, direct := largeKernel(t, k)
		s := Solve(t.Context(), p, kernel)
		mustConverge(t, p, k, s)
		for i, product := range s.Product {
			var want float64
			for j, b := range s.B {
				want += k[i][j] * b
			}
			testkit.Near(t, "product", product, want, 1e-5)
		}
		if direct.restricted < 4 || epsilon >= 0 && direct.overlaps == 0 {
			t.Errorf("epsilon %v: %d overlaps and %d restrictions", epsilon, direct.overlaps, direct.restricted)
		}
	}
}

func TestOverlappedSidesKeepTheirSums(t *testing.T) {
	const n, split = 1100, 550
	p, k := random(4, n, 0.03, 0)
	p.Split = split
	plainKernel, _ := storedKernel(k)
	plain := Solve(t.Context(), p, plainKernel)
	kernel, direct := largeKernel(t, k)
	s := Solve(t.Context(), p, kernel)
	var sum float64
	for _, b := range s.B[:split] {
		sum += b
	}
	testkit.Near(t, "first side's sum", sum, 0, 1e-9)
	testkit.Near(t, "objective", s.Objective, plain.Objective, 1e-4)
	if s.Status != Converged || direct.overlaps == 0 {
		t.Errorf("status %v after %d overlaps", s.Status, direct.overlaps)
	}
}

func TestStoppingAnOverlapLeavesATrueReport(t *testing.T) {
	p, k := random(5, 1100, 0.5, 0)
	for _, products := range []int{20, 21, 22, 23, 34} {
		ctx, cancel := context.WithCancel(t.Context())
		kernel, direct := largeKernel(t, k)
		direct.onMultiply = func() {
			products--
			if products == 0 {
				cancel()
			}
		}
		s := Solve(ctx, p, kernel)
		cancel()
		audit(t, p, k, s, 1e-4)
		if s.Status != Stopped || direct.overlaps == 0 {
			t.Errorf("status %v after %d overlaps", s.Status, direct.overlaps)
		}
	}
}

func TestTiersAreCheckedBeforeADeadline(t *testing.T) {
	rows := make([]int, 1000)
	d := descent[float32]{
		tiers:  []tier{{rows: rows, outer: rows, patience: 1000}},
		began:  time.Now().Add(-time.Hour),
		moves:  500,
		values: 500 * 1000, // so that the tier's check takes another hour
	}
	g := gap{{top: 1}, {top: math.Inf(-1)}}
	for left, want := range map[time.Duration]bool{time.Hour: true, 2 * time.Hour: false} {
		ctx, cancel := context.WithTimeout(t.Context(), left)
		if got := d.widenIsDue(ctx, g); got != want {
			t.Errorf("with %v left, the check is due: %v", left, got)
		}
		cancel()
	}
}

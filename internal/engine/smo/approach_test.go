package smo

import (
	"context"
	"slices"
	"testing"
)

func TestGoesOnFromAnApproach(t *testing.T) {
	p, k := random(3, 300, 1, -1)
	kernel, _ := storedKernel(k)
	plain := Solve(t.Context(), p, kernel)
	const approachSteps = 7
	for _, patience := range []int{0, 5, 2 * plain.Steps} {
		ran := false
		kernel.Approach = &Approach{Patience: patience, Run: func(context.Context, *Problem) ([]float64, int) {
			ran = true
			b := slices.Clone(plain.B)
			b[slices.Index(b, slices.Max(b))] *= 0.99 // which puts the sum off
			return b, approachSteps
		}}
		s := Solve(t.Context(), p, kernel)
		mustConverge(t, p, k, s)
		if ran != (patience < plain.Steps) || ran && s.Steps < patience+approachSteps {
			t.Errorf("at a patience of %d, the approach ran: %v; and there were %d steps", patience, ran, s.Steps)
		}
	}
}

func TestTimeEndsInAnApproach(t *testing.T) {
	p, k := random(3, 300, 1, -1)
	kernel, _ := storedKernel(k)
	ctx, cancel := context.WithCancel(t.Context())
	kernel.Approach = &Approach{Patience: 5, Run: func(context.Context, *Problem) ([]float64, int) {
		cancel()
		return nil, 0
	}}
	s := Solve(ctx, p, kernel)
	audit(t, p, k, s, 1e-4)
	if s.Status != Stopped || s.Steps != 5 {
		t.Errorf("status %v after %d steps", s.Status, s.Steps)
	}
}

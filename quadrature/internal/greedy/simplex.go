package greedy

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/quadrature/internal/cplx"
)

// A simplex minimises z'Qz/2 - b'z over shares z >= 0 that sum to 1, as vertices
// are added, by Wolfe's method ("Finding the nearest point in a polytope", 1976).
type simplex struct {
	q      [][]float64 // the lower triangle
	b      []float64
	shares []float64

	// shift is added to every entry of Q. That changes nothing on the simplex, and
	// makes Q definite on vertices that are affinely independent.
	shift  float64
	active []int
	factor cplx.Cholesky // of the first few active vertices
}

const (
	// leastSlope is the share of Q's scale below which a slope is only rounding.
	leastSlope = 1e-15
	// leastVertexPivot is the share of a diagonal entry that tells a vertex from the others' plane.
	leastVertexPivot = 1e-14
)

// newSimplex has one vertex, at the origin. The scale is that of Q's entries.
func newSimplex(scale float64) *simplex {
	return &simplex{q: [][]float64{{0}}, b: []float64{0}, shares: []float64{1}, shift: scale, active: []int{0}}
}

// add appends a vertex, given its row of Q up to the diagonal.
func (s *simplex) add(row []float64, b float64) {
	s.q = append(s.q, row)
	s.b = append(s.b, b)
	s.shares = append(s.shares, 0)
}

func (s *simplex) at(i, j int) float64 { return s.q[max(i, j)][min(i, j)] }

func (s *simplex) minimise() {
	// In exact arithmetic no active set comes twice, so this limit only guards against rounding.
	const roundsPerVertex = 4
	for range roundsPerVertex * len(s.b) {
		entering := s.steepest()
		if entering < 0 {
			return
		}
		s.active = append(s.active, entering)
		for blocked := true; blocked; {
			blocked = s.descend()
		}
		if s.shares[entering] == 0 {
			return // its slope was only rounding
		}
	}
}

// steepest returns the idle vertex towards which the objective falls fastest, or -1.
func (s *simplex) steepest() int {
	gradient := make([]float64, len(s.b))
	var level float64
	for i, b := range s.b {
		gradient[i] = -b
		for _, j := range s.active {
			gradient[i] += s.at(i, j) * s.shares[j]
		}
		level += s.shares[i] * gradient[i]
	}
	best, lowest := -1, level-leastSlope*s.shift
	for i, g := range gradient {
		if g < lowest && s.shares[i] == 0 {
			best, lowest = i, g
		}
	}
	return best
}

// descend moves towards the minimum on the active vertices' plane. It reports
// whether a share fell to 0 on the way, in which case that vertex is no longer active.
func (s *simplex) descend() (blocked bool) {
	goal := s.planeMinimum()
	step := 1.0
	leaving := -1
	for at, i := range s.active {
		z := s.shares[i]
		if goal[at] <= 0 && z <= step*(z-goal[at]) {
			step = z / max(z-goal[at], math.SmallestNonzeroFloat64)
			leaving = at
		}
	}
	for at, i := range s.active {
		s.shares[i] = max(s.shares[i]+step*(goal[at]-s.shares[i]), 0)
	}
	if leaving < 0 {
		return false
	}
	s.shares[s.active[leaving]] = 0
	s.active = slices.Delete(s.active, leaving, leaving+1)
	s.factor = s.factor[:min(leaving, len(s.factor))]
	return true
}

// planeMinimum returns the best shares of the active vertices that sum to 1, of either sign.
func (s *simplex) planeMinimum() []float64 {
	goal := make([]float64, len(s.active))
	for len(s.factor) < len(s.active) {
		factored := s.factorNext()
		if !factored {
			return goal
		}
	}
	// One complex solve does for two real ones: Q x = b, and Q y = 1.
	// The goal is x plus the multiple of y that makes the sum 1.
	sides := make([]complex128, len(s.active))
	for at, i := range s.active {
		sides[at] = complex(s.b[i], 1)
	}
	solved := s.factor.Solve(sides)
	var sum complex128
	for _, z := range solved {
		sum += z
	}
	for at, z := range solved {
		goal[at] = real(z) + (1-real(sum))/imag(sum)*imag(z)
	}
	return goal
}

// factorNext extends the factor by the next active vertex. One that rounding makes
// dependent gets the least ridge that sets it apart. That fails only if Q is not finite.
func (s *simplex) factorNext() bool {
	at := len(s.factor)
	row := make([]complex128, at+1)
	for k := range row {
		row[k] = complex(s.at(s.active[at], s.active[k])+s.shift, 0)
	}
	factored := s.factor.Append(row, leastVertexPivot)
	ridge := leastVertexPivot * real(row[at])
	for !factored && ridge < math.Inf(1) {
		row[at] += complex(ridge, 0)
		factored = s.factor.Append(row, leastVertexPivot)
		ridge = max(4*ridge, math.SmallestNonzeroFloat64)
	}
	return factored
}

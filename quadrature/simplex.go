package quadrature

import (
	"math"
	"slices"
)

// A simplex minimises z'Qz/2 - b'z over shares z >= 0 that sum to 1, as corners
// are added, by Wolfe's method ("Finding the nearest point in a polytope", 1976).
type simplex struct {
	q      [][]float64 // the lower triangle
	b      []float64
	shares []float64

	// lift is added to every entry of Q. That changes nothing on the simplex, and
	// makes Q definite on corners that are affinely independent.
	lift   float64
	active []int
	factor cholesky // of the first few active corners
}

// start puts all the mass on a corner at the origin. The size is that of Q's entries.
func (s *simplex) start(size float64) {
	*s = simplex{q: [][]float64{{0}}, b: []float64{0}, shares: []float64{1}, lift: size, active: []int{0}}
}

// add appends a corner, given its row of Q up to the diagonal.
func (s *simplex) add(row []float64, b float64) {
	s.q, s.b, s.shares = append(s.q, row), append(s.b, b), append(s.shares, 0)
}

func (s *simplex) at(i, j int) float64 { return s.q[max(i, j)][min(i, j)] }

func (s *simplex) minimise() {
	for range 4 * len(s.b) { // in exact arithmetic no set of corners comes twice
		entering := s.steepest()
		if entering < 0 {
			return
		}
		s.active = append(s.active, entering)
		for s.descend() {
		}
		if s.shares[entering] == 0 {
			return // rounding has had the last word
		}
	}
}

// steepest returns the idle corner towards which the objective falls fastest, or -1.
func (s *simplex) steepest() int {
	gradient, level := make([]float64, len(s.b)), 0.0
	for i, b := range s.b {
		gradient[i] = -b
		for _, j := range s.active {
			gradient[i] += s.at(i, j) * s.shares[j]
		}
		level += s.shares[i] * gradient[i]
	}
	best, lowest := -1, level-1e-15*s.lift
	for i, g := range gradient {
		if g < lowest && s.shares[i] == 0 {
			best, lowest = i, g
		}
	}
	return best
}

// descend moves towards the minimum on the active corners' plane. It reports
// whether a corner's share fell to 0 on the way, and that corner left.
func (s *simplex) descend() (blocked bool) {
	goal, reach, leaving := s.planeMinimum(), 1.0, -1
	for at, i := range s.active {
		if z := s.shares[i]; goal[at] <= 0 && z <= reach*(z-goal[at]) {
			reach, leaving = z/max(z-goal[at], math.SmallestNonzeroFloat64), at
		}
	}
	for at, i := range s.active {
		s.shares[i] = max(s.shares[i]+reach*(goal[at]-s.shares[i]), 0)
	}
	if leaving < 0 {
		return false
	}
	s.shares[s.active[leaving]] = 0
	s.active, s.factor = slices.Delete(s.active, leaving, leaving+1), s.factor[:min(leaving, len(s.factor))]
	return true
}

// planeMinimum returns the best shares of the active corners that sum to 1, of either sign.
func (s *simplex) planeMinimum() []float64 {
	n := len(s.active)
	for at := len(s.factor); at < n; at++ {
		row := make([]complex128, at+1)
		for k := range row {
			row[k] = complex(s.at(s.active[at], s.active[k])+s.lift, 0)
		}
		// Corners that rounding makes dependent get the least ridge that parts them.
		own := s.factor.next(row, 1e-14)
		for ridge := 1e-14 * real(row[at]); own == nil && ridge < math.Inf(1); ridge = max(4*ridge, math.SmallestNonzeroFloat64) {
			row[at] += complex(ridge, 0)
			own = s.factor.next(row, 1e-14)
		}
		if own == nil {
			return make([]float64, n)
		}
		s.factor = append(s.factor, own)
	}
	// One complex solve does for two real ones: Q free = b, and Q level = 1.
	sides := make([]complex128, n)
	for at, i := range s.active {
		sides[at] = complex(s.b[i], 1)
	}
	var sum complex128
	solved := s.factor.solve(sides)
	for _, z := range solved {
		sum += z
	}
	goal := make([]float64, n)
	for at, z := range solved {
		goal[at] = real(z) + (1-real(sum))/imag(sum)*imag(z)
	}
	return goal
}

package smo

import "math"

// solution describes the point, apart from how it was reached. It uses up the residual.
func (s *state) solution() Solution {
	g := s.gap(s.all)
	sides := s.problem.sides(s.all)
	bias := s.bias(sides[0], g[0])
	tube := 0.0
	if s.problem.Split > 0 {
		first, second := bias, s.bias(sides[1], g[1])
		bias = (first + second) / 2
		tube = (first - second) / 2
	}
	objective := s.objective()
	product := s.r
	for i, r := range s.r {
		product[i] = s.problem.Y[i] - r
	}
	return Solution{
		B:         s.b,
		Product:   product,
		Bias:      bias,
		Tube:      tube,
		Objective: objective,
		Gap:       max(g.width(), 0),
		Spread:    meanDeviation(product),
		Steps:     s.steps,
	}
}

// snap puts on its bound, or at 0, each variable that only the rounding of sums has
// kept from there. Were it the one free variable, it would pull the bias from the
// middle of the gap to an end. Such a move is too small to show in the residual.
func (s *state) snap(largestValue float64) {
	const ofLargestVariable, ofTolerance = 0x1p-40, 0x1p-14
	p := s.problem
	negligible := min(ofLargestVariable*largest(s.b), ofTolerance*p.Tolerance/largestValue)
	for i, b := range s.b {
		nearest := 0.0
		if b > p.Upper[i]/2 {
			nearest = p.Upper[i]
		} else if b < p.Lower[i]/2 {
			nearest = p.Lower[i]
		}
		if math.Abs(b-nearest) <= negligible {
			s.set(i, nearest)
		}
	}
}

// bias is the mean value of a side's free rows, or else the middle of its gap.
func (s *state) bias(rows []int, e ends) float64 {
	var sum, count float64
	for _, i := range rows {
		if s.free(i) {
			sum += s.up(i)
			count++
		}
	}
	if count == 0 {
		return e.middle()
	}
	return sum / count
}

// objective uses Kb = y - r.
func (s *state) objective() float64 {
	var sum float64
	for i, b := range s.b {
		sum += s.problem.Epsilon*math.Abs(b) - b*(s.problem.Y[i]+s.r[i])/2
	}
	return sum
}

// meanDeviation returns the mean distance of the values from their mean.
func meanDeviation(values []float64) float64 {
	n := float64(len(values))
	var mean, deviation float64
	for _, v := range values {
		mean += v / n
	}
	for _, v := range values {
		deviation += math.Abs(v-mean) / n
	}
	return deviation
}

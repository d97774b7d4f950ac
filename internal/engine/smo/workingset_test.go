package smo

import (
	"math"
	"testing"

	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/testkit"
)

// passes solves p, and returns how many times over it multiplied by the whole matrix.
func passes(t *testing.T, p *Problem, k [][]float64) float64 {
	t.Helper()
	kernel, single := storedKernel(k)
	mustConverge(t, p, k, Solve(t.Context(), p, kernel))
	return float64(single.values) / float64(len(k)*len(k))
}

// Sets of the worst violators take about 32 passes here.
func TestNeighbourhoodsSolveASmoothRegression(t *testing.T) {
	const n = 1500
	x := testkit.Matrix(testkit.Rand(20), n, 5, 1)
	p := emptyProblem(n)
	p.Epsilon = 1e-3
	for i := range n {
		v := x.Row(i).Values
		p.Y[i] = math.Sin(3*v[0]*v[1]) + v[2]*v[3]*v[4]
		p.Lower[i], p.Upper[i] = -1, 1
	}
	if got := passes(t, p, testkit.Gram(testkit.Kernel("gaussian,rate=4"), x)); got > 16 {
		t.Errorf("it took %.1f passes", got)
	}
}

// A neighbourhood here is many copies of a few rows, and takes about 8 passes by itself.
func TestRepeatedRowsDoNotStall(t *testing.T) {
	const n, columns = 1500, 6
	rng := testkit.Rand(21)
	values := make([]float64, n*columns)
	p := emptyProblem(n)
	for i := range n {
		for j := range columns {
			values[i*columns+j] = float64(indicator(rng.Float64() < 0.3))
		}
		score := values[i*columns] + values[i*columns+1] + rng.NormFloat64()
		setClass(p, i, score >= 0.6, 100)
	}
	x := rows.Dense(n, columns, values)
	if got := passes(t, p, testkit.Gram(testkit.Kernel("gaussian,rate=0.125"), x)); got > 4 {
		t.Errorf("it took %.1f passes", got)
	}
}

// Rows at right angles, of many lengths, all have the shortest for their neighbours.
// Neighbourhoods alone take about 1,000 rounds.
func TestRowsOfUnequalLengthFillTheSets(t *testing.T) {
	const n = 1500
	rng := testkit.Rand(22)
	fading := make([]float64, n)
	p := emptyProblem(n)
	for i := range n {
		fading[i] = math.Exp(-8 * math.Exp(rng.NormFloat64()))
		setClass(p, i, i%2 == 1, 1)
	}
	k := make([][]float64, n)
	for i := range k {
		for _, f := range fading {
			k[i] = append(k[i], fading[i]*f)
		}
		k[i][i] = 1
	}
	kernel, single := storedKernel(k)
	mustConverge(t, p, k, Solve(t.Context(), p, kernel))
	if single.squares > 300 {
		t.Errorf("it took %d rounds", single.squares)
	}
}

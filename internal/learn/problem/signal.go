package problem

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
)

// A signal is what the features tell of a target's values.
type signal int

const (
	noSignal signal = iota
	// orderSignal means that rows which are near each other have values that are near in order.
	orderSignal
	// identitySignal means that they have the same value, or else any other.
	identitySignal
)

// neighbourSignal compares the values of neighbouring rows, in a sample, by two measures
// that are 0 by chance and at most 1:
//
//	agreement = (P(same value) - chance) / (1 - chance), in the mean over the values
//	closeness = 1 - E[squared difference of ranks | different values] / chance
//
// Under class codes only the first is above 0. Under quantities the second is the larger.
func neighbourSignal(x *data.Matrix, h *histogram, y []float64, seed uint64) signal {
	rows := sampleRows(x, seed)
	level := make([]int, len(rows)) // each row's index among the values
	shares := make([]float64, len(h.values))
	for i, row := range rows {
		level[i], _ = slices.BinarySearch(h.values, y[row])
		shares[level[i]] += 1 / float64(len(rows))
	}

	// A class must have enough rows to be all of a row's neighbours.
	const mostNeighbours, rowsPerNeighbour = 8, 4
	count := min(max(len(rows)/len(h.values)/rowsPerNeighbour, 1), mostNeighbours)
	pairs := make([][]int, len(h.values)) // for each level, those of its rows' neighbours
	for i, near := range neighbours(x.Select(rows), count) {
		pairs[level[i]] = append(pairs[level[i]], seq.Pick(level, near)...)
	}

	agree := agreement(pairs, shares)
	closer := closeness(pairs, shares)
	switch {
	case closer.significant() && closer.value > agree.value:
		return orderSignal
	case agree.significant() && agree.value > closer.value:
		return identitySignal
	default:
		return noSignal
	}
}

// sampleRows picks as many rows as can be compared in some hundredths of a second.
func sampleRows(x *data.Matrix, seed uint64) []int {
	const fewest, most, operations = 300, 1000, 3e7
	n, _ := x.Dims()
	order := rand.New(rand.NewPCG(seed, 0)).Perm(n)[:min(n, most)]
	stored := 1
	for _, row := range order {
		stored += len(x.Row(row).Values)
	}
	affordable := int(math.Sqrt(operations * float64(len(order)) / float64(stored)))
	return slices.Sorted(slices.Values(order[:min(len(order), max(affordable, fewest))]))
}

// neighbours returns up to so many nearest rows of each row. It passes over a row's copies,
// and breaks ties so that the order of the rows, which may be by value, plays no part.
func neighbours(x *data.Matrix, count int) [][]int {
	n, _ := x.Dims()
	shuffled := rand.New(rand.NewPCG(1, 0)).Perm(n)
	all := make([][]int, n)
	for i := range all {
		var distances []float64 // of all[i], rising
		for step := range n {
			j := shuffled[(i+step)%n]
			d := gram.Distance(x.Row(i), x.Row(j), false)
			if d == 0 || len(distances) == count && d >= distances[count-1] {
				continue
			}
			at, _ := slices.BinarySearch(distances, d)
			kept := min(len(distances)+1, count)
			distances = slices.Insert(distances, at, d)[:kept]
			all[i] = slices.Insert(all[i], at, j)[:kept]
		}
	}
	return all
}

// A measure has the standard error that it would have by chance.
type measure struct{ value, standardError float64 }

func (m measure) significant() bool {
	// That is three standard errors, were each pair not counted from both its rows.
	const errors = 3 * math.Sqrt2
	return m.value > errors*m.standardError
}

// agreement gives each value the same say, so that a spike at 0 does not make classes of quantities.
func agreement(pairs [][]int, shares []float64) measure {
	var total, variance, levels float64
	for own, others := range pairs {
		if len(others) == 0 {
			continue
		}
		var same float64
		for _, other := range others {
			if other == own {
				same++
			}
		}
		n, chance := float64(len(others)), shares[own]
		total += (same/n - chance) / (1 - chance)
		variance += chance / (1 - chance) / n
		levels++
	}
	return measure{value: total / levels, standardError: math.Sqrt(variance) / levels}
}

// closeness works on ranks, so that one wild value plays no part.
func closeness(pairs [][]int, shares []float64) measure {
	ranks := make([]float64, len(shares))
	var below float64
	for level, share := range shares {
		ranks[level] = below + share/2
		below += share
	}

	var observed, expected, variance float64
	squares := make([]float64, len(shares))
	for own, others := range pairs {
		for level, rank := range ranks {
			squares[level] = (rank - ranks[own]) * (rank - ranks[own])
		}
		otherShares := slices.Clone(shares)
		otherShares[own] = 0
		chance, chanceVariance := stat.PopMeanVariance(squares, otherShares)
		for _, other := range others {
			if other != own {
				observed += squares[other]
				expected += chance
				variance += chanceVariance
			}
		}
	}
	if expected == 0 {
		return measure{}
	}
	return measure{value: 1 - observed/expected, standardError: math.Sqrt(variance) / expected}
}

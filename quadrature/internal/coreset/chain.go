package coreset

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
)

const (
	// shuffles is the number of random orders with which a table's own is compared.
	shuffles = 40
	// chainScore is the standard deviations by which a chain's neighbours are closer than in those.
	chainScore = 2.5

	// Rows with a correlation below negligible shift the squared MMD by a tenth of its standard deviation.
	negligible = 0.05
	// strideMargin allows for the correlations in a short chain being less than in a long one.
	strideMargin = 1.5
	// leastChainRows is the fewest independent rows that show a chain to have mixed.
	leastChainRows = 6
	// lagGrowth is the ratio between the lags that are tried.
	lagGrowth = 1.2
)

// A series is rows in their table's order. Its autocorrelation is that of a Gaussian
// kernel's embedding, on which the spread of the MMD depends, and so it takes in every
// column and every moment.
type series struct {
	x    *data.Matrix
	rows []int
	// varying has the columns of a dense x, but for those that are sorted.
	varying []int
	// width is a typical squared distance between two rows.
	width float64
	rng   *rand.Rand
}

func newSeries(x *data.Matrix, rows []int, rng *rand.Rand) *series {
	s := &series{x: x, rows: rows, rng: rng}
	if _, columns := x.Dims(); !x.Sparse() {
		s.varying = slices.DeleteFunc(seq.Range(0, columns), s.isSorted)
	}
	var distances []float64
	for at, other := range rng.Perm(len(rows)) {
		if distance := s.distance(rows[at], rows[other]); distance > 0 {
			distances = append(distances, distance)
		}
	}
	s.width = 1
	if distances != nil {
		slices.Sort(distances)
		s.width = distances[len(distances)/2]
	}
	return s
}

// step returns how far a column moves from a place to the one that is lag further on.
func (s *series) step(column, at, lag int) float64 {
	return s.x.At(s.rows[at+lag], column) - s.x.At(s.rows[at], column)
}

// isSorted reports whether a column nearly always moves one way, as a key does, even
// one that starts afresh within another. A chain rises about as often as it falls.
func (s *series) isSorted(column int) bool {
	const stepsPerRestart = 8
	var rises, falls int
	for at := range len(s.rows) - 1 {
		if step := s.step(column, at, 1); step > 0 {
			rises++
		} else if step < 0 {
			falls++
		}
	}
	return stepsPerRestart*min(rises, falls) <= max(rises, falls)
}

// wanders reports, by a sign test, whether a column moves further in several steps than in one.
func (s *series) wanders(column int) bool {
	const lag, score = 8, 4
	var further, nearer float64
	for at := range len(s.rows) - lag {
		near, far := math.Abs(s.step(column, at, 1)), math.Abs(s.step(column, at, lag))
		if far > near {
			further++
		} else if far < near {
			nearer++
		}
	}
	return further-nearer > score*math.Sqrt(further+nearer)
}

func (s *series) distance(i, j int) float64 {
	a, b := s.x.Row(i), s.x.Row(j)
	if s.x.Sparse() {
		return gram.Distance(a, b, false)
	}
	var sum float64
	for _, column := range s.varying {
		difference := a.Values[column] - b.Values[column]
		sum += difference * difference
	}
	return sum
}

// closeness returns the mean kernel value of rows that are lag apart. It wraps round,
// so that each row counts alike in every order.
func (s *series) closeness(order []int, lag int) float64 {
	var sum float64
	for at, row := range order {
		sum += math.Exp(-s.distance(row, order[(at+lag)%len(order)]) / s.width)
	}
	return sum / float64(len(order))
}

// chance returns the mean and the standard deviation of the neighbours' closeness when
// the rows are shuffled within runs, each of which ends at one of the given places.
func (s *series) chance(ends []int) (mean, deviation float64) {
	order := slices.Clone(s.rows)
	values := make([]float64, shuffles)
	for i := range values {
		start := 0
		for _, end := range ends {
			run := order[start:end]
			s.rng.Shuffle(len(run), func(a, b int) { run[a], run[b] = run[b], run[a] })
			start = end
		}
		values[i] = s.closeness(order, 1)
	}
	return stat.MeanStdDev(values, nil)
}

// isChain reports whether neighbours are closer than any sorting of the table explains.
// For each column that it is sorted by, changes has the rows at which that changes.
func (s *series) isChain(changes [][]int) bool {
	if !s.hasCloseNeighbours(changes) {
		return false
	}
	if s.x.Sparse() || slices.ContainsFunc(s.varying, s.wanders) {
		return true
	}
	// Where no column wanders, a likeness that is all at one end, or that never fades,
	// comes of tables that were joined, or sorted by a key that they no longer have.
	n := len(s.rows)
	head, tail := *s, *s
	head.rows = s.rows[:n-n/4]
	tail.rows = s.rows[n/4:]
	return head.hasCloseNeighbours(changes) && tail.hasCloseNeighbours(changes) && s.stride() < n
}

func (s *series) hasCloseNeighbours(changes [][]int) bool {
	const rounding = 1e-12
	mean, deviation := s.chance([]int{len(s.rows)})
	if changes != nil {
		mean, _ = s.chance(s.runEnds(changes)) // whose own deviation is too small to matter to the MMD
	}
	return s.closeness(s.rows, 1)-mean > chainScore*deviation+rounding
}

// runEnds cuts the series into runs within which the sorted columns change little. A run has
// at least sqrt(n) rows, so that a chain still shows in it.
func (s *series) runEnds(changes [][]int) []int {
	n := len(s.rows)
	shortest := int(math.Sqrt(float64(n)))
	ends := []int{0, n}
	for _, row := range slices.Concat(changes...) {
		place, _ := slices.BinarySearch(s.rows, row)
		next, taken := slices.BinarySearch(ends, place)
		if !taken && place-ends[next-1] >= shortest && ends[next]-place >= shortest {
			ends = slices.Insert(ends, next, place)
		}
	}
	return ends[1:]
}

// stride returns how far apart a chain's rows must be to count as independent. It is
// the chain's length if that is too short to tell.
func (s *series) stride() int {
	n := len(s.rows)
	mean, deviation := s.chance([]int{n})
	unit := deviation * math.Sqrt(float64(n)) // of closeness, for a correlation of 1
	for lag := 1.0; strideMargin*lag*leastChainRows <= float64(n); lag = math.Ceil(lagGrowth * lag) {
		if s.closeness(s.rows, int(lag))-mean <= negligible*unit {
			return int(strideMargin * lag)
		}
	}
	return n
}

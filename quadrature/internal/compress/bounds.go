package compress

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// binomialBound is the one-sided bound of Clopper and Pearson: the rate at which
// so few events as k in n have the probability risk.
func binomialBound(k, n int, risk float64) float64 {
	if k >= n {
		return 1
	}
	return mathext.InvRegIncBeta(float64(k+1), float64(n-k), 1-risk)
}

// quantileBound bounds the 95% quantile by an order statistic: the value that k of n
// exceed is exceeded by a share of at most binomialBound(k, n) of new ones (Wilks, 1941).
// With too few values for that, it bounds a lower quantile by the largest.
func quantileBound(values []float64, risk float64) (quantile, bound float64) {
	const wanted = 0.95
	n := len(values)
	sorted := slices.Sorted(slices.Values(values))
	above := sort.Search(n, func(k int) bool { return binomialBound(k, n, risk) > 1-wanted }) - 1
	if above < 0 {
		return math.Floor(1000*(1-binomialBound(0, n, risk))) / 1000, sorted[n-1]
	}
	return wanted, sorted[n-1-above]
}

// fewestForRMS is the number of rows that show enough of the tail for [rmsBound].
const fewestForRMS = 100

// rmsBound bounds the root mean square of the law of some sizes.
//
// No such bound holds for every law, as rare values may be of any size. A few large
// values make most of a sum of squares, so it is treated as a weighted sum of Poisson
// counts. Its upper limit is a quantile of the gamma law with the sum's mean and variance,
// after one more term is added for what was not seen (Fay and Feuer, 1997). Here that
// term is of a size several times the largest. If it is more, it is that of the worst
// of some imagined sizes: the share of them that a sample of this length could miss.
func rmsBound(sizes, imagined []float64, risk float64) float64 {
	const beyondLargest = 3
	unseen := beyondLargest * slices.Max(sizes)
	if len(imagined) > 0 {
		missed := int(math.Ceil(binomialBound(0, len(sizes), risk) * float64(len(imagined))))
		worst := slices.Sorted(slices.Values(imagined))[len(imagined)-missed:]
		unseen = max(unseen, rootMeanSquare(worst))
	}
	if unseen == 0 {
		return 0
	}
	mean, variance := 1.0, 1.0 // in units of the unseen term
	for _, size := range sizes {
		square := (size / unseen) * (size / unseen)
		mean += square
		variance += square * square
	}
	sum := distuv.Gamma{Alpha: mean * mean / variance, Beta: mean / variance}.Quantile(1 - risk)
	return unseen * math.Sqrt(sum/float64(len(sizes)))
}

func rootMeanSquare(x []float64) float64 { return floats.Norm(x, 2) / math.Sqrt(float64(len(x))) }

// rowsToCertify returns how many rows bring the bound within loss if the models
// disagree on the given share of them, unless no sensible number does.
func rowsToCertify(share, loss, risk float64) (rows int, possible bool) {
	const most = 1 << 30
	enough := func(n int) bool { return binomialBound(int(math.Ceil(share*float64(n))), n, risk) <= loss }
	n := 1
	for !enough(n) {
		if n == most {
			return 0, false
		}
		n *= 2
	}
	return n/2 + sort.Search(n-n/2, func(more int) bool { return enough(n/2 + more) }), true
}

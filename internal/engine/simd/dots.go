package simd

const (
	// DotStep divides the length of each vector that [Ops.AddDots] takes.
	DotStep = 16
	// DotRows divides the number of its rows.
	DotRows = 8

	// dotBlock elements are summed on their own and then added to the total. That keeps
	// a few rows in the first-level cache, and the rounding error of long sums small.
	dotBlock = 1024
	// sourceElements is as much of the sources as stays in the second-level cache.
	sourceElements = 1 << 15
	// dotGroup is the number of sources that a dotsFunc in grouped takes at a time.
	dotGroup = 3
)

// A dotsFunc adds to dst[j*lanes+i] the factor times the dot product of rows[i] and sources[j],
// over the elements from up to to. It takes a fixed number of rows, and so many groups of
// sources. Meanwhile it fetches the rows that are ahead into the cache.
type dotsFunc[T Float] func(dst *T, lanes int, rows, ahead, sources *[]T, groups, from, to int, factor T)

// dotRoutines are one instruction set's, for [Dot] and [Paired].
type dotRoutines[T Float] struct {
	rows            int // that each takes
	grouped, single [metrics]dotsFunc[T]
}

// AddDots adds the factor times the dot product of rows[i] and sources[j] to dst[j*lanes+i], in
// float32 only. The metric, [Dot] or [Paired], says whether the elements are numbers or pairs.
// Unlike [Ops.Pairwise] it needs no panel, but it pays only for long vectors.
// A product depends on its two vectors alone, and is the same with their roles exchanged.
func (o *Ops[T]) AddDots(dst []T, lanes int, m Metric, rows, sources [][]T, factor T) {
	if len(rows) == 0 || len(sources) == 0 {
		return
	}
	length := len(rows[0])
	if len(dst) < lanes*len(sources) || len(rows) > lanes || len(rows)%DotRows != 0 || length%DotStep != 0 {
		panic("simd: mismatched shapes")
	}
	atOnce := sourceElements / min(length, dotBlock) / dotGroup * dotGroup
	for from := 0; from < length; from += dotBlock {
		for first := 0; first < len(sources); first += atOnce {
			some := sources[first:min(first+atOnce, len(sources))]
			o.dots.add(dst[first*lanes:], lanes, m, rows, some, from, min(from+dotBlock, length), factor)
		}
	}
}

// add streams the sources past a few rows at a time.
func (d *dotRoutines[T]) add(dst []T, lanes int, m Metric, rows, sources [][]T, from, to int, factor T) {
	groups, rest := len(sources)/dotGroup, len(sources)%dotGroup
	for i := 0; i < len(rows); i += d.rows {
		ahead := &rows[min(i+d.rows, len(rows)-d.rows)]
		if groups > 0 {
			d.grouped[m](&dst[i], lanes, &rows[i], ahead, &sources[0], groups, from, to, factor)
		}
		if j := len(sources) - rest; rest > 0 {
			d.single[m](&dst[j*lanes+i], lanes, &rows[i], ahead, &sources[j], rest, from, to, factor)
		}
	}
}

package encode

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/data/dataset"
	"github.com/kernwright/kernwright/internal/engine/rows"
)

// fitArray returns the rule with a layout's shape, and the scalers of an array.
func (m method) fitArray(d *dataset.Dataset, layout ArrayLayout) *arrayRule {
	layout.Index, layout.Scalers = nil, nil
	x := d.Matrix()
	switch {
	case m.scale == NoScale:
	case m.scale == AutoScale:
		layout.Scalers = slices.Repeat([]Scaler{{Spread: math.MaxUint8}}, d.Array.Width())
	case x == nil:
		layout.Scalers = m.imageScalers(d)
	case x.Sparse():
		layout.Index, layout.Scalers = m.sparseScalers(x, m.weights(d))
	default:
		for _, cells := range columnsOf(x, m.weights(d)) {
			layout.Scalers = append(layout.Scalers, m.scaler(m.summarise(cells)))
		}
	}
	return &arrayRule{ArrayLayout: layout}
}

// imageScalers goes row by row, as that is how images are held.
func (m method) imageScalers(d *dataset.Dataset) []Scaler {
	weights := m.weights(d)
	summaries := make([]summary, d.Array.Width())
	var buffer []float64
	for i := range d.Rows {
		for j, x := range d.Array.Row(i, &buffer).Values {
			summaries[j].add(x, weightOf(weights, i))
		}
	}
	var scalers []Scaler
	for _, s := range summaries {
		scalers = append(scalers, m.scaler(s))
	}
	return scalers
}

// sparseScalers scales the columns that have entries. It shifts none, so that zeros stay zeros.
func (m method) sparseScalers(x *rows.Matrix, weights []float64) (index []int32, scalers []Scaler) {
	for j, cells := range columnsOf(x, weights) {
		filled := nonzero(cells)
		s := m.summarise(cells)
		scaler := Scaler{Spread: m.scaler(s).Spread}
		if m.auto && isRare(filled, s) && !s.constant() {
			scaler.Spread = s.high - s.low // by its tiny variance, one entry would swamp a row
		}
		index = append(index, j)
		scalers = append(scalers, scaler.limitedTo(s))
	}
	return index, scalers
}

// columnsOf yields the cells of each column, which are valid until the next. Of a
// sparse matrix it yields the columns that have entries, with one cell for all their zeros.
func columnsOf(x *rows.Matrix, weights []float64) iter.Seq2[int32, []weighted] {
	if x.Sparse() {
		return sparseColumns(x, weights)
	}
	return func(yield func(int32, []weighted) bool) {
		height, width := x.Dims()
		cells := make([]weighted, height)
		for j := range width {
			for i := range cells {
				cells[i] = weighted{value: x.At(i, j), weight: weightOf(weights, i)}
			}
			if !yield(int32(j), cells) {
				return
			}
		}
	}
}

func sparseColumns(x *rows.Matrix, weights []float64) iter.Seq2[int32, []weighted] {
	return func(yield func(int32, []weighted) bool) {
		height, _ := x.Dims()
		columns := map[int32][]weighted{}
		var totalWeight float64
		for i := range height {
			row := x.Row(i)
			weight := weightOf(weights, i)
			totalWeight += weight
			for at, j := range row.Index {
				columns[j] = append(columns[j], weighted{value: row.Values[at], weight: weight})
			}
		}
		for _, j := range slices.Sorted(maps.Keys(columns)) {
			zeros := weighted{weight: totalWeight - summarise(columns[j]).weight}
			if !yield(j, append(columns[j], zeros)) {
				return
			}
		}
	}
}

func nonzero(cells []weighted) summary {
	var s summary
	for _, c := range cells {
		if c.value != 0 {
			s.add(c.value, c.weight)
		}
	}
	return s
}

// isRare reports whether a column is zero in nearly every row, as a word's count is.
func isRare(filled, all summary) bool {
	const rareShare = 0.05
	return filled.weight < rareShare*all.weight
}

// sharesRange reports whether the columns of x are in one unit already, as those
// of scaled files, pixels, embeddings and bags of words are.
func sharesRange(x *rows.Matrix, weights []float64) bool {
	const (
		widestRatio = 4
		// A bag of words has many rare columns that are more than flags, and fewer common ones.
		manyWords = 100
	)
	if hasUnitRows(x) {
		return true
	}
	narrowest, widest := math.Inf(1), 0.0
	var common, words int
	for _, cells := range columnsOf(x, weights) {
		all, filled := summarise(cells), nonzero(cells)
		widest = max(widest, all.high-all.low)
		switch {
		case all.constant():
		case !isRare(filled, all): // a rare column may not have shown its range
			common++
			narrowest = min(narrowest, all.high-all.low)
		case !filled.constant():
			words++
		}
	}
	return widest <= widestRatio*narrowest || words > max(common, manyWords)
}

// hasUnitRows reports whether every row that has entries is of length 1.
func hasUnitRows(x *rows.Matrix) bool {
	const tolerance = 0.01 // for numbers that were written with few digits
	height, _ := x.Dims()
	for i := range height {
		var squares float64
		for _, v := range x.Row(i).Values {
			squares += v * v
		}
		if squares > 0 && math.Abs(squares-1) > tolerance {
			return false
		}
	}
	return true
}

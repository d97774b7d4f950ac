package libsvmcli

import (
	"maps"
	"slices"

	"github.com/kernwright/kernwright/internal/format/svmscale"
	"github.com/kernwright/kernwright/internal/seq"
)

// An extent is the interval of some values, and their number.
type extent struct {
	interval svmscale.Interval
	count    int
}

func (e *extent) add(x float64) {
	if e.count == 0 {
		e.interval = svmscale.Interval{Low: x, High: x}
	}
	e.interval.Low = min(e.interval.Low, x)
	e.interval.High = max(e.interval.High, x)
	e.count++
}

// extents holds those of a file's labels and features.
type extents struct {
	labels   extent
	features byIndex[extent]
	nonzeros int
}

func (e *extents) add(b batch) error {
	for i, y := range b.y {
		e.labels.add(y)
		for j, v := range b.row(i).All() {
			if v != 0 {
				e.features.at(j + b.firstIndex).add(v)
				e.nonzeros++
			}
		}
	}
	return nil
}

// varying returns the features that are not constant. An absent entry is a 0.
func (e *extents) varying() (features []svmscale.Feature) {
	for _, index := range e.features.indices() {
		x := *e.features.at(index)
		if x.count < e.labels.count {
			x.add(0)
		}
		if x.interval.Low < x.interval.High {
			features = append(features, svmscale.Feature{Index: int32(index), Interval: x.interval})
		}
	}
	return features
}

// byIndex holds a value for each feature, in memory that a huge index does not swell.
type byIndex[T any] struct {
	dense  []T // below denseIndices
	sparse map[int]*T
}

const denseIndices = 1 << 20

func (m *byIndex[T]) at(index int) *T {
	if index < denseIndices {
		if index >= len(m.dense) {
			m.dense = append(m.dense, make([]T, index+1-len(m.dense))...)
		}
		return &m.dense[index]
	}
	if m.sparse == nil {
		m.sparse = map[int]*T{}
	}
	if m.sparse[index] == nil {
		m.sparse[index] = new(T)
	}
	return m.sparse[index]
}

// indices returns, in order, at least those that have been asked for.
func (m *byIndex[T]) indices() []int {
	return append(seq.Range(0, len(m.dense)), slices.Sorted(maps.Keys(m.sparse))...)
}

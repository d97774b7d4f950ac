package libsvmcli

import (
	"maps"
	"math"
	"slices"

	"github.com/kernwright/kernwright/internal/format/svmscale"
)

// An extent is the interval of some values, and their number.
type extent struct {
	svmscale.Interval
	count int
}

func (e *extent) add(x float64) {
	if e.count++; e.count == 1 {
		e.Low, e.High = x, x
	}
	e.Low, e.High = min(e.Low, x), max(e.High, x)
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
		if x.Low < x.High {
			features = append(features, svmscale.Feature{Index: int32(index), Interval: x.Interval})
		}
	}
	return features
}

// byIndex holds a value for each feature, in memory that a huge index does not swell.
type byIndex[T any] struct {
	near []T
	far  map[int]*T
}

func (m *byIndex[T]) at(index int) *T {
	const nearby = 1 << 20
	if index < nearby {
		if index >= len(m.near) {
			m.near = append(m.near, make([]T, index+1-len(m.near))...)
		}
		return &m.near[index]
	}
	if m.far == nil {
		m.far = map[int]*T{}
	}
	if m.far[index] == nil {
		m.far[index] = new(T)
	}
	return m.far[index]
}

// indices returns, in order, at least those that have been asked for.
func (m *byIndex[T]) indices() []int {
	indices := make([]int, len(m.near))
	for i := range indices {
		indices[i] = i
	}
	return append(indices, slices.Sorted(maps.Keys(m.far))...)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

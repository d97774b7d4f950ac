package simd

import "unsafe"

// A Metric is a sum over coordinates.
type Metric int

// The metrics, by their terms.
const (
	Dot      Metric = iota // sum of x*y
	Squared                // sum of (x-y)^2
	Absolute               // sum of |x-y|
	// Paired is the sum of -2*x*y over integers, two to an element, as [Integers] shows
	// them. It exists only where it is faster than Dot: see [Ops.Has].
	Paired
	metrics
)

// MaxPaired bounds the size of the integers, so that the sum over a block of columns fits an int32.
const MaxPaired = 2047

// Integers returns the memory of some elements as the integers of [Paired]. Such
// elements are not numbers, and may only be copied.
func Integers[T Float](elements []T) []int16 {
	each := int(unsafe.Sizeof(elements[0]) / unsafe.Sizeof(int16(0)))
	return unsafe.Slice((*int16)(unsafe.Pointer(unsafe.SliceData(elements))), each*len(elements))
}

// Has reports whether the routines include a metric. All but [Paired] are always there.
func (o *Ops[T]) Has(m Metric) bool { return o.grouped[m] != nil }

const (
	// maxGroup is a multiple of every instruction set's group.
	maxGroup = 12

	// columnBlock columns are summed on their own and then added to the total.
	// That keeps a group of sources in the first-level cache, and the rounding
	// error of long sums small.
	columnBlock = 128
)

// A tileFunc handles depth columns for a fixed number of sources r:
//
//	dst[r*lanes+i] = sum_k term(panel row i, src[r*columns+k]) + (start[r*startStride+i] + offset[r])
type tileFunc[T Float] func(dst, start *T, startStride int, offset, panel, src *T, lanes, columns, depth int)

// PanelIndex is where a panel keeps column 0 of row i; column k lies k*Strip
// further on. A panel stores each strip of rows column by column.
func PanelIndex(i, columns int) int { return i/Strip*Strip*columns + i%Strip }

// Pairwise compares each row i of a panel with each row j of src:
//
//	dst[j*lanes+i] = metric(panel row i, src row j) + panelTerms[i] + srcTerms[j]
//
// where lanes = len(panelTerms) and src is row-major. The result depends on the
// two rows alone, and is the same with their roles exchanged.
func (o *Ops[T]) Pairwise(dst []T, m Metric, panel, panelTerms, src, srcTerms []T, columns int) {
	o.tiles(dst, m, panel, panelTerms, src, srcTerms, len(panelTerms), len(srcTerms), columns)
}

// AddProduct adds the dot product of panel row i and src row j to dst[j*lanes+i].
// That is the matrix product dst += src * panel', with dst and src row-major.
func (o *Ops[T]) AddProduct(dst, panel, src []T, lanes, columns int) {
	o.tiles(dst, Dot, panel, nil, src, nil, lanes, len(dst)/lanes, columns)
}

// tiles starts from the terms, or from dst if they are nil.
func (o *Ops[T]) tiles(dst []T, m Metric, panel, panelTerms, src, srcTerms []T, lanes, sources, columns int) {
	if len(dst) < lanes*sources || len(panel) < lanes*columns || len(src) < sources*columns || lanes%Strip != 0 {
		panic("simd: mismatched shapes")
	}
	if columns == 0 {
		panel, src = o.zeros[:], o.zeros[:] // never read
	}
	for k := 0; lanes > 0 && (k == 0 || k < columns); k += columnBlock {
		depth := min(columnBlock, columns-k)
		for j := 0; j < sources; {
			tile, step := o.grouped[m], o.group
			if sources-j < step {
				tile, step = o.single[m], 1
			}
			out := &dst[j*lanes]
			if k == 0 && panelTerms != nil {
				tile(out, &panelTerms[0], 0, &srcTerms[j], &panel[0], &src[j*columns], lanes, columns, depth)
			} else {
				tile(out, out, lanes, &o.zeros[0], &panel[k*Strip], &src[j*columns+k], lanes, columns, depth)
			}
			j += step
		}
	}
}

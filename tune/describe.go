package tune

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"strconv"

	"github.com/kernwright/kernwright/data"
)

// describe lists everything that a score depends on. Threads, memory, outputs
// and the names of files are not among that.
func (s *search) describe() map[string]string {
	p := s.problem
	var validation string
	if v := s.validation; v != nil {
		validation = v.digest
	}
	folds := newDigest()
	for _, t := range s.studies {
		for _, f := range t.folds {
			folds.indices(f.scored)
		}
		if t.outer != nil {
			folds.indices(t.outer.scored)
		}
	}
	var weights string
	if len(p.ClassWeights) > 0 {
		weights = fmt.Sprint(p.ClassWeights)
	}
	return map[string]string{
		"rows": digestRows(p.X, s.truth, p.Data.Weights()), "folds": folds.String(), "validation rows": validation,
		"task": p.Task.String(), "scale": p.Scale.String(), "kernel": p.Kernel.String(), "metric": s.Metric.String(),
		"depths": fmt.Sprint(s.depths()), "log2-rate": describeRange(s.Log2Rate), "log2-cost": describeRange(s.Log2Cost), "log2-epsilon": describeRange(s.Log2Epsilon),
		"cost": describeSet(s.SVM.Cost), "nu": describeSet(s.SVM.Nu), "epsilon": describeGiven(s.SVM.Epsilon), "tol": describeSet(p.Tolerance),
		"class-weight": weights, "balanced": strconv.FormatBool(p.Balanced), "positive": p.Positive, "seed": strconv.FormatUint(p.Seed, 10),
	}
}

func describeRange(r *Range) string {
	if r == nil {
		return ""
	}
	return fmt.Sprint(r.values())
}

func describeSet(x float64) string {
	if x == 0 {
		return ""
	}
	return describeGiven(&x)
}

func describeGiven(x *float64) string {
	if x == nil {
		return ""
	}
	return strconv.FormatFloat(*x, 'g', -1, 64)
}

func digestRows(x *data.Matrix, t truth, weights []float64) string {
	d := newDigest()
	d.matrix(x)
	d.numbers(t.y...)
	d.numbers(weights...)
	d.indices(t.class)
	d.texts(t.labels...)
	return d.String()
}

const digestPrefix = "sha256:"

// A digest hashes lists of values, each after its length.
type digest struct {
	hash   hash.Hash
	buffer []byte
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) word(x uint64) {
	if d.buffer = binary.LittleEndian.AppendUint64(d.buffer, x); len(d.buffer) >= 1<<16 {
		d.flush()
	}
}

func (d *digest) flush() {
	d.hash.Write(d.buffer)
	d.buffer = d.buffer[:0]
}

func (d *digest) numbers(values ...float64) {
	d.word(uint64(len(values)))
	for _, x := range values {
		d.word(math.Float64bits(x))
	}
}

func (d *digest) indices(values []int) {
	d.word(uint64(len(values)))
	for _, i := range values {
		d.word(uint64(i))
	}
}

func (d *digest) texts(values ...string) {
	d.word(uint64(len(values)))
	for _, text := range values {
		d.word(uint64(len(text)))
		d.buffer = append(d.buffer, text...)
	}
}

func (d *digest) matrix(x *data.Matrix) {
	rows, columns := x.Dims()
	d.indices([]int{rows, columns})
	for i := range rows {
		row := x.Row(i)
		d.numbers(row.Values...)
		for _, j := range row.Index {
			d.word(uint64(j))
		}
	}
}

func (d *digest) String() string {
	d.flush()
	return digestPrefix + hex.EncodeToString(d.hash.Sum(nil))
}

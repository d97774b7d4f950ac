package libsvmfile

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"math"
	"strconv"
)

// WriteModel writes a model file as LIBSVM does, but with every digit of every number.
func WriteModel(w io.Writer, h *ModelHeader, vectors iter.Seq[SupportVector]) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	h.write(out)
	var line []byte
	for v := range vectors {
		line = v.appendLine(line[:0], h.Kernel.Type == Precomputed)
		_, _ = out.Write(line)
	}
	return out.Flush()
}

func (h *ModelHeader) write(out *bufio.Writer) {
	_, _ = fmt.Fprintf(out, "svm_type %s\nkernel_type %s\n", h.Type, h.Kernel.Type)
	if h.Kernel.HasDegree() {
		writeKey(out, "degree", h.Kernel.Degree)
	}
	if h.Kernel.HasGamma() {
		writeKey(out, "gamma", h.Kernel.Gamma)
	}
	if h.Kernel.HasCoef0() {
		writeKey(out, "coef0", h.Kernel.Coef0)
	}
	writeKey(out, "nr_class", len(h.ClassSizes))
	writeKey(out, "total_sv", h.SupportVectors())
	writeKey(out, "rho", h.Rho...)
	if h.HasLabels() {
		writeKey(out, "label", h.Labels...)
	}
	switch {
	case !h.Calibrated:
	case h.HasLabels():
		writeKey(out, "probA", h.ProbA...)
		writeKey(out, "probB", h.ProbB...)
	case h.Type == OneClass:
		writeKey(out, "prob_density_marks", h.DensityMarks...)
	default:
		writeKey(out, "probA", h.ProbA...)
	}
	if h.HasLabels() {
		writeKey(out, "nr_sv", h.ClassSizes...)
	}
	_, _ = out.WriteString("SV\n")
}

// writeKey writes a line of the header.
func writeKey[T int | float64](out *bufio.Writer, key string, values ...T) {
	_, _ = out.WriteString(key)
	word := []byte{' '}
	for _, v := range values {
		word = strconv.AppendFloat(word[:1], float64(v), 'g', 17, 64)
		_, _ = out.Write(word)
	}
	_ = out.WriteByte('\n')
}

func (v SupportVector) appendLine(line []byte, precomputed bool) []byte {
	for _, coefficient := range v.Coefficients {
		line = strconv.AppendFloat(line, coefficient, 'g', 17, 64)
		line = append(line, ' ')
	}
	for i, index := range v.Index {
		if precomputed {
			line = fmt.Appendf(line, "0:%d ", index)
			continue
		}
		line = strconv.AppendInt(line, int64(index), 10)
		line = append(line, ':')
		line = appendEntry(line, v.Values[i])
		line = append(line, ' ')
	}
	return append(line, '\n')
}

// appendEntry appends a support vector's value as LIBSVM does, unless its eight digits are too few.
func appendEntry(line []byte, x float64) []byte {
	short := strconv.AppendFloat(line, x, 'g', 8, 64)
	back, _ := strconv.ParseFloat(string(short[len(line):]), 64)
	switch {
	case back == x:
		return short
	case x == math.Trunc(x) && math.Abs(x) < 1e17:
		return strconv.AppendFloat(line, x, 'f', 0, 64)
	default:
		return strconv.AppendFloat(line, x, 'g', -1, 64)
	}
}

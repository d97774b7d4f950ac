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
	_, _ = out.Write(h.text())
	var line []byte
	for v := range vectors {
		line = v.appendLine(line[:0], h.Kernel.Type == Precomputed)
		_, _ = out.Write(line)
	}
	return out.Flush()
}

func (h *ModelHeader) text() []byte {
	text := fmt.Appendf(nil, "svm_type %s\nkernel_type %s\n", h.Type, h.Kernel.Type)
	if h.Kernel.HasDegree() {
		text = appendKey(text, "degree", h.Kernel.Degree)
	}
	if h.Kernel.HasGamma() {
		text = appendKey(text, "gamma", h.Kernel.Gamma)
	}
	if h.Kernel.HasCoef0() {
		text = appendKey(text, "coef0", h.Kernel.Coef0)
	}
	text = appendKey(text, "nr_class", len(h.ClassSizes))
	text = appendKey(text, "total_sv", h.SupportVectors())
	text = appendKey(text, "rho", h.Rho...)
	if h.HasLabels() {
		text = appendKey(text, "label", h.Labels...)
	}
	switch {
	case !h.Calibrated:
	case h.HasLabels():
		text = appendKey(text, "probA", h.ProbA...)
		text = appendKey(text, "probB", h.ProbB...)
	case h.Type == OneClass:
		text = appendKey(text, "prob_density_marks", h.DensityMarks...)
	default:
		text = appendKey(text, "probA", h.ProbA...)
	}
	if h.HasLabels() {
		text = appendKey(text, "nr_sv", h.ClassSizes...)
	}
	return append(text, "SV\n"...)
}

// appendKey appends a line of the header.
func appendKey[T int | float64](text []byte, key string, values ...T) []byte {
	text = append(text, key...)
	for _, v := range values {
		text = fmt.Appendf(text, " %.17g", float64(v))
	}
	return append(text, '\n')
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

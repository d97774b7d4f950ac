package model

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/svmscale"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
)

// A LIBSVMExport is a model in the files that LIBSVM's programs read. Given rows
// that svm-scale has scaled by the range file, svm-predict answers as the model does.
type LIBSVMExport struct {
	parts  Parts
	labels []int
	rows   [][]libsvmRow // by class
	scale  *svmscale.Range
	// renumbered says that the model's labels are not whole numbers.
	renumbered bool
}

// ExportLIBSVM prepares the model for LIBSVM, or says why LIBSVM cannot express it.
func (m *Model) ExportLIBSVM() (*LIBSVMExport, error) {
	e := &m.parts.Expansion
	if _, native := libsvmKernelOf(e.Kernel); !native && e.Feature == Section {
		return nil, fmt.Errorf("LIBSVM has no kernel %v, as it knows only gaussian, poly, linear and sigmoid at depth 0; %s", e.Kernel, useONNX)
	}
	return m.toLIBSVM()
}

const useONNX = "export with --format onnx"

// WriteLIBSVM writes a model that needs neither a range file nor a label map in
// LIBSVM's format. A kernel that LIBSVM lacks is written by its specification,
// which [Load] reads and LIBSVM refuses.
func (m *Model) WriteLIBSVM(w io.Writer) error {
	l, err := m.toLIBSVM()
	switch {
	case err != nil:
		return err
	case l.NeedsRange():
		return errors.New("a LIBSVM model file cannot hold the model's scaling; export it with a range file")
	case l.renumbered:
		return errors.New("a LIBSVM model file holds only labels that are whole numbers; export it with a label map")
	}
	return l.WriteModel(w)
}

func (m *Model) toLIBSVM() (l *LIBSVMExport, err error) {
	l = &LIBSVMExport{parts: m.parts}
	if f := m.parts.Expansion.Feature; f != Section {
		return nil, fmt.Errorf("LIBSVM has no %v features; %s", f, useONNX)
	}
	if l.scale, err = rangeOf(m.parts.Encoding); err != nil {
		return nil, err
	}
	l.labels, l.renumbered = libsvmLabels(m.parts.Labels)
	l.parts.Expansion.Outputs = m.parts.libsvmOutputs()
	if err := l.parts.Expansion.check(len(l.parts.Expansion.Outputs), m.parts.Encoding.Features()); err != nil {
		return nil, fmt.Errorf("the weights overflow in LIBSVM's form; %s", useONNX)
	}
	l.rows = libsvmRows(&l.parts.Expansion, l.classes())
	if l.parts.Task != Classify { // the rows of no class keep their order
		l.rows = [][]libsvmRow{slices.Concat(l.rows...), nil}
		slices.SortFunc(l.rows[0], func(a, b libsvmRow) int { return a.atom - b.atom })
	}
	return l, nil
}

// classes returns nr_class.
func (l *LIBSVMExport) classes() int {
	if l.parts.Task == Classify {
		return len(l.labels)
	}
	return 2
}

// libsvmLabels returns the labels as numbers, or else 1, 2, 3, ...
func libsvmLabels(labels []string) (numbers []int, renumbered bool) {
	for _, label := range labels {
		n, err := strconv.ParseInt(data.Text(label).String(), 10, 32)
		if err != nil || slices.Contains(numbers, int(n)) {
			return seq.Range(1, len(labels)+1), true
		}
		numbers = append(numbers, int(n))
	}
	return numbers, false
}

// Rows returns the number of support vectors in the model file. An atom that all
// of a classifier's outputs share takes one for each class but one.
func (l *LIBSVMExport) Rows() (rows int) {
	for _, ofClass := range l.rows {
		rows += len(ofClass)
	}
	return rows
}

// LabelMap returns the label that each of svm-predict's answers stands for, or
// nil if they are the model's own. The first label is 1, the next 2, and so on.
func (l *LIBSVMExport) LabelMap() []string {
	if !l.renumbered {
		return nil
	}
	return slices.Clone(l.parts.Labels)
}

// NeedsRange reports whether rows must pass through svm-scale -r first.
func (l *LIBSVMExport) NeedsRange() bool { return l.scale != nil }

// WriteRange writes the range file, if one is needed. It never scales the
// labels: a regressor's model file answers in the target's own units.
func (l *LIBSVMExport) WriteRange(w io.Writer) error {
	if l.scale == nil {
		return errors.New("the model needs no range file")
	}
	return l.scale.Write(w)
}

// WriteModel writes the model file, with every digit of every number.
func (l *LIBSVMExport) WriteModel(w io.Writer) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_, _ = out.Write(l.header())
	var line []byte
	index := libsvmIndex(l.parts.Encoding)
	for class, rows := range l.rows {
		for _, row := range rows {
			line = row.appendCoefficients(line[:0], class, len(l.rows))
			for j, v := range l.parts.Expansion.Atoms.Row(row.atom).All() {
				switch {
				case v == 0:
				case l.parts.Expansion.Kernel.Base() == kernel.Precomputed:
					line = fmt.Appendf(line, "0:%d ", index(j))
				default:
					line = append(strconv.AppendInt(line, int64(index(j)), 10), ':')
					line = append(appendFeature(line, v), ' ')
				}
			}
			_, _ = out.Write(append(line, '\n'))
		}
	}
	return out.Flush()
}

// appendFeature writes x as LIBSVM does, unless eight digits are too few.
func appendFeature(text []byte, x float64) []byte {
	short := strconv.AppendFloat(text, x, 'g', 8, 64)
	if back, _ := strconv.ParseFloat(string(short[len(text):]), 64); back == x {
		return short
	}
	if x == math.Trunc(x) && math.Abs(x) < 1e17 {
		return strconv.AppendFloat(text, x, 'f', 0, 64)
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}

func (l *LIBSVMExport) header() []byte {
	p := &l.parts
	at := slices.IndexFunc(libsvmTypes, func(t libsvmType) bool {
		return t.task == p.Task && (t.nu == (p.Training.Nu != 0) || p.Task == Novelty)
	})
	text := appendKernel(fmt.Appendf(nil, "svm_type %s\n", libsvmTypes[at].name), p.Expansion.Kernel)
	text = fmt.Appendf(text, "nr_class %d\ntotal_sv %d\n", l.classes(), l.Rows())

	var rho, a, b, rows []float64
	for _, o := range p.Expansion.Outputs {
		rho = append(rho, -o.Bias)
	}
	text = appendLine(text, "rho", rho...)
	if p.Task == Classify {
		text = appendLine(text, "label", l.labels...)
	}
	switch c := p.Calibration; {
	case c == nil:
	case p.Task == Classify:
		for _, s := range c.Sigmoids {
			a, b = append(a, s.A), append(b, s.B)
		}
		text = appendLine(appendLine(text, "probA", a...), "probB", b...)
	case p.Task == Regress:
		text = appendLine(text, "probA", c.Laplace*p.Target.Spread)
	default:
		text = appendLine(text, "prob_density_marks", c.Marks...)
	}
	if p.Task == Classify {
		for _, ofClass := range l.rows {
			rows = append(rows, float64(len(ofClass)))
		}
		text = appendLine(text, "nr_sv", rows...)
	}
	return append(text, "SV\n"...)
}

func appendKernel(text []byte, k kernel.Kernel) []byte {
	form, native := libsvmKernelOf(k)
	if !native {
		return fmt.Appendf(text, "kernel_type %v\n", k)
	}
	text = fmt.Appendf(text, "kernel_type %s\n", form.name)
	values := map[string]float64{"degree": float64(k.Degree()), "gamma": k.Rate(), "coef0": k.Offset()}
	for _, key := range form.keys {
		text = appendLine(text, key, values[key])
	}
	return text
}

func appendLine[T int | float64](text []byte, key string, values ...T) []byte {
	text = append(text, key...)
	for _, v := range values {
		text = fmt.Appendf(text, " %.17g", float64(v))
	}
	return append(text, '\n')
}

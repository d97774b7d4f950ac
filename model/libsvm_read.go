package model

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/number"
)

var libsvmKeys = []string{
	"svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho", "label", "probA", "probB", "prob_density_marks", "nr_sv",
}

const byteOrderMark = "\ufeff"

// isLIBSVM reports whether a file starts with one of a LIBSVM model's keys.
func isLIBSVM(file []byte) bool {
	words := strings.Fields(strings.TrimPrefix(string(file[:min(len(file), 100)]), byteOrderMark))
	return len(words) > 0 && slices.Contains(libsvmKeys, words[0])
}

// A libsvmReader keeps its first error, and then finds nothing more.
type libsvmReader struct {
	rest   []byte
	line   int
	header map[string]headerLine
	err    error
}

type headerLine struct {
	number int
	words  []string
}

func loadLIBSVM(file []byte) (*Model, error) {
	r := &libsvmReader{rest: bytes.TrimPrefix(file, []byte(byteOrderMark)), header: map[string]headerLine{}}
	r.readHeader()
	p, rowsOf := r.parts()
	r.readRows(&p, rowsOf)
	if r.err != nil {
		return nil, r.err
	}
	return New(p)
}

func (r *libsvmReader) fail(line int, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
	}
}

// next returns the words of the next line that has any, or nil at the end.
func (r *libsvmReader) next() []string {
	for r.err == nil && len(r.rest) > 0 {
		line, rest, ended := bytes.Cut(r.rest, []byte("\n"))
		r.rest, r.line = rest, r.line+1
		switch words := strings.Fields(string(line)); {
		case len(words) == 0:
		case ended:
			return words
		default: // a row that is cut short is still a row, but the wrong one
			r.fail(r.line, "the last line has no line feed (add one if the file is whole)")
		}
	}
	return nil
}

func (r *libsvmReader) readHeader() {
	for words := r.next(); words != nil; words = r.next() {
		key := words[0]
		if key == "SV" && len(words) == 1 {
			return
		}
		if _, twice := r.header[key]; twice || !slices.Contains(libsvmKeys, key) {
			r.fail(r.line, "the key %.40q is unknown or given twice", key)
		}
		r.header[key] = headerLine{r.line, words[1:]}
	}
	r.fail(r.line, `the file ends before the line "SV"`)
}

func (r *libsvmReader) has(key string) bool { return r.header[key].number > 0 }

// words returns the n words after a key, or nil.
func (r *libsvmReader) words(key string, n int) []string {
	switch line := r.header[key]; {
	case !r.has(key):
		r.fail(r.line, "the header has no %s", key)
	case len(line.words) != n:
		r.fail(line.number, "%s has %d values, where %d are needed", key, len(line.words), n)
	default:
		return line.words
	}
	return nil
}

func (r *libsvmReader) word(key string) string { return strings.Join(r.words(key, 1), "") }

func (r *libsvmReader) number(line int, word string) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil || !number.Finite(x) {
		r.fail(line, "%.40q is not a finite number", word)
	}
	return x
}

func (r *libsvmReader) integer(line int, word string, least int) int {
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil || int(n) < least {
		r.fail(line, "%.40q is not a whole number from %d to %d", word, least, math.MaxInt32)
		return 0
	}
	return int(n)
}

func (r *libsvmReader) numbers(key string, n int) (numbers []float64) {
	for _, word := range r.words(key, n) {
		numbers = append(numbers, r.number(r.header[key].number, word))
	}
	return numbers
}

func (r *libsvmReader) integers(key string, n, least int) (integers []int) {
	for _, word := range r.words(key, n) {
		integers = append(integers, r.integer(r.header[key].number, word, least))
	}
	return integers
}

// parts returns what the header says, and the number of rows of each class.
// Without classes, all rows are of the first of two.
func (r *libsvmReader) parts() (p Parts, rowsOf []int) {
	name := r.word("svm_type")
	at := slices.IndexFunc(libsvmTypes, func(t libsvmType) bool { return t.name == name })
	if at < 0 {
		r.fail(r.header["svm_type"].number, "unknown svm_type %.40q", name)
	}
	k, err := parseLIBSVMKernel(r.word("kernel_type"), r.word)
	if err != nil {
		r.fail(r.header["kernel_type"].number, "%w", err)
	}
	classes, total := r.integers("nr_class", 1, 1), r.integers("total_sv", 1, 0)
	if r.err != nil {
		return p, nil
	}
	p.Task, p.Expansion.Kernel, p.Training.Method = libsvmTypes[at].task, k, imported
	rowsOf = []int{total[0], 0}
	switch {
	case p.Task == Classify:
		rowsOf = r.classes(&p, classes[0], total[0])
	case classes[0] != 2:
		r.fail(r.header["nr_class"].number, "%s needs nr_class 2", name)
	case p.Task == Regress:
		p.Target = data.Scaler{Spread: 1}
	}
	for _, rho := range r.numbers("rho", len(rowsOf)*(len(rowsOf)-1)/2) {
		p.Expansion.Outputs = append(p.Expansion.Outputs, Output{Bias: -rho})
	}
	p.Calibration = r.calibration(p.Task, len(p.Expansion.Outputs))
	return p, rowsOf
}

func (r *libsvmReader) classes(p *Parts, classes, total int) (rowsOf []int) {
	for _, label := range r.integers("label", classes, math.MinInt32) {
		p.Labels = append(p.Labels, strconv.Itoa(label))
	}
	if len(p.Labels) == 2 {
		p.Positive = p.Labels[0] // which makes the decision values LIBSVM's
	}
	rowsOf = r.integers("nr_sv", classes, 0)
	for _, rows := range rowsOf {
		total -= rows
	}
	if total != 0 {
		r.fail(r.header["nr_sv"].number, "nr_sv does not add up to total_sv")
	}
	return rowsOf
}

func (r *libsvmReader) calibration(task Task, pairs int) *Calibration {
	switch {
	case task == Classify && (r.has("probA") || r.has("probB")):
		return sigmoidsOf(r.numbers("probA", pairs), r.numbers("probB", pairs))
	case task == Regress && r.has("probA"):
		return &Calibration{Laplace: r.number(r.header["probA"].number, r.word("probA"))}
	case task == Novelty && r.has("prob_density_marks"):
		return &Calibration{Marks: r.numbers("prob_density_marks", 10)}
	}
	return nil
}

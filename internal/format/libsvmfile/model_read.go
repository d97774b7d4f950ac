package libsvmfile

import (
	"bytes"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/internal/format/words"
	"github.com/kernwright/kernwright/internal/number"
)

var modelKeys = []string{
	"svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv",
	"rho", "label", "probA", "probB", "prob_density_marks", "nr_sv",
}

// densityMarks is how many LIBSVM writes.
const densityMarks = 10

// IsModel reports whether a file starts with one of a model's keys.
func IsModel(file []byte) bool {
	const enough = 100
	head := file[:min(len(file), enough)]
	line := words.NewScanner(bytes.NewReader(head), math.MaxInt).Next()
	return line != nil && slices.Contains(modelKeys, line[0])
}

// A ModelReader reads a model file: first the header, then the support vectors.
// Its errors are of type *diag.Error, with their lines.
type ModelReader struct {
	lines  *words.Scanner
	keys   map[string]keyLine
	header ModelHeader
}

// A keyLine is a line of the header, less its key.
type keyLine struct {
	number int
	values []string
}

// NewModelReader returns a reader of the model in file.
func NewModelReader(file io.Reader) *ModelReader {
	return &ModelReader{lines: words.NewScanner(file, math.MaxInt), keys: map[string]keyLine{}}
}

// KernelLine returns the number of the header's line that has the kernel's type.
func (r *ModelReader) KernelLine() int { return r.keys["kernel_type"].number }

// ReadHeader reads the header, and checks that its parts fit together.
func (r *ModelReader) ReadHeader() (*ModelHeader, error) {
	r.readKeys()
	h := &r.header
	h.Type = r.word("svm_type")
	if !slices.Contains([]string{CSVC, NuSVC, OneClass, EpsilonSVR, NuSVR}, h.Type) {
		r.failAt("svm_type", "unknown svm_type %.40q", h.Type)
	}
	r.parseKernel(&h.Kernel)
	r.parseClasses(h)
	classes := len(h.ClassSizes)
	h.Rho = r.numbers("rho", classes*(classes-1)/2)
	r.parseCalibration(h)
	for key, line := range r.keys { // whose words may be many
		r.keys[key] = keyLine{number: line.number}
	}
	if err := r.lines.Err(); err != nil {
		return nil, err
	}
	return h, nil
}

func (r *ModelReader) readKeys() {
	for line := r.lines.Next(); line != nil; line = r.lines.Next() {
		key := line[0]
		if key == "SV" && len(line) == 1 {
			return
		}
		if r.has(key) || !slices.Contains(modelKeys, key) {
			r.lines.Fail("the key %.40q is unknown or given twice", key)
		}
		r.keys[key] = keyLine{number: r.lines.Line(), values: line[1:]}
	}
	r.lines.Fail(`the file ends before the line "SV"`)
}

func (r *ModelReader) parseKernel(k *Kernel) {
	k.Type = r.word("kernel_type")
	if k.HasDegree() {
		k.Degree = r.integer("degree", 0)
	}
	if k.HasGamma() {
		k.Gamma = r.number("gamma")
	}
	if k.HasCoef0() {
		k.Coef0 = r.number("coef0")
	}
}

func (r *ModelReader) parseClasses(h *ModelHeader) {
	classes := r.integer("nr_class", 1)
	total := r.integer("total_sv", 0)
	if !h.HasLabels() {
		if classes != 2 {
			r.failAt("nr_class", "%s needs nr_class 2", h.Type)
		}
		h.ClassSizes = []int{total, 0}
		return
	}
	h.Labels = r.integers("label", classes, math.MinInt32)
	h.ClassSizes = r.integers("nr_sv", classes, 0)
	if h.SupportVectors() != total {
		r.failAt("nr_sv", "nr_sv does not add up to total_sv")
	}
}

func (r *ModelReader) parseCalibration(h *ModelHeader) {
	switch {
	case h.HasLabels():
		h.Calibrated = r.has("probA") || r.has("probB")
		if h.Calibrated {
			h.ProbA = r.numbers("probA", len(h.Rho))
			h.ProbB = r.numbers("probB", len(h.Rho))
		}
	case h.Type == OneClass:
		h.Calibrated = r.has("prob_density_marks")
		if h.Calibrated {
			h.DensityMarks = r.numbers("prob_density_marks", densityMarks)
		}
	default:
		h.Calibrated = r.has("probA")
		if h.Calibrated {
			h.ProbA = r.numbers("probA", 1)
		}
	}
}

// ReadSupportVectors reads the rest of the file, after [ModelReader.ReadHeader]. The
// slices of a support vector are valid while it is visited.
func (r *ModelReader) ReadSupportVectors(visit func(SupportVector)) error {
	var v SupportVector
	read := 0
	fewestWords := math.MaxInt // in a line so far
	mostWords := 0
	for class, size := range r.header.ClassSizes {
		v.Class = class
		for range size {
			line := r.lines.Next()
			dense := read > 1 && fewestWords == mostWords
			switch {
			case line == nil:
				r.lines.Fail("the file ends after %d of %d support vectors", read, r.header.SupportVectors())
			case dense && len(line) < fewestWords && !r.lines.Terminated():
				r.lines.Fail("the last line is shorter than all the others, " +
					"and has no line feed (add one if it is whole)")
			default:
				r.parseSupportVector(&v, line)
			}
			if err := r.lines.Err(); err != nil {
				return err
			}
			visit(v)
			read++
			fewestWords = min(fewestWords, len(line))
			mostWords = max(mostWords, len(line))
		}
	}
	if r.lines.Next() != nil {
		r.lines.Fail("there are more support vectors than total_sv")
	}
	return r.lines.Err()
}

func (r *ModelReader) parseSupportVector(v *SupportVector, line []string) {
	others := len(r.header.ClassSizes) - 1
	if len(line) < others {
		r.lines.Fail("a support vector needs %d coefficients", others)
		return
	}
	v.Coefficients = v.Coefficients[:0]
	for _, word := range line[:others] {
		v.Coefficients = append(v.Coefficients, r.parseNumber(r.lines.Line(), word))
	}
	v.Index = v.Index[:0]
	v.Values = v.Values[:0]
	if r.header.Kernel.Type == Precomputed {
		r.parseSerial(v, line[others:])
	} else {
		r.parseEntries(v, line[others:])
	}
}

func (r *ModelReader) parseEntries(v *SupportVector, entries []string) {
	line := r.lines.Line()
	least := 0
	for _, entry := range entries {
		key, value, paired := strings.Cut(entry, ":")
		if !paired {
			r.lines.Fail("%.40q is not index:value", entry)
		}
		index := r.parseInteger(line, key, least)
		v.Index = append(v.Index, index)
		v.Values = append(v.Values, r.parseNumber(line, value))
		least = index + 1
	}
}

func (r *ModelReader) parseSerial(v *SupportVector, entries []string) {
	word, found := strings.CutPrefix(strings.Join(entries, " "), "0:")
	serial, err := strconv.ParseFloat(word, 64) // LIBSVM may write 1e+08
	if !found || err != nil {
		r.lines.Fail("a support vector of a precomputed kernel is 0:serial")
	}
	index := r.parseInteger(r.lines.Line(), strconv.FormatFloat(serial, 'f', -1, 64), 1)
	v.Index = append(v.Index, index)
	v.Values = append(v.Values, 1)
}

func (r *ModelReader) has(key string) bool { return r.keys[key].number > 0 }

func (r *ModelReader) failAt(key, format string, args ...any) {
	r.lines.FailAt(r.keys[key].number, format, args...)
}

// values returns the n words after a key, or nil.
func (r *ModelReader) values(key string, n int) []string {
	values := r.keys[key].values
	switch {
	case !r.has(key):
		r.lines.Fail("the header has no %s", key)
	case len(values) != n:
		r.failAt(key, "%s has %d values, where %d are needed", key, len(values), n)
	default:
		return values
	}
	return nil
}

func (r *ModelReader) word(key string) string { return strings.Join(r.values(key, 1), "") }

func (r *ModelReader) number(key string) float64 {
	return r.parseNumber(r.keys[key].number, r.word(key))
}

func (r *ModelReader) integer(key string, least int) int {
	return r.parseInteger(r.keys[key].number, r.word(key), least)
}

func (r *ModelReader) numbers(key string, n int) (numbers []float64) {
	values, line := r.values(key, n), r.keys[key].number
	numbers = slices.Grow(numbers, len(values))
	for _, word := range values {
		numbers = append(numbers, r.parseNumber(line, word))
	}
	return numbers
}

func (r *ModelReader) integers(key string, n, least int) (integers []int) {
	for _, word := range r.values(key, n) {
		integers = append(integers, r.parseInteger(r.keys[key].number, word, least))
	}
	return integers
}

func (r *ModelReader) parseNumber(line int, word string) float64 {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil || !number.Finite(x) {
		r.lines.FailAt(line, "%.40q is not a finite number", word)
	}
	return x
}

func (r *ModelReader) parseInteger(line int, word string, least int) int {
	n, err := strconv.ParseInt(word, 10, 32)
	if err != nil || int(n) < least {
		r.lines.FailAt(line, "%.40q is not a whole number from %d to %d", word, least, math.MaxInt32)
		return 0
	}
	return int(n)
}

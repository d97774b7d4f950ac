package onnx

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/seq"
)

// maxWidth bounds the columns of the input, which is dense.
const maxWidth = 1 << 24

// features declares the graph's inputs, and encodes them as e does.
func (b *builder) features(e *data.Encoding) (value, error) {
	layout, isArray := dataops.Layout(e)
	if !isArray {
		return b.table(e), nil
	}
	if layout.Width > maxWidth {
		return "", diag.Errorf("an ONNX input is dense, and this one would have %d columns", layout.Width).
			Advise("renumber the features").
			Advise("export with %v", diag.ExportLIBSVM).
			Advise("use the Go library")
	}
	x := b.input("input", float64Type, layout.Width)
	if len(layout.Scalers) == 0 {
		return x, nil
	}
	scalers := make([]data.Scaler, layout.Width)
	for j := range scalers {
		s, used := layout.Scaler(j)
		if !used {
			s.Spread = math.Inf(1) // which makes the feature 0
		}
		scalers[j] = s
	}
	return b.scale(x, scalers), nil
}

func (b *builder) scale(x value, scalers []data.Scaler) value {
	var centers, spreads, lows, highs []float64
	for _, s := range scalers {
		centers = append(centers, s.Center)
		spreads = append(spreads, s.Spread)
		limit := cmp.Or(s.Limit, math.Inf(1))
		lows = append(lows, -limit)
		highs = append(highs, limit)
	}
	z := b.over(b.minus(x, centers...), spreads...)
	z = b.unlessNeutral(math.Inf(-1), "Max", z, lows)
	return b.unlessNeutral(math.Inf(1), "Min", z, highs)
}

// table has one input if every column that is read holds numbers, and otherwise one for each such column.
func (b *builder) table(e *data.Encoding) value {
	t := &tableEncoder{b: b, encoding: e, inputs: e.Inputs()}
	needsOwnInput := func(input data.Input) bool { return isText(input) || input.Kind == "date" }
	if !slices.ContainsFunc(t.inputs, needsOwnInput) {
		t.declareOneInput()
	}
	for j, input := range t.inputs {
		switch {
		case !input.Used():
		case input.Kind == "number" || input.Kind == "date":
			t.addNumber(j)
		case input.Kind == "boolean" || len(input.Categories) > 0:
			t.addChoice(j)
		}
	}
	t.endRun()
	return b.sideBySide(t.blocks...)
}

// A tableEncoder encodes a table's columns in order. It takes a run of neighbouring numbers together.
type tableEncoder struct {
	b        *builder
	encoding *data.Encoding
	inputs   []data.Input
	whole    value // the one input, or empty if each column has its own

	blocks   []value // the features so far
	run      []int   // the columns of numbers that are not encoded yet
	runCells []value // their inputs, if they have their own
}

func (t *tableEncoder) declareOneInput() {
	t.whole = t.b.input("input", float64Type, len(t.inputs))
	var names []string
	for _, input := range t.inputs {
		names = append(names, input.Name)
	}
	t.b.describe("columns", names)
}

func (t *tableEncoder) addNumber(j int) {
	t.run = append(t.run, j)
	if t.whole == "" {
		t.runCells = append(t.runCells, t.b.input(t.inputs[j].Name, float64Type, 1))
	}
	if t.inputs[j].Gap != 0 {
		t.endRun()
	}
}

func (t *tableEncoder) endRun() {
	if len(t.run) == 0 {
		return
	}
	var cells value
	if t.whole == "" {
		cells = t.b.sideBySide(t.runCells...)
	} else {
		cells = t.b.columns(t.whole, len(t.inputs), t.run)
	}
	t.blocks = append(t.blocks, t.b.numbers(cells, seq.Pick(t.inputs, t.run), asNumbers(t.encoding.Missing())))
	t.run = nil
	t.runCells = nil
}

// addChoice encodes a boolean or a category.
func (t *tableEncoder) addChoice(j int) {
	input := t.inputs[j]
	var cells value
	switch {
	case isText(input):
		cells = t.b.lookUp(t.b.input(input.Name, stringType, 1), t.encoding.Spellings(j))
	case t.whole == "":
		cells = t.b.input(input.Name, float64Type, 1)
	default:
		cells = t.b.columns(t.whole, len(t.inputs), []int{j})
	}
	t.endRun()
	if input.Kind == "boolean" {
		t.blocks = append(t.blocks, t.b.numbers(cells, []data.Input{input}, []float64{unknownText}))
	} else {
		t.blocks = append(t.blocks, t.b.indicator("Equal", cells, t.b.vector(levels(input))))
	}
}

// levels returns the number that stands for each category: itself, or else what lookUp gives.
func levels(input data.Input) []float64 {
	if !isText(input) {
		return asNumbers(input.Categories)
	}
	indices := make([]float64, len(input.Categories))
	for i := range indices {
		indices[i] = float64(i)
	}
	return indices
}

// asNumbers returns those of the cells that are numbers.
func asNumbers(cells []string) (numbers []float64) {
	for _, cell := range cells {
		v, err := strconv.ParseFloat(cell, 64)
		if err == nil && data.Parse(cell) == data.Number(v) {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

func isText(input data.Input) bool {
	return input.Kind == "boolean" || len(asNumbers(input.Categories)) < len(input.Categories)
}

// numbers fills the cells that are NaN or one of the marks for a missing cell, and scales.
// The last input may have a gap indicator, which follows.
func (b *builder) numbers(cells value, inputs []data.Input, marks []float64) value {
	var fills []float64
	var scalers []data.Scaler
	for _, input := range inputs {
		fills = append(fills, input.Fill)
		scalers = append(scalers, input.Scaler)
	}
	missing := b.op("Not", b.op("Equal", cells, cells))
	for _, mark := range marks {
		missing = b.op("Or", missing, b.op("Equal", cells, b.scalar(mark)))
	}
	features := b.scale(b.op("Where", missing, b.vector(fills), cells), scalers)
	last := len(inputs) - 1
	if inputs[last].Gap == 0 {
		return features
	}
	gaps := b.columns(b.cast(missing, float64Type), len(inputs), []int{last})
	return b.sideBySide(features, b.times(gaps, inputs[last].Gap))
}

// unknownText is what lookUp gives for a string that training never saw.
const unknownText = -1

// lookUp turns strings into their numbers.
func (b *builder) lookUp(cells value, spellings map[string]int) value {
	keys := slices.Sorted(maps.Keys(spellings))
	numbers := make([]int, len(keys))
	for i, key := range keys {
		numbers[i] = spellings[key]
	}
	b.file.usesML = true
	found := b.nodeIn(mlDomain, "LabelEncoder", []value{cells},
		stringsAttribute("keys_strings", keys),
		intsAttribute("values_int64s", numbers...),
		intAttribute("default_int64", unknownText))
	return b.cast(found, float64Type)
}

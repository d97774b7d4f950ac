package onnx

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/data"
)

// maxWidth bounds the columns of the input, which is dense.
const maxWidth = 1 << 24

// features declares the graph's inputs, and encodes them as e does.
func (x *exporter) features(e *data.Encoding) (value, error) {
	layout, isArray := e.Layout()
	switch {
	case !isArray:
		return x.table(e), nil
	case layout.Width > maxWidth:
		return "", fmt.Errorf("an ONNX input is dense, and this one would have %d columns; renumber the features, export with --format libsvm, or use the Go library", layout.Width)
	}
	rows := x.input("input", float64Type, layout.Width)
	if len(layout.Scalers) == 0 {
		return rows, nil
	}
	scalers := make([]data.Scaler, layout.Width)
	for j := range scalers {
		var used bool
		if scalers[j], used = layout.Scaler(j); !used {
			scalers[j].Spread = math.Inf(1)
		}
	}
	return x.scale(rows, scalers), nil
}

func (b *builder) scale(x value, scalers []data.Scaler) value {
	var centers, spreads []float64
	for _, s := range scalers {
		centers, spreads = append(centers, s.Center), append(spreads, s.Spread)
	}
	return b.unless(1, "Div", b.minus(x, centers...), spreads...)
}

// table has one input if every column that is read holds numbers, and otherwise one for each such column.
func (x *exporter) table(e *data.Encoding) value {
	inputs := e.Inputs()
	var whole value
	if !slices.ContainsFunc(inputs, func(i data.Input) bool { return isText(i) || i.Kind == "date" }) {
		whole = x.input("input", float64Type, len(inputs))
		var names []string
		for _, input := range inputs {
			names = append(names, input.Name)
		}
		x.describe("columns", names)
	}

	// Neighbouring columns of numbers are encoded together.
	var (
		blocks, cells []value
		run           []data.Input
		positions     []int
	)
	endRun := func() {
		switch {
		case len(run) == 0:
		case whole != "":
			blocks = append(blocks, x.numbers(x.columns(whole, len(inputs), positions), run, e.Missing()))
		default:
			blocks = append(blocks, x.numbers(x.along(1, "Concat", cells...), run, e.Missing()))
		}
		cells, run, positions = nil, nil, nil
	}
	for j, input := range inputs {
		if !input.Used() || input.Kind == "category" && len(input.Categories) == 0 {
			continue
		}
		var cell value
		switch {
		case isText(input):
			cell = x.lookUp(x.input(input.Name, stringType, 1), e.Spellings(j))
		case whole == "":
			cell = x.input(input.Name, float64Type, 1)
		case input.Kind == "category":
			cell = x.columns(whole, len(inputs), []int{j})
		}
		if input.Kind == "number" || input.Kind == "date" {
			cells, run, positions = append(cells, cell), append(run, input), append(positions, j)
			continue
		}
		endRun()
		blocks = append(blocks, x.choice(cell, input))
	}
	endRun()
	return x.along(1, "Concat", blocks...)
}

// asNumbers returns those of the cells that are numbers.
func asNumbers(cells []string) (numbers []float64) {
	for _, cell := range cells {
		if v, err := strconv.ParseFloat(cell, 64); err == nil && data.Text(cell) == data.Number(v) {
			numbers = append(numbers, v)
		}
	}
	return numbers
}

func isText(input data.Input) bool {
	return input.Kind == "boolean" || len(asNumbers(input.Categories)) < len(input.Categories)
}

// numbers fills the cells that are NaN or one of the marks, and scales.
func (b *builder) numbers(cells value, inputs []data.Input, marks []string) value {
	var (
		fills   []float64
		scalers []data.Scaler
	)
	for _, input := range inputs {
		fills, scalers = append(fills, input.Fill), append(scalers, input.Scaler)
	}
	fill := b.vector(fills)
	cells = b.op("Where", b.op("Equal", cells, cells), cells, fill)
	for _, mark := range asNumbers(marks) {
		isMark := b.op("Equal", cells, b.scalar(mark))
		cells = b.op("Where", isMark, fill, cells)
	}
	return b.scale(cells, scalers)
}

// lookUp turns strings into their numbers, or into -1.
func (b *builder) lookUp(cells value, spellings map[string]int) value {
	keys := slices.Sorted(maps.Keys(spellings))
	numbers := make([]int, len(keys))
	for i, key := range keys {
		numbers[i] = spellings[key]
	}
	b.usesML = true
	return b.cast(b.node(mlDomain, "LabelEncoder", []value{cells},
		stringsAttribute("keys_strings", keys), intsAttribute("values_int64s", numbers...), intAttribute("default_int64", -1)), float64Type)
}

// choice encodes a boolean or a category, from a column of numbers or of what lookUp gave.
func (b *builder) choice(cells value, input data.Input) value {
	if input.Kind == "boolean" {
		return b.numbers(cells, []data.Input{input}, []string{"-1"})
	}
	levels := asNumbers(input.Categories)
	if isText(input) {
		levels = levels[:0]
		for level := range input.Categories {
			levels = append(levels, float64(level))
		}
	}
	return b.indicator("Equal", cells, b.vector(levels))
}

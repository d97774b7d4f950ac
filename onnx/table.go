package onnx

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/cell"
	"github.com/kernwright/kernwright/internal/seq"
)

// table has one input if every column that is read holds numbers, and otherwise one for each such column.
func (b *builder) table(e *data.Encoding) value {
	t := &tableEncoder{b: b, encoding: e, inputs: e.Inputs()}
	needsOwnInput := func(input data.Input) bool { return isText(input) || input.Kind == "date" }
	if slices.ContainsFunc(t.inputs, needsOwnInput) {
		t.declareEachInput()
	} else {
		t.declareOneInput()
	}
	for j, input := range t.inputs {
		switch {
		case !isRead(input):
		case input.Kind == "number" || input.Kind == "date":
			t.addNumber(j)
		default:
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

	texts   map[int]value // the inputs of strings, by column
	numbers value         // the other inputs, side by side
	columns []int         // the table's column for each of theirs

	blocks []value // the features so far
	run    []int   // the columns of numbers that are not encoded yet
}

func (t *tableEncoder) declareOneInput() {
	t.numbers = t.b.input("input", float64Type, len(t.inputs))
	t.columns = seq.Range(0, len(t.inputs))
	var names []string
	for _, input := range t.inputs {
		names = append(names, input.Name)
	}
	t.b.describe("columns", names)
}

// declareEachInput gives an input to each column that is read. The elements of a list share one.
func (t *tableEncoder) declareEachInput() {
	t.texts = map[int]value{}
	var numbers []value
	for from := 0; from < len(t.inputs); {
		input := t.inputs[from]
		to := from + 1
		for to < len(t.inputs) && input.List != "" && t.inputs[to].List == input.List {
			to++
		}
		switch {
		case !slices.ContainsFunc(t.inputs[from:to], isRead):
		case isText(input):
			t.texts[from] = t.b.input(input.Name, stringType, 1)
		default:
			numbers = append(numbers, t.b.input(cmp.Or(input.List, input.Name), float64Type, to-from))
			t.columns = append(t.columns, seq.Range(from, to)...)
		}
		from = to
	}
	if numbers != nil {
		t.numbers = t.b.sideBySide(numbers...)
	}
}

// cells returns those of some columns that are not text.
func (t *tableEncoder) cells(columns ...int) value {
	positions := make([]int, len(columns))
	for i, j := range columns {
		positions[i], _ = slices.BinarySearch(t.columns, j)
	}
	return t.b.columns(t.numbers, len(t.columns), positions)
}

func (t *tableEncoder) addNumber(j int) {
	t.run = append(t.run, j)
	if t.inputs[j].Gap != 0 {
		t.endRun()
	}
}

func (t *tableEncoder) endRun() {
	if len(t.run) == 0 {
		return
	}
	marks := asNumbers(t.encoding.Missing())
	t.blocks = append(t.blocks, t.b.numbers(t.cells(t.run...), seq.Pick(t.inputs, t.run), marks))
	t.run = nil
}

// addChoice encodes a boolean or a category.
func (t *tableEncoder) addChoice(j int) {
	t.endRun()
	b, input := t.b, t.inputs[j]
	if !isText(input) {
		t.blocks = append(t.blocks, b.indicator("Equal", t.cells(j), b.vector(asNumbers(input.Categories))))
		return
	}
	found := b.lookUp(t.texts[j], t.encoding.Spellings(j))
	if input.Kind == "boolean" {
		t.blocks = append(t.blocks, b.numbers(found, []data.Input{input}, []float64{unknownText}))
		return
	}
	levels := b.cast(b.ints(seq.Range(0, len(input.Categories))...), float64Type)
	t.blocks = append(t.blocks, b.indicator("Equal", found, levels))
}

// isRead reports whether a column gives any feature.
func isRead(input data.Input) bool {
	return input.Used() && (input.Kind != "category" || len(input.Categories) > 0)
}

// isText reports whether a column's cells come as strings. Categories do, unless
// each is a float64 of its own and none is a code such as 01.
func isText(input data.Input) bool {
	levels := input.Categories
	areNumbers := len(asNumbers(levels)) == len(levels) && !cell.Collide(levels)
	return input.Kind == "boolean" || !areNumbers || slices.ContainsFunc(levels, cell.IsPadded)
}

// asNumbers returns those of the cells that a float64 holds.
func asNumbers(cells []string) (numbers []float64) {
	for _, text := range cells {
		if v := cell.Parse(text); v.IsNumber() && v == cell.Number(v.Number()) {
			numbers = append(numbers, v.Number())
		}
	}
	return numbers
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

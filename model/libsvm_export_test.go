package model_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// An exportCase is a model, and rows for it in its own format and in LIBSVM's.
type exportCase struct {
	model      *model.Model
	rows       *data.Dataset
	libsvmText string
}

// asTable turns libsvmRows into CSV with named classes, and with index j in column j.
func asTable(text string) string {
	table := []string{"a,b,constant,empty,c,y"}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		cells := []string{"0", "0", "0", "0", "0", "class " + words[0]}
		for _, pair := range words[1:] {
			cells[pair[0]-'1'] = pair[2:]
		}
		table = append(table, strings.Join(cells, ","))
	}
	return strings.Join(table, "\n")
}

func exportCases(t *testing.T) map[string]exportCase {
	cases := map[string]exportCase{}
	// The function form turns LIBSVM text into the model's own format.
	add := func(name string, classes bool, origin float64, s svm.Settings, form func(string) string) {
		s.Cost = 10
		m := train(t, read(form(libsvmRows(5, 70, classes, origin))), s)
		test := libsvmRows(6, 40, classes, origin)
		cases[name] = exportCase{model: m, rows: read(form(test)), libsvmText: test}
	}
	same := func(text string) string { return text }
	for _, spec := range []string{
		"gaussian", "linear,rate=0.3", "poly,rate=0.2,offset=1,degree=2", "sigmoid,rate=0.05,offset=-0.5",
	} {
		k := testkit.Kernel(spec)
		add(spec+" classes", true, 0, svm.Settings{Kernel: k}, same)
		add(spec+" far and scaled", false, 1e9, svm.Settings{Kernel: k, Scale: data.Standard}, same)
	}
	add("far", true, 1e9, svm.Settings{}, same)
	add("novelty", true, 0, svm.Settings{Task: model.Novelty, Scale: data.MinMax}, same)
	add("table", true, 1e9, svm.Settings{}, asTable)
	add("unscaled table", true, 0, svm.Settings{Scale: data.NoScale}, asTable)

	withIndexZero := func(text string) string { return strings.ReplaceAll(text, " 1:", " 0:") }
	add("index 0", true, 0, svm.Settings{}, withIndexZero)
	c := cases["index 0"]
	c.libsvmText = withIndexZero(c.libsvmText)
	cases["index 0"] = c

	for name, parts := range sharedAtomParts() {
		c := cases["gaussian classes"]
		c.model = testkit.Must(model.New(parts))
		cases[name] = c
	}
	return cases
}

// sharedAtomParts returns classifiers whose outputs all use the same atoms, as after compression.
func sharedAtomParts() map[string]model.Parts {
	rng := testkit.Rand(7)
	byPair := randomParts(testkit.Matrix(rng, 9, 5, 1), "gaussian,rate=0.3", 1)
	for o := range byPair.Expansion.Outputs {
		byPair.Expansion.Outputs[o] = model.Output{
			Atoms:   []int32{0, 1, 2, 3, 4, 5, 6, 7, 8},
			Weights: testkit.Rows(testkit.Matrix(rng, 1, 9, 1))[0],
		}
	}
	byClass := byPair
	byClass.PerClass = true
	byClass.Expansion.Outputs = byPair.Expansion.Outputs[:4]
	tied := byClass
	tied.Expansion.Outputs = make([]model.Output, 4)
	return map[string]model.Parts{"shared": byPair, "shared per class": byClass, "tied per class": tied}
}

// unmapped turns LIBSVM's answers into the model's labels.
func unmapped(l *model.LIBSVMExport, answers []string) []string {
	for i, answer := range answers {
		if labels := l.LabelMap(); labels != nil {
			answers[i] = labels[testkit.Must(strconv.Atoi(answer))-1]
		}
	}
	return answers
}

func TestExportComesBack(t *testing.T) {
	for name, c := range exportCases(t) {
		t.Run(name, func(t *testing.T) {
			l := testkit.Must(c.model.ExportLIBSVM())
			back := testkit.Must(loadText(textOf(l.WriteModel)))
			if l.NeedsRange() {
				back = testkit.Must(withRange(back, textOf(l.WriteRange)))
			}
			var answers []string
			for _, p := range predict(t, back, read(c.libsvmText)) {
				answers = append(answers, cmp.Or(p.Label, fmt.Sprint(p.Value)))
			}
			agree(t, c.model, c.rows, unmapped(l, answers), 2e-3)

			rows, _ := c.model.Parts().Expansion.Atoms.Dims()
			if strings.HasPrefix(name, "shared") {
				rows *= 3
			}
			if l.Rows() != rows && name != "tied per class" {
				t.Errorf("%d rows, want %d", l.Rows(), rows)
			}
		})
	}
}

func TestExportRunsInRealLIBSVM(t *testing.T) {
	for name, c := range exportCases(t) {
		t.Run(name, func(t *testing.T) {
			l := testkit.Must(c.model.ExportLIBSVM())
			f := newFolder(t)
			f.put("model", textOf(l.WriteModel))
			f.put("rows", c.libsvmText)
			if l.NeedsRange() {
				f.put("range", textOf(l.WriteRange))
				f.put("rows", f.run("svm-scale -r range rows"))
			}
			f.run("svm-predict rows model answers")
			agree(t, c.model, c.rows, unmapped(l, strings.Fields(f.get("answers"))), 2e-3) // of a spread of 7
		})
	}
}

func TestExportedProbabilitiesInRealLIBSVM(t *testing.T) {
	c := exportCases(t)["shared per class"]
	p := c.model.Parts()
	p.Calibration = &model.Calibration{Sigmoids: slices.Repeat([]model.PairSigmoid{{A: -3, B: 0.2}}, 6)}
	m := testkit.Must(testkit.Must(model.New(p)).WithProbabilities())
	f := newFolder(t)
	f.put("model", textOf(testkit.Must(m.ExportLIBSVM()).WriteModel))
	f.put("rows", c.libsvmText)
	f.run("svm-predict -b 1 rows model answers")
	lines := strings.Split(f.get("answers"), "\n")[1:]
	for i, p := range predict(t, m, c.rows) {
		for class, word := range strings.Fields(lines[i])[1:] {
			testkit.Near(t, "probability", p.Probabilities[class], parseFloat(word), 1e-5)
		}
	}
}

func TestWhatLIBSVMCannotHold(t *testing.T) {
	wild := read("x,y\n" + strings.Repeat("1,a\n2,b\n", 9) + "99999,a\n")
	numbers := read("1 0:1 1:2\n2 0:3 1:1\n")
	scaled := train(t, numbers, svm.Settings{Scale: data.MinMax})
	p := trained(t, numbers, "gaussian").Parts()
	p.Encoding = testkit.Must(data.NewArrayEncoding(data.ArrayLayout{
		Width:      2,
		FirstIndex: 1,
		Scalers:    []data.Scaler{{Spread: 1}, {Center: math.Pi * 1e20, Spread: 1}},
	}))
	for want, m := range map[string]*model.Model{
		"no kernel l1,rate=1,":                           trained(t, numbers, "l1,rate=1"),
		"no kernel gaussian,rate=1,dept":                 trained(t, numbers, "gaussian,rate=1,depth=1"),
		`"colour" is a category`:                         trained(t, read("colour,y\nred,a\nblue,b\n"), "gaussian"),
		`fills those that training met in column "size"`: trained(t, read(drinks), "gaussian"),
		"clips a feature":                                trained(t, wild, "gaussian"),
		"no relu features":                               testkit.Must(model.Load(network(nil))),
		"an index 0":                                     scaled,
		"feature 2 is too far from 0":                    testkit.Must(model.New(p)),
	} {
		_, err := m.ExportLIBSVM()
		testkit.WantError(t, err, want, "export with "+string(diag.ExportONNX))
	}
	cases := exportCases(t)
	testkit.WantError(t, cases["table"].model.WriteLIBSVM(io.Discard), "range file")
	testkit.WantError(t, cases["shared"].model.WriteLIBSVM(io.Discard), "label map")
}

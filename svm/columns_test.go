package svm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

// A sample is a row with two normal numbers, and the class of their sum.
type sample struct {
	row   int
	u, v  float64
	class string
}

// linesOf writes a line for each of so many seeded samples.
func linesOf(rows int, seed uint64, line func(s sample) string) string {
	r := rand.New(rand.NewPCG(seed, 9))
	var text strings.Builder
	for i := range rows {
		s := sample{row: i, u: r.NormFloat64(), v: r.NormFloat64(), class: "low"}
		if s.u+s.v > 0 {
			s.class = "high"
		}
		text.WriteString(line(s) + "\n")
	}
	return text.String()
}

func plainLine(s sample) string { return fmt.Sprintf("%.3f,%.3f,%s", s.u, s.v, s.class) }

func sumLine(s sample) string { return fmt.Sprintf("%.3f,%.3f,%.3f", s.u, s.v, 50+s.u+s.v) }

func accuracyOn(t *testing.T, training, test string, s svm.Settings) float64 {
	t.Helper()
	m, _ := train(t, read(training), s)
	return evaluate(t, reloaded(t, m), read(test)).Classification.Accuracy
}

func TestOneWildCellCostsLittle(t *testing.T) {
	clean, test := "u,v,y\n"+linesOf(200, 1, plainLine), "u,v,y\n"+linesOf(500, 2, plainLine)
	for _, name := range []string{"gaussian", "linear"} {
		s := svm.Settings{Kernel: testkit.Must(kernel.Parse(name))}
		want := accuracyOn(t, clean, test, s)
		if got := accuracyOn(t, clean+"99999,0.1,low\n", test, s); got < want-0.02 {
			t.Errorf("%s: the accuracy falls from %v to %v", name, want, got)
		}
	}
}

func TestDefaultsFindTheSignal(t *testing.T) {
	ifHigh := func(s sample, high, low string) string {
		if s.class == "high" {
			return high
		}
		return low
	}
	for name, line := range map[string]func(s sample) string{
		"rounding errors": func(s sample) string {
			return []string{"0.3,", "0.30000000000000004,"}[s.row%2] + plainLine(s)
		},
		"one or blank": func(s sample) string { return fmt.Sprintf("%d,%s,%s", s.row%7, ifHigh(s, "1", ""), s.class) },
		"telling gaps": func(s sample) string {
			return fmt.Sprintf("%d,%s,%s", s.row%7, ifHigh(s, fmt.Sprint(s.row%11), ""), s.class)
		},
		"unscaled LIBSVM text": func(s sample) string {
			return fmt.Sprintf("%s 1:%g 2:%g", ifHigh(s, "1", "-1"), 1000*s.u, s.v/10)
		},
	} {
		if got := accuracyOn(t, linesOf(200, 1, line), linesOf(500, 2, line), svm.Settings{}); got < 0.97 {
			t.Errorf("%s: the accuracy is %v", name, got)
		}
	}
}

func TestTotalsAreNoData(t *testing.T) {
	var u, v, y float64
	body := "shop,u,v,y\n" + linesOf(60, 1, func(s sample) string {
		u += 5 + s.u
		v += 7 + s.v
		y += 50 + s.u + s.v
		return fmt.Sprintf("%d,%.3f,%.3f,%.3f", 2001+s.row%20, 5+s.u, 7+s.v, 50+s.u+s.v)
	})
	clean, _ := train(t, read(body), svm.Settings{})
	sums := fmt.Sprintf(",%.1f,%.1f,%.1f\n", u, v, y)
	means := fmt.Sprintf("Average,%.2f,%.2f,%.2f\n", u/60, v/60, y/60)
	for _, totals := range []string{"Total" + sums, sums, "Yhteensä" + sums, "TOTAL:,,,9000\n", "Sum" + sums + means} {
		d := read(body + totals)
		m, _ := train(t, d, svm.Settings{})
		if !slices.Equal(file(t, m), file(t, clean)) || evaluate(t, m, d).Rows != 60 {
			t.Errorf("%q is taken for data", totals)
		}
		if got := len(predict(t, m, d)); got != d.Len() {
			t.Errorf("%q: %d predictions for %d rows", totals, got, d.Len())
		}
	}
	novelty := svm.Settings{Task: model.Novelty}
	want, _ := train(t, read(body), novelty)
	got, _ := train(t, read(body+"Total"+sums), novelty)
	if !slices.Equal(file(t, got), file(t, want)) {
		t.Error("novelty detection takes totals for data")
	}
	ratings := read("rating,x,y\n" + strings.Repeat("good,1,1.5\naverage,3,2.5\n", 9) + "average,2,2\n")
	if m, _ := train(t, ratings, svm.Settings{}); evaluate(t, m, ratings).Rows != 19 {
		t.Error("a row of the category average is taken for totals")
	}
}

func TestADoubtfulTargetMustBeNamed(t *testing.T) {
	const text = "Class,a,b\nu,1,2\nv,3,4\n"
	for _, task := range []model.Task{model.AutoTask, model.Novelty} {
		_, _, err := svm.Train(t.Context(), read(text), svm.Settings{Task: task})
		testkit.WantError(t, err, "pass Target=Class or Target=b")
	}
	for _, options := range []data.ReadOptions{{Target: "b"}, {Target: "Class"}, {Categorical: []string{"Class"}}} {
		train(t, testkit.Must(data.Read(strings.NewReader(text), "f", options)), svm.Settings{})
	}
}

func TestAnExtraFirstColumnIsRefused(t *testing.T) {
	classifier, _ := train(t, read(linesOf(100, 1, plainLine)), svm.Settings{})
	regressor, _ := train(t, read(linesOf(100, 1, sumLine)), svm.Settings{})
	centredLine := func(s sample) string { return fmt.Sprint(s.u, ",", s.v, ",", s.u+s.v) }
	centred, _ := train(t, read(linesOf(100, 1, centredLine)), svm.Settings{})
	for want, c := range map[string]struct {
		model *model.Model
		first func(s sample) float64
	}{
		"does not hold the model's labels": {classifier, func(s sample) float64 { return s.u * s.v }},
		"far from training's targets":      {regressor, func(s sample) float64 { return s.u * s.v }},
		`"1" numbers the rows`:             {centred, func(s sample) float64 { return float64(s.row) }},
		"numbers the rows":                 {centred, func(s sample) float64 { return float64(7000 + 3*s.row) }},
	} {
		shifted := linesOf(20, 2, func(s sample) string { return fmt.Sprint(c.first(s), ",", s.u, ",", s.v) })
		_, _, err := c.model.Predict(t.Context(), read(shifted), model.PredictOptions{})
		testkit.WantError(t, err, want, "Ignore=1")
	}
	predict(t, classifier, read(linesOf(20, 2, plainLine)))
	predict(t, classifier, read("0.5,0.5,?\n1.5,0.5,?\n"))
	predict(t, regressor, read(linesOf(20, 2, sumLine)))
}

func TestAColumnThatIsNewlyUnknownIsRefusedOrReported(t *testing.T) {
	rows := func(count int, change func(cells []string, row int)) *data.Dataset {
		return read("u,colour,rare,y\n" + linesOf(count, 1, func(s sample) string {
			cells := []string{fmt.Sprint(s.u), []string{"red", "blue"}[int(math.Abs(s.v)*9)%2], "", s.class}
			if s.row%10 == 9 {
				cells[2] = fmt.Sprint(s.v)
			}
			change(cells, s.row)
			return strings.Join(cells, ",")
		}))
	}
	usual := rows(100, func([]string, int) {})
	m, _ := train(t, usual, svm.Settings{})
	m = reloaded(t, m)

	capitals := rows(100, func(cells []string, _ int) { cells[1] = strings.ToUpper(cells[1]) })
	if fmt.Sprint(predict(t, m, capitals)) != fmt.Sprint(predict(t, m, usual)) {
		t.Error("letter case changes the answers")
	}
	predict(t, m, rows(100, func(cells []string, _ int) { cells[2] = "" }))

	for column, change := range map[string]func([]string, int){
		`"colour"`: func(cells []string, _ int) { cells[1] = "rouge" },
		`"u"`: func(cells []string, row int) {
			if row%10 > 0 {
				cells[0] = ""
			}
		},
	} {
		_, _, err := m.Predict(t.Context(), rows(50, change), model.PredictOptions{})
		testkit.WantError(t, err, column, "unlike training's")
		_, notes, err := m.Predict(t.Context(), rows(49, change), model.PredictOptions{})
		if err != nil || !strings.Contains(fmt.Sprint(notes), column) {
			t.Errorf("%s in 49 rows: got %v, %v", column, notes, err)
		}
	}

	p := m.NewPredictor()
	for colour, want := range map[string]string{"Red": "[u]", "rouge": "[u colour]"} {
		row := []data.Value{{}, data.Text(colour), data.Number(1)}
		allocations := testing.AllocsPerRun(5, func() { testkit.Must(p.PredictValues(row)) })
		if got := fmt.Sprint(p.Unknown()); got != want || allocations > 0 {
			t.Errorf("%s: %s are unknown, after %v allocations", colour, got, allocations)
		}
	}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"path/filepath"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/report"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

// moons trains on 500 points and, as the paper does, scores those and 500 more.
func (l lab) moons() (e setup, err error) {
	e = setup{title: "moons: accuracy in % on all 1000 points, of which 500 were trained on", grid: "moons", comparable: true}
	e.settings = tune.Settings{SVM: svm.Settings{Task: model.Classify}, Metric: tune.Accuracy}
	if e.d, err = l.read("moons-train"); err == nil {
		e.settings.Validation, err = l.read("moons-all")
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return e, err
	}
	e.title += "\nThe paper's points are not at hand, so these are drawn anew, and the scores differ a little."
	if e.d, err = newMoons(500); err == nil {
		e.settings.Validation, err = newMoons(1000)
	}
	return e, err
}

// newMoons returns the first n of a fixed series of points on two interleaved half circles.
func newMoons(n int) (*data.Dataset, error) {
	const noise = 0.05
	rng, rows := rand.New(rand.NewPCG(1, 0)), make([][]data.Value, n)
	for i := range rows {
		y, x := math.Sincos(math.Pi * rng.Float64())
		label := -1.0
		if i%2 == 1 {
			x, y, label = 1-x, 0.5-y, 1
		}
		rows[i] = []data.Value{data.Number(x + noise*rng.NormFloat64()), data.Number(y + noise*rng.NormFloat64()), data.Number(label)}
	}
	return data.NewTable([]string{"x1", "x2", "y"}, rows, data.ReadOptions{})
}

// drawMoons draws each depth's boundary at one rate, at which depth 0 underfits.
func (l lab) drawMoons(ctx context.Context, d *data.Dataset, r tune.Result) (err error) {
	const log2Rate = -4
	var figures []report.Figure
	for _, c := range r.Cells {
		if c.Rate != math.Exp2(log2Rate) {
			continue
		}
		s := r.Settings
		if s.Kernel, err = s.Kernel.WithRate(c.Rate); err == nil {
			s.Kernel, err = s.Kernel.WithDepth(c.Depth)
		}
		if err != nil {
			return err
		}
		s.Positive = "1"
		field, err := boundary(ctx, d, s)
		if err != nil {
			return err
		}
		field.Title = fmt.Sprintf("depth %d, rate 2^%d: %.1f%%", c.Depth, log2Rate, 100*c.Mean)
		figures = append(figures, field)
	}
	path := filepath.Join(l.pictures, "moons.png")
	if err = atomicfile.Write(ctx, path, func(w io.Writer) error { return report.WritePicture(w, "png", figures...) }); err == nil {
		_, err = fmt.Fprintf(l.out, "The decision boundaries are in %s.\n\n", path)
	}
	return err
}

func boundary(ctx context.Context, d *data.Dataset, s svm.Settings) (report.Field, error) {
	f := report.Field{XLabel: "x1", YLabel: "x2", Classes: []string{"-1", "1"}, Decision: true}
	m, _, err := svm.Train(ctx, d, s)
	if err != nil {
		return f, err
	}
	x, _, err := m.Parts().Encoding.Apply(d)
	if err != nil {
		return f, err
	}
	target, err := d.Target()
	if err != nil {
		return f, err
	}
	labels, err := target.Numbers()
	if err != nil {
		return f, err
	}
	var across, up []float64
	for i, label := range labels {
		across, up = append(across, x.At(i, 0)), append(up, x.At(i, 1))
		f.Points = append(f.Points, report.Point{X: across[i], Y: up[i], Value: max(label, 0)})
	}
	f.X, f.Y = report.Span(across, 160), report.Span(up, 100)
	predictor := m.NewPredictor()
	for _, y := range f.Y {
		for _, x := range f.X {
			p, err := predictor.Predict([]float64{x, y})
			if err != nil {
				return f, err
			}
			f.Values = append(f.Values, p.Value)
		}
	}
	return f, nil
}

package quadrature

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A teacher turns the full model's outputs into targets, and a net that was
// fitted to those back into a model.
//
// A classifier's targets are a softmax of k class scores, which spends the atoms on
// the boundaries. It also spares each atom a weight for all k(k-1)/2 pairs, with
// which a small model of narrow rows would be almost as slow as the full one. Atoms
// of wide rows have so many coordinates that they learn such targets by heart. There
// the targets are the pairs' outputs, which are smooth and say more about each row.
type teacher struct {
	parts   model.Parts
	model   *model.Model // takes encoded rows
	threads int

	byClass bool    // whether the targets are a softmax
	gain    float64 // turns margins into its logits
}

// newTeacher measures the model's margins on the encoded rows x.
func newTeacher(ctx context.Context, parts model.Parts, x *data.Matrix, threads int) (t *teacher, err error) {
	n, columns := x.Dims()
	t = &teacher{parts: parts, threads: threads}
	if t.model, err = distil.OnEncodedRows(parts); err != nil || parts.Task != model.Classify {
		return t, err
	}
	if t.byClass = !keepsPairs(parts, columns); !t.byClass {
		return t, nil
	}
	var margins []float64
	scores := make([]float64, len(parts.Labels))
	err = t.each(ctx, t.model, x, seq.Range(0, min(n, 1000)), func(p model.Prediction) {
		margins = append(margins, 2*scores[t.score(scores, p)])
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(margins)
	t.gain = 10 / cmp.Or(margins[len(margins)/2], 1) // a typical row's runner-up gets about exp(-10)
	return t, nil
}

// keepsPairs reports whether a classifier's targets are its pairs' outputs. Those of a
// dot-product kernel lie in a space so small that a few atoms may match them exactly.
func keepsPairs(p model.Parts, columns int) bool {
	k, dot := p.Expansion.Kernel, p.Expansion.Feature == model.Section && !p.Expansion.Kernel.Base().ShiftInvariant()
	if dot && k.Base() == kernel.Linear && k.Depth() == 0 {
		return !p.PerClass && len(p.Labels) <= 50
	}
	return !p.PerClass && len(p.Labels) <= 12 && (dot || columns > 64)
}

// each visits m's predictions for some rows of x, in order.
func (t *teacher) each(ctx context.Context, m *model.Model, x *data.Matrix, rows []int, visit func(model.Prediction)) error {
	k := max(len(t.parts.Labels), 1)
	for some := range slices.Chunk(rows, max(256, min(1<<13, 1<<22/(k*k)))) {
		answers, _, err := m.Predict(ctx, data.FromMatrix(x.Select(some)), model.PredictOptions{Threads: t.threads, Decisions: true})
		if err != nil {
			return err
		}
		for _, p := range answers {
			visit(p)
		}
	}
	return nil
}

// score gives each class half its worst decision value against another. Near the
// boundary between two classes, their scores then differ by their decision value.
func (t *teacher) score(scores []float64, p model.Prediction) (winner int) {
	for c := range scores {
		scores[c] = math.Inf(1)
	}
	rest := p.Decisions
	for first := range scores {
		for i, d := range rest[:len(scores)-first-1] {
			scores[first], scores[first+1+i] = min(scores[first], d/2), min(scores[first+1+i], -d/2)
		}
		rest = rest[len(scores)-first-1:]
	}
	// Where the votes run in a circle, their winner need not have the best score.
	winner = slices.Index(t.parts.Labels, p.Label)
	scores[winner] = math.Abs(slices.Max(scores))
	return winner
}

// A lesson is the teacher's answers on some rows.
type lesson struct {
	distil.Sample
	class []int // 0 if there are none
}

// extend gives l the rows x, which start with those that it has.
func (t *teacher) extend(ctx context.Context, l *lesson, x *data.Matrix) error {
	n, _ := x.Dims()
	if l.X, l.Outputs = x, len(t.parts.Expansion.Outputs); t.byClass {
		l.Outputs = len(t.parts.Labels)
	}
	scores := make([]float64, len(t.parts.Labels))
	l.Y = slices.Grow(l.Y, n*l.Outputs-len(l.Y))
	return t.each(ctx, t.model, x, seq.Range(len(l.class), n), func(p model.Prediction) {
		class := 0
		if t.parts.Task == model.Classify {
			class = t.score(scores, p)
		}
		switch l.class = append(l.class, class); {
		case t.byClass:
			l.Y = append(l.Y, softmax(scores, t.gain)...)
		case t.parts.Task == model.Classify:
			l.Y = append(l.Y, p.Decisions...)
		case t.parts.Task == model.Regress:
			l.Y = append(l.Y, t.parts.Target.Apply(p.Value))
		default:
			l.Y = append(l.Y, p.Value)
		}
	})
}

// softmax works in place, on x times gain.
func softmax(x []float64, gain float64) []float64 {
	top, sum := slices.Max(x), 0.0
	for i, v := range x {
		x[i] = math.Exp(max(gain*(v-top), -30))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
	return x
}

// student returns the parts of the small model, with decision values on the full
// model's scale. It was fitted to the sample.
func (t *teacher) student(ctx context.Context, r *distil.Result, s distil.Sample) (model.Parts, error) {
	p := t.parts
	if p.Expansion = r.Expansion(1); t.byClass {
		p.Expansion, p.PerClass = r.Expansion(1/t.gain), len(p.Labels) > 2
		p.Expansion.Outputs = forLabels(p.Expansion.Outputs, len(p.Labels))
	}
	p.Certificate = nil
	before, _ := t.parts.Expansion.Atoms.Dims()
	p.Training = model.Training{Method: "compress", Rows: p.Training.Rows, Nu: p.Training.Nu, AtomsBefore: before}
	if p.Task != model.Classify || p.Calibration == nil {
		return p, nil
	}
	sigmoids, err := t.recalibrate(ctx, p, s.X, s.Rows[:min(len(s.Rows), 20_000)])
	p.Calibration = &model.Calibration{Sigmoids: sigmoids}
	return p, err
}

// recalibrate fits each pair's sigmoid so that, on the rows of its two classes,
// the small model's decision values give the full model's probabilities.
func (t *teacher) recalibrate(ctx context.Context, parts model.Parts, x *data.Matrix, rows []int) ([]model.PairSigmoid, error) {
	small, err := distil.OnEncodedRows(parts)
	if err != nil {
		return nil, err
	}
	k, sigmoids := len(parts.Labels), slices.Clone(t.parts.Calibration.Sigmoids)
	decisions, targets := make([][]float64, len(sigmoids)), make([][]float64, len(sigmoids))
	var classes []int
	eachPair := func(class int, visit func(pair int)) {
		for other := range k {
			if other != class {
				visit(pairs.Index(class, other, k))
			}
		}
	}
	err = t.each(ctx, t.model, x, rows, func(p model.Prediction) {
		classes = append(classes, slices.Index(t.parts.Labels, p.Label))
		eachPair(classes[len(classes)-1], func(o int) {
			targets[o] = append(targets[o], sigmoids[o].At(p.Decisions[o]))
		})
	})
	if err != nil {
		return nil, err
	}
	err = t.each(ctx, small, x, rows, func(p model.Prediction) {
		eachPair(classes[0], func(o int) { decisions[o] = append(decisions[o], p.Decisions[o]) })
		classes = classes[1:]
	})
	for o := range sigmoids {
		if err == nil && len(decisions[o]) >= fewestRows {
			sigmoids[o] = fit.Sigmoid(decisions[o], targets[o], nil)
		}
	}
	return sigmoids, err
}

// compare counts how a small model differs from the full one on encoded rows
// that fitting has seen, so its bounds are none.
func (t *teacher) compare(ctx context.Context, parts model.Parts, x *data.Matrix) (*model.Certificate, error) {
	small, err := distil.OnEncodedRows(parts)
	if err != nil {
		return nil, err
	}
	want, err := predictions(ctx, t.model, data.FromMatrix(x), t.threads)
	if err != nil {
		return nil, err
	}
	got, err := predictions(ctx, small, data.FromMatrix(x), t.threads)
	if err != nil {
		return nil, err
	}
	return certify(t.model, want, got, 0.5), nil
}

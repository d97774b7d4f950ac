package compress

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/pairs"
	"github.com/kernwright/kernwright/internal/predict"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A teacher turns the full model's outputs into targets, as in knowledge distillation.
//
// A classifier's targets are a softmax of k class scores, which spends the atoms on
// the boundaries. It also spares each atom a weight for all k(k-1)/2 pairs, with
// which a small model of narrow rows would be almost as slow as the full one. Atoms
// of wide rows have so many coordinates that they learn such targets by heart. There
// the targets are the pairs' outputs, which are smooth and say more about each row. A model
// with a learned layer has few coordinates, and its own probabilities are the targets.
type teacher struct {
	parts   model.Parts
	model   *model.Model // gives probabilities only if they are the targets
	threads int

	softmax bool    // whether the targets are a softmax of class scores
	gain    float64 // turns those scores into its logits; 1 unless they are decision values
}

// newTeacher measures the model's margins on the encoded rows x.
func newTeacher(ctx context.Context, parts model.Parts, x *data.Matrix, threads int) (*teacher, error) {
	const (
		measuredRows = 1000
		medianLogit  = 10 // so a typical row's runner-up gets about exp(-10)
	)
	n, _ := x.Dims()
	byScores := learnsScores(parts)
	if byScores {
		parts = parts.WithVotesAligned() // so that the scores cross where the label changes
	}
	m, err := model.New(parts)
	if err != nil {
		return nil, err
	}
	t := &teacher{parts: parts, model: m, threads: threads, softmax: byScores, gain: 1}
	if learnsProbabilities(parts) {
		t.model, err = m.WithProbabilities()
		return t, err
	}
	if !t.softmax {
		return t, nil
	}
	var margins []float64
	scores := make([]float64, len(parts.Labels))
	err = t.eachPrediction(ctx, m, x, seq.Range(0, min(n, measuredRows)), func(_, class int, p model.Prediction) {
		classScores(scores, p.Decisions, class)
		margins = append(margins, 2*scores[class])
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(margins)
	t.gain = medianLogit / cmp.Or(margins[len(margins)/2], 1)
	return t, nil
}

// learnsScores reports whether a model's targets are a softmax of class scores.
func learnsScores(p model.Parts) bool {
	return learnsProbabilities(p) || p.Task == model.Classify && !hasLink(p) && !keepsPairs(p)
}

// learnsProbabilities reports whether those scores are the logarithms of the model's probabilities.
func learnsProbabilities(p model.Parts) bool {
	return p.Task == model.Classify && p.Calibration != nil && p.Expansion.Projection != nil
}

// hasLink reports whether a classifier's outputs estimate its probabilities. They are then smooth,
// and are the targets as they stand, so that the link serves the small model too.
func hasLink(p model.Parts) bool { return p.Calibration != nil && p.Calibration.Link != nil }

// keepsPairs reports whether a classifier's targets are its pairs' outputs. Those of a
// dot-product kernel lie in a space so small that a few atoms may match them exactly.
func keepsPairs(p model.Parts) bool {
	const mostClasses, mostLinearClasses, narrow = 12, 50, 64
	k := p.Expansion.Kernel
	dotProduct := p.Expansion.Feature == model.Section && !k.Base().ShiftInvariant()
	switch {
	case p.PerClass:
		return false
	case dotProduct && k.Base() == kernel.Linear && k.Depth() == 0:
		return len(p.Labels) <= mostLinearClasses
	default:
		return len(p.Labels) <= mostClasses && (dotProduct || p.Encoding.Features() > narrow)
	}
}

// targetCount returns the number of a model's targets for a row.
func targetCount(p model.Parts) int {
	if learnsScores(p) {
		return len(p.Labels)
	}
	return len(p.Expansion.Outputs)
}

// appendTargets appends the targets of the rows of x, from the first given. It also returns
// each one's class, which is 0 unless the model is a classifier.
func (t *teacher) appendTargets(
	ctx context.Context, y []float64, x *data.Matrix, first int,
) ([]float64, []int, error) {
	n, _ := x.Dims()
	y = slices.Grow(y, (n-first)*targetCount(t.parts))
	classes := make([]int, n-first)
	scores := make([]float64, len(t.parts.Labels))
	err := t.eachPrediction(ctx, t.model, x, seq.Range(first, n), func(i, class int, p model.Prediction) {
		classes[i] = class
		switch {
		case learnsProbabilities(t.parts):
			y = append(y, p.Probabilities...)
		case t.softmax:
			classScores(scores, p.Decisions, class)
			softmax(scores, t.gain)
			y = append(y, scores...)
		case t.parts.PerClass:
			predict.ScoresFrom(scores, p.Decisions)
			y = append(y, scores...)
		case t.parts.Task == model.Classify:
			y = append(y, p.Decisions...)
		case t.parts.Task == model.Regress:
			y = append(y, t.parts.Target.Apply(p.Value))
		default:
			y = append(y, p.Value)
		}
	})
	return y, classes, err
}

// eachPrediction visits m's prediction for rows[i] of x, in order of i, with
// its class, or 0 unless the model is a classifier.
func (t *teacher) eachPrediction(
	ctx context.Context, m *model.Model, x *data.Matrix, rows []int, visit func(i, class int, p model.Prediction),
) error {
	const fewestInBatch, mostInBatch, decisionsInBatch = 256, 1 << 13, 1 << 22
	k := max(len(t.parts.Labels), 1)
	options := predict.Options{Threads: t.threads, Decisions: true}
	i := 0
	for batch := range slices.Chunk(rows, max(fewestInBatch, min(mostInBatch, decisionsInBatch/(k*k)))) {
		predictions, err := predict.Of(m).Predict(ctx, x.Select(batch), options)
		if err != nil {
			return err
		}
		for _, p := range predictions {
			class := 0
			if t.parts.Task == model.Classify {
				class = slices.Index(t.parts.Labels, p.Label)
			}
			visit(i, class, p)
			i++
		}
	}
	return nil
}

// classScores gives each class half its worst decision value against another. Near the
// boundary between two classes, their scores then differ by their decision value.
func classScores(scores, decisions []float64, winner int) {
	for class := range scores {
		scores[class] = math.Inf(1)
	}
	pair := 0
	for first, second := range pairs.All(len(scores)) {
		scores[first] = min(scores[first], decisions[pair]/2)
		scores[second] = min(scores[second], -decisions[pair]/2)
		pair++
	}
	// Where the votes run in a circle, their winner need not have the best score.
	scores[winner] = math.Abs(slices.Max(scores))
}

// softmax works in place, on x times gain.
func softmax(x []float64, gain float64) {
	const lowestLogit = -30 // which keeps subnormal numbers out of the fit
	largest := slices.Max(x)
	sum := 0.0
	for i, v := range x {
		x[i] = math.Exp(max(gain*(v-largest), lowestLogit))
		sum += x[i]
	}
	for i := range x {
		x[i] /= sum
	}
}

// compare counts how a small model differs from the full one on encoded rows. Fitting
// has seen those, so only the result's counts and measurements hold, and not its bounds.
func (t *teacher) compare(ctx context.Context, small *model.Model, x *data.Matrix) (*model.Certificate, error) {
	const anyRisk = 0.5
	options := predict.Options{Threads: t.threads}
	want, err := predict.Of(t.model).Predict(ctx, x, options)
	if err != nil {
		return nil, err
	}
	got, err := predict.Of(small).Predict(ctx, x, options)
	if err != nil {
		return nil, err
	}
	return newCertificate(t.parts, want, got, anyRisk), nil
}

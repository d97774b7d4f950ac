package quadrature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/paper"
)

type paperMethod int

const (
	paperUKQ paperMethod = iota
	paperEKQ
	paperSIR
)

// paperSettings steer the paper's methods. A zero suits the data.
type paperSettings struct {
	method  paperMethod
	feature model.Feature
	kernel  kernel.Kernel // with its rate
	atoms   int

	rule                 *Rule
	candidates           int
	width, radius, ridge float64
	noRefit              bool

	seed     uint64
	threads  int
	progress func(done float64)
}

// maxSlopes bounds the columns of neurons and waves, whose candidates are dense.
const maxSlopes = 1 << 13

// maxRefitted bounds the atoms, whose refit takes memory in their square.
const maxRefitted = 1 << 15

func (s paperSettings) check(columns int) error {
	section, wave, base := s.feature == model.Section, s.feature == model.Fourier, s.kernel.Base()
	switch {
	case s.method != paperUKQ && s.feature.IsNeuron() && s.feature != model.GaussianDerivative:
		return fmt.Errorf("ekq and sir have no closed form for %v neurons; pass --method ukq, or --feature gaussian-derivative", s.feature)
	case s.method == paperSIR && (s.rule != nil || s.radius != 0):
		return errors.New("sir takes no greedy steps, so --step and --radius do not apply; drop them, or pass --method ukq")
	case section && base == kernel.Precomputed:
		return errors.New("the paper's methods need features, not a precomputed kernel; pass --method forward")
	case section && s.width != 0:
		return errors.New("a kernel's sections sit on the rows, so --proposal-width does not apply; drop it, or pass --feature gaussian-derivative")
	case section && s.method != paperUKQ && (base == kernel.Sigmoid || s.kernel.Offset() < 0):
		return fmt.Errorf("ekq and sir need a positive definite kernel, which %v is not; pass --method ukq", s.kernel)
	case wave && s.method == paperEKQ && (base != kernel.Gaussian || s.kernel.Depth() > 0):
		return fmt.Errorf("ekq has a closed form for the waves of a plain gaussian kernel, not of %v; pass --method ukq or sir", s.kernel)
	case !section && columns > maxSlopes:
		return fmt.Errorf("%d features are too many for dense %v atoms, which take %d; pass --feature kernel", columns, s.feature, maxSlopes)
	case s.atoms > maxRefitted:
		return fmt.Errorf("%d atoms are too many for the paper's methods, which take %d; lower --atoms", s.atoms, maxRefitted)
	case s.width != 0 && (s.width < 1e-100 || s.width > 1e100):
		return fmt.Errorf("the square of the width %v overflows or vanishes; pass a --proposal-width nearer to 1", s.width)
	case float64(s.candidates)*float64(min(columns, maxSlopes)+s.atoms) > 1<<28:
		return fmt.Errorf("%d candidates need too much memory; lower --candidates", s.candidates)
	}
	return nil
}

// A paperRun places atoms by one of the paper's methods, on a sample of the rows.
//
// Its points are (a, b) for a neuron or a wave of a.x - b, of whose complex weight
// the real part counts; for a section they hold the index of a row of the sample.
type paperRun struct {
	processor
	paperSettings
	rng   *rand.Rand
	notes diag.Notes

	x      *data.Matrix
	y      [][]float64
	shares []float64

	// rate is that of a Gaussian about as wide as the kernel, and variance the rows' total.
	rate, variance float64
	centre         []float64
}

// A trail is points, and the weights that a method gave the first one, the first two, and so on.
type trail struct {
	points  [][]float64
	weights [][][]complex128 // then by output, then by point
}

// record keeps the weights times a factor, in place of any on as many points.
func (t *trail) record(weights [][]complex128, factor float64) {
	n := len(weights[0])
	if n == 0 {
		return
	}
	kept := grid[complex128](len(weights), n)
	for o, w := range weights {
		for j := range w {
			kept[o][j] = times(factor, w[j])
		}
	}
	t.weights = append(t.weights[:n-1], kept)
}

// growByPaper fits y, which is centred and has a slice for each output. It returns
// the expansion, its training RMSE after each atom, and notes for the user.
func growByPaper(ctx context.Context, x *data.Matrix, y [][]float64, weights []float64, s paperSettings) (model.Expansion, []float64, diag.Notes, error) {
	n, columns := x.Dims()
	p, err := newProcessor(s.threads)
	if err = errors.Join(err, s.check(columns)); err != nil {
		return model.Expansion{}, nil, nil, err
	}
	if s.ridge = cmp.Or(s.ridge, 1e-5); s.progress == nil {
		s.progress = func(float64) {}
	}
	r := &paperRun{processor: p, paperSettings: s, rng: newRand(s.seed)}
	rows := slices.DeleteFunc(seq.Range(0, n), func(i int) bool { return weights != nil && weights[i] == 0 })
	if len(rows) == 0 {
		return model.Expansion{}, nil, nil, errors.New("no row has a weight above 0")
	}
	r.takeSample(x, y, weights, rows)

	var t trail
	switch {
	case !allFinite([]float64{r.variance, r.rate}):
		err = errOverflow
	case !slices.ContainsFunc(r.y, func(y []float64) bool { return slices.Min(y) != slices.Max(y) }):
	case s.method == paperSIR:
		t, err = r.resample(ctx)
	default:
		t, err = r.greedy(ctx)
	}
	if errors.Is(err, errNotFinite) {
		err = errOverflow
	}
	if err != nil {
		return model.Expansion{}, nil, nil, err
	}
	if len(t.points) < s.atoms {
		r.note("stopped at %d atoms, since further steps picked the same ones, or none", len(t.points))
	}
	e, path, err := r.finish(ctx, t, sampleOf(x, y, weights, rows))
	if n := len(path); s.noRefit && n > 0 && path[n-1]*math.Sqrt(float64(len(y))) > r.targetSize() {
		r.warn("without a refit these atoms fit worse than a constant would; drop --no-refit, or raise --atoms")
	}
	return e, path, r.notes, err
}

func (r *paperRun) note(format string, args ...any) {
	r.notes = append(r.notes, diag.Notef(format, args...))
}

// takeSample picks the rows that place the atoms, in random order. UKQ passes
// over them at every step, and the other methods factorise their kernel matrix.
func (r *paperRun) takeSample(x *data.Matrix, y [][]float64, weights []float64, rows []int) {
	size := 1500
	if r.method == paperUKQ {
		size = max(2048, min(8192, int(1<<21/valueCost(x))), 2*r.atoms)
	}
	sample := seq.Pick(rows, r.rng.Perm(len(rows))[:min(size, len(rows))])
	if len(sample) < len(rows) {
		r.note("placed the atoms by %d random rows of the %d", len(sample), len(rows))
	}
	r.x, r.shares = x.Select(sample), slices.Repeat([]float64{1}, len(sample))
	if weights != nil {
		r.shares = seq.Pick(weights, sample)
	}
	floats.Scale(1/floats.Sum(r.shares), r.shares)
	for _, output := range y {
		r.y = append(r.y, seq.Pick(output, sample))
	}
	if r.feature == model.Section {
		return
	}
	_, columns := x.Dims()
	r.centre = make([]float64, columns)
	for i, share := range r.shares {
		for j, v := range r.x.Row(i).All() {
			r.centre[j] += share * v
		}
	}
	for i, share := range r.shares {
		row := r.centred(i)
		r.variance += share * floats.Dot(row, row)
	}
	if r.variance <= 1e-24*floats.Dot(r.centre, r.centre) { // all rows are alike
		r.variance = 1
	}
	if r.rate = 1 / r.variance; r.kernel.Base() == kernel.Gaussian {
		r.rate = r.kernel.Rate() * r.kernel.Slope()
	}
}

// centred returns row i of the sample in full, less the centre.
func (r *paperRun) centred(i int) []float64 {
	row := floats.ScaleTo(make([]float64, len(r.centre)), -1, r.centre)
	for j, v := range r.x.Row(i).All() {
		row[j] += v
	}
	return row
}

func sampleOf(x *data.Matrix, y [][]float64, weights []float64, rows []int) distil.Sample {
	s := distil.Sample{X: x, Y: make([]float64, 0, len(y)*len(y[0])), Weights: weights, Outputs: len(y), Rows: rows}
	for i := range y[0] {
		for _, output := range y {
			s.Y = append(s.Y, output[i])
		}
	}
	return s
}

func (r *paperRun) warn(format string, args ...any) {
	r.notes.Add(diag.Warnf(format, args...))
}

// fitByPaper fits y, which is centred and has a slice for each output.
func fitByPaper(ctx context.Context, x *data.Matrix, y [][]float64, weights []float64, s paper.Settings) (paper.Result, error) {
	e, path, notes, err := growByPaper(ctx, x, y, weights, paperSettings{
		method: paperMethod(s.Method), feature: s.Feature, kernel: s.Kernel, atoms: s.Atoms, rule: s.Rule,
		candidates: s.Candidates, width: s.ProposalWidth, radius: s.Radius, ridge: s.Ridge, noRefit: s.NoRefit,
		seed: s.Seed, threads: s.Threads, progress: s.Progress.Func(),
	})
	return paper.Result{Expansion: e, Path: path, Notes: notes}, err
}

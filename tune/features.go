package tune

import (
	"context"
	"reflect"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/data/dataops"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/kernel"
)

// features are the rows under one encoding, with the distances between them.
type features struct {
	problem *problem.Problem
	shared  *fit.Shared // nil if distances are too cheap to share
	err     error       // from encoding the rows; it fails every fit
}

// featuresOf returns the features of a fold. Whoever stores distances in them closes them.
func (s *search) featuresOf(f *fold) *features {
	if f.encoding == nil {
		return s.features
	}
	p, err := s.problem.WithEncoding(f.encoding)
	if err != nil {
		return &features{err: err}
	}
	return s.newFeatures(p)
}

func (s *search) newFeatures(p *problem.Problem) *features {
	if s.validation == nil {
		return &features{problem: p, shared: fit.Share(p, nil)}
	}
	x, _, err := p.Encoding.Apply(s.validation.rows)
	if err != nil {
		return &features{err: err}
	}
	return &features{problem: p, shared: fit.Share(p, x)}
}

func (f *features) open(k kernel.Kernel, b fit.Budget) (*fit.Session, error) {
	if f.err != nil {
		return nil, f.err
	}
	b.Shared = f.shared
	return fit.Open(f.problem, k, b)
}

// bytes returns the memory that the stored distances take.
func (f *features) bytes() int64 {
	if f.shared == nil {
		return 0
	}
	return f.shared.Distances.Bytes()
}

func (f *features) close() {
	if f.shared != nil {
		f.shared.Distances.Close()
	}
}

// storeDistances stores f's distances, if the chains have kernels enough to repay
// that, as far as the tables stay within the limit.
func (s *search) storeDistances(ctx context.Context, f *features, chains []chain, limit int64) error {
	const leastKernels = 3
	var points []point
	for _, c := range chains {
		points = append(points, c.Points...)
	}
	kernels := slices.CompactFunc(points, point.sameKernel)
	if f.shared == nil || len(kernels) < leastKernels {
		return nil
	}
	for _, p := range kernels {
		if err := f.shared.Distances.Fill(ctx, s.settingsAt(p).Kernel, s.budget.Pool, limit); err != nil {
			return err
		}
	}
	return nil
}

// foldEncoding fits the scaling and the fill values to a fold's training rows. It
// returns nil if every row's features then stay as they are.
func foldEncoding(p *problem.Problem, training []int) (*data.Encoding, error) {
	if p.Precomputed != nil {
		return nil, nil
	}
	d, err := p.Data.Select(training)
	if err != nil {
		return nil, err
	}
	e, err := dataops.Refit(p.Encoding, d)
	if err != nil || reflect.DeepEqual(e, p.Encoding) {
		return nil, err
	}
	x, _, err := e.Apply(p.Data)
	if err != nil {
		return nil, err
	}
	for i := range p.Data.Len() {
		a, b := x.Row(i), p.X.Row(i)
		if !slices.Equal(a.Values, b.Values) || !slices.Equal(a.Index, b.Index) {
			return e, nil
		}
	}
	return nil, nil
}

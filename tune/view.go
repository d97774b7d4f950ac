package tune

import (
	"context"
	"reflect"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/fit"
	"github.com/kernwright/kernwright/kernel"
)

// A view is the rows as one encoding makes them.
type view struct {
	problem *fit.Problem
	shared  *fit.Shared // nil if distances are too cheap to share
	err     error       // fails every fit
}

// viewOf returns the view of a fold's encoding. The caller closes it, unless it is the search's own.
func (s *search) viewOf(e *data.Encoding) *view {
	if e == nil {
		return s.own
	}
	p, err := s.problem.Encoded(e)
	if err != nil {
		return &view{err: err}
	}
	return s.newView(p)
}

func (s *search) newView(p *fit.Problem) *view {
	var guests *data.Matrix
	if s.validation != nil {
		var err error
		if guests, _, err = p.Encoding.Apply(s.validation.rows); err != nil {
			return &view{err: err}
		}
	}
	return &view{problem: p, shared: p.Share(guests)}
}

func (v *view) open(k kernel.Kernel, b fit.Budget) (*fit.Session, error) {
	if v.err != nil {
		return nil, v.err
	}
	b.Shared = v.shared
	return v.problem.Open(k, b)
}

func (v *view) bytes() int64 {
	if v.shared == nil {
		return 0
	}
	return v.shared.Bytes()
}

func (v *view) close() {
	if v.shared != nil {
		v.shared.Close()
	}
}

// tabulate stores v's distances, if there are kernels enough to repay that and
// the tables stay within the limit.
func (s *search) tabulate(ctx context.Context, v *view, chains []chain, limit int64) error {
	const repaying = 3
	var points []point
	for _, c := range chains {
		points = append(points, c.Points...)
	}
	if points = slices.CompactFunc(points, point.sameKernel); v.shared == nil || len(points) < repaying {
		return nil
	}
	for _, p := range points {
		if err := v.shared.Fill(ctx, s.settingsAt(p).Kernel, s.pool, limit); err != nil {
			return err
		}
	}
	return nil
}

// foldEncoding fits the scaling and the fill values to the given rows. It returns
// nil if every row's features then stay as they are.
func (s *search) foldEncoding(rows []int) (*data.Encoding, error) {
	p := s.problem
	if p.Kernel.Base() == kernel.Precomputed {
		return nil, nil
	}
	d, err := p.Data.Select(rows)
	if err != nil {
		return nil, err
	}
	e, err := p.Encoding.Refit(d)
	if err != nil || reflect.DeepEqual(e, p.Encoding) {
		return nil, err
	}
	x, _, err := e.Apply(p.Data)
	if err != nil {
		return nil, err
	}
	for i := range p.Data.Len() {
		if a, b := x.Row(i), p.X.Row(i); !slices.Equal(a.Values, b.Values) || !slices.Equal(a.Index, b.Index) {
			return e, nil
		}
	}
	return nil, nil
}

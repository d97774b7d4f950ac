package quadrature

import (
	"context"
	"errors"
	"math"
	"slices"
	"sort"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// pose makes the problem: the rows, more rows between them, and the full model's
// outputs on them all. Its answers cost only time, and a few atoms fitted to the
// given rows alone would learn those by heart.
func (c *compressor) pose(ctx context.Context) (*distil.Problem, error) {
	p := c.full.Parts()
	c.rng.Shuffle(len(c.rows.atoms), func(i, j int) { c.rows.atoms[i], c.rows.atoms[j] = c.rows.atoms[j], c.rows.atoms[i] })
	rows := slices.Concat(c.rows.fit, c.rows.atoms)
	if len(rows) == 0 {
		return nil, errors.New("the support vectors are all among the certificate's rows, which leaves nothing to fit on; pass those rows with --data instead")
	}
	dense := worthDense(rows, p.Encoding.Features()) && p.Expansion.Kernel.Base() != kernel.Precomputed
	x, err := matrixOf(rows, p.Encoding.Features(), dense)
	if err != nil {
		return nil, err
	}
	if c.teacher, err = newTeacher(ctx, p, x, c.Threads); err != nil {
		return nil, err
	}
	train := c.rng.Perm(len(rows))
	pool, err := c.pool(x, train, dense)
	if err != nil {
		return nil, err
	}

	var l lesson
	if err := c.teacher.extend(ctx, &l, x); err != nil {
		return nil, err
	}
	if dense {
		if x, err = c.withRowsBetween(ctx, l, train); err != nil {
			return nil, err
		}
		if err := c.teacher.extend(ctx, &l, x); err != nil {
			return nil, err
		}
	}
	problem := &distil.Problem{
		Train: l.Sample, Held: l.Sample, Classes: c.teacher.byClass,
		Pool: pool, KeepWidth: c.KeepRate || p.Expansion.Feature != model.Section, Seed: c.Seed, Threads: c.Threads,
	}
	// The given rows come first, and the last are held out: new ones, if there are any.
	n := len(l.class)
	train = append(train, seq.Range(len(rows), n)...)
	problem.Train.Rows, problem.Held.Rows = train, train
	if held := min(n/16, 4000); held > 0 {
		problem.Train.Rows, problem.Held.Rows = train[:n-held], train[n-held:]
	}
	return problem, nil
}

// pool returns the candidates: training rows if atoms are rows, and otherwise the
// full model's atoms, from the heaviest.
func (c *compressor) pool(x *data.Matrix, train []int, dense bool) (distil.Units, error) {
	e := c.full.Parts().Expansion
	if atomsAreRows(e) {
		return distil.Units{Kernel: e.Kernel, Atoms: x.Select(train[:min(len(train), 2*maxAtoms)])}, nil
	}
	mass := make([]float64, c.atoms)
	for _, output := range e.Outputs {
		for j, atom := range output.Atoms {
			if mass[atom] += math.Abs(output.Weights[j]); e.Feature == model.Fourier {
				mass[atom] += math.Abs(output.Sines[j])
			}
		}
	}
	order := seq.Range(0, c.atoms)
	sort.SliceStable(order, func(i, j int) bool { return mass[order[i]] > mass[order[j]] })
	u := distil.Units{Feature: e.Feature, Kernel: e.Kernel}
	var rows []data.Row
	for _, j := range order {
		switch rows = append(rows, e.Atoms.Row(j)); {
		case e.Feature.IsNeuron():
			u.Offsets = append(u.Offsets, e.Offsets[j])
		case e.Feature == model.Fourier:
			rows, u.Offsets = append(rows, e.Atoms.Row(j)), append(u.Offsets, 0, -math.Pi/2)
		}
	}
	_, columns := e.Atoms.Dims()
	var err error
	u.Atoms, err = matrixOf(rows, columns, dense)
	return u, err
}

// withRowsBetween returns x with as many new rows as time and memory allow. The
// seeds favour rare classes, so that these keep their share of the atoms.
func (c *compressor) withRowsBetween(ctx context.Context, l lesson, train []int) (*data.Matrix, error) {
	x, k := l.X, max(len(c.full.Parts().Labels), 1)
	n, columns := x.Dims()
	const work, numbers = 5e11, 4e7
	count := int(min(work/float64(c.atoms*(columns+4*k+40)), numbers/float64(columns+l.Outputs), 25*float64(len(train)), float64(max(enoughToFit-n, 0))))
	if !c.teacher.byClass { // least squares moves atoms on fewer rows than that
		count = min(count, max(distil.ProjectedRows-n, n/4)+4000)
	}

	members := make([]float64, k)
	for _, row := range train {
		members[l.class[row]]++
	}
	cumulative, total := make([]float64, len(train)), 0.0
	for i, row := range train {
		total += 1 / math.Sqrt(members[l.class[row]])
		cumulative[i] = total
	}
	seeds := make([]int, count)
	for i := range seeds {
		seeds[i] = train[min(sort.SearchFloat64s(cumulative, total*c.rng.Float64()), len(train)-1)]
	}

	values := make([]float64, 0, (n+count)*columns)
	for i := range n {
		values = append(values, x.Row(i).Values...)
	}
	values, err := distil.Between(ctx, values, x, train, seeds, c.rng, c.Threads)
	if err != nil {
		return nil, err
	}
	// A novelty detector must also learn what lies around the data: every other
	// new row goes out along a line through two rows, to up to 30 times their distance.
	for i := 1; c.full.Parts().Task == model.Novelty && i < count; i += 2 {
		row, other := values[(n+i)*columns:][:columns], x.Row(train[c.rng.IntN(len(train))]).Values
		reach := math.Pow(30, math.Pow(c.rng.Float64(), 3)) - 1
		for k, v := range other {
			row[k] += reach * (row[k] - v)
		}
	}
	return data.NewDense(n+count, columns, values)
}

// worthDense reports whether rows should be stored in full, so that atoms can move.
func worthDense(rows []data.Row, columns int) bool {
	entries := 0
	for _, row := range rows {
		entries += len(row.Values)
	}
	return columns <= 256 || float64(entries) >= 0.1*float64(len(rows))*float64(columns)
}

// matrixOf copies the first so many columns of some rows.
func matrixOf(rows []data.Row, columns int, dense bool) (*data.Matrix, error) {
	if dense {
		values := make([]float64, len(rows)*columns)
		for i, row := range rows {
			for k, v := range row.All() {
				if k < columns {
					values[i*columns+k] = v
				}
			}
		}
		return data.NewDense(len(rows), columns, values)
	}
	var (
		start  = make([]int, len(rows)+1)
		index  []int32
		values []float64
	)
	for i, row := range rows {
		for k, v := range row.All() {
			if k < columns && v != 0 {
				index, values = append(index, int32(k)), append(values, v)
			}
		}
		start[i+1] = len(values)
	}
	return data.NewSparse(columns, start, index, values)
}

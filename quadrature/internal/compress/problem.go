package compress

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/distil"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// prepareProblem makes the teacher and the problem: the given rows, synthetic rows
// between them, and the full model's outputs on them all.
func (c *compressor) prepareProblem(ctx context.Context) error {
	full := c.full.Parts()
	prepare := c.plainProblem
	if full.Expansion.Projection != nil {
		c.basis = newBasis(full, c.split.fitted)
		prepare = c.layeredProblem
	}
	given, err := c.givenRows()
	if err != nil {
		return err
	}
	c.teacher, err = newTeacher(ctx, full, given, c.settings.Threads)
	if err != nil {
		return err
	}
	givenCount, _ := given.Dims()
	order := c.rng.Perm(givenCount)
	targets, classes, err := c.teacher.appendTargets(ctx, nil, given, 0)
	if err != nil {
		return err
	}
	p, err := prepare(ctx, given, order, classes)
	if err != nil {
		return err
	}
	targets, _, err = c.teacher.appendTargets(ctx, targets, c.encoded, givenCount)
	if err != nil {
		return err
	}

	n, _ := c.encoded.Dims()
	train, heldOut := holdOutLast(slices.Concat(order, seq.Range(givenCount, n)))
	sample := distil.Sample{X: p.Train.X, Y: targets, Outputs: targetCount(full)}
	p.Train, p.HeldOut = sample.WithRows(train), sample.WithRows(heldOut)
	p.Classes = c.teacher.softmax
	p.Seed = c.settings.Seed
	p.Threads = c.settings.Threads
	p.Deadline = c.settings.Deadline
	c.problem = p
	return nil
}

// plainProblem returns a problem without its targets: the given rows, and then synthetic ones if those are dense.
func (c *compressor) plainProblem(
	ctx context.Context, given *data.Matrix, order, classes []int,
) (*distil.Problem, error) {
	c.encoded = given
	if !given.Sparse() {
		synthetic, err := c.syntheticRows(ctx, given, order, classes)
		if err != nil {
			return nil, err
		}
		_, columns := given.Dims()
		c.encoded = rows.Stack(columns, false, given, synthetic)
	}
	return &distil.Problem{
		Train:     distil.Sample{X: c.encoded},
		Pool:      c.candidates(given, order),
		KeepWidth: c.settings.KeepRate || c.full.Parts().Expansion.Feature != model.Section,
	}, nil
}

// givenRows returns the rows and then the atoms that may be fitted, stored densely if that is worth it.
func (c *compressor) givenRows() (*data.Matrix, error) {
	atoms := c.split.atoms
	c.rng.Shuffle(len(atoms), func(i, j int) { atoms[i], atoms[j] = atoms[j], atoms[i] })
	given := slices.Concat(c.split.fitted, atoms)
	if len(given) == 0 {
		return nil, diag.Errorf(
			"the support vectors are all among the certificate's rows, which leaves nothing to fit on").
			Advise("pass those rows with %v instead", diag.Data)
	}
	entries := 0
	for _, row := range given {
		entries += len(row.Values)
	}
	full := c.full.Parts()
	columns := full.Encoding.Features()
	dense := distil.WorthDense(len(given), columns, entries) && full.Expansion.Kernel.Base() != kernel.Precomputed
	if err := c.reserveProblem(len(given), entries, dense); err != nil {
		return nil, err
	}
	builder := rows.NewBuilder(len(given), columns, entries, !dense)
	for _, row := range given {
		builder.Add(truncated(row, columns))
	}
	return builder.Matrix(), nil
}

// truncated drops the features that LIBSVM text may have beyond a model's.
func truncated(row data.Row, columns int) data.Row {
	if row.Index == nil {
		return data.Row{Values: row.Values[:min(len(row.Values), columns)]}
	}
	end, _ := slices.BinarySearch(row.Index, int32(columns))
	return data.Row{Index: row.Index[:end], Values: row.Values[:end]}
}

// mostHeldOutByFit is as many rows as the fit's own choices need.
const mostHeldOutByFit = 4000

// holdOutLast sets the last sixteenth of the rows aside for the fit's own choices. Those
// are synthetic rows, if there are any. Of too few rows, both parts have all.
func holdOutLast(all []int) (train, heldOut []int) {
	held := min(len(all)/16, mostHeldOutByFit)
	if held == 0 {
		return all, all
	}
	return all[:len(all)-held], all[len(all)-held:]
}

// candidates returns the given rows in the given order, if atoms are rows. Otherwise it
// returns the full model's own atoms from the heaviest, stored as those rows are.
func (c *compressor) candidates(given *data.Matrix, order []int) distil.Units {
	e := c.full.Parts().Expansion
	u := distil.Units{Feature: e.Feature, Kernel: e.Kernel}
	if atomsAreRows(e) {
		u.Atoms = given.Select(order[:min(len(order), distil.MaxCandidates)])
		return u
	}
	var picked []int
	for _, j := range heaviestFirst(e) {
		picked = append(picked, j)
		switch {
		case e.Feature.IsNeuron():
			u.Offsets = append(u.Offsets, e.Offsets[j])
		case e.Feature == model.Fourier: // a cosine and a sine
			picked = append(picked, j)
			u.Offsets = append(u.Offsets, 0, -math.Pi/2)
		}
	}
	_, columns := e.Atoms.Dims()
	u.Atoms = rows.Reshape(e.Atoms.Select(picked), columns, 0, given.Sparse())
	return u
}

// heaviestFirst orders an expansion's atoms by the total size of their weights.
func heaviestFirst(e model.Expansion) []int {
	atoms, _ := e.Atoms.Dims()
	mass := make([]float64, atoms)
	for _, output := range e.Outputs {
		for j, atom := range output.Atoms {
			mass[atom] += math.Abs(output.Weights[j])
			if e.Feature == model.Fourier {
				mass[atom] += math.Abs(output.Sines[j])
			}
		}
	}
	order := seq.Range(0, atoms)
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(mass[b], mass[a]) })
	return order
}

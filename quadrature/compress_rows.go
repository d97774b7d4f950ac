package quadrature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/model"
)

// rowSets divide the rows of a compression between fitting and the certificate.
type rowSets struct {
	// fit holds the encoded rows of the data that may be fitted, in random order.
	fit []data.Row
	// atoms holds the full model's atoms that may be fitted, and are not among those.
	atoms []data.Row

	certify *data.Dataset      // nil without a certificate
	answers []model.Prediction // the full model's, for its rows

	training       bool // whether the full model was trained on them
	supportVectors int
}

const (
	fewestRows  = 10
	enoughToFit = 400_000
)

// splitRows settles the rows before anything is fitted.
func (c *compressor) splitRows(ctx context.Context, d *data.Dataset) (*rowSets, error) {
	e, sets := c.full.Parts().Expansion, &rowSets{certify: c.Certify}
	if d == nil && !atomsAreRows(e) && c.atoms > c.Atoms {
		return nil, errors.New("this model's atoms are not rows, so there is nothing to fit on; pass rows with --data")
	}
	all, err := c.encode(d)
	if err != nil {
		return nil, err
	}
	source := all // the rows from which the certificate's come
	order, held := c.rng.Perm(len(all)), 0
	if c.Certify != nil {
		if source, err = c.encode(c.Certify); err != nil {
			return nil, err
		}
	} else if len(all) >= fewestRows {
		if held, err = c.rowsToHoldOut(d); err != nil {
			return nil, err
		}
		if sets.certify, err = d.Select(slices.Sorted(slices.Values(order[:held]))); err != nil {
			return nil, err
		}
	}
	sets.fit = seq.Pick(all, order[held:min(len(order), held+enoughToFit)])
	certified := source
	if c.Certify == nil {
		certified = seq.Pick(all, order[:held])
	} else if err := c.checkUnseen(certified, sets.fit); err != nil {
		return nil, err
	}

	if atomsAreRows(e) {
		sets.compareWithAtoms(c.full.Parts(), source, certified)
	}
	switch {
	case sets.certify == nil && d != nil:
		c.warn("there is no certificate, as holding some rows out takes %d or more, and the data has %d", fewestRows, d.Len())
		return sets, nil
	case sets.certify == nil:
		c.warn("there is no certificate, as support vectors are no sample of the data; pass rows with --data")
		return sets, nil
	case sets.training:
		c.warn("the full model was trained on the certificate's rows (%d of the %d are its support vectors), so the bound covers only rows like those; "+
			"for a bound on new rows, pass some with --certify", sets.supportVectors, len(certified))
	case !atomsAreRows(e) || !slices.Contains([]string{"", "import"}, c.full.Parts().Training.Method): // only an SVM's atoms give its rows away
		c.note("if the full model was trained on the certificate's rows, the bound covers only rows like those")
	}
	if sets.answers, err = predictions(ctx, c.full, sets.certify, c.Threads); err != nil {
		return nil, err
	}
	if p := c.full.Parts(); p.Task == model.Classify && len(p.Labels) > 1 && oneLabel(sets.answers) {
		c.warn("the full model answers %q on all the certificate's rows, so the bound says nothing of the other classes; "+
			"check the rows' units, or give more of them", sets.answers[0].Label)
	}
	return sets, nil
}

func oneLabel(answers []model.Prediction) bool {
	return len(answers) > 0 && !slices.ContainsFunc(answers, func(p model.Prediction) bool { return p.Label != answers[0].Label })
}

// encode returns the rows of d, which may be nil, as the full model sees them.
func (c *compressor) encode(d *data.Dataset) ([]data.Row, error) {
	if d == nil {
		return nil, nil
	}
	p := c.full.Parts()
	x, notes, err := p.Encoding.Apply(d)
	if err != nil {
		return nil, err
	}
	if e := p.Expansion; e.Feature == model.Section && gram.Stray(e.Kernel, e.Atoms, x) {
		return nil, fmt.Errorf("%s: most rows lie far from every atom, where any two models agree, so a certificate would mean nothing; "+
			"check their units, and if the training rows were scaled beforehand, scale these alike or pass --range", d.Name())
	}
	c.Notes = append(c.Notes, notes...)
	return rowsOf(x), nil
}

// rowsToHoldOut takes a tenth of d for the certificate: up to a fifth of a small
// table, and up to half if the largest loss needs them.
func (c *compressor) rowsToHoldOut(d *data.Dataset) (int, error) {
	held := min(d.Len()/5, max(d.Len()/10, 1500), 50_000)
	if c.MaxLoss == 0 || c.full.Parts().Task == model.Regress {
		return held, nil
	}
	if least := rowsToCertify(0, c.MaxLoss, c.risk); least == 0 || least > d.Len()/2 {
		return 0, c.tooFewRows(d, least)
	}
	return max(held, min(cmp.Or(rowsToCertify(c.MaxLoss/2, c.MaxLoss, c.risk), d.Len()), d.Len()/2)), nil
}

// checkUnseen refuses rows for the certificate that are among those to be fitted
// far more often than those are among each other.
func (c *compressor) checkUnseen(certified, fit []data.Row) error {
	if len(fit) == 0 {
		return nil
	}
	some := min(len(fit)/10, 2000)
	rest := newRowIndex(fit[some:])
	if share := rest.share(certified); share > rest.share(fit[:some])+0.2 {
		return fmt.Errorf("%s: at least %.0f%% of these rows are in the data too, and a certificate needs rows that fitting never saw; "+
			"certify on others, or leave out --certify to hold out a part of the data", c.Certify.Name(), 100*share)
	}
	return nil
}

// compareWithAtoms finds out whether the model was trained on the source of the
// certified rows. If so, the atoms that are among them may not be fitted.
func (s *rowSets) compareWithAtoms(p model.Parts, source, certified []data.Row) {
	atoms := rowsOf(p.Expansion.Atoms)
	index := newRowIndex(atoms)
	// Training rows are atoms in the model's own proportion. New rows are so only by chance.
	expected := float64(len(atoms)) / float64(max(p.Training.Rows, len(source), 1))
	s.training = index.share(source) > min(expected/2, 0.1)
	s.supportVectors = int(math.Round(index.share(certified) * float64(len(certified))))

	taken := s.fit
	if s.training {
		taken = slices.Concat(s.fit, certified)
	}
	s.atoms = slices.DeleteFunc(atoms, newRowIndex(taken).has)
}

func rowsOf(x *data.Matrix) []data.Row {
	n, _ := x.Dims()
	rows := make([]data.Row, n)
	for i := range rows {
		rows[i] = x.Row(i)
	}
	return rows
}

// A rowIndex finds rows again although a text file has rounded them. They are
// sorted by a projection, in which equal rows are neighbours.
type rowIndex []projected

type projected struct {
	row      data.Row
	at, size float64 // the projection, and the L1 length
}

func projectRow(row data.Row) projected {
	p := projected{row: row}
	for k, v := range row.All() {
		p.at, p.size = p.at+v*math.Sin(float64(k+1)), p.size+math.Abs(v)
	}
	return p
}

func newRowIndex(rows []data.Row) rowIndex {
	index := make(rowIndex, len(rows))
	for i, row := range rows {
		index[i] = projectRow(row)
	}
	slices.SortFunc(index, func(a, b projected) int { return cmp.Compare(a.at, b.at) })
	return index
}

func (index rowIndex) has(row data.Row) bool {
	const (
		rounding = 5e-6 // svm-scale writes six digits
		crowd    = 50   // more rows than this within the rounding differ in later digits
	)
	p := projectRow(row)
	slack := rounding * p.size
	at, _ := slices.BinarySearchFunc(index, p.at, func(e projected, at float64) int { return cmp.Compare(e.at, at) })
	return slices.ContainsFunc(index[max(at-crowd, 0):min(at+crowd, len(index))], func(e projected) bool {
		return math.Abs(e.at-p.at) <= slack && gram.Distance(e.row, row, true) <= slack
	})
}

// share returns the share of the rows that are in the index.
func (index rowIndex) share(rows []data.Row) float64 {
	found := 0
	for _, row := range rows {
		if index.has(row) {
			found++
		}
	}
	return float64(found) / float64(max(len(rows), 1))
}

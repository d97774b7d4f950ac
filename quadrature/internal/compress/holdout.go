package compress

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/seq"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const (
	// fewestRows is the smallest table of which some rows are held out.
	fewestRows = 10
	// mostFittedRows is as many as any fit needs.
	mostFittedRows = 400_000
)

// A split divides the rows between fitting and the certificate, before anything is fitted.
type split struct {
	// fitted holds the encoded rows of the data that may be fitted, in random order.
	fitted []data.Row
	// atoms holds the full model's atoms that may be fitted, and are not among those.
	atoms []data.Row

	certify     *data.Dataset      // nil without a certificate
	fullAnswers []model.Prediction // for its rows

	trainedOn      bool // whether the full model was trained on them
	supportVectors int  // among them
}

// splitRows splits the rows of d, which may be nil, and of Settings.Certify.
func (c *compressor) splitRows(ctx context.Context, d *data.Dataset) (*split, error) {
	parts := c.full.Parts()
	if d == nil && !atomsAreRows(parts.Expansion) && trial.Size(c.full) > c.settings.Atoms {
		return nil, diag.Errorf("this model's atoms are not rows, so there is nothing to fit on").
			Advise("pass rows with %v", diag.Data)
	}
	all, err := c.encode(d)
	if err != nil {
		return nil, err
	}
	var s *split
	if c.settings.Certify != nil {
		s, err = c.useGivenRows(all)
	} else {
		s, err = c.holdOut(d, all)
	}
	if err != nil {
		return nil, err
	}
	if s.certify == nil {
		c.result.Notes.Add(noCertificate(d))
		return s, nil
	}
	s.fullAnswers, _, err = c.full.Predict(ctx, s.certify, model.PredictOptions{Threads: c.settings.Threads})
	if err != nil {
		return nil, err
	}
	c.result.Notes.Add(s.caveats(parts)...)
	return s, nil
}

// holdOut takes the certificate's rows from d, if it has enough. Its encoded rows are all.
func (c *compressor) holdOut(d *data.Dataset, all []data.Row) (s *split, err error) {
	s = &split{}
	order := c.rng.Perm(len(all))
	held := 0
	if len(all) >= fewestRows {
		held, err = c.rowsToHoldOut(d)
		if err != nil {
			return nil, err
		}
		s.certify, err = d.Select(slices.Sorted(slices.Values(order[:held])))
		if err != nil {
			return nil, err
		}
	}
	s.fitted = seq.Pick(all, order[held:min(len(order), held+mostFittedRows)])
	s.addAtoms(c.full.Parts(), all, seq.Pick(all, order[:held]))
	return s, nil
}

// useGivenRows certifies on Settings.Certify, and leaves all the data's encoded rows for fitting.
func (c *compressor) useGivenRows(all []data.Row) (*split, error) {
	order := c.rng.Perm(len(all))
	s := &split{certify: c.settings.Certify, fitted: seq.Pick(all, order[:min(len(order), mostFittedRows)])}
	certified, err := c.encode(s.certify)
	if err != nil {
		return nil, err
	}
	if err := s.checkUnseen(certified); err != nil {
		return nil, err
	}
	s.addAtoms(c.full.Parts(), certified, certified)
	return s, nil
}

// encode returns the rows of d, which may be nil, as the full model sees them.
func (c *compressor) encode(d *data.Dataset) ([]data.Row, error) {
	if d == nil {
		return nil, nil
	}
	parts := c.full.Parts()
	x, notes, err := parts.Encoding.Apply(d)
	if err != nil {
		return nil, err
	}
	if e := parts.Expansion; e.Feature == model.Section && gram.OutOfRange(e.Kernel, e.Atoms, x) {
		return nil, diag.Errorf(
			"most rows lie far from every atom, where any two models agree, so a certificate would mean nothing").
			At(diag.Place{File: d.Name()}).
			Advise("check their units, and if the training rows were scaled beforehand, scale these alike").
			Advise("pass %v", diag.Range)
	}
	c.result.Notes.Add(notes...)
	return rowViews(x), nil
}

// rowsToHoldOut takes a tenth of d for the certificate: up to a fifth of a small
// table, and up to half if the largest loss needs them.
func (c *compressor) rowsToHoldOut(d *data.Dataset) (int, error) {
	const wanted, plenty = 1500, 50_000
	held := min(d.Len()/5, max(d.Len()/10, wanted), plenty)
	maxLoss, half := c.settings.MaxLoss, d.Len()/2
	if maxLoss == 0 || c.full.Parts().Task == model.Regress {
		return held, nil
	}
	if err := c.checkEnoughRows(d, half); err != nil {
		return 0, err
	}
	// With so many, a model that has half the largest loss would pass.
	needed, possible := rowsToCertify(maxLoss/2, maxLoss, c.risk())
	if !possible {
		return half, nil
	}
	return max(held, min(needed, half)), nil
}

// checkUnseen refuses rows for the certificate that are among those to be fitted
// far more often than those are among each other.
func (s *split) checkUnseen(certified []data.Row) error {
	const mostProbes, margin = 2000, 0.2
	if len(s.fitted) == 0 {
		return nil
	}
	probes := min(len(s.fitted)/10, mostProbes)
	rest := newRowIndex(s.fitted[probes:])
	share := rest.share(certified)
	if share <= rest.share(s.fitted[:probes])+margin {
		return nil
	}
	return diag.Errorf("at least %.0f%% of these rows are in the data too, "+
		"and a certificate needs rows that fitting never saw", 100*share).
		At(diag.Place{File: s.certify.Name()}).
		Advise("certify on others").
		Advise("leave out %v to hold out a part of the data", diag.Certify)
}

// addAtoms adds the full model's atoms to the rows that may be fitted, if they are rows.
// It finds out whether the model was trained on the source of the certified rows. If so,
// the atoms that are among those may not be fitted.
func (s *split) addAtoms(full model.Parts, source, certified []data.Row) {
	const beyondChance = 0.1
	if !atomsAreRows(full.Expansion) {
		return
	}
	atoms := rowViews(full.Expansion.Atoms)
	index := newRowIndex(atoms)
	// Training rows are atoms in the model's own proportion. New rows are so only by chance.
	proportion := float64(len(atoms)) / float64(max(full.Training.Rows, len(source), 1))
	s.trainedOn = index.share(source) > min(proportion/2, beyondChance)
	s.supportVectors = index.count(certified)

	taken := s.fitted
	if s.trainedOn {
		taken = slices.Concat(s.fitted, certified)
	}
	s.atoms = slices.DeleteFunc(atoms, newRowIndex(taken).has)
}

// atomsAreRows reports whether an expansion's atoms are points of the data's space.
func atomsAreRows(e model.Expansion) bool {
	return e.Feature == model.Section && e.Kernel.Base() != kernel.Precomputed
}

// noCertificate says why there is none for the rows of d, which may be nil.
func noCertificate(d *data.Dataset) diag.Note {
	if d == nil {
		return diag.Warnf("there is no certificate, as support vectors are no sample of the data").
			Advise("pass rows with %v", diag.Data)
	}
	return diag.Warnf("there is no certificate, as holding some rows out takes %d or more, and the data has %d",
		fewestRows, d.Len())
}

// caveats say what a certificate from the split's rows does not cover.
func (s *split) caveats(full model.Parts) (notes diag.Notes) {
	isSVM := full.Training.Method == "" || full.Training.Method == "import"
	switch {
	case s.trainedOn:
		notes.Add(diag.Warnf("the full model was trained on the certificate's rows "+
			"(%d of the %d are its support vectors), so the bound covers only rows like those",
			s.supportVectors, s.certify.Len()).
			Advise("for a bound on new rows, pass some with %v", diag.Certify))
	case !isSVM || !atomsAreRows(full.Expansion): // only support vectors give the training rows away
		notes.Add(diag.Notef(
			"if the full model was trained on the certificate's rows, the bound covers only rows like those"))
	}
	if full.Task == model.Classify && len(full.Labels) > 1 && haveOneLabel(s.fullAnswers) {
		notes.Add(diag.Warnf(
			"the full model answers %q on all the certificate's rows, so the bound says nothing of the other classes",
			s.fullAnswers[0].Label).
			Advise("check the rows' units").
			Advise("give more of them"))
	}
	return notes
}

func haveOneLabel(answers []model.Prediction) bool {
	differs := func(p model.Prediction) bool { return p.Label != answers[0].Label }
	return len(answers) > 0 && !slices.ContainsFunc(answers, differs)
}

// rowViews lists the rows of x, without copying their numbers.
func rowViews(x *data.Matrix) []data.Row {
	n, _ := x.Dims()
	views := make([]data.Row, n)
	for i := range views {
		views[i] = x.Row(i)
	}
	return views
}

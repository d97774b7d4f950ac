package compress

import (
	"context"
	"slices"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/random"
	"github.com/kernwright/kernwright/quadrature/internal/trial"
)

const (
	// fewestRows is the smallest table of which some rows are held out.
	fewestRows = 10
	// mostFittedRows is as many as any fit needs.
	mostFittedRows = 400_000
)

// A holdOut divides the rows between fitting and the certificate, before anything is fitted.
type holdOut struct {
	// fitted holds the encoded rows of the data that may be fitted, in random order.
	fitted []data.Row
	// atoms holds the full model's atoms that may be fitted, and are not among those.
	atoms []data.Row

	// certify has one row of each group that is held out. It is nil if there are none.
	certify     *data.Dataset
	fullAnswers answers

	origin         origin // of the file that those rows are from
	supportVectors int    // among them
	// certifiable says that they are new to the full model, or that the user has given them as such.
	certifiable bool
}

// splitRows splits the rows of d, which may be nil, and of Settings.Certify.
func (c *compressor) splitRows(ctx context.Context, d *data.Dataset) (*holdOut, error) {
	full := c.full.Parts()
	if d == nil && !atomsAreRows(full.Expansion) && trial.Size(c.full) > c.settings.Atoms {
		return nil, diag.Errorf("this model's atoms are not rows, so there is nothing to fit on").
			Advise("pass rows with %v", diag.Data)
	}
	if err := c.reserveSamples(d, c.settings.Certify); err != nil {
		return nil, err
	}
	all, err := c.newSample(d, c.rng)
	if err != nil {
		return nil, err
	}
	var h *holdOut
	if c.settings.Certify != nil {
		h, err = c.useGivenRows(all)
	} else {
		h, err = c.holdOutPart(all)
	}
	if err != nil {
		return nil, err
	}
	if c.settings.MaxLoss > 0 && !h.certifiable {
		return nil, h.needsNewRows()
	}
	if h.certify == nil {
		c.result.Notes.Add(noCertificate(all))
		return h, nil
	}
	h.fullAnswers, err = c.answer(ctx, c.full, h.certify)
	if err != nil {
		return nil, err
	}
	c.result.Notes.Add(h.caveats(full)...)
	return h, nil
}

// holdOutPart takes the certificate's rows from the data, if it has enough.
func (c *compressor) holdOutPart(all *sample) (*holdOut, error) {
	held, err := c.groupsToHoldOut(all)
	if err != nil {
		return nil, err
	}
	h := &holdOut{fitted: all.distinctRows(all.groups[held:], mostFittedRows)}
	if held > 0 {
		h.origin = originOf(all, c.full.Parts())
		h.certifiable = h.origin == newRows
	}
	return h, h.setAside(all, all.groups[:held], c.full.Parts())
}

// useGivenRows certifies on Settings.Certify, and leaves the data for fitting.
func (c *compressor) useGivenRows(all *sample) (*holdOut, error) {
	given, err := c.newSample(c.settings.Certify, random.New(c.settings.Seed)) // the fit's own draws stay as they are
	if err != nil {
		return nil, err
	}
	h := &holdOut{fitted: all.distinctRows(all.groups, mostFittedRows), origin: originOf(given, c.full.Parts())}
	h.certifiable = h.origin != trainingRows
	unseen, err := h.unseenGroups(given)
	if err != nil {
		return nil, err
	}
	if err := c.checkEnoughRows(given, len(unseen)); err != nil {
		return nil, err
	}
	return h, h.setAside(given, unseen, c.full.Parts())
}

// groupsToHoldOut takes a tenth of the data for the certificate: up to a fifth of a
// small table, and up to half if the largest loss needs them.
func (c *compressor) groupsToHoldOut(all *sample) (int, error) {
	const wanted, plenty = 1500, 50_000
	n := len(all.groups)
	half := n / 2
	if err := c.checkEnoughRows(all, half); err != nil || n < fewestRows {
		return 0, err
	}
	held := min(n/5, max(n/10, wanted), plenty)
	maxLoss := c.settings.MaxLoss
	switch {
	case maxLoss == 0:
		return held, nil
	case c.full.Parts().Task == model.Regress:
		return max(held, min(wanted, half)), nil
	}
	// With so many, a model that has half the largest loss would pass.
	needed, possible := rowsToCertify(maxLoss/2, maxLoss, c.risk())
	if !possible {
		return half, nil
	}
	return max(held, min(needed, half)), nil
}

// unseenGroups looks for the given rows among those to be fitted. If they are there more
// often than those are among each other, it leaves them out, or refuses if they are many.
func (h *holdOut) unseenGroups(given *sample) ([][]int, error) {
	const mostProbes, margin = 2000, 0.2
	probes := min(len(h.fitted)/10, mostProbes)
	rest := newRowIndex(h.fitted[probes:])
	share := rest.share(given.representatives(given.groups))
	byChance := rest.share(h.fitted[:probes])
	if share > byChance+margin {
		return nil, diag.Errorf("at least %.0f%% of these rows are in the data too, "+
			"and a certificate needs rows that fitting never saw", 100*share).
			At(given.place()).
			Advise("certify on others").
			Advise("leave out %v to hold out a part of the data", diag.Certify)
	}
	if share <= 2*byChance {
		return given.groups, nil
	}
	fitted := newRowIndex(h.fitted)
	unseen := slices.DeleteFunc(slices.Clone(given.groups), func(group []int) bool {
		return fitted.has(given.rows[group[0]])
	})
	return unseen, nil
}

// setAside takes a row of each of some groups for the certificate. The full model's
// atoms may be fitted if they are rows, but not those that it took from these groups.
func (h *holdOut) setAside(s *sample, groups [][]int, full model.Parts) (err error) {
	if len(groups) > 0 {
		h.certify, err = s.data.Select(slices.Sorted(slices.Values(firstRows(groups))))
	}
	if err != nil || !atomsAreRows(full.Expansion) {
		return err
	}
	atoms := rows.Views(full.Expansion.Atoms)
	h.supportVectors = newRowIndex(atoms).count(s.representatives(groups))
	taken := h.fitted
	if h.origin == trainingRows {
		taken = slices.Concat(h.fitted, s.distinctRows(groups, len(s.rows)))
	}
	h.atoms = slices.DeleteFunc(atoms, newRowIndex(taken).has)
	return nil
}

// noCertificate says why no rows of the data are held out.
func noCertificate(all *sample) diag.Note {
	if all.data == nil {
		return diag.Warnf("there is no certificate, as support vectors are no sample of the data").
			Advise("pass rows with %v", diag.Data)
	}
	return diag.Warnf("there is no certificate, as holding some rows out takes %d or more, and the data has %v",
		fewestRows, all.size())
}

// doubt says why the held-out rows certify nothing.
func (h *holdOut) doubt() string {
	if h.origin == trainingRows {
		return "the full model was trained on rows of this file"
	}
	return "nothing shows that the full model was not trained on these rows"
}

// needsNewRows refuses a search for a size.
func (h *holdOut) needsNewRows() error {
	return diag.Errorf("%s, so they cannot certify the largest loss (%v)", h.doubt(), diag.MaxLoss).
		At(diag.Place{File: h.certify.Name()}).
		Advise("pass new rows with %v", diag.Certify).
		Advise("give %v instead, for an estimate", diag.Atoms)
}

// caveats say what the held-out rows do not show.
func (h *holdOut) caveats(full model.Parts) (notes diag.Notes) {
	place := diag.Place{File: h.certify.Name()}
	switch {
	case !h.certifiable:
		notes.Add(diag.Notef("%s, so they give an estimate and no certificate", h.doubt()).
			At(place).
			Advise("for a certificate, pass new rows with %v", diag.Certify))
	case h.origin == unknownRows:
		notes.Add(diag.Notef("the certificate takes these rows to be new to the full model").At(place))
	}
	if plain := h.fullAnswers.plain; full.Task == model.Classify && len(full.Labels) > 1 && haveOneLabel(plain) {
		notes.Add(diag.Warnf(
			"the full model answers %q on all the held-out rows, so the comparison says nothing of the other classes",
			plain[0].Label).
			Advise("check the rows' units").
			Advise("give more of them"))
	}
	return notes
}

func haveOneLabel(answers []model.Prediction) bool {
	differs := func(p model.Prediction) bool { return p.Label != answers[0].Label }
	return len(answers) > 0 && !slices.ContainsFunc(answers, differs)
}

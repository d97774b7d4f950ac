package quadrature

import (
	"cmp"
	"context"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/progress"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature/internal/compress"
)

// Compress returns a model of few atoms that answers as full does on rows like
// those of d, which need no labels. It keeps the kernel's family, the labels, the
// scaling and any probabilities. A model with learned layers gets one new layer, under Gaussians.
//
// The model carries a certificate, from Settings.Certify or else from a part of d
// that is held out. It carries an estimate instead if those rows trained the full
// model, or if they are from d and nothing shows that they did not. If d is nil the
// fit is to the support vectors, and only Settings.Certify can give either.
func Compress(ctx context.Context, full *model.Model, d *data.Dataset, s Settings) (*model.Model, Report, error) {
	if err := s.checkForCompress(d); err != nil {
		return nil, Report{}, err
	}
	r, err := compress.Run(ctx, full, d, compress.Settings{
		Atoms:      s.Atoms,
		TrialSizes: s.TrialSizes,
		MaxLoss:    s.MaxLoss,
		KeepRate:   s.KeepRate,
		Certify:    s.Certify,
		Confidence: cmp.Or(s.Confidence, defaultConfidence),
		Seed:       cmp.Or(s.Seed, defaultSeed),
		Threads:    s.Threads,
		Memory:     s.Memory,
		Deadline:   s.deadline(),
		Progress:   progress.New(s.Progress),
	})
	if err != nil {
		return nil, Report{}, err
	}
	return r.Model, Report{Trials: publicTrials(r.Trials), WorstCase: r.WorstCase, Notes: r.Notes}, nil
}

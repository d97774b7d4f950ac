package quadrature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/enum"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A Method is a way to grow a model.
type Method int

const (
	// Forward selects atoms, refits their weights, and then moves them. It is
	// by far the most accurate for a given size.
	Forward Method = iota
	// UKQ is greedy quadrature in the unitary kernel of the rows.
	UKQ
	// EKQ is greedy quadrature of a kernel ridge fit, in a Gaussian kernel on the atoms.
	EKQ
	// SIR is sampling importance resampling, the paper's baseline.
	SIR
)

var methodNames = enum.Names[Method]{Forward: "forward", UKQ: "ukq", EKQ: "ekq", SIR: "sir"}

// String returns forward, ukq, ekq or sir.
func (m Method) String() string { return methodNames.Of(m) }

// MarshalText implements [encoding.TextMarshaler].
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Method) UnmarshalText(text []byte) error { return methodNames.Read(m, text, "method") }

// Settings control [Grow] and [Compress]. The zero value is a good default for
// Grow, and Compress needs Atoms or MaxLoss.
type Settings struct {
	// Atoms is the size of the model. For Grow, zero picks it on held-out rows.
	Atoms int
	// KeepRate leaves the kernel's rate as it is, where it would be fitted.
	KeepRate bool
	// Survey also fits a few smaller sizes, roughly, for the report's Trials.
	Survey bool
	// TrialSizes lists sizes below Atoms that are fitted too, roughly, for the report's Trials.
	TrialSizes []int

	// MaxLoss makes Compress find the smallest size whose certificate is within
	// it: the share of rows on which the two models disagree, or for a regressor
	// the root mean square of their difference in the target's units.
	MaxLoss float64
	// Certify holds the rows of Compress's certificate. Nil holds out a part of the data.
	Certify *data.Dataset
	// Confidence is the certificate's. Zero means 0.95.
	Confidence float64

	// Method, and the fields down to NoRefit, are for Grow.
	Method Method
	// Feature is what an atom stands for. Nil means a section of the kernel for
	// Forward, and the derivative of the Gaussian for the other methods.
	Feature *model.Feature
	// Kernel serves sections and the frequencies of waves. It applies to the
	// features after scaling, and its rate is where the search for one starts.
	Kernel kernel.Kernel
	Task   model.Task
	// Scale covers the features.
	Scale data.Scale
	// ClassWeights multiply the weight of the rows with these labels.
	ClassWeights map[string]float64
	// Balanced gives each class the same total weight.
	Balanced bool
	// Positive is the label that scores treat as positive. For two classes, the
	// default is the rarer.
	Positive string
	// Candidates is the number from which atoms are chosen. Zero suits the method.
	Candidates int
	// Ridge is the price of squared weights, beside the mean squared error.
	// Zero picks it on held-out rows for Forward, and means 1e-5 otherwise.
	Ridge float64
	// Rule is the greedy rule of UKQ and EKQ. Nil means the method's own.
	Rule *Rule
	// ProposalWidth is the standard deviation of the candidates' parameters, for
	// the paper's methods. Zero suits the data.
	ProposalWidth float64
	// Radius bounds the total variation under UKQ and EKQ, in the target's units.
	// Zero suits the data.
	Radius float64
	// NoRefit keeps the weights that the paper's methods give.
	NoRefit bool

	// Threads is the number of threads, which does not change the model. Zero
	// means every core.
	Threads int
	// TimeLimit hurries the moving of atoms and ends a search over sizes, so
	// that the model comes at about that time. Zero means none.
	TimeLimit time.Duration
	// Seed picks the held-out rows and the candidates. Zero means 1.
	Seed uint64
	// Progress, if it is not nil, gets an estimate of the share that is done.
	// Calls do not overlap.
	Progress func(done float64)
}

// maxAtoms keeps the candidates' covariance, of (2 maxAtoms)^2 numbers, within a few GB.
const maxAtoms = 5000

// Check says which setting, if any, is out of range. [Grow] and [Compress] call it too.
func (s Settings) Check() error {
	var errs []error
	for _, setting := range []struct {
		name  string
		value float64
	}{
		{"number of atoms", float64(s.Atoms)}, {"largest loss", s.MaxLoss}, {"number of candidates", float64(s.Candidates)}, {"ridge", s.Ridge},
		{"proposal's width", s.ProposalWidth}, {"radius", s.Radius}, {"number of threads", float64(s.Threads)}, {"time limit", s.TimeLimit.Seconds()},
	} {
		if !(setting.value >= 0) || math.IsInf(setting.value, 0) {
			errs = append(errs, fmt.Errorf("the %s must be finite and not negative, not %v", setting.name, setting.value))
		}
	}
	if s.Confidence != 0 && !(s.Confidence >= 0.5 && s.Confidence < 1) {
		errs = append(errs, fmt.Errorf("the confidence must be from 0.5 to below 1, not %v", s.Confidence))
	}
	if !methodNames.Has(s.Method) {
		errs = append(errs, fmt.Errorf("unknown method %v", s.Method))
	}
	if s.Method == Forward && (s.Rule != nil || s.ProposalWidth != 0 || s.Radius != 0 || s.NoRefit) {
		errs = append(errs, errors.New("a step, a proposal's width, a radius and no refit are for the paper's methods; pass --method ukq, ekq or sir"))
	}
	if s.Method == Forward && s.Candidates > 2*maxAtoms {
		errs = append(errs, fmt.Errorf("forward selection takes at most %d candidates", 2*maxAtoms))
	}
	return errors.Join(errs...)
}

func (s Settings) withDefaults() Settings {
	s.Confidence, s.Seed = cmp.Or(s.Confidence, 0.95), cmp.Or(s.Seed, 1)
	if s.Survey {
		s.TrialSizes = smallerSizes(s.Atoms)
	}
	return s
}

// deadline returns when the time limit comes, counting from now, or the zero time.
func (s Settings) deadline() time.Time {
	if s.TimeLimit == 0 {
		return time.Time{}
	}
	return time.Now().Add(s.TimeLimit)
}

// A Report says how [Grow] or [Compress] went.
type Report struct {
	// Path holds Grow's root mean square error on its training rows after each
	// atom was chosen. The last is that of the finished model. For a classifier
	// the targets are 1 for a row's class and 0 for the others.
	Path []float64
	// Trials lists the sizes that were fitted, from the smallest.
	Trials []Trial
	// WorstCase bounds the difference of a compressed model's outputs from the
	// full model's at every row, near the data or not, by their MMD. It is true
	// and very loose. It is nil unless the kernel is unchanged and bounded.
	WorstCase *float64
	// Notes report the choices made, which a user should see. Those that call
	// for action start with "warning: ".
	Notes diag.Notes
}

func (r *Report) note(format string, args ...any) {
	r.Notes = append(r.Notes, diag.Notef(format, args...))
}

// noteSize says if m has fewer atoms than were asked for, and gives a warning if it has none.
func (r *Report) noteSize(m *model.Model, asked int, ifNone string) {
	switch atoms, _ := m.Parts().Expansion.Atoms.Dims(); {
	case atoms == 0:
		r.warn("%s", ifNone)
	case atoms < asked:
		r.note("stopped at %s, as more add nothing on these rows", countAtoms(atoms))
	}
}

func countAtoms(n int) string {
	if n == 1 {
		return "1 atom"
	}
	return fmt.Sprintf("%d atoms", n)
}

// A Trial is a model of one size.
type Trial struct {
	Model *model.Model
	Atoms int
	// Loss is on rows that the weights were not fitted to: the share of wrong
	// labels, or the root mean square error in the target's units. For Compress,
	// the full model's answers are the right ones.
	Loss float64
}

// A meter spreads a progress function over fits whose sizes are not known in
// advance. Each takes a share of what is left.
type meter struct {
	tell func(done float64)
	done float64
}

func (m *meter) next(share float64) func(float64) {
	from, span := m.done, share*(1-m.done)
	if m.done += span; m.tell == nil {
		return nil
	}
	return func(done float64) { m.tell(from + span*done) }
}

// predictions returns m's answers for d.
func predictions(ctx context.Context, m *model.Model, d *data.Dataset, threads int) ([]model.Prediction, error) {
	p, _, err := m.Predict(ctx, d, model.PredictOptions{Threads: threads})
	return p, err
}

func (r *Report) warn(format string, args ...any) {
	r.Notes.Add(diag.Warnf(format, args...))
}

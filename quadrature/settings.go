package quadrature

import (
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// Settings control [Grow] and [Compress]. The zero value is a good default for
// Grow, and Compress needs Atoms or MaxLoss. A setting that the call or its method
// would ignore is an error.
type Settings struct {
	// Atoms is the size of the model. For Grow, zero picks it on held-out rows.
	Atoms int
	// KeepRate leaves the kernel's rate as it is, where Compress or Forward would fit it.
	KeepRate bool
	// TrialSizes lists sizes below Atoms that Compress or Forward fits too,
	// roughly, for the report's Trials.
	TrialSizes []int

	// MaxLoss makes Compress find the smallest size whose certificate is within
	// it: the share of rows on which the two models disagree, or for a regressor
	// the root mean square of their difference in the target's units. It needs
	// rows that did not train the full model.
	MaxLoss float64
	// Certify holds the rows of Compress's certificate, which must be new to the
	// full model. Nil holds out a part of the data.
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
	// Memory caps the bytes that are taken beside the rows, raw and encoded, and the
	// full model. It does not change the model: a fit that needs more is refused before
	// it starts. Zero means half of what the machine or its control group has.
	Memory int64
	// TimeLimit hurries the moving of atoms and ends a search over sizes, so
	// that the model comes at about that time. The paper's methods move no atoms,
	// so they take it only without Atoms. Zero means none.
	TimeLimit time.Duration
	// Seed picks the held-out rows and the candidates. Zero means 1.
	Seed uint64
	// Progress, if it is not nil, gets an estimate of the share that is done.
	// Calls do not overlap.
	Progress func(done float64)
}

const (
	defaultConfidence = 0.95
	defaultSeed       = 1
)

// feature returns the Feature, or else the method's own.
func (s Settings) feature() model.Feature {
	switch {
	case s.Feature != nil:
		return *s.Feature
	case s.Method == Forward:
		return model.Section
	default:
		return model.GaussianDerivative
	}
}

// deadline returns when the time limit comes, counting from now, or the zero time.
func (s Settings) deadline() time.Time {
	if s.TimeLimit == 0 {
		return time.Time{}
	}
	return time.Now().Add(s.TimeLimit)
}

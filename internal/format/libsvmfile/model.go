package libsvmfile

// The values of svm_type.
const (
	CSVC       = "c_svc"
	NuSVC      = "nu_svc"
	OneClass   = "one_class"
	EpsilonSVR = "epsilon_svr"
	NuSVR      = "nu_svr"
)

// LIBSVM's own values of kernel_type.
const (
	Linear      = "linear"
	Polynomial  = "polynomial"
	RBF         = "rbf"
	Sigmoid     = "sigmoid"
	Precomputed = "precomputed"
)

// A ModelHeader is what a model file says before its support vectors.
type ModelHeader struct {
	Type   string
	Kernel Kernel
	// Rho has a number for each pair of classes. A type without labels counts as two classes.
	Rho []float64
	// Labels has one for each class, if the type [ModelHeader.HasLabels].
	Labels []int
	// ClassSizes counts each class's support vectors. Without labels, all are of the first class.
	ClassSizes []int

	// Calibrated says that the file has the lines below that go with its type: ProbA and
	// ProbB with labels, DensityMarks for [OneClass], and otherwise one number in ProbA.
	Calibrated   bool
	ProbA, ProbB []float64
	DensityMarks []float64
}

// HasLabels reports whether the type is one whose file lists labels.
func (h *ModelHeader) HasLabels() bool { return h.Type == CSVC || h.Type == NuSVC }

// SupportVectors returns their number.
func (h *ModelHeader) SupportVectors() int {
	total := 0
	for _, size := range h.ClassSizes {
		total += size
	}
	return total
}

// A Kernel is a kernel_type and its parameters.
type Kernel struct {
	// Type is any word. The file has only the parameters that LIBSVM gives that type.
	Type         string
	Degree       int
	Gamma, Coef0 float64
}

// HasDegree reports whether the type has that parameter.
func (k Kernel) HasDegree() bool { return k.Type == Polynomial }

// HasGamma reports whether the type has that parameter.
func (k Kernel) HasGamma() bool { return k.Type == RBF || k.HasCoef0() }

// HasCoef0 reports whether the type has that parameter.
func (k Kernel) HasCoef0() bool { return k.Type == Polynomial || k.Type == Sigmoid }

// A SupportVector is a line of a model file after the header.
type SupportVector struct {
	// Class counts from 0. The support vectors come class by class.
	Class int
	// Coefficients has one for each other class, in order.
	Coefficients []float64
	// Index rises, and has a value each. For a [Precomputed] kernel the line has only a
	// serial number, which is here the one index, with the value 1.
	Index  []int
	Values []float64
}

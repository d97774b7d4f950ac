package worker

import (
	"fmt"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/problem"
	"github.com/kernwright/kernwright/internal/number"
	"github.com/kernwright/kernwright/kernel"
)

// A kernelChoice has an estimator's parameters for its kernel, with scikit-learn's meanings.
type kernelChoice struct {
	// Name is one that [kernel.Parse] reads.
	Name string `json:"name"`
	// Rule is scale or auto. If it is empty, Gamma is the rate.
	Rule   string  `json:"rule"`
	Gamma  float64 `json:"gamma"`
	Degree int     `json:"degree"`
	Coef0  float64 `json:"coef0"`
	Depth  int     `json:"depth"`
}

// vanishingRate stands for 0, which no kernel may have. It gives the same values.
const vanishingRate = 1e-200

// kernel returns the kernel for the training rows x, with its rate.
func (c kernelChoice) kernel(x *data.Matrix) (kernel.Kernel, error) {
	if c.Name == kernel.Poly.String() && c.Degree == 0 { // every value is 1
		c = kernelChoice{Name: kernel.Gaussian.String(), Depth: c.Depth}
	}
	spec := c.Name
	switch c.Name {
	case kernel.Poly.String():
		spec += fmt.Sprintf(",degree=%d,offset=%v", c.Degree, c.Coef0)
	case kernel.Sigmoid.String():
		spec += fmt.Sprintf(",offset=%v", c.Coef0)
	}
	k, err := kernel.Parse(fmt.Sprintf("%s,depth=%d", spec, c.Depth))
	if err != nil {
		return kernel.Kernel{}, err
	}
	if k.Base() == kernel.Precomputed || k.Base() == kernel.Linear && k.Depth() == 0 {
		return k.WithRate(1)
	}
	if c.Rule == "" {
		return k.WithRate(max(c.Gamma, vanishingRate))
	}
	rate := rateByRule(c.Rule, k, x)
	if rate == 0 || !number.Finite(rate) {
		// The first words are scikit-learn's for this fault.
		return kernel.Kernel{}, diag.Errorf("The dual coefficients or intercepts are not finite, "+
			"as no %v suits numbers of this size", diag.Rate).Advise("scale X")
	}
	return k.WithRate(rate)
}

// rateByRule is scikit-learn's for its own kernels. Those rules do not suit layers or the
// exponential bases, whose rate comes from the distances or the lengths of the rows.
func rateByRule(rule string, k kernel.Kernel, x *data.Matrix) float64 {
	const seed = 1
	_, columns := x.Dims()
	exponential := k.Base() == kernel.L1 || k.Base() == kernel.L2
	switch {
	case k.Depth() > 0, exponential && rule == "scale":
		return problem.DefaultRate(k, x, seed)
	case rule == "auto":
		return 1 / float64(columns)
	}
	v := variance(x)
	if v == 0 {
		return 1
	}
	return 1 / (float64(columns) * v)
}

// variance is that of all the entries of x, stored or not.
func variance(x *data.Matrix) float64 {
	height, width := x.Dims()
	entries := float64(height) * float64(width)
	var sum float64
	for i := range height {
		sum += number.Sum(x.Row(i).Values)
	}
	mean := sum / entries

	var squares float64
	for i := range height {
		stored := x.Row(i).Values
		ofRow := float64(width-len(stored)) * mean * mean
		for _, v := range stored {
			ofRow += (v - mean) * (v - mean)
		}
		squares += ofRow
	}
	return squares / entries
}

package model

import (
	"fmt"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/kernel"
)

var libsvmKernelTypes = map[kernel.Base]string{
	kernel.Linear:      libsvmfile.Linear,
	kernel.Poly:        libsvmfile.Polynomial,
	kernel.Gaussian:    libsvmfile.RBF,
	kernel.Sigmoid:     libsvmfile.Sigmoid,
	kernel.Precomputed: libsvmfile.Precomputed,
}

// kernelToLIBSVM returns k as a model file has it, and whether LIBSVM knows it. If
// not, its type is its specification.
func kernelToLIBSVM(k kernel.Kernel) (form libsvmfile.Kernel, known bool) {
	name, known := libsvmKernelTypes[k.Base()]
	if !known || k.Depth() > 0 {
		return libsvmfile.Kernel{Type: k.String()}, false
	}
	return libsvmfile.Kernel{Type: name, Degree: k.Degree(), Gamma: k.Rate(), Coef0: k.Offset()}, true
}

// kernelFromLIBSVM is the inverse of kernelToLIBSVM.
func kernelFromLIBSVM(form libsvmfile.Kernel) (kernel.Kernel, error) {
	if strings.Contains(form.Type, ",rate=") {
		return kernel.Parse(form.Type)
	}
	var spec string
	for base, name := range libsvmKernelTypes {
		if name == form.Type {
			spec = base.String()
		}
	}
	if spec == "" {
		return kernel.Kernel{}, diag.Errorf("unknown kernel_type %.40q", form.Type)
	}
	if form.HasDegree() {
		spec += fmt.Sprint(",degree=", form.Degree)
	}
	if form.HasCoef0() {
		spec += fmt.Sprint(",offset=", form.Coef0)
	}
	if form.HasGamma() {
		return kernel.Parse(fmt.Sprint(spec, ",gamma=", form.Gamma))
	}
	return kernel.Parse(spec + ",rate=1")
}

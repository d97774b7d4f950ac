package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/kernel"
)

// A libsvmType is a value of svm_type in a LIBSVM model file.
type libsvmType struct {
	name string
	task Task
	nu   bool
}

var libsvmTypes = []libsvmType{
	{"c_svc", Classify, false}, {"nu_svc", Classify, true}, {"one_class", Novelty, true},
	{"epsilon_svr", Regress, false}, {"nu_svr", Regress, true},
}

// A libsvmKernel is a value of kernel_type, with our name for it and the keys that go with it.
type libsvmKernel struct {
	name, base string
	keys       []string
}

var libsvmKernels = []libsvmKernel{
	{"linear", "linear", nil},
	{"polynomial", "poly", []string{"degree", "gamma", "coef0"}},
	{"rbf", "gaussian", []string{"gamma"}},
	{"sigmoid", "sigmoid", []string{"gamma", "coef0"}},
	{"precomputed", "precomputed", nil},
}

// libsvmKernelOf returns LIBSVM's form of k, if it has one.
func libsvmKernelOf(k kernel.Kernel) (libsvmKernel, bool) {
	at := slices.IndexFunc(libsvmKernels, func(l libsvmKernel) bool { return l.base == k.Base().String() })
	if at < 0 || k.Depth() > 0 {
		return libsvmKernel{}, false
	}
	return libsvmKernels[at], true
}

// parseLIBSVMKernel makes the kernel that a model file names, by LIBSVM's name
// or by our specification. The function value returns what follows a key.
func parseLIBSVMKernel(name string, value func(key string) string) (kernel.Kernel, error) {
	at := slices.IndexFunc(libsvmKernels, func(l libsvmKernel) bool { return l.name == name })
	if at < 0 && strings.Contains(name, ",rate=") {
		return kernel.Parse(name)
	}
	if at < 0 {
		return kernel.Kernel{}, fmt.Errorf("unknown kernel_type %.40q", name)
	}
	spec := []string{libsvmKernels[at].base}
	for _, key := range libsvmKernels[at].keys {
		spec = append(spec, strings.Replace(key, "coef0", "offset", 1)+"="+value(key))
	}
	k, err := kernel.Parse(strings.Join(spec, ","))
	if err != nil || k.Rate() != 0 {
		return k, err
	}
	return k.WithRate(1)
}

// A support vector of LIBSVM belongs to a class, and has a coefficient for its
// pair with each other class. rival returns that other class for a column.
func rival(class, column int) int {
	if column < class {
		return column
	}
	return column + 1
}

package libsvmfile_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/format/libsvmfile"
	"github.com/kernwright/kernwright/internal/testkit"
)

func TestAModelFileAndItsParts(t *testing.T) {
	const text = "svm_type nu_svc\nkernel_type sigmoid\ngamma 0.5\ncoef0 -1\nnr_class 2\ntotal_sv 2\nrho 0.25\n" +
		"label 7 -3\nprobA -2\nprobB 1\nnr_sv 1 1\nSV\n1.5 0:1 4:100000001 \n-1.5 2:0.1 \n"
	header := &libsvmfile.ModelHeader{
		Type:       libsvmfile.NuSVC,
		Kernel:     libsvmfile.Kernel{Type: libsvmfile.Sigmoid, Gamma: 0.5, Coef0: -1},
		Rho:        []float64{0.25},
		Labels:     []int{7, -3},
		ClassSizes: []int{1, 1},
		Calibrated: true,
		ProbA:      []float64{-2},
		ProbB:      []float64{1},
	}
	vectors := []libsvmfile.SupportVector{
		{Class: 0, Coefficients: []float64{1.5}, Index: []int{0, 4}, Values: []float64{1, 100000001}},
		{Class: 1, Coefficients: []float64{-1.5}, Index: []int{2}, Values: []float64{0.1}},
	}

	var written strings.Builder
	testkit.Must(0, libsvmfile.WriteModel(&written, header, slices.Values(vectors)))
	if written.String() != text {
		t.Errorf("wrote\n%s", &written)
	}

	r := libsvmfile.NewModelReader(strings.NewReader(text))
	if got := testkit.Must(r.ReadHeader()); !reflect.DeepEqual(got, header) {
		t.Errorf("read the header %+v", got)
	}
	read := 0
	err := r.ReadSupportVectors(func(v libsvmfile.SupportVector) {
		if !reflect.DeepEqual(v, vectors[read]) {
			t.Errorf("support vector %d is %+v", read, v)
		}
		read++
	})
	if err != nil || read != len(vectors) {
		t.Errorf("read %d support vectors, with the error %v", read, err)
	}
}

func TestAModelIsToldByItsFirstWord(t *testing.T) {
	for text, want := range map[string]bool{
		"svm_type c_svc\n": true,
		"\ufeff\n  rho 1":  true,
		"1 1:0.5\n":        false,
		"label,x\n":        false,
		"":                 false,
	} {
		if got := libsvmfile.IsModel([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

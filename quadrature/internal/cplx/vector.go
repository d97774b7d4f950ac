package cplx

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/internal/engine/linalg"
	"github.com/kernwright/kernwright/internal/engine/simd"
	"github.com/kernwright/kernwright/internal/number"
)

// A Vector holds complex numbers by their parts, padded for the vector routines.
// A real vector has no Im, and so costs no more than a slice of float64.
type Vector struct{ Re, Im []float64 }

// NewVector returns n zeros.
func NewVector(n int) Vector { return Vector{Re: make([]float64, simd.Pad(n))} }

// VectorOf returns the values as a vector.
func VectorOf(values []complex128) Vector {
	v := NewVector(len(values))
	for i, z := range values {
		v.Re[i] = real(z)
		if imag(z) != 0 {
			v.makeComplex()
			v.Im[i] = imag(z)
		}
	}
	return v
}

func (v *Vector) makeComplex() {
	if v.Im == nil {
		v.Im = make([]float64, len(v.Re))
	}
}

// At returns element i.
func (v Vector) At(i int) complex128 {
	if v.Im == nil {
		return complex(v.Re[i], 0)
	}
	return complex(v.Re[i], v.Im[i])
}

// Parts returns the real part, and the imaginary part if there is one.
func (v Vector) Parts() [][]float64 {
	if v.Im == nil {
		return [][]float64{v.Re}
	}
	return [][]float64{v.Re, v.Im}
}

// Clone returns a copy of v.
func (v Vector) Clone() Vector { return Vector{Re: slices.Clone(v.Re), Im: slices.Clone(v.Im)} }

// Finite reports whether every element is.
func (v Vector) Finite() bool { return number.AllFinite(v.Re...) && number.AllFinite(v.Im...) }

// Scale multiplies v by factor, in place.
func (v Vector) Scale(factor float64) {
	floats.Scale(factor, v.Re)
	floats.Scale(factor, v.Im)
}

// Dot returns sum_i conj(v_i) w_i.
func (v Vector) Dot(w Vector) complex128 {
	dot := func(a, b []float64) float64 {
		if a == nil || b == nil {
			return 0
		}
		return floats.Dot(a, b)
	}
	return complex(dot(v.Re, w.Re)+dot(v.Im, w.Im), dot(v.Re, w.Im)-dot(v.Im, w.Re))
}

// AddCombination adds weights[j] * vectors[j] to v, for each of the weights.
func (v *Vector) AddCombination(ops *simd.Ops[float64], vectors []Vector, weights []complex128) {
	var re, im combination
	for j, w := range weights {
		re.add(real(w), vectors[j].Re)
		re.add(-imag(w), vectors[j].Im)
		im.add(imag(w), vectors[j].Re)
		im.add(real(w), vectors[j].Im)
	}
	linalg.AddCombination(ops, v.Re, re.vectors, re.weights)
	if im.vectors != nil {
		v.makeComplex()
		linalg.AddCombination(ops, v.Im, im.vectors, im.weights)
	}
}

// A combination lists the terms of a real linear combination that are not zero.
type combination struct {
	weights []float64
	vectors [][]float64
}

func (c *combination) add(weight float64, vector []float64) {
	if weight != 0 && vector != nil {
		c.weights = append(c.weights, weight)
		c.vectors = append(c.vectors, vector)
	}
}

package rkhs_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/rkhs"
)

// section returns the transform of K(., 0), whose squared norm is K(0, 0).
func section(s *rkhs.Space, dim int, radial bool) rkhs.Transform {
	return rkhs.Transform{Constant: s.Atom().Float64(), Radial: radial, LogModulus: func(xi []float64) float64 {
		return testkit.Must(s.Density(xi...)).Log + float64(dim)*math.Log(2*math.Pi)
	}}
}

func TestFourierNormOfASection(t *testing.T) {
	for _, c := range []struct {
		spec   string
		dim    int
		radial bool
	}{
		{"gaussian,rate=1e6", 1, false}, {"gaussian", 3072, true}, {"gaussian,layer=0:0.5:0.5", 2, false},
		{"gaussian,depth=3", 4, true}, {"gaussian,depth=1", 3072, true},
		{"l2,rate=0.01,depth=2", 3072, true}, {"l1,depth=2", 1, true}, {"l2,layer=0.5:0.25:0.25", 2, false},
	} {
		s := in(c.dim, "%s", c.spec)
		agrees(t, fmt.Sprint(c), testkit.Must(s.FourierNorm(t.Context(), section(s, c.dim, c.radial))), 1, 1e-9)
	}
}

func TestFourierNormClosedForms(t *testing.T) {
	// Under l1 at rate a, the squared norm of exp(-b x^2) is the integral of
	// (a f^2 + f'^2 / a) / 2, and both the kernel and f are products.
	const a = 0.7
	widths, want := []float64{0.5, 3}, 1.0
	for _, b := range widths {
		want *= math.Sqrt(math.Pi/(2*b)) * (a + b/a) / 2
	}
	bump := rkhs.Transform{LogModulus: func(xi []float64) (log float64) {
		for j, b := range widths {
			log += math.Log(math.Pi/b)/2 - xi[j]*xi[j]/(4*b)
		}
		return log
	}}
	agrees(t, "a bump", testkit.Must(in(2, "l1,rate=%v", a).FourierNorm(t.Context(), bump)), math.Sqrt(want), 1e-9)

	// The transform of sin(x) / (pi x) is 1 up to frequency 1, and then jumps to 0.
	sinc := rkhs.Transform{
		LogModulus: func(xi []float64) float64 { return math.Log(max(0, math.Copysign(1, 1-math.Abs(xi[0])))) },
	}
	agrees(t, "sinc", testkit.Must(in(1, "l1,rate=%v", a).FourierNorm(t.Context(), sinc)),
		math.Sqrt((a+1/(3*a))/(2*math.Pi)), 1e-7)

	agrees(t, "a constant", testkit.Must(in(1, "l1,depth=1").FourierNorm(t.Context(), rkhs.Transform{Constant: -2})),
		2*math.Sqrt(math.E), 1e-15)
	agrees(t, "a constant, with no atom",
		testkit.Must(in(1, "l1").FourierNorm(t.Context(), rkhs.Transform{Constant: 1})), never, 0)
}

func TestFourierAndExpansionNormsAgree(t *testing.T) {
	// K(., 0) - K(., shift) has the transform of a section times 1 - exp(-i shift.xi).
	s, shift := in(3, "gaussian,rate=0.5"), []float64{0.3, -0.2, 0.4}
	f := rkhs.Transform{LogModulus: func(xi []float64) float64 {
		return 1.5*math.Log(2*math.Pi) - floats.Dot(xi, xi)/2 + math.Log(math.Abs(2*math.Sin(floats.Dot(shift, xi)/2)))
	}}
	centres := testkit.Must(data.NewDense(2, 3, append(make([]float64, 3), shift...)))
	want := testkit.Must(s.ExpansionNorm(t.Context(), centres, []float64{1, -1}))
	agrees(t, "norm", testkit.Must(s.FourierNorm(t.Context(), f)), want.Float64(), 1e-9)
}

func TestFourierNormRefuses(t *testing.T) {
	rough := section(in(1, "l1"), 1, true)
	_, err := in(1, "gaussian").FourierNorm(t.Context(), rough)
	testkit.WantError(t, err, "outside the space")
	// 1/(9 + x^2) has poles, and every function of a Gaussian's space is entire.
	poles := rkhs.Transform{LogModulus: func(xi []float64) float64 { return math.Log(math.Pi/3) - 3*math.Abs(xi[0]) }}
	_, err = in(1, "gaussian,rate=4").FourierNorm(t.Context(), poles)
	testkit.WantError(t, err, "outside the space")
	band := rkhs.Transform{
		LogModulus: func(xi []float64) float64 { return math.Log(max(0, 1-math.Abs(math.Abs(xi[0])-10))) },
	}
	_, err = in(1, "l1").FourierNorm(t.Context(), band)
	testkit.WantError(t, err, "narrow band")
	_, err = in(4, "l1").FourierNorm(t.Context(), rough)
	testkit.WantError(t, err, "radial")
	_, err = in(1, "l1").FourierNorm(
		t.Context(),
		rkhs.Transform{LogModulus: func([]float64) float64 { return math.NaN() }},
	)
	testkit.WantError(t, err, "not finite")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = in(1, "l1").FourierNorm(ctx, rough)
	testkit.WantError(t, err, "canceled")
}

func TestExpansionNorm(t *testing.T) {
	rng := testkit.Rand(7)
	for _, fill := range []float64{1, 0.1} {
		x := testkit.Matrix(rng, 150, 30, fill)
		weights := testkit.Wave(rng, x, 1)
		for _, spec := range []string{"gaussian,rate=0.1,depth=3", "l1,rate=0.2", "poly,rate=0.1,offset=0.5,depth=2"} {
			var square float64
			for i, row := range testkit.Gram(testkit.Kernel(spec), x) {
				square += weights[i] * floats.Dot(row, weights)
			}
			agrees(t, spec, testkit.Must(in(30, "%s", spec).ExpansionNorm(t.Context(), x, weights)), math.Sqrt(square),
				1e-12)
		}
		_, err := in(30, "linear,rate=99,depth=3").ExpansionNorm(t.Context(), x, weights)
		testkit.WantError(t, err, "beyond float64")
		_, err = in(3, "l1").ExpansionNorm(t.Context(), x, weights)
		testkit.WantError(t, err, "150 by 30")
	}
}

// A section of a dot-product kernel is the sum of the features times their values at its point.
func TestPolynomialAndExpansionNormsAgree(t *testing.T) {
	y := []float64{0.3, -0.2, 0.1}
	for _, s := range []*rkhs.Space{
		in(3, "poly,degree=2,offset=0.25,depth=2"),
		in(3, "poly,offset=1,layer=1:0:2"),
		space(rkhs.Settings{Dim: 3, Raw: true, Base: []float64{0.5, 0, 2, 1}}, "linear,rate=0.5,depth=1"),
	} {
		var f []rkhs.Monomial
		for degree := range 26 {
			for powers, scale := range testkit.Must(s.Features(degree)) {
				// In halves, since like terms must be added before they are squared.
				half := rkhs.Monomial{
					Coefficient: math.Exp(2*scale.Log) * monomial(y, powers) / 2,
					Powers:      append([]int{}, powers...),
				}
				f = append(f, half, half)
			}
		}
		want := testkit.Must(s.ExpansionNorm(t.Context(), testkit.Must(data.NewDense(1, 3, y)), []float64{1}))
		agrees(t, s.Kernel().String(), testkit.Must(s.PolynomialNorm(f)), want.Float64(), 1e-12)
	}

	even := in(3072, "poly,degree=2,depth=4")
	agrees(t, "an odd function",
		testkit.Must(even.PolynomialNorm([]rkhs.Monomial{{Coefficient: 1, Powers: []int{0, 1}}})), never, 0)
	agrees(
		t,
		"odd terms that cancel",
		testkit.Must(
			even.PolynomialNorm(
				[]rkhs.Monomial{{Coefficient: 1, Powers: []int{1}}, {Coefficient: -1, Powers: []int{1, 0}}},
			),
		),
		0,
		0,
	)
	_, err := even.PolynomialNorm([]rkhs.Monomial{{Coefficient: 1, Powers: []int{-1}}})
	testkit.WantError(t, err, "monomial 0", "powers of 0 or more")
}

package rkhs_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/rkhs"
)

func open(spec string, settings rkhs.Settings) *rkhs.Space {
	k, err := kernel.Parse(spec)
	if err != nil {
		log.Fatal(err)
	}
	s, err := rkhs.New(k, settings)
	if err != nil {
		log.Fatal(err)
	}
	return s
}

func ExampleCompare() {
	images := rkhs.Settings{Dim: 3072}
	in, err := rkhs.Compare(open("l1,depth=2", images), open("l1,depth=1", images))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(in.Included, in.Constant)
	// Output: yes 5.86424e+1609
}

func ExampleBell() {
	for order := 2; order <= 3; order++ {
		numbers, err := rkhs.Bell(order, 5)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(numbers)
	}
	// Output:
	// [1 1 2 5 15]
	// [1 2.71828 12.8256 78.0113 572.849]
}

func ExampleSpace_Mixture() {
	weights, omitted, err := open("gaussian,depth=1", rkhs.Settings{}).Mixture(0.01)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(weights, omitted)
	// Output: [0.367879 0.367879 0.18394 0.0613132 0.0153283] 0.00365985
}

func ExampleSpace_Features() {
	// The kernel exp(x.y + (x.y)^2), from its base's coefficients.
	s := open("linear,depth=1", rkhs.Settings{Dim: 2, Raw: true, Base: []float64{0, 1, 1}})
	features, err := s.Features(2)
	if err != nil {
		log.Fatal(err)
	}
	for powers, scale := range features {
		fmt.Println(powers, scale)
	}
	// Output:
	// [2 0] 1.22474
	// [1 1] 1.73205
	// [0 2] 1.22474
}

func ExampleSpace_FourierNorm() {
	// The transform of exp(-x^2) is sqrt(pi) exp(-xi^2 / 4).
	bump := rkhs.Transform{LogModulus: func(xi []float64) float64 { return math.Log(math.Pi)/2 - xi[0]*xi[0]/4 }}
	for _, spec := range []string{"gaussian,rate=1", "l1,rate=1"} {
		norm, err := open(spec, rkhs.Settings{}).FourierNorm(context.Background(), bump)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(spec, norm)
	}
	// Output:
	// gaussian,rate=1 1
	// l1,rate=1 1.11952
}

package quadrature_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
)

func ExampleMMD() {
	k, _ := kernel.Parse("gaussian,rate=0.5,depth=2")
	mu, _ := quadrature.NewMeasure([][]float64{{0, 0}, {1, 0.5}, {-0.5, 2}}, []float64{1, -2, 0.5})
	nu, _ := quadrature.NewMeasure([][]float64{{0.1, -0.1}, {1, 1}}, []float64{0.75, -1})
	mmd, err := quadrature.MMD(context.Background(), quadrature.RealKernel(k), mu, nu)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("total variation %v, MMD %.6f\n", mu.TotalVariation(), mmd)
	// Output: total variation 3.5, MMD 1.445904
}

// stein is the Stein kernel of a density on the line, over the Gaussian kernel.
// It needs only the score, which is the slope of the log density, and every
// function in its space has mean 0 under that density.
type stein struct{ score func(x float64) float64 }

func (k stein) Eval(v, w []float64) complex128 {
	d := v[0] - w[0]
	sv, sw := k.score(v[0]), k.score(w[0])
	return complex((1-d*d+d*(sv-sw)+sv*sw)*math.Exp(-d*d/2), 0)
}

// A sample's norm under a Stein kernel is its distance from the density itself,
// even where that is known only up to a constant.
func ExampleKernel_stein() {
	k := stein{score: func(x float64) float64 { return -x }} // of the standard normal
	const n = 200
	for _, mean := range []float64{0, 0.5} {
		points := make([][]float64, n)
		weights := make([]float64, n)
		for i := range points {
			quantile := math.Sqrt2 * math.Erfinv(float64(2*i+1)/n-1)
			points[i] = []float64{mean + quantile}
			weights[i] = 1.0 / n
		}
		sample, _ := quadrature.NewMeasure(points, weights)
		discrepancy, err := quadrature.Norm(context.Background(), k, sample)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("mean %v: discrepancy %.2f\n", mean, discrepancy)
	}
	// Output:
	// mean 0: discrepancy 0.00
	// mean 0.5: discrepancy 0.38
}

// This grows a network of eight neurons for a sine, with no back-propagation.
func ExampleGreedy() {
	var (
		x [][]float64
		y []float64
	)
	for at := -1.0; at <= 1; at += 0.02 {
		x = append(x, []float64{at})
		y = append(y, math.Sin(2*math.Pi*at))
	}
	neuron := quadrature.Neuron(model.GaussianDerivative)
	target, _ := quadrature.DataTarget(neuron, x, y)
	result, err := quadrature.Greedy(context.Background(), target, quadrature.GreedySettings{
		Steps: 8, Proposal: quadrature.Normal(2, 5), Ridge: 1e-5,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d neurons, f(0.25) = %.1f\n", result.Atoms, real(result.Measure.Eval(neuron, []float64{0.25})[0]))
	// Output: 8 neurons, f(0.25) = 1.0
}

// Any formula is a feature. Here two steps are found among many, exactly.
func ExampleFunc() {
	step := quadrature.Func(func(x, v []float64) complex128 {
		if x[0] >= v[0] {
			return 1
		}
		return 0
	})
	x := [][]float64{{1}, {2}, {3}, {4}, {5}, {6}}
	target, _ := quadrature.DataTarget(step, x, []float64{0, 2, 2, 2, 5, 5})
	result, err := quadrature.Greedy(context.Background(), target, quadrature.GreedySettings{Candidates: x})
	if err != nil {
		log.Fatal(err)
	}
	for j, v := range result.Measure.Points() {
		fmt.Printf("%.0f at %v\n", real(result.Measure.Weight(j)[0]), v[0])
	}
	fmt.Println(result.Status)
	// Output:
	// 2 at 2
	// 3 at 5
	// converged
}

func ExampleThin() {
	rng := rand.New(rand.NewPCG(1, 2))
	var chain bytes.Buffer
	chain.WriteString("a,b\n")
	for range 1000 {
		fmt.Fprintf(&chain, "%v,%v\n", rng.NormFloat64(), rng.ExpFloat64())
	}
	d, _ := data.Read(&chain, "chain.csv", data.ReadOptions{NoTarget: true})
	coreset, err := quadrature.Thin(context.Background(), d, quadrature.ThinSettings{Points: 30})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(coreset.Rows), "rows; ten times closer than random ones:", coreset.MMD < coreset.RandomMMD/10)
	// Output: 30 rows; ten times closer than random ones: true
}

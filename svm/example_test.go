package svm_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/svm"
)

func ExampleTrain() {
	const table = `fruit,grams,colour
apple,150,red
apple,170,green
lemon,90,yellow
lemon,85,green
`
	rows, err := data.Read(strings.NewReader(table), "fruit.csv", data.ReadOptions{Target: "fruit"})
	if err != nil {
		log.Fatal(err)
	}
	k, err := kernel.Parse("gaussian,depth=3")
	if err != nil {
		log.Fatal(err)
	}
	m, result, err := svm.Train(context.Background(), rows, svm.Settings{Kernel: k, Cost: 10})
	if err != nil {
		log.Fatal(err)
	}
	row := map[string]data.Value{"grams": data.Number(160), "colour": data.Text("green")}
	p, err := m.NewPredictor().PredictNamed(row)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, p.Label)
	// Output: converged apple
}

// Rows that are already in memory need no file.
func ExampleTrain_regression() {
	x, err := data.NewDense(4, 1, []float64{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := data.FromMatrix(x).WithTarget([]float64{1.5, 3, 4.5, 6})
	if err != nil {
		log.Fatal(err)
	}
	m, _, err := svm.Train(context.Background(), rows, svm.Settings{Cost: 100, Epsilon: new(0.001)})
	if err != nil {
		log.Fatal(err)
	}
	p, err := m.NewPredictor().Predict([]float64{3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", p.Value)
	// Output: 4.5
}

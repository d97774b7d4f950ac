package tune_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func ExampleSearch() {
	d, err := data.ReadFile("testdata/v1.csv", data.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	m, result, err := tune.Search(context.Background(), d, tune.Settings{
		SVM:      svm.Settings{Cost: 8},
		Depths:   []int{0, 3},
		Log2Rate: &tune.Range{Low: -10, High: 0},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, best := range result.ByDepth {
		fmt.Printf("depth %d: rate %v, %v %.2f\n", best.Depth, best.Rate, result.Metric, best.Mean)
	}
	fmt.Println("refitted to", m.Parts().Training.Rows, "rows")
	// Output:
	// depth 0: rate 0.25, rmse 0.12
	// depth 3: rate 0.0078125, rmse 0.12
	// refitted to 36 rows
}

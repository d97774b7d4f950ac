package kernel_test

import (
	"fmt"
	"log"

	"github.com/kernwright/kernwright/kernel"
)

func ExampleParse() {
	k, err := kernel.Parse("rbf,gamma=0.7,depth=3")
	if err != nil {
		log.Fatal(err)
	}
	x, y := []float64{0.1, -0.2, 0.3}, []float64{0.15, -0.1, 0.05}
	fmt.Printf("%v: value %.4f, slope %.1f\n", k, k.Eval(x, y), k.Slope())
	// Output: gaussian,rate=0.7,depth=3: value 0.1465, slope 41.2
}

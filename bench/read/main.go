// Command read reads a data file and does nothing else, so that the benchmark can
// measure that alone. It prints the rows and the seconds taken.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/kernwright/kernwright/data"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: read FILE")
	}
	start := time.Now()
	d, err := data.ReadFile(os.Args[1], data.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Len(), time.Since(start).Seconds())
}

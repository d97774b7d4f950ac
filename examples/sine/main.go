// Sine repeats the experiment of Sonoda (2020): it learns a noisy sine with
// Gaussian-derivative neurons, placed by unitary kernel quadrature (UKQ) or by
// sampling importance resampling (SIR). It prints the median test errors and
// their slopes, and draws them.
//
//	go run ./examples/sine -o sine.png
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	output := flag.String("o", "sine.png", "the picture's `file`: .png, .svg or .pdf")
	seeds := flag.Int("seeds", 20, "the number of data sets")
	width := flag.Float64("width", 5, "the standard deviation of the proposal; the paper's text has 1")
	flag.Parse()
	e := experiment{seeds: *seeds, width: *width, sizes: []int{1, 2, 4, 8, 16, 32, 64, 128}}
	if err := run(context.Background(), e, os.Stdout, *output); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, e experiment, out io.Writer, path string) error {
	if e.seeds < 1 {
		return errors.New("want at least one seed")
	}
	picture, err := newPicture(path)
	if err != nil {
		return err
	}
	results, err := e.run(ctx)
	if err != nil {
		return err
	}
	if err := results.print(out); err != nil {
		return err
	}
	results.draw(picture)
	return save(picture, path)
}

// Sine repeats the experiment of Sonoda (2020): it learns a noisy sine with
// Gaussian-derivative neurons, placed by unitary kernel quadrature (UKQ) or by
// sampling importance resampling (SIR). It prints the median test errors and
// their slopes, and draws them.
//
//	go run ./examples/sine -o sine.png
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/internal/report"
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

func run(ctx context.Context, e experiment, out io.Writer, picture string) error {
	format := strings.TrimPrefix(filepath.Ext(picture), ".")
	if !slices.Contains(report.Formats, format) || e.seeds < 1 {
		return fmt.Errorf("want at least one seed, and a picture that is one of %v", report.Formats)
	}
	results, err := e.run(ctx)
	if err != nil {
		return err
	}
	if err := results.print(out); err != nil {
		return err
	}
	return atomicfile.Write(ctx, picture, func(w io.Writer) error {
		return report.WritePicture(w, format, results.chart(testRMSE), results.chart(largestError))
	})
}

func (r *results) print(out io.Writer) error {
	var text strings.Builder
	for score, title := range scoreNames {
		fmt.Fprintf(&text, "%s, median of %d seeds\natoms\t", title, r.seeds)
		for _, atoms := range r.sizes {
			fmt.Fprintf(&text, "%d\t", atoms)
		}
		fmt.Fprintf(&text, "slope to %d\n", lastSloped)
		for method, name := range methodNames {
			medians := r.quantiles(method, score, 0.5)
			fmt.Fprintf(&text, "%s\t", name)
			for _, median := range medians {
				fmt.Fprintf(&text, "%.3f\t", median)
			}
			fmt.Fprintf(&text, "%.2f\n", r.slope(medians))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "SIR's pools of %d have effective sizes from %.0f to %.0f.\n", poolSize, slices.Min(r.effective), slices.Max(r.effective))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

// chart draws the medians, in bands between the quartiles.
func (r *results) chart(score int) report.Chart {
	c := report.Chart{Title: scoreNames[score], X: report.Axis{Label: "atoms", Scale: report.Log}, Y: report.Axis{Scale: report.Log}}
	var atoms []float64
	for _, size := range r.sizes {
		atoms = append(atoms, float64(size))
	}
	for method, name := range methodNames {
		c.Series = append(c.Series, report.Series{
			Name: name, Style: report.Markers, X: atoms,
			Y: r.quantiles(method, score, 0.5), Low: r.quantiles(method, score, 0.25), High: r.quantiles(method, score, 0.75),
		})
	}
	return c
}

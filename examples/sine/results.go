package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/stat"
)

// lastSloped ends the fit of a slope, since larger networks sit on the noise.
const lastSloped = 16

type results struct {
	sizes          []int
	seeds          int
	errors         map[cell][]float64 // one for each seed
	effectiveSizes []float64          // of each seed's pool
}

type cell struct{ method, score, atoms int }

// quantiles returns a quantile of the seeds' errors, for each size.
func (r *results) quantiles(method, score int, share float64) []float64 {
	var quantiles []float64
	for _, atoms := range r.sizes {
		sorted := slices.Sorted(slices.Values(r.errors[cell{method: method, score: score, atoms: atoms}]))
		at := share * float64(len(sorted)-1)
		below, above := sorted[int(at)], sorted[int(math.Ceil(at))]
		quantiles = append(quantiles, below+(at-math.Floor(at))*(above-below))
	}
	return quantiles
}

// slope fits a line to the errors against the sizes, on log axes.
func (r *results) slope(errors []float64) float64 {
	var x, y []float64
	for i, atoms := range r.sizes {
		if atoms <= lastSloped {
			x = append(x, math.Log(float64(atoms)))
			y = append(y, math.Log(errors[i]))
		}
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	return slope
}

// print writes a table of medians for each score.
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
	fmt.Fprintf(&text, "SIR's pools of %d have effective sizes from %.0f to %.0f.\n",
		poolSize, slices.Min(r.effectiveSizes), slices.Max(r.effectiveSizes))
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := io.WriteString(table, text.String()); err != nil {
		return err
	}
	return table.Flush()
}

package main

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/kernwright/kernwright/tune"
)

// publishedCSV has the cells of Huang, Lu and Zhang's tables. Their solvers were
// capped at 100 iterations, so the small tables also have what scikit-learn gives
// on the same folds at a tolerance of 1e-6.
//
//go:embed published.csv
var publishedCSV string

type paperCell struct {
	depth                          int
	log2Rate, published, converged float64 // converged is 0 if it is not known
}

// published returns a table's cells in order of depth and then of rate, as a search does.
func published(table string) (cells []paperCell) {
	for line := range strings.Lines(publishedCSV) {
		if numbers, found := strings.CutPrefix(line, table+","); found {
			var c paperCell
			// The error is that of an empty last field.
			_, _ = fmt.Sscanf(numbers, "%d,%g,%g,%g", &c.depth, &c.log2Rate, &c.published, &c.converged)
			cells = append(cells, c)
		}
	}
	return cells
}

// inPaperUnits returns a score as the paper gives it: an accuracy is in per cent.
func inPaperUnits(r tune.Result, score float64) float64 {
	if r.Metric == tune.Accuracy {
		return 100 * score
	}
	return score
}

// printTable prints a line for each rate, with the published cells in brackets if there are any.
func printTable(out io.Writer, title string, r tune.Result, paper []paperCell, took time.Duration) error {
	const depths = 4
	format := "%.4f"
	if r.Metric == tune.Accuracy {
		format = "%.2f"
	}
	var text strings.Builder
	fmt.Fprintln(&text, title)
	if paper != nil {
		fmt.Fprintln(&text, "The published cells are in brackets.")
	}
	fmt.Fprintln(&text, "log2 rate\tdepth 0\tdepth 1\tdepth 2\tdepth 3")
	rates := len(r.Cells) / depths
	for rate := range rates {
		fmt.Fprint(&text, math.Log2(r.Cells[rate].Rate))
		for depth := range depths {
			i := depth*rates + rate
			fmt.Fprintf(&text, "\t"+format, inPaperUnits(r, r.Cells[i].Mean))
			if paper != nil {
				fmt.Fprintf(&text, " ("+format+")", paper[i].published)
			}
		}
		fmt.Fprintln(&text)
	}
	fmt.Fprint(&text, "best")
	for _, c := range r.ByDepth {
		fmt.Fprintf(&text, "\t"+format, inPaperUnits(r, c.Mean))
		if len(c.Scores) > 1 {
			fmt.Fprintf(&text, " ± "+format, inPaperUnits(r, c.Std))
		}
	}
	fmt.Fprintln(&text)
	for _, note := range r.Notes {
		fmt.Fprintln(&text, note)
	}
	fmt.Fprintf(&text, "%d fits in %.1f s\n\n", r.Fits, took.Seconds())
	aligned := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(aligned, text.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

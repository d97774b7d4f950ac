package report

import (
	"fmt"
	"slices"
	"strconv"
)

// A rateGrid holds the best cell, over the costs and epsilons, at each family and rate.
type rateGrid struct {
	families  []family
	log2Rates []float64
	best      map[familyAndRate]tuneCell
}

// A family is the kernels of one base and depth, which differ in their rates.
type family struct {
	base  string
	depth int
}

func (c tuneCell) family() family { return family{base: c.Base, depth: c.Depth} }

// hasSeveralBases reports whether the search compared bases. Only then do tables and figures name them.
func (r Tune) hasSeveralBases() bool {
	return slices.ContainsFunc(r.Cells, func(c tuneCell) bool { return c.Base != r.Best.Base })
}

func (r Tune) familyName(f family) string {
	depth := "depth " + strconv.Itoa(f.depth)
	if r.hasSeveralBases() {
		return f.base + " " + depth
	}
	return depth
}

type familyAndRate struct {
	family   family
	log2Rate float64
}

func (r Tune) rateGrid() rateGrid {
	g := rateGrid{best: map[familyAndRate]tuneCell{}}
	for _, c := range r.Cells {
		at := familyAndRate{family: c.family(), log2Rate: c.Log2Rate}
		if r.beats(c, g.best[at]) {
			g.best[at] = c
		}
		g.families = append(g.families, c.family())
		g.log2Rates = append(g.log2Rates, c.Log2Rate)
	}
	slices.Sort(g.log2Rates)
	g.families = slices.Compact(g.families) // the cells come in their order
	g.log2Rates = slices.Compact(g.log2Rates)
	return g
}

func (g rateGrid) at(f family, log2Rate float64) (c tuneCell, tried bool) {
	c, tried = g.best[familyAndRate{family: f, log2Rate: log2Rate}]
	return c, tried
}

// beats reports whether c scores better than another cell, or that one has no score.
func (r Tune) beats(c, other tuneCell) bool {
	switch {
	case other.Mean == nil:
		return true
	case c.Mean == nil:
		return false
	case r.Metric.LowerIsBetter():
		return *c.Mean < *other.Mean
	}
	return *c.Mean > *other.Mean
}

// rateTable is the paper's table: a row for each rate, and a column for each base and depth.
func (r Tune) rateTable() Table {
	g := r.rateGrid()
	t := Table{Caption: r.scoreMeaning(), Header: []string{"log2 rate"}}
	if len(g.best) < len(r.Cells) {
		t.Caption += ", at each rate's best cell"
	}
	t.Caption += " (* best, ? not converged)"
	for _, f := range g.families {
		t.Header = append(t.Header, r.familyName(f))
	}
	for _, log2Rate := range g.log2Rates {
		row := []string{fmt.Sprintf("%.4g", log2Rate)}
		for _, f := range g.families {
			row = append(row, r.markedScore(g.at(f, log2Rate)))
		}
		t.Add(row...)
	}
	return t
}

func (r Tune) markedScore(c tuneCell, tried bool) string {
	switch {
	case !tried:
		return "."
	case c.Mean == nil:
		return "failed"
	case !c.Converged:
		return r.score(*c.Mean) + "?"
	case c.family() == r.Best.family() && c.Rate == r.Best.Rate:
		return r.score(*c.Mean) + "*"
	}
	return r.score(*c.Mean)
}

// cellTable has a row for each cell, with its settings and its score.
func (r Tune) cellTable(caption string, cells []tuneCell) Table {
	hasEpsilon := r.Best.Epsilon != nil
	t := Table{Caption: caption, Header: r.positionHeader()}
	if hasEpsilon {
		t.Header = append(t.Header, "epsilon")
	}
	t.Header = append(t.Header, r.metricName())
	for _, c := range cells {
		row := r.position(c)
		if hasEpsilon {
			row = append(row, fmt.Sprintf("%.4g", *c.Epsilon))
		}
		t.Add(append(row, r.meanAndStd(c))...)
	}
	return t
}

// failureTable has a row for each of the first few cells that failed.
func (r Tune) failureTable() Table {
	t := Table{Caption: "Cells that failed", Header: append(r.positionHeader(), "error")}
	for _, c := range r.Cells {
		if c.Mean == nil {
			t.Add(append(r.position(c), c.Error)...)
		}
	}
	const most = 20
	if len(t.Rows) > most {
		t.Caption = fmt.Sprintf("The first %d of %d cells that failed", most, len(t.Rows))
		t.Rows = t.Rows[:most]
	}
	return t
}

func (r Tune) positionHeader() []string {
	header := []string{"depth", "log2 rate", "log2 cost"}
	if r.hasSeveralBases() {
		return slices.Insert(header, 0, "base")
	}
	return header
}

// position says where a cell lies in the grid, under [Tune.positionHeader].
func (r Tune) position(c tuneCell) []string {
	row := []string{strconv.Itoa(c.Depth), fmt.Sprintf("%.4g", c.Log2Rate), fmt.Sprintf("%.4g", c.Log2Cost)}
	if r.hasSeveralBases() {
		return slices.Insert(row, 0, c.Base)
	}
	return row
}

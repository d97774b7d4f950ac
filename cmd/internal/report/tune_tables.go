package report

import (
	"fmt"
	"slices"
	"strconv"
)

// A rateGrid holds the best cell, over the costs and epsilons, at each depth and rate.
type rateGrid struct {
	depths    []int
	log2Rates []float64
	best      map[depthAndRate]tuneCell
}

type depthAndRate struct {
	depth    int
	log2Rate float64
}

func (r Tune) rateGrid() rateGrid {
	g := rateGrid{best: map[depthAndRate]tuneCell{}}
	for _, c := range r.Cells {
		at := depthAndRate{depth: c.Depth, log2Rate: c.Log2Rate}
		if r.beats(c, g.best[at]) {
			g.best[at] = c
		}
		g.depths = append(g.depths, c.Depth)
		g.log2Rates = append(g.log2Rates, c.Log2Rate)
	}
	slices.Sort(g.depths)
	slices.Sort(g.log2Rates)
	g.depths = slices.Compact(g.depths)
	g.log2Rates = slices.Compact(g.log2Rates)
	return g
}

func (g rateGrid) at(depth int, log2Rate float64) (c tuneCell, tried bool) {
	c, tried = g.best[depthAndRate{depth: depth, log2Rate: log2Rate}]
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

// rateTable is the paper's table: a row for each rate, and a column for each depth.
func (r Tune) rateTable() Table {
	g := r.rateGrid()
	t := Table{Caption: r.scoreMeaning(), Header: []string{"log2 rate"}}
	if len(g.best) < len(r.Cells) {
		t.Caption += ", at each rate's best cell"
	}
	t.Caption += " (* best, ? not converged)"
	for _, depth := range g.depths {
		t.Header = append(t.Header, depthName(depth))
	}
	for _, log2Rate := range g.log2Rates {
		row := []string{fmt.Sprintf("%.4g", log2Rate)}
		for _, depth := range g.depths {
			row = append(row, r.markedScore(g.at(depth, log2Rate)))
		}
		t.Add(row...)
	}
	return t
}

func depthName(depth int) string { return "depth " + strconv.Itoa(depth) }

func (r Tune) markedScore(c tuneCell, tried bool) string {
	switch {
	case !tried:
		return "."
	case c.Mean == nil:
		return "failed"
	case !c.Converged:
		return r.score(*c.Mean) + "?"
	case c.Depth == r.Best.Depth && c.Rate == r.Best.Rate:
		return r.score(*c.Mean) + "*"
	}
	return r.score(*c.Mean)
}

// cellTable has a row for each cell, with its settings and its score.
func (r Tune) cellTable(caption string, cells []tuneCell) Table {
	hasEpsilon := r.Best.Epsilon != nil
	t := Table{Caption: caption, Header: positionHeader()}
	if hasEpsilon {
		t.Header = append(t.Header, "epsilon")
	}
	t.Header = append(t.Header, r.metricName())
	for _, c := range cells {
		row := c.position()
		if hasEpsilon {
			row = append(row, fmt.Sprintf("%.4g", *c.Epsilon))
		}
		t.Add(append(row, r.meanAndStd(c))...)
	}
	return t
}

// failureTable has a row for each of the first few cells that failed.
func (r Tune) failureTable() Table {
	t := Table{Caption: "Cells that failed", Header: append(positionHeader(), "error")}
	for _, c := range r.Cells {
		if c.Mean == nil {
			t.Add(append(c.position(), c.Error)...)
		}
	}
	const most = 20
	if len(t.Rows) > most {
		t.Caption = fmt.Sprintf("The first %d of %d cells that failed", most, len(t.Rows))
		t.Rows = t.Rows[:most]
	}
	return t
}

func positionHeader() []string { return []string{"depth", "log2 rate", "log2 cost"} }

// position says where a cell lies in the grid, under [positionHeader].
func (c tuneCell) position() []string {
	return []string{strconv.Itoa(c.Depth), fmt.Sprintf("%.4g", c.Log2Rate), fmt.Sprintf("%.4g", c.Log2Cost)}
}

package smo

import (
	"math"
	"slices"
)

// ends are the largest up and the smallest down among some rows.
type ends struct {
	top, bottom       float64
	topRow, bottomRow int // -1 if no row can move that way
}

// rows returns the rows at the ends, each once.
func (e ends) rows() []int {
	rows := make([]int, 0, 2)
	if e.topRow >= 0 {
		rows = append(rows, e.topRow)
	}
	if e.bottomRow >= 0 && e.bottomRow != e.topRow {
		rows = append(rows, e.bottomRow)
	}
	return rows
}

func (e ends) width() float64 { return e.top - e.bottom }

// middle passes over an end that no row has.
func (e ends) middle() float64 {
	noTop := math.IsInf(e.top, 0)
	noBottom := math.IsInf(e.bottom, 0)
	switch {
	case noTop && noBottom:
		return 0
	case noTop:
		return e.bottom
	case noBottom:
		return e.top
	}
	return e.top/2 + e.bottom/2
}

// A gap has the ends of each side. Without a split, the second side is empty.
type gap [2]ends

func (g gap) width() float64 { return max(g[0].width(), g[1].width()) }

// sides cuts rising rows at the split.
func (p *Problem) sides(rows []int) [2][]int {
	if p.Split == 0 {
		return [2][]int{rows}
	}
	at, _ := slices.BinarySearch(rows, p.Split)
	return [2][]int{rows[:at], rows[at:]}
}

// gap returns the gap among the rows. It makes the narrower side as wide as the
// other, whose moves will disturb it by about that much.
func (s *state) gap(rows []int) gap {
	var g gap
	for side, members := range s.problem.sides(rows) {
		g[side] = s.ends(members)
	}
	width := g.width()
	for side := range g {
		margin := (width - g[side].width()) / 2
		if margin > 0 && !math.IsInf(margin, 0) {
			g[side].top += margin
			g[side].bottom -= margin
		}
	}
	return g
}

func (s *state) ends(rows []int) ends {
	e := ends{top: math.Inf(-1), bottom: math.Inf(1), topRow: -1, bottomRow: -1}
	for _, i := range rows {
		if up := s.up(i); up > e.top {
			e.top, e.topRow = up, i
		}
		if down := s.down(i); down < e.bottom {
			e.bottom, e.bottomRow = down, i
		}
	}
	return e
}

// violators appends those of the rows that are in some violating pair, or
// would be if the residuals changed by the margin.
func (s *state) violators(dst, rows []int, g gap, margin float64) []int {
	for side, members := range s.problem.sides(rows) {
		top := g[side].top + margin
		bottom := g[side].bottom - margin
		for _, i := range members {
			if s.up(i) >= bottom || s.down(i) <= top {
				dst = append(dst, i)
			}
		}
	}
	return dst
}

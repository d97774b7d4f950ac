package compress

import (
	"fmt"
	"math/rand/v2"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/engine/gram"
	"github.com/kernwright/kernwright/internal/engine/rows"
	"github.com/kernwright/kernwright/internal/learn/split"
	"github.com/kernwright/kernwright/internal/seq"
)

// A sample is a dataset as the full model sees it, in groups that are independent of each other.
type sample struct {
	data *data.Dataset // nil for an empty sample
	x    *data.Matrix  // encoded
	rows []data.Row    // of x
	// groups lists the rows that are held out together. Both they and their rows are in random order.
	groups [][]int
}

// newSample encodes and groups the rows of d, which may be nil.
func (c *compressor) newSample(d *data.Dataset, rng *rand.Rand) (*sample, error) {
	if d == nil {
		return &sample{}, nil
	}
	full := c.full.Parts()
	x, notes, err := full.Encoding.Apply(d)
	if err != nil {
		return nil, err
	}
	if e := full.Expansion; atomsAreRows(e) && gram.OutOfRange(e.Kernel, e.Atoms, x) {
		return nil, diag.Errorf(
			"most rows lie far from every atom, where any two models agree, so a certificate would mean nothing").
			At(diag.Place{File: d.Name()}).
			Advise("check their units, and if the training rows were scaled beforehand, scale these alike").
			Advise("pass %v", diag.Range)
	}
	c.result.Notes.Add(notes...)

	groups := split.Members(split.Groups(split.Sample{Data: d, X: x}), d.Len(), rng)
	return &sample{data: d, x: x, rows: rows.Views(x), groups: groups}, nil
}

func (s *sample) place() diag.Place { return diag.Place{File: s.data.Name()} }

// size counts the rows as a bound does.
func (s *sample) size() string {
	if len(s.groups) < len(s.rows) {
		return fmt.Sprintf("%d independent rows (of %d)", len(s.groups), len(s.rows))
	}
	return fmt.Sprintf("%d rows", len(s.rows))
}

// distinctRows returns at most so many rows of some groups. It leaves out the copies
// of a group's first row, to which the full model gives the same answer.
func (s *sample) distinctRows(groups [][]int, most int) []data.Row {
	var rows []data.Row
	for _, group := range groups {
		if len(rows) >= most {
			break
		}
		first := s.rows[group[0]]
		rows = append(rows, first)
		for _, row := range group[1:] {
			if !sameRow(first, s.rows[row]) {
				rows = append(rows, s.rows[row])
			}
		}
	}
	return rows[:min(len(rows), most)]
}

// representatives returns one row of each of some groups.
func (s *sample) representatives(groups [][]int) []data.Row {
	return seq.Pick(s.rows, firstRows(groups))
}

// firstRows returns the numbers of those rows.
func firstRows(groups [][]int) []int {
	rows := make([]int, len(groups))
	for g, group := range groups {
		rows[g] = group[0]
	}
	return rows
}

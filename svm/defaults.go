package svm

import (
	"context"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/learn/problem"
)

// withDefaults returns s with the defaults that depend on the rows, and a note of each choice.
func (s Settings) withDefaults(ctx context.Context, p *problem.Problem) (Settings, diag.Notes, error) {
	var notes diag.Notes
	if s.leavesBalanceOpen() && p.Skewed() {
		s.Balanced = true
		notes.Add(diag.Notef("chose balanced class weights, since the classes are skewed").
			Advise("%v overrides", diag.NoClassWeights))
	}

	given := s.Kernel
	rated, err := p.Rated(given)
	if err != nil {
		return Settings{}, nil, err
	}
	s.Kernel = rated
	switch {
	case rated.Offset() != given.Offset():
		notes.Add(diag.Notef("chose the rate and the offset of %v", rated))
	case given.Rate() == 0:
		s.Kernel, err = s.widenForNovelty(ctx, p)
		if err != nil {
			return Settings{}, nil, err
		}
		notes.Add(diag.Notef("chose rate %v from the data", s.Kernel.Rate()))
	}

	if s.Cost == 0 && s.forTrial().HasCost(p.Task) {
		s.Cost = p.DefaultCost()
		if s.Cost != 1 {
			notes.Add(diag.Notef("chose cost %.3g, as if the weights had a mean of 1", s.Cost))
		}
	}
	return s, notes, nil
}

// leavesBalanceOpen reports whether the caller has chosen nothing that balanced weights would upset.
func (s Settings) leavesBalanceOpen() bool {
	choseWeights := s.Balanced || s.NoClassWeights || len(s.ClassWeights) > 0
	return !choseWeights && s.Cost == 0 && s.Nu == 0 && s.Kernel.Rate() == 0
}

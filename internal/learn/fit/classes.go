package fit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kernwright/kernwright/data"
)

// poseClasses settles the labels, in the given order unless that is nil.
func (p *Problem) poseClasses(target *data.Target, order []string) (err error) {
	found, class, err := target.Classes()
	if err != nil {
		return err
	}
	// As in LIBSVM, the decision value of labels -1 and 1 has the label's sign.
	if order == nil && len(found) == 2 && data.IndexLabel(found, "-1") == 0 && data.IndexLabel(found, "1") == 1 {
		order = []string{found[1], found[0]}
	}
	if p.Labels, p.Class = found, class; order != nil {
		if err := p.reorder(order); err != nil {
			return err
		}
	}

	if len(p.ClassWeights) > 0 {
		p.classFactor = slices.Repeat([]float64{1}, len(p.Labels))
	}
	for _, label := range slices.Sorted(maps.Keys(p.ClassWeights)) {
		c, err := p.class("--class-weight", label)
		if err != nil {
			return err
		}
		p.classFactor[c] *= p.ClassWeights[label]
	}
	if len(p.Labels) == 1 {
		p.warn("every row has the label %q, so the model is a constant", p.Labels[0])
	}
	p.Positive, err = p.positive()
	return err
}

func (p *Problem) reorder(order []string) error {
	place := make([]int, len(p.Labels))
	for c, label := range p.Labels {
		if place[c] = data.IndexLabel(order, label); place[c] < 0 {
			return fmt.Errorf("%s: the label %q is not among the classes", p.Data.Place(slices.Index(p.Class, c)), label)
		}
	}
	for row, c := range p.Class {
		p.Class[row] = place[c]
	}
	p.Labels = order
	return nil
}

// positive returns the label that the user named, or the rarer of two. Of two
// as common as each other it takes the later in the alphabet, or 1 before -1.
func (p *Problem) positive() (string, error) {
	labels := p.Labels
	if p.Positive != "" {
		c, err := p.class("--positive", p.Positive)
		return labels[max(c, 0)], err
	}
	if len(labels) != 2 {
		return "", nil
	}
	second := 0
	for _, c := range p.Class {
		second += c
	}
	if 2*second < len(p.Class) || 2*second == len(p.Class) && data.Text(labels[1]).String() > data.Text(labels[0]).String() {
		return labels[1], nil
	}
	return labels[0], nil
}

func (p *Problem) class(flag, label string) (int, error) {
	c := data.IndexLabel(p.Labels, label)
	if c < 0 {
		return c, fmt.Errorf("%s: %s %s: no row has that label; the labels start %q", p.Data.Name(), flag, label, p.Labels[:min(len(p.Labels), 10)])
	}
	return c, nil
}

// weighClasses multiplies each row's cost by its class's weight, and returns those weights.
func (p *Problem) weighClasses(cost []float64) []float64 {
	weights := p.classWeights(cost)
	for row := 0; weights != nil && row < len(cost); row++ {
		cost[row] *= weights[p.Class[row]]
	}
	return weights
}

// classWeights returns each class's weight, given each row's cost, or nil if all are 1.
func (p *Problem) classWeights(cost []float64) []float64 {
	if !p.Balanced {
		return p.classFactor
	}
	totals, present := make([]float64, len(p.Labels)), 0.0
	for row, c := range cost {
		if c > 0 && totals[p.Class[row]] == 0 {
			present++
		}
		totals[p.Class[row]] += c
	}
	var mean float64
	for _, total := range totals {
		mean += total / present
	}
	weights := slices.Repeat([]float64{1}, len(totals))
	copy(weights, p.classFactor)
	for c, total := range totals {
		if total > 0 {
			weights[c] *= mean / total
		}
	}
	return weights
}

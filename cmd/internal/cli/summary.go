package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
)

// A summary is what every command that makes or shows a model says of it.
type summary struct {
	Task        model.Task    `json:"task"`
	Labels      []string      `json:"labels,omitempty"`
	Positive    string        `json:"positive,omitempty"`
	Features    int           `json:"features"`
	Scaling     string        `json:"scaling"`
	Feature     model.Feature `json:"feature"`
	Kernel      kernel.Kernel `json:"kernel,omitzero"`
	Atoms       int           `json:"atoms"`
	Probability bool          `json:"probability"`
	Method      string        `json:"method,omitempty"`
	Rows        int           `json:"rows,omitempty"`
	AtomsBefore int           `json:"atoms_before,omitempty"`
	// Training is nil unless the model is an SVM that was trained here.
	*model.Training
	Certificate *model.Certificate `json:"certificate,omitempty"`
}

func summarise(m *model.Model) summary {
	p := m.Parts()
	atoms, features := p.Expansion.Atoms.Dims()
	s := summary{
		Task: p.Task, Labels: p.Labels, Positive: p.Positive, Features: features, Scaling: p.Encoding.String(),
		Feature: p.Expansion.Feature, Kernel: p.Expansion.Kernel, Atoms: atoms, Probability: p.Calibration != nil,
		Method: p.Training.Method, Rows: p.Training.Rows, AtomsBefore: p.Training.AtomsBefore, Certificate: p.Certificate,
	}
	if s.Method == "" {
		s.Training = &p.Training
	}
	return s
}

func (s summary) atomKind() string {
	switch {
	case s.Feature == model.Section:
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.4g", s.Kernel.Rate()), 64)
		k, _ := s.Kernel.WithRate(rounded)
		return k.String()
	case s.Feature.IsNeuron():
		return s.Feature.String() + " neurons"
	}
	return "Fourier waves"
}

func (s summary) write(t *table) {
	task := s.Task.String()
	if s.Task == model.Classify {
		task += ": " + few(s.Labels)
	}
	if t.row("task\t%s", task); s.Positive != "" {
		t.row("positive\t%s", s.Positive)
	}
	if s.Rows > 0 {
		t.row("data\t%d rows, %d features, %s", s.Rows, s.Features, s.Scaling)
	} else {
		t.row("data\t%d features, %s", s.Features, s.Scaling)
	}
	if s.Feature == model.Section {
		t.row("kernel\t%v (the rate applies to the features after scaling)", s.Kernel)
	} else {
		t.row("feature\t%s", s.atomKind())
	}
	switch s.Method {
	case "":
		s.writeSVM(t)
	case "import":
		t.row("atoms\t%d, imported", s.Atoms)
	case "compress":
		t.row("atoms\t%d, compressed from %d", s.Atoms, s.AtomsBefore)
	default:
		t.row("atoms\t%d, grown by the method %s", s.Atoms, s.Method)
	}
	if s.Probability {
		t.row("probabilities\tyes")
	}
}

func (s summary) writeSVM(t *table) {
	var settings []string
	name := "cost"
	if s.Cost != 0 {
		settings = append(settings, fmt.Sprintf("%g", s.Cost))
	}
	if s.Nu != 0 && s.Cost == 0 {
		name, settings = "nu", append(settings, fmt.Sprintf("%g", s.Nu))
	} else if s.Nu != 0 {
		settings = append(settings, fmt.Sprintf("nu %g", s.Nu))
	}
	if s.Task == model.Regress {
		settings = append(settings, fmt.Sprintf("epsilon %.6g", s.Epsilon))
	}
	if s.ClassWeights != nil {
		settings = append(settings, fmt.Sprintf("times %.4g by class", s.ClassWeights))
	}
	t.row("%s\t%s", name, strings.Join(settings, ", "))
	t.row("atoms\t%d", s.Atoms)
	converged := "yes"
	if !s.Converged {
		converged = "no"
	}
	t.row("converged\t%s: KKT gap %.3g at tolerance %g, objective %.8g", converged, s.KKTGap, s.Tolerance, s.Objective)
}

// few lists the first few words.
func few(words []string) string {
	const most = 12
	if len(words) > most {
		words = append(slices.Clone(words[:most]), fmt.Sprintf("... (%d in all)", len(words)))
	}
	return strings.Join(words, ", ")
}

// writeCertificate writes nothing if c is nil.
func writeCertificate(t *table, c *model.Certificate) {
	if c == nil {
		return
	}
	if t.row("%s", c); c.Disagreement != nil {
		t.row("")
		t.grid(classBounds(c))
	}
}

// percentUp writes a bound on a share.
func percentUp(bound float64) string { return fmt.Sprintf("%.2f%%", math.Ceil(1e4*bound)/100) }

func classBounds(c *model.Certificate) (header []string, lines [][]string) {
	for _, class := range c.Classes {
		lines = append(lines, []string{class.Label, fmt.Sprint(class.Rows), fmt.Sprint(class.Disagreements), percentUp(class.DisagreementBound)})
	}
	return []string{"full model's answer", "rows", "differ", "at most"}, lines
}

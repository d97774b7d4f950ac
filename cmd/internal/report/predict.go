package report

import "github.com/kernwright/kernwright/model"

// Predict is the result of the predict command. It has the predictions themselves
// only if they go to no file.
type Predict struct {
	Rows               int                 `json:"rows"`
	Kept               map[string][]string `json:"kept,omitempty"`
	Labels             []string            `json:"labels,omitempty"`
	Values             []float64           `json:"values,omitempty"`
	DecisionColumns    []string            `json:"decision_columns,omitempty"`
	Decisions          [][]float64         `json:"decisions,omitempty"`
	ProbabilityColumns []string            `json:"probability_columns,omitempty"`
	Probabilities      [][]float64         `json:"probabilities,omitempty"`
	VoteDiffers        *int                `json:"vote_differs,omitempty"`
	Seconds            Seconds             `json:"seconds"`
	Notes              []Note              `json:"notes,omitempty"`
}

// WriteText implements [Result]. It writes nothing: the command's text is its
// predictions, which [Columns.Write] writes batch by batch.
func (Predict) WriteText(*Text) {}

// Add takes a batch of predictions into the result.
func (r *Predict) Add(c *Columns, b Batch) {
	if b.First {
		r.DecisionColumns = c.decisionNames()
		r.ProbabilityColumns = c.probabilityNames()
		r.Kept = map[string][]string{}
	}
	for j, name := range c.Keep {
		r.Kept[name] = append(r.Kept[name], b.Kept[j]...)
	}
	for _, p := range b.Rows {
		if c.Model.Task == model.Regress {
			r.Values = append(r.Values, p.Value)
		} else {
			r.Labels = append(r.Labels, p.Label)
		}
		if c.Decision {
			r.Decisions = append(r.Decisions, c.decisions(p))
		}
		if c.Probability {
			r.Probabilities = append(r.Probabilities, c.probabilities(p))
		}
	}
}

package cli

import (
	"bytes"
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/model"
)

// answers are the predictions for one batch of rows.
type answers struct {
	rows  []model.Prediction
	kept  [][]string // the cells of each column that is carried through
	first bool       // of the batches
}

// An answerWriter writes predictions as plain lines or as CSV.
type answerWriter struct {
	model.Parts
	keep                         []string
	decision, probability, asCSV bool
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// asText keeps a spreadsheet from running a user's text as a formula, by the
// apostrophe that it takes to mean text. Numbers and lone signs are harmless.
func asText(cell string) string {
	if len(cell) < 2 || strings.IndexByte("=+-@\t\r", cell[0]) < 0 {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return "'" + cell
}

var oneLine = strings.NewReplacer("\r", `\r`, "\n", `\n`)

func (o answerWriter) write(w io.Writer, b answers) error {
	var text bytes.Buffer
	records := csv.NewWriter(&text)
	// Writing to memory cannot fail.
	emit := func(record []string) { _ = records.Write(record) }
	if b.first && (o.decision || o.probability) {
		var header []string
		for _, name := range o.keep {
			header = append(header, asText(name))
		}
		emit(slices.Concat(header, []string{"prediction"}, o.probabilityColumns(), o.decisionColumns()))
	}
	var record []string
	for i, p := range b.rows {
		answer := p.Label
		if o.Task == model.Regress {
			answer = formatNumber(p.Value)
		}
		if !o.asCSV {
			text.WriteString(oneLine.Replace(answer) + "\n")
			continue
		}
		record = record[:0]
		for _, cells := range b.kept {
			record = append(record, asText(cells[i]))
		}
		record = append(record, asText(answer))
		for _, v := range slices.Concat(o.probabilities(p), o.decisions(p)) {
			record = append(record, formatNumber(v))
		}
		emit(record)
	}
	records.Flush()
	_, err := text.WriteTo(w)
	return err
}

// decisionColumns names each decision value. One above 0 favours the first label.
func (o answerWriter) decisionColumns() []string {
	if !o.decision {
		return nil
	}
	if o.Task != model.Classify {
		return []string{"decision"}
	}
	var names []string
	for i, first := range o.Labels {
		for _, second := range o.Labels[i+1:] {
			if len(o.Labels) == 2 && second == o.Positive {
				first, second = second, first
			}
			names = append(names, "decision "+first+" vs "+second)
		}
	}
	return names
}

func (o answerWriter) decisions(p model.Prediction) []float64 {
	if o.decision && len(o.Expansion.Outputs) == 1 {
		return []float64{p.Value}
	}
	return p.Decisions
}

func (o answerWriter) probabilityColumns() (names []string) {
	switch {
	case !o.probability:
	case o.Task == model.Regress:
		return []string{"laplace scale", "lower 95%", "upper 95%"}
	case o.Task == model.Novelty:
		return []string{"probability ordinary", "probability novel"}
	default:
		for _, label := range o.Labels {
			names = append(names, "probability "+label)
		}
	}
	return names
}

func (o answerWriter) probabilities(p model.Prediction) []float64 {
	if o.probability && o.Task == model.Regress {
		reach := -p.Spread * math.Log(0.05)
		return []float64{p.Spread, p.Value - reach, p.Value + reach}
	}
	return p.Probabilities
}

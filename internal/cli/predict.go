package cli

import (
	"bufio"
	"context"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/internal/atomicfile"
	"github.com/kernwright/kernwright/model"
)

type predictFlags struct {
	modelUse
	output   string
	decision bool
}

func (a *app) predict() *cobra.Command {
	var f predictFlags
	command := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Predict each row of a file",
		Long: `Predict each row of a file, and write one line a row, in order.

Columns are matched by name, in any order. The target may be absent.`,
		Args: arguments("MODEL", "DATA"),
		RunE: work(func(ctx context.Context, args []string) error { return a.runPredict(ctx, args, f) }),
	}
	f.add(command)
	command.Flags().StringVarP(&f.output, "output", "o", "-", "the `file` to write to")
	command.Flags().BoolVar(&f.decision, "decision", false, "write CSV with a header, and the decision value of each pair of classes")
	return command
}

func (a *app) runPredict(ctx context.Context, args []string, f predictFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	toFile := f.output != "-"
	if toFile {
		if err := checkOutput(f.output, args[0], args[1], f.read.Labels); err != nil {
			return err
		}
	}
	m, d, readSeconds, err := f.open(ctx, a, args)
	if err != nil {
		return err
	}
	update, finish := a.progress("predicting")
	start := time.Now()
	predictions, notes, err := m.Predict(ctx, d, model.Options{Threads: int(a.threads), Decisions: f.decision, Progress: update})
	r := predictReport{Rows: d.Len(), Seconds: seconds{Read: readSeconds, Predict: time.Since(start).Seconds()}, Notes: notes}
	finish()
	if err != nil {
		return err
	}
	a.notes(notes)

	out := answers{m.Parts(), predictions}
	write := out.writeLines
	if f.decision {
		write = out.writeDecisions
	}
	switch {
	case toFile:
		err = atomicfile.Write(ctx, f.output, write)
	case a.json:
		r.include(out, f.decision)
	default:
		err = write(a.stdout)
	}
	if err != nil || !a.json {
		return err
	}
	return a.encoder().Encode(r)
}

type predictReport struct {
	Rows        int         `json:"rows"`
	Labels      []string    `json:"labels,omitempty"`
	Values      []float64   `json:"values,omitempty"`
	DecisionFor []string    `json:"decision_columns,omitempty"`
	Decisions   [][]float64 `json:"decisions,omitempty"`
	Seconds     seconds     `json:"seconds"`
	Notes       []string    `json:"notes,omitempty"`
}

func (r *predictReport) include(out answers, decisions bool) {
	for _, p := range out.rows {
		if out.Task == model.Classify {
			r.Labels = append(r.Labels, p.Label)
		} else {
			r.Values = append(r.Values, p.Value)
		}
		if decisions {
			r.Decisions = append(r.Decisions, out.decisions(p))
		}
	}
	if decisions {
		r.DecisionFor = out.decisionColumns()
	}
}

// answers are a model's predictions, ready to be written.
type answers struct {
	model.Parts
	rows []model.Prediction
}

func formatNumber(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

func (o answers) answer(p model.Prediction) string {
	if o.Task == model.Classify {
		return p.Label
	}
	return formatNumber(p.Value)
}

func (o answers) writeLines(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	oneLine := strings.NewReplacer("\r", `\r`, "\n", `\n`) // a quoted label may span lines
	for _, p := range o.rows {
		if _, err := buffered.WriteString(oneLine.Replace(o.answer(p)) + "\n"); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// decisionColumns names each decision value. One above 0 favours the first name.
func (o answers) decisionColumns() []string {
	if o.Task == model.Regress {
		return []string{"decision"}
	}
	var names []string
	for i, first := range o.Labels {
		for _, second := range o.Labels[i+1:] {
			if len(o.Labels) == 2 && second == o.Positive {
				first, second = second, first
			}
			names = append(names, first+" vs "+second)
		}
	}
	return names
}

func (o answers) decisions(p model.Prediction) []float64 {
	if len(o.Expansion.Outputs) == 1 {
		return []float64{p.Value}
	}
	return p.Decisions
}

func (o answers) writeDecisions(w io.Writer) error {
	out := csv.NewWriter(w)
	record := append([]string{"prediction"}, o.decisionColumns()...)
	err := out.Write(record)
	for i := 0; err == nil && i < len(o.rows); i++ {
		record = append(record[:0], o.answer(o.rows[i]))
		for _, v := range o.decisions(o.rows[i]) {
			record = append(record, formatNumber(v))
		}
		err = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

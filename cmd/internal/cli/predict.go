package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/model"
)

type predictFlags struct {
	modelUse
	output                string
	decision, probability bool
}

func (a *app) predict() *cobra.Command {
	var f predictFlags
	command := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Predict each row of a file",
		Long: `Predict each row of a file, and write one line a row, in order.

Columns are matched by name, in any order. The target may be absent. The file is
read a part at a time, so it may be larger than memory.`,
		Args: arguments("MODEL", "DATA"),
		RunE: work(func(ctx context.Context, args []string) error { return a.runPredict(ctx, args, f) }),
	}
	f.add(command)
	flags := command.Flags()
	flags.StringVarP(&f.output, "output", "o", "-", "the `file` to write to")
	flags.BoolVar(&f.decision, "decision", false, "write CSV with a header, and the decision value of each pair of classes")
	flags.BoolVar(&f.probability, "probability", false, "write CSV with a header: the most probable class and each probability, or a regression's interval")
	flags.StringSliceVar(&f.read.Keep, "keep", nil, "`columns`, such as an identifier, to copy in front of each prediction")
	return command
}

type predictReport struct {
	Rows               int                 `json:"rows"`
	Kept               map[string][]string `json:"kept,omitempty"`
	Labels             []string            `json:"labels,omitempty"`
	Values             []float64           `json:"values,omitempty"`
	DecisionColumns    []string            `json:"decision_columns,omitempty"`
	Decisions          [][]float64         `json:"decisions,omitempty"`
	ProbabilityColumns []string            `json:"probability_columns,omitempty"`
	Probabilities      [][]float64         `json:"probabilities,omitempty"`
	VoteDiffers        *int                `json:"vote_differs,omitempty"`
	Seconds            seconds             `json:"seconds"`
	Notes              []string            `json:"notes,omitempty"`
}

func (a *app) runPredict(ctx context.Context, args []string, f predictFlags) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	toFile := f.output != "-"
	if toFile {
		if err := a.checkOutput(f.output, args[0], args[1], f.read.Labels, f.rangePath); err != nil {
			return err
		}
	}
	m, err := loadForProbabilities(f.modelUse, args[0], f.probability)
	if err != nil {
		return err
	}
	p := &predicting{app: a, flags: f, model: m, path: args[1]}
	out := answerWriter{Parts: m.Parts(), keep: f.read.Keep, decision: f.decision, probability: f.probability}
	out.asCSV = f.decision || f.probability || len(out.keep) > 0 || strings.EqualFold(filepath.Ext(f.output), ".csv")
	write := func(w io.Writer) error { return p.run(ctx, func(b answers) error { return out.write(w, b) }) }
	if f.probability && out.Task == model.Classify {
		p.report.VoteDiffers = new(0)
	}
	switch {
	case toFile:
		err = atomicfile.Write(ctx, f.output, write)
	case a.json:
		err = p.run(ctx, func(b answers) error { p.report.include(out, b); return nil })
	default:
		err = write(a.stdout)
	}
	if differ := p.report.VoteDiffers; err == nil && differ != nil {
		note := fmt.Sprintf("the vote differs from the most probable class on %d of %d rows", *differ, p.report.Rows)
		p.report.Notes = append(p.report.Notes, note)
		a.notes([]string{note})
	}
	if err != nil || !a.json {
		return err
	}
	return a.encoder().Encode(p.report)
}

// loadForProbabilities loads a model, and makes it give probabilities if they are wanted.
func loadForProbabilities(u modelUse, path string, wanted bool) (*model.Model, error) {
	m, err := u.load(path)
	if err != nil || !wanted {
		return m, err
	}
	if m, err = m.WithProbabilities(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// predicting is one run over the batches of a file.
type predicting struct {
	*app
	flags  predictFlags
	model  *model.Model
	path   string
	report predictReport
}

func (p *predicting) run(ctx context.Context, emit func(answers) error) error {
	source, err := p.open(p.path)
	if err != nil {
		return err
	}
	defer source.close()
	update, finish := p.progress("predicting")
	defer finish()

	start, before := time.Now(), 0.0
	for d, err := range data.Batches(source.until(ctx), source.name, p.readOptions(p.flags.read)) {
		if err != nil {
			return err
		}
		p.report.Seconds.Read += time.Since(start).Seconds()
		options, after := model.PredictOptions{Threads: int(p.threads), Decisions: p.flags.decision}, source.share()
		if update != nil {
			options.Progress = func(done float64) { update(before + done*(after-before)) }
		}
		b, err := p.batch(ctx, d, options)
		if err == nil {
			err = emit(b)
		}
		if err != nil {
			return err
		}
		start, before = time.Now(), after
	}
	return nil
}

func (p *predicting) batch(ctx context.Context, d *data.Dataset, options model.PredictOptions) (answers, error) {
	p.tell(p.lines(d.Notes()))
	start := time.Now()
	rows, notes, err := p.model.Predict(ctx, d, options)
	if err != nil {
		return answers{}, err
	}
	b := answers{rows: rows, first: p.report.Rows == 0}
	p.report.Seconds.Predict, p.report.Rows = p.report.Seconds.Predict+time.Since(start).Seconds(), p.report.Rows+len(rows)
	p.tell(p.lines(notes))
	for _, row := range rows {
		if p.report.VoteDiffers != nil && row.Vote != row.Label {
			*p.report.VoteDiffers++
		}
	}
	for _, column := range p.flags.read.Keep {
		cells, err := d.Cells(column)
		if err != nil {
			return b, err
		}
		b.kept = append(b.kept, cells)
	}
	return b, nil
}

// tell shows the notes that no earlier batch had, up to a screenful.
func (p *predicting) tell(notes []string) {
	const most = 20
	for _, note := range notes {
		if len(p.report.Notes) < most && !slices.Contains(p.report.Notes, note) {
			p.report.Notes = append(p.report.Notes, note)
			p.notes([]string{note})
		}
	}
}

func (r *predictReport) include(out answerWriter, b answers) {
	if b.first {
		r.DecisionColumns, r.ProbabilityColumns = out.decisionColumns(), out.probabilityColumns()
	}
	for j, cells := range b.kept {
		if r.Kept == nil {
			r.Kept = map[string][]string{}
		}
		r.Kept[out.keep[j]] = append(r.Kept[out.keep[j]], cells...)
	}
	for _, p := range b.rows {
		if out.Task != model.Regress {
			r.Labels = append(r.Labels, p.Label)
		} else {
			r.Values = append(r.Values, p.Value)
		}
		if out.decision {
			r.Decisions = append(r.Decisions, out.decisions(p))
		}
		if out.probability {
			r.Probabilities = append(r.Probabilities, out.probabilities(p))
		}
	}
}

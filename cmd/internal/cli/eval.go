package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/metric"
	"github.com/kernwright/kernwright/model"
)

func (a *app) eval() *cobra.Command {
	var f modelUse
	var probability bool
	command := &cobra.Command{
		Use:   "eval MODEL DATA",
		Short: "Score a model on rows whose target is known",
		Args:  arguments("MODEL", "DATA"),
		RunE:  work(func(ctx context.Context, args []string) error { return a.runEval(ctx, args, f, probability) }),
	}
	f.add(command)
	command.Flags().BoolVar(&probability, "probability", false, "score the most probable class in place of the vote, and the log loss")
	return command
}

func (a *app) runEval(ctx context.Context, args []string, f modelUse, probability bool) error {
	ctx, cancel := f.limit.context(ctx)
	defer cancel()
	m, err := loadForProbabilities(f, args[0], probability)
	if err != nil {
		return err
	}
	d, readSeconds, err := a.read(ctx, args[1], f.read)
	if err != nil {
		return err
	}
	update, finish := a.progress("predicting")
	e, err := m.Evaluate(ctx, d, model.PredictOptions{Threads: int(a.threads), Progress: update})
	finish()
	if err != nil {
		return err
	}
	a.notes(a.lines(e.Notes))
	r := evalReport{
		Task: m.Parts().Task, Rows: e.Rows, Regression: e.Regression,
		Seconds: seconds{Read: readSeconds, Predict: e.PredictTime.Seconds()}, Notes: a.lines(e.Notes),
	}
	if e.Classification != nil {
		r.classScores = &classScores{e.Classification, e.Positive, e.F1, e.AUC, e.LogLoss}
	}
	return a.print(r)
}

type evalReport struct {
	Task model.Task `json:"task"`
	Rows int        `json:"rows"`
	*metric.Regression
	*classScores
	Seconds seconds  `json:"seconds"`
	Notes   []string `json:"notes,omitempty"`
}

type classScores struct {
	*metric.Classification
	Positive string   `json:"positive,omitempty"`
	F1       float64  `json:"f1"`
	AUC      *float64 `json:"auc"`
	LogLoss  *float64 `json:"log_loss,omitempty"`
}

func (r evalReport) write(t *table) {
	t.row("rows\t%d", r.Rows)
	if r.Regression != nil {
		t.row("RMSE\t%.6g", r.RMSE)
		t.row("MAE\t%.6g", r.MAE)
		t.row("R2\t%s", optional(r.R2, "the target is constant"))
		return
	}
	whose := "mean over classes"
	if r.Positive != "" {
		whose = "positive class " + r.Positive
	}
	t.row("accuracy\t%.4f (majority baseline %.4f)", r.Accuracy, r.Baseline)
	t.row("balanced accuracy\t%.4f", r.BalancedAccuracy)
	t.row("F1\t%.4f (%s)", r.F1, whose)
	t.row("AUC\t%s", optional(r.AUC, "it needs rows of two classes"))
	if r.LogLoss != nil {
		t.row("log loss\t%.4f", *r.LogLoss)
	}

	t.row("\nclass\trows\tprecision\trecall\tF1")
	labels := make([]string, len(r.Classes))
	for i, c := range r.Classes {
		labels[i] = c.Label
		t.row("%s\t%d\t%.4f\t%.4f\t%.4f", c.Label, c.Rows, c.Precision, c.Recall, c.F1)
	}
	const widest = 40
	if len(labels) > widest {
		t.row("\nThe confusion matrix is too wide to show; --json has it.")
		return
	}
	t.row("\ntrue \\ predicted\t%s", strings.Join(labels, "\t"))
	for i, counts := range r.Confusion {
		t.row("%s\t%s", labels[i], strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", "\t"))
	}
}

func optional(score *float64, whyNot string) string {
	if score == nil {
		return "none: " + whyNot
	}
	return fmt.Sprintf("%.4f", *score)
}

package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/atomicfile"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
)

func (a *app) demo() *cobra.Command {
	var (
		folder string
		seed   uint64
	)
	command := &cobra.Command{
		Use:   "demo",
		Short: "Train and score models on generated data",
		Args:  arguments(),
		RunE:  work(func(ctx context.Context, _ []string) error { return a.runDemo(ctx, folder, seed) }),
	}
	command.Flags().StringVarP(&folder, "output", "o", "", "a `folder` in which to keep the data and the last model")
	command.Flags().Uint64Var(&seed, "seed", 1, "seed of the data")
	return command
}

const (
	demoRows   = 6000
	demoHeader = "x,y,arm\n"
)

// spirals returns CSV of points near three interleaved arms.
func spirals(rng *rand.Rand) []byte {
	arms := []string{"red", "green", "blue"}
	text := []byte(demoHeader)
	for i := range demoRows {
		arm, radius := i%len(arms), math.Sqrt(rng.Float64())
		sin, cos := math.Sincos(2*math.Pi*float64(arm)/float64(len(arms)) + 7*radius)
		text = fmt.Appendf(text, "%.4f,%.4f,%s\n", radius*cos+0.06*rng.NormFloat64(), radius*sin+0.06*rng.NormFloat64(), arms[arm])
	}
	return text
}

func (a *app) runDemo(ctx context.Context, folder string, seed uint64) error {
	rng := rand.New(rand.NewPCG(seed, 0))
	trainText, testText := spirals(rng), spirals(rng)
	train, err := data.Read(bytes.NewReader(trainText), "train.csv", data.ReadOptions{})
	if err != nil {
		return err
	}
	test, err := data.Read(bytes.NewReader(testText), "test.csv", data.ReadOptions{})
	if err != nil {
		return err
	}

	r := demoReport{Rows: demoRows, Folder: folder}
	var m *model.Model
	for _, spec := range []string{"linear", "gaussian", "gaussian,depth=1", "gaussian,depth=2", "gaussian,depth=3"} {
		var fit demoFit
		if m, fit, err = a.demoFit(ctx, spec, train, test); err != nil {
			return err
		}
		r.Fits = append(r.Fits, fit)
	}
	if folder != "" {
		if err := keepDemo(ctx, folder, m, map[string][]byte{"train.csv": trainText, "test.csv": testText}); err != nil {
			return err
		}
	}
	return a.print(r)
}

func (a *app) demoFit(ctx context.Context, spec string, train, test *data.Dataset) (*model.Model, demoFit, error) {
	k, err := kernel.Parse(spec)
	if err != nil {
		return nil, demoFit{}, err
	}
	start := time.Now()
	m, _, err := svm.Train(ctx, train, svm.Settings{Kernel: k, Cost: 10, Threads: int(a.threads)})
	if err != nil {
		return nil, demoFit{}, err
	}
	took, s := time.Since(start).Seconds(), summarise(m)
	e, err := m.Evaluate(ctx, test, model.Options{Threads: int(a.threads)})
	if err != nil {
		return nil, demoFit{}, err
	}
	return m, demoFit{s.Kernel, s.Atoms, e.Classification.Accuracy, seconds{Fit: took, Predict: e.PredictTime.Seconds()}}, nil
}

func keepDemo(ctx context.Context, folder string, m *model.Model, files map[string][]byte) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	// The names are plain, so they may well be a user's own files.
	for name := range files {
		path := filepath.Join(folder, name)
		if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(demoHeader)) {
			return fmt.Errorf("%s: the demo would replace a file that it did not write; choose another -o", path)
		}
	}
	for name, text := range files {
		err := atomicfile.Write(ctx, filepath.Join(folder, name), func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		})
		if err != nil {
			return err
		}
	}
	return m.Save(ctx, filepath.Join(folder, "demo.kw"))
}

type demoReport struct {
	Rows   int       `json:"rows"`
	Fits   []demoFit `json:"fits"`
	Folder string    `json:"folder,omitempty"`
}

type demoFit struct {
	Kernel   kernel.Kernel `json:"kernel"`
	Atoms    int           `json:"atoms"`
	Accuracy float64       `json:"accuracy"`
	Seconds  seconds       `json:"seconds"`
}

func (r demoReport) write(t *table) {
	t.row("Three noisy spirals: %d rows to train on, and as many to test on.\n", r.Rows)
	t.row("kernel\tatoms\ttest accuracy\tfit")
	for _, fit := range r.Fits {
		t.row("%v\t%d\t%.4f\t%.2f s", fit.Kernel, fit.Atoms, fit.Accuracy, fit.Seconds.Fit)
	}
	if r.Folder == "" {
		t.row("\nNow on your own table:\n  kernwright train data.csv -o model.kw")
	} else {
		t.row("\nNow try:\n  kernwright eval %s %s", filepath.Join(r.Folder, "demo.kw"), filepath.Join(r.Folder, "test.csv"))
	}
}

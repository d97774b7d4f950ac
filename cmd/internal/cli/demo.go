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
	"github.com/kernwright/kernwright/internal/format/atomicfile"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func (a *app) demo() *cobra.Command {
	var (
		folder string
		seed   uint64
	)
	command := &cobra.Command{
		Use:   "demo",
		Short: "Tune, train and compress a model on generated data",
		Args:  arguments(),
		RunE:  work(func(ctx context.Context, _ []string) error { return a.runDemo(ctx, folder, seed) }),
	}
	command.Flags().StringVarP(&folder, "output", "o", "", "a `folder` in which to keep the data, the models and the reports")
	command.Flags().Uint64Var(&seed, "seed", 1, "seed of the data")
	return command
}

const (
	demoRows   = 3000
	demoAtoms  = 24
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

	r, full, small, err := a.tuneAndCompress(ctx, train, test, seed)
	if err != nil {
		return err
	}
	if r.Folder = folder; folder != "" {
		if err := keepDemo(ctx, folder, map[string][]byte{"train.csv": trainText, "test.csv": testText}, map[string]func(io.Writer) error{
			"demo.kw": full.Write, "demo-small.kw": small.Write, "demo-tune.html": r.Tune.page().Write, "demo-compress.html": r.Compress.page("demo.kw").Write,
		}); err != nil {
			return err
		}
	}
	return a.print(r)
}

func (a *app) tuneAndCompress(ctx context.Context, train, test *data.Dataset, seed uint64) (r demoReport, full, small *model.Model, err error) {
	update, finish := a.progress("tuning")
	start := time.Now()
	full, searched, err := tune.Search(ctx, train, tune.Settings{
		SVM: svm.Settings{Cost: 10, Seed: seed, Threads: int(a.threads), Progress: update}, Folds: 3, Log2Rate: &tune.Range{Low: -6, High: 4, Step: 2},
	})
	if finish(); err != nil {
		return r, nil, nil, err
	}
	r = demoReport{Rows: demoRows, Tune: newTuneReport(train, searched)}
	r.Tune.Seconds.Search = time.Since(start).Seconds()

	update, finish = a.progress("compressing")
	start = time.Now()
	small, fitted, err := quadrature.Compress(ctx, full, train, quadrature.Settings{
		Atoms: demoAtoms, Certify: test, Survey: true, Seed: seed, Threads: int(a.threads), Progress: update,
	})
	if finish(); err != nil {
		return r, nil, nil, err
	}
	took := time.Since(start).Seconds()
	r.Compress, err = a.newCompressReport(ctx, full, small, fitted, test, true)
	r.Compress.Seconds.Fit = took
	return r, full, small, err
}

func keepDemo(ctx context.Context, folder string, files map[string][]byte, results map[string]func(io.Writer) error) error {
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
		results[name] = func(w io.Writer) error {
			_, err := w.Write(text)
			return err
		}
	}
	for name, write := range results {
		if err := atomicfile.Write(ctx, filepath.Join(folder, name), write); err != nil {
			return err
		}
	}
	return nil
}

type demoReport struct {
	Rows     int            `json:"rows"`
	Tune     tuneReport     `json:"tune"`
	Compress compressReport `json:"compress"`
	Folder   string         `json:"folder,omitempty"`
}

func (r demoReport) write(t *table) {
	t.row("Three noisy spirals: %d rows to train on, and as many to test on.\n\n1. Tune the depth and the rate, and train the best.\n", r.Rows)
	r.Tune.write(t)
	t.row("\n2. Compress that model, and certify it on the test rows.\n")
	r.Compress.write(t)
	if r.Folder == "" {
		t.row("\nNow on your own table:\n  kernwright tune data.csv -o model.kw\n  kernwright compress model.kw --data data.csv --atoms 50 -o small.kw")
	} else {
		in := func(name string) string { return filepath.Join(r.Folder, name) }
		t.row("\nOpen %s and %s, and try:\n  kernwright eval %s %s", in("demo-tune.html"), in("demo-compress.html"), in("demo-small.kw"), in("test.csv"))
	}
}

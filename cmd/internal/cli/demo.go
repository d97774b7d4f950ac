package cli

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/cmd/internal/measure"
	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/quadrature"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

const (
	demoRows   = 3000
	demoAtoms  = 24
	demoHeader = "x,y,arm\n"
)

type demoFlags struct {
	folder string
	seed   uint64
}

func (f *demoFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.folder, "output", "o", "", "a `folder` in which to keep the data, the models and the reports")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of the data")
}

func (a *app) demo() *cobra.Command {
	var f demoFlags
	command := &cobra.Command{
		Use:   "demo",
		Short: "Learn a kernel, tune an SVM and compress it, on generated data",
		Args:  arguments(),
		RunE:  work(func(ctx context.Context, _ []string) error { return a.runDemo(ctx, f) }),
	}
	f.add(command)
	return command
}

func (a *app) runDemo(ctx context.Context, f demoFlags) error {
	rng := rand.New(rand.NewPCG(f.seed, 0))
	trainText := spirals(rng, 0)
	testText := spirals(rng, 0)
	train, err := data.Read(bytes.NewReader(trainText), report.DemoTrainData, data.ReadOptions{})
	if err != nil {
		return err
	}
	test, err := data.Read(bytes.NewReader(testText), report.DemoTestData, data.ReadOptions{})
	if err != nil {
		return err
	}

	learned, err := a.demoAuto(ctx, rng, f.seed)
	if err != nil {
		return err
	}
	full, tuned, err := a.demoTune(ctx, train, f.seed)
	if err != nil {
		return err
	}
	small, compressed, err := a.demoCompress(ctx, full, train, test, f.seed)
	if err != nil {
		return err
	}

	if f.folder != "" {
		err := a.keepDemo(ctx, f.folder, []outputFile{
			{Path: report.DemoTrainData, Write: writeBytes(trainText)},
			{Path: report.DemoTestData, Write: writeBytes(testText)},
			{Path: report.DemoFullModel, Write: full.Write},
			{Path: report.DemoSmallModel, Write: small.Write},
			{Path: report.DemoTunePage, Write: tuned.Page().Write},
			{Path: report.DemoCompressPage, Write: compressed.Page(report.DemoFullModel).Write},
		})
		if err != nil {
			return err
		}
	}
	return a.show(report.Demo{Rows: demoRows, Auto: learned, Tune: tuned, Compress: compressed, Folder: f.folder})
}

// spirals returns CSV of points near three interleaved arms, with so many columns of noise in front.
func spirals(rng *rand.Rand, useless int) []byte {
	const twist, noise = 7, 0.06 // radians from the centre to the rim, and a standard deviation
	arms := []string{"red", "green", "blue"}
	var table []byte
	for j := range useless {
		table = fmt.Appendf(table, "noise%d,", j+1)
	}
	table = append(table, demoHeader...)
	for i := range demoRows {
		arm := i % len(arms)
		radius := math.Sqrt(rng.Float64())
		sin, cos := math.Sincos(2*math.Pi*float64(arm)/float64(len(arms)) + twist*radius)
		x := radius*cos + noise*rng.NormFloat64()
		y := radius*sin + noise*rng.NormFloat64()
		for range useless {
			table = fmt.Appendf(table, "%.4f,", rng.NormFloat64())
		}
		table = fmt.Appendf(table, "%.4f,%.4f,%s\n", x, y, arms[arm])
	}
	return table
}

// demoAuto hides the spirals among useless columns, and scores auto there beside an SVM of one rate.
func (a *app) demoAuto(ctx context.Context, rng *rand.Rand, seed uint64) (report.DemoAuto, error) {
	const useless = 4
	r := report.DemoAuto{UselessColumns: useless}
	train, err := data.Read(bytes.NewReader(spirals(rng, useless)), report.DemoTrainData, data.ReadOptions{})
	if err != nil {
		return r, err
	}
	test, err := data.Read(bytes.NewReader(spirals(rng, useless)), report.DemoTestData, data.ReadOptions{})
	if err != nil {
		return r, err
	}
	threads := int(a.threads)
	plain, _, err := svm.Train(ctx, train, svm.Settings{Seed: seed, Threads: threads})
	if err != nil {
		return r, err
	}
	learning := a.begin("learning")
	m, fitted, err := auto.Fit(ctx, train, auto.Settings{Seed: seed, Threads: threads, Progress: learning.progress})
	r.Seconds = learning.end()
	if err != nil {
		return r, err
	}
	r.Scales = m.Parts().Training.Scales
	r.Score = fitted.Score
	r.Accuracy, err = accuracy(ctx, m, test, threads)
	if err != nil {
		return r, err
	}
	r.PlainAccuracy, err = accuracy(ctx, plain, test, threads)
	return r, err
}

func accuracy(ctx context.Context, m *model.Model, d *data.Dataset, threads int) (float64, error) {
	e, err := m.Evaluate(ctx, d, model.PredictOptions{Threads: threads})
	if err != nil {
		return 0, err
	}
	return e.Classification.Accuracy, nil
}

func (a *app) demoTune(ctx context.Context, train *data.Dataset, seed uint64) (*model.Model, report.Tune, error) {
	tuning := a.begin("tuning")
	m, searched, err := tune.Search(ctx, train, tune.Settings{
		SVM:      svm.Settings{Cost: 10, Seed: seed, Threads: int(a.threads), Progress: tuning.progress},
		Folds:    3,
		Log2Rate: &tune.Range{Low: -6, High: 4, Step: 2},
	})
	seconds := tuning.end()
	if err != nil {
		return nil, report.Tune{}, err
	}
	r := a.tuneResult(train, searched)
	r.Seconds.Search = seconds
	return m, r, nil
}

func (a *app) demoCompress(
	ctx context.Context, full *model.Model, train, test *data.Dataset, seed uint64,
) (*model.Model, report.Compress, error) {
	compressing := a.begin("compressing")
	small, fitted, err := quadrature.Compress(ctx, full, train, quadrature.Settings{
		Atoms:      demoAtoms,
		TrialSizes: chartSizes(demoAtoms),
		Certify:    test,
		Seed:       seed,
		Threads:    int(a.threads),
		Progress:   compressing.progress,
	})
	seconds := compressing.end()
	if err != nil {
		return nil, report.Compress{}, err
	}
	measured, err := measure.Compare(ctx, full, small, trialModels(fitted), test, int(a.threads))
	if err != nil {
		return nil, report.Compress{}, err
	}
	r := report.NewCompress(full, small, fitted, measured)
	r.Seconds.Fit = seconds
	r.Notes = a.spell(fitted.Notes...)
	return small, r, nil
}

// keepDemo writes files into a folder. Their names are common, so those that are there
// already are taken for a user's own, unless the demo's data lies beside them.
func (a *app) keepDemo(ctx context.Context, folder string, files []outputFile) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	isEarlierDemo := isDemoData(filepath.Join(folder, report.DemoTrainData)) &&
		isDemoData(filepath.Join(folder, report.DemoTestData))
	for i := range files {
		path := filepath.Join(folder, files[i].Path)
		if exists(path) && !isEarlierDemo {
			return fmt.Errorf("%s: the demo would replace a file that it did not write; choose another -o", path)
		}
		files[i].Path = path
	}
	return a.writeAll(ctx, files...)
}

func isDemoData(path string) bool {
	text, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(text, []byte(demoHeader)) && bytes.Count(text, []byte("\n")) == 1+demoRows
}

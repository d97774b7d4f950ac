package report

import (
	"path/filepath"

	"github.com/kernwright/kernwright/model"
)

// The files that the demo keeps in its folder.
const (
	DemoTrainData    = "train.csv"
	DemoTestData     = "test.csv"
	DemoFullModel    = "demo.kw"
	DemoSmallModel   = "demo-small.kw"
	DemoTunePage     = "demo-tune.html"
	DemoCompressPage = "demo-compress.html"
)

// Demo is the result of the demo command.
type Demo struct {
	Rows     int      `json:"rows"`
	Auto     DemoAuto `json:"auto"`
	Tune     Tune     `json:"tune"`
	Compress Compress `json:"compress"`
	Folder   string   `json:"folder,omitempty"`
}

// DemoAuto is the demo's first step.
type DemoAuto struct {
	UselessColumns int                 `json:"useless_columns"`
	Scales         []model.ColumnScale `json:"scales"`
	// Score is what auto foretold. The accuracies are on the test rows: its own, and that of train's default SVM.
	Score         float64 `json:"score"`
	Accuracy      float64 `json:"accuracy"`
	PlainAccuracy float64 `json:"plain_accuracy"`
	Seconds       float64 `json:"seconds"`
}

// WriteText implements [Result].
func (r Demo) WriteText(t *Text) {
	t.Linef("Three noisy spirals: %d rows to train on, and as many to test on.", r.Rows)
	t.Linef("\n1. Add %d columns of noise, and let auto learn the kernel.\n", r.Auto.UselessColumns)
	t.Table(scaleTable(r.Auto.Scales, len(r.Auto.Scales)))
	t.Blank()
	t.Linef("auto\t%.4f on the test rows (it foretold %.4f), in %.1f s", r.Auto.Accuracy, r.Auto.Score, r.Auto.Seconds)
	t.Linef("an SVM with one rate\t%.4f", r.Auto.PlainAccuracy)
	t.Linef("\n2. Without that noise, tune an SVM's depth and rate, and train the best.\n")
	r.Tune.WriteText(t)
	t.Linef("\n3. Compress that model, and certify it on the test rows.\n")
	r.Compress.WriteText(t)
	t.Blank()
	if r.Folder == "" {
		t.Linef("Now on your own table:")
		t.Linef("  kernwright auto data.csv -o model.kw")
		t.Linef("  kernwright compress model.kw --data data.csv --atoms 200 -o small.kw")
		return
	}
	path := func(name string) string { return filepath.Join(r.Folder, name) }
	t.Linef("Open %s and %s, and try:", path(DemoTunePage), path(DemoCompressPage))
	t.Linef("  kernwright eval %s %s", path(DemoSmallModel), path(DemoTestData))
}

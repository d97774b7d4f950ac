package report

import "path/filepath"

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
	Tune     Tune     `json:"tune"`
	Compress Compress `json:"compress"`
	Folder   string   `json:"folder,omitempty"`
}

// WriteText implements [Result].
func (r Demo) WriteText(t *Text) {
	t.Linef("Three noisy spirals: %d rows to train on, and as many to test on.", r.Rows)
	t.Linef("\n1. Tune the depth and the rate, and train the best.\n")
	r.Tune.WriteText(t)
	t.Linef("\n2. Compress that model, and certify it on the test rows.\n")
	r.Compress.WriteText(t)
	t.Blank()
	if r.Folder == "" {
		t.Linef("Now on your own table:")
		t.Linef("  kernwright tune data.csv -o model.kw")
		t.Linef("  kernwright compress model.kw --data data.csv --atoms 50 -o small.kw")
		return
	}
	path := func(name string) string { return filepath.Join(r.Folder, name) }
	t.Linef("Open %s and %s, and try:", path(DemoTunePage), path(DemoCompressPage))
	t.Linef("  kernwright eval %s %s", path(DemoSmallModel), path(DemoTestData))
}

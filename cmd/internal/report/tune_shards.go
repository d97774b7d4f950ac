package report

import "github.com/kernwright/kernwright/cmd/internal/slurm"

// Shard is the result of one part of a search.
type Shard struct {
	Shard   int           `json:"shard"`
	Shards  int           `json:"shards"`
	Fits    int           `json:"fits"`
	Reused  int           `json:"reused_fits"`
	Work    string        `json:"work"`
	Seconds SearchSeconds `json:"seconds"`
	Notes   []Note        `json:"notes,omitempty"`
}

// WriteText implements [Result].
func (r Shard) WriteText(t *Text) {
	t.Linef("shard\t%d of %d: %s, in %.2f s", r.Shard, r.Shards, countFits(r.Fits, r.Reused), r.Seconds.Search)
	t.Linef("work\t%s; the same command without --shard merges the parts and writes the outputs", r.Work)
}

// Jobs says how far the Slurm jobs of a search have come.
type Jobs struct{ slurm.Status }

// WriteText implements [Result].
func (r Jobs) WriteText(t *Text) {
	for _, line := range r.Lines() {
		t.Linef("%s", line)
	}
}

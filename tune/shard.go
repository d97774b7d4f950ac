package tune

import (
	"context"
	"errors"
	"fmt"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/diag"
)

// A ShardResult says what a shard has done.
type ShardResult struct {
	// Fits counts the shard's fits, of which Reused were in the work folder already.
	Fits, Reused int
	Notes        diag.Notes
}

// SearchShard does shard i of n, counting from 1, and leaves the outcome in the
// work folder. Shards may run at once, on any machines that share that folder. A
// later [Search] with the same data and settings merges them, and does whatever
// is missing. Shards give an axis without a range one wide, fixed grid.
func SearchShard(ctx context.Context, d *data.Dataset, settings Settings, i, n int) (ShardResult, error) {
	if i < 1 || i > n {
		return ShardResult{}, fmt.Errorf("there is no shard %d of %d", i, n)
	}
	s, err := begin(ctx, d, settings, true)
	if err != nil {
		return ShardResult{}, err
	}
	defer s.own.close()
	running, stop := s.limited(ctx, s.SVM.TimeLimit)
	defer stop()
	var fits int
	chains := make([][]chain, len(s.studies))
	for at, c := range s.allChains() {
		if at%n == i-1 {
			chains[c.Study], fits = append(chains[c.Study], c), fits+c.fits()
		}
	}
	s.meter.expected = fits
	for _, t := range s.studies {
		err := s.runAll(running, t, chains[t.index])
		if errors.Is(err, errTimeLimit) {
			return ShardResult{}, fmt.Errorf("the time limit came before shard %d of %d was done; %s has its finished work, so run it again", i, n, s.Work)
		}
		if err != nil {
			return ShardResult{}, err
		}
	}
	return ShardResult{fits, s.reused, s.notes}, nil
}

// PrepareShards checks the data and the settings, and makes the work folder ready,
// without a fit. It returns the most shards that would all have work.
func PrepareShards(ctx context.Context, d *data.Dataset, settings Settings) (most int, notes diag.Notes, err error) {
	s, err := begin(ctx, d, settings, true)
	if err != nil {
		return 0, nil, err
	}
	return len(s.allChains()), s.notes, nil
}

// allChains lists the work of a search with no open axis.
func (s *search) allChains() (chains []chain) {
	for _, t := range s.studies {
		chains = append(chains, t.cut(s.firstPoints())...)
	}
	return chains
}

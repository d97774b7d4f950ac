package auto_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/auto"
	"github.com/kernwright/kernwright/internal/testkit"
)

// twoClusters are far apart, and the first rows have a class of their own within one of them.
func twoClusters(rareRows int) law {
	row := 0
	return law{header: "x,y", draw: func(rng *rand.Rand) string {
		row++
		if row <= rareRows {
			return fmt.Sprint(rng.Float64(), ",rare")
		}
		side := rng.IntN(2)
		return fmt.Sprint(float64(10*side)+rng.Float64(), ",side", side)
	}}
}

func TestAPerfectScoreHasAStandardError(t *testing.T) {
	_, r := fit(t, twoClusters(0).table(1, 18, 1), auto.Settings{})
	if r.Score != 1 || r.StandardError < 0.1 {
		t.Errorf("the accuracy is %v ± %v on %d rows", r.Score, r.StandardError, r.ScoredRows)
	}
}

func TestAFewHeavyRowsMakeTheScoreUncertain(t *testing.T) {
	d := mixed.table(1, 30, 1)
	weights := []float64{1}
	for row := 1; row < d.Len(); row++ {
		weights = append(weights, weights[row-1]/1000)
	}
	_, r := fit(t, testkit.Must(d.WithWeights(weights)), auto.Settings{})
	if r.StandardError < r.Score/20 {
		t.Errorf("the RMSE is %v ± %v, though it rests on one row", r.Score, r.StandardError)
	}
}

func TestABalancedScoreWarnsOfAClassThatItLacks(t *testing.T) {
	for rareRows, lacks := range map[int]bool{1: true, 6: false} {
		_, r := fit(t, twoClusters(rareRows).table(1, 60, 1), auto.Settings{Balanced: true})
		if strings.Contains(fmt.Sprint(r.Notes), "no held-out row") != lacks {
			t.Errorf("with %d rare rows, the notes are %v", rareRows, r.Notes)
		}
	}
}

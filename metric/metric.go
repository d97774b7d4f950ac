// Package metric scores predictions against their targets.
package metric

import (
	"math"
	"slices"

	"github.com/kernwright/kernwright/diag"
)

// Regression holds the scores of predicted numbers.
type Regression struct {
	RMSE float64 `json:"rmse"`
	MAE  float64 `json:"mae"`
	// R2 is the share of the targets' variance that the predictions explain. It
	// is nil if the targets are constant.
	R2 *float64 `json:"r2"`
}

// Regress scores predicted numbers.
func Regress(targets, predicted []float64) (*Regression, error) {
	if err := checkLengths(len(targets), len(predicted)); err != nil {
		return nil, err
	}
	n := float64(len(targets))
	var mean, absolute float64
	for i, y := range targets {
		mean += y / n
		absolute += math.Abs(y-predicted[i]) / n
	}
	// Hypot keeps the roots of sums of squares from overflowing.
	var residual, spread float64
	for i, y := range targets {
		residual = math.Hypot(residual, y-predicted[i])
		spread = math.Hypot(spread, y-mean)
	}
	r := &Regression{RMSE: residual / math.Sqrt(n), MAE: absolute}
	if slices.Min(targets) < slices.Max(targets) {
		r.R2 = new(1 - (residual/spread)*(residual/spread))
	}
	return r, nil
}

func checkLengths(targets, predictions int) error {
	if targets != predictions || targets == 0 {
		return diag.Errorf("cannot score %d predictions against %d true values", predictions, targets)
	}
	return nil
}

// Classification holds the scores of predicted classes. Shares run from 0 to 1.
type Classification struct {
	Accuracy float64 `json:"accuracy"`
	// Baseline is the accuracy of always predicting the most common true class.
	Baseline float64 `json:"majority_baseline"`
	// BalancedAccuracy is the mean recall of the classes that occur.
	BalancedAccuracy float64 `json:"balanced_accuracy"`
	// MacroF1 is the mean F1 of the classes that occur or are predicted.
	MacroF1 float64 `json:"macro_f1"`
	Classes []Class `json:"classes"`
	// Confusion[i][j] counts the rows of class i that are predicted as class j.
	Confusion [][]int `json:"confusion"`
}

// Class holds one class's scores. A share of no rows is 0.
type Class struct {
	Label     string  `json:"label"`
	Rows      int     `json:"rows"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// Classify scores predicted classes, which are indices into labels.
func Classify(labels []string, targets, predicted []int) (*Classification, error) {
	if err := checkLengths(len(targets), len(predicted)); err != nil {
		return nil, err
	}
	confusion, err := countConfusion(len(labels), targets, predicted)
	if err != nil {
		return nil, err
	}
	c := &Classification{Confusion: confusion}
	var right, occurring, involved int
	for i, label := range labels {
		var rows, guesses int
		for j := range labels {
			rows += confusion[i][j]
			guesses += confusion[j][i]
		}
		hits := confusion[i][i]
		class := Class{
			Label:     label,
			Rows:      rows,
			Precision: share(hits, guesses),
			Recall:    share(hits, rows),
			F1:        share(2*hits, rows+guesses),
		}
		c.Classes = append(c.Classes, class)
		c.Baseline = max(c.Baseline, share(rows, len(targets)))
		c.BalancedAccuracy += class.Recall
		c.MacroF1 += class.F1
		right += hits
		if rows > 0 {
			occurring++
		}
		if rows+guesses > 0 {
			involved++
		}
	}
	c.Accuracy = share(right, len(targets))
	c.BalancedAccuracy /= float64(occurring)
	c.MacroF1 /= float64(involved)
	return c, nil
}

// countConfusion returns the confusion matrix of k classes.
func countConfusion(k int, targets, predicted []int) ([][]int, error) {
	confusion := make([][]int, k)
	for i := range confusion {
		confusion[i] = make([]int, k)
	}
	for row, class := range targets {
		guess := predicted[row]
		if min(class, guess) < 0 || max(class, guess) >= k {
			return nil, diag.Errorf("classes %d and %d are not both among the %d labels", class, guess, k).
				At(diag.Place{Row: row + 1})
		}
		confusion[class][guess]++
	}
	return confusion, nil
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// AUC returns the chance that a positive row outscores a negative one, with a
// tie counting half. It is NaN if either side is empty.
func AUC(positive, negative []float64) float64 {
	positive = slices.Clone(positive)
	negative = slices.Clone(negative)
	slices.Sort(positive)
	slices.Sort(negative)
	// A negative row below a positive one is in both counts, and a tied one in the second.
	var below, notAbove, halves int
	for _, score := range positive {
		for below < len(negative) && negative[below] < score {
			below++
		}
		for notAbove < len(negative) && negative[notAbove] <= score {
			notAbove++
		}
		halves += below + notAbove
	}
	return float64(halves) / (2 * float64(len(positive)) * float64(len(negative)))
}

// LogLoss returns the mean of -log p over the probabilities that the rows' true
// classes were given. One below 1e-15 counts as that, to keep the mean finite.
func LogLoss(probabilities []float64) (loss float64) {
	const least = 1e-15
	for _, p := range probabilities {
		loss -= math.Log(max(p, least)) / float64(len(probabilities))
	}
	return loss
}

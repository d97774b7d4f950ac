package onnx_test

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// limitTrials has a regressor whose outputs fall below, within and above its limits.
func limitTrials() []trial {
	rng := testkit.Rand(1)
	p := randomParts(rng, testkit.Matrix(rng, 10, 5, 1), "linear,rate=1", 1)
	p.Task = model.Regress
	p.Target = data.Scaler{Center: 5, Spread: 3}
	p.Limits = &model.Limits{Low: -2, High: 3}
	return []trial{arrayTrial("limits", p, testkit.Matrix(rng, 50, 5, 1))}
}

package fit

import (
	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/internal/learn/problem"
)

// This file goes once its callers use package problem.

type (
	Given    struct{}
	Settings = problem.Settings
	Problem  = problem.Problem
)

var DefaultRate = problem.DefaultRate

func Pose(d *data.Dataset, s Settings, _ Given) (*Problem, error) { return problem.Prepare(d, s) }

package model

import (
	"github.com/kernwright/kernwright/internal/enum"
)

// A Task is the kind of thing that a model predicts.
type Task int

const (
	// AutoTask leaves the task for training to choose. No model has it.
	AutoTask Task = iota
	// Classify predicts a label.
	Classify
	// Regress predicts a number.
	Regress
	// Novelty tells rows like the training rows from others.
	Novelty
)

var taskNames = enum.Names[Task]{AutoTask: "auto", Classify: "classify", Regress: "regress", Novelty: "novelty"}

// String returns auto, classify, regress or novelty.
func (t Task) String() string { return taskNames.Of(t) }

// MarshalText implements [encoding.TextMarshaler].
func (t Task) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Task) UnmarshalText(text []byte) error { return taskNames.Read(t, text, "task") }

package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// modelFlags are those that go with a MODEL argument.
type modelFlags struct{ rangePath string }

func (f *modelFlags) add(command *cobra.Command) {
	command.Flags().StringVar(&f.rangePath, "range", "",
		"svm-scale's range `file` for the data that the model was trained on, so that it takes unscaled rows")
}

// load reads a model in any format, and folds the range file into it.
func (f *modelFlags) load(path string) (*model.Model, error) {
	m, err := model.LoadFile(path)
	if err != nil || f.rangePath == "" {
		return m, err
	}
	file, err := os.Open(f.rangePath)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err = m.WithRange(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.rangePath, err)
	}
	return m, nil
}

// applyFlags are those of a command that applies a model to data.
type applyFlags struct {
	model       modelFlags
	read        data.ReadOptions
	positive    string
	probability bool
	limit       timeLimit
}

func (f *applyFlags) add(command *cobra.Command, probabilityUsage string) {
	f.model.add(command)
	addReadFlags(command, &f.read)
	flags := command.Flags()
	flags.StringVar(&f.positive, "positive", "", "the `label` to treat as positive (default: as in training)")
	flags.BoolVar(&f.probability, "probability", false, probabilityUsage)
	f.limit.add(command, "fail if the work takes longer")
}

// load reads a model, and makes it answer as the flags ask.
func (f *applyFlags) load(path string) (*model.Model, error) {
	m, err := f.model.load(path)
	if err != nil {
		return nil, err
	}
	if f.positive != "" {
		m, err = m.WithPositive(f.positive)
		if err != nil {
			return nil, err
		}
	}
	if f.probability {
		m, err = m.WithProbabilities()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return m, nil
}

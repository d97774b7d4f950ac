package libsvmcli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

// Predict is svm-predict.
var Predict = Program{predictUsage, predict}

const predictUsage = `Usage: svm-predict [options] test_file model_file output_file
options:
-b 0|1       write probabilities, and predict the most probable class (default 0)
-q           print nothing
Kernwright's own:
--threads n  (default: every core)
`

// A predictor is one run of svm-predict.
type predictor struct {
	*console
	probability, threads int
	model                *model.Model
	score                score
}

func predict(ctx context.Context, c *console, args []string) error {
	p := &predictor{console: c}
	files, err := options{"-b": integer(&p.probability), "-q": toggle(&c.quiet), "--threads": threadCount(&p.threads)}.parse(args)
	if err != nil {
		return err
	}
	if len(files) < 3 {
		return usageError("")
	}
	input, err := os.Open(files[0])
	if err != nil {
		return cannot("open input file", files[0], err)
	}
	defer input.Close()
	if err := checkOutput(files[2], files[0], files[1]); err != nil {
		return cannot("open output file", files[2], err)
	}
	if err := checkWritable(files[2]); err != nil {
		return cannot("open output file", files[2], err)
	}
	return c.interruptibly(ctx, func(ctx context.Context) error { return p.predictFile(ctx, input, files) })
}

func (p *predictor) predictFile(ctx context.Context, input *os.File, files []string) error {
	c := p.console
	if err := p.load(files[1]); err != nil {
		return err
	}
	if err := c.write(ctx, files[2], func(w io.Writer) error { return p.run(ctx, w, input) }); err != nil {
		return err
	}
	if s := &p.score; p.model.Parts().Task == model.Regress {
		c.info("Mean squared error = %s (regression)\nSquared correlation coefficient = %s (regression)\n", s.meanSquaredError(), s.squaredCorrelation())
	} else {
		c.info("Accuracy = %s%% (%d/%d) (classification)\n", s.percent(), s.right, s.rows)
	}
	return nil
}

func (p *predictor) load(path string) (err error) {
	if p.model, err = model.LoadFile(path); err != nil {
		return cannot("open model file", path, err)
	}
	parts := p.model.Parts()
	for _, label := range parts.Labels {
		if _, err := parseNumber(label); err != nil {
			return failuref("%s: the label %v; use kernwright predict", path, err)
		}
	}
	switch {
	case p.probability == 0 && parts.Calibration != nil:
		p.info("Model supports probability estimates, but disabled in prediction.\n")
	case p.probability == 0:
	case parts.Calibration == nil:
		return errors.New("Model does not support probabiliy estimates\ntrain it with -b 1") //nolint:staticcheck,misspell // LIBSVM's line
	case parts.Task == model.Regress:
		p.info("%s%s\n", laplaceLines, short(parts.Calibration.Laplace*parts.Target.Spread))
	default:
		p.model, err = p.model.WithProbabilities()
	}
	return err
}

func (p *predictor) run(ctx context.Context, w io.Writer, input *os.File) error {
	text := p.header()
	return eachBatch(ctx, input, p.threads, func(d *data.Dataset, y []float64) error {
		predictions, _, err := p.model.Predict(ctx, d, model.PredictOptions{Threads: p.threads})
		if err != nil {
			return failure(err)
		}
		for i, prediction := range predictions {
			value := answer(prediction)
			p.score.add(value, y[i])
			text = appendExact(text, value)
			for _, probability := range prediction.Probabilities {
				text = appendShort(append(text, ' '), probability)
			}
			text = append(text, '\n')
		}
		_, err = w.Write(text)
		text = text[:0]
		return err
	})
}

func (p *predictor) header() []byte {
	switch parts := p.model.Parts(); {
	case p.probability == 0 || parts.Task == model.Regress:
		return nil
	case parts.Task == model.Novelty:
		return []byte("label normal outlier\n")
	default:
		text := []byte("labels")
		for _, label := range parts.Labels {
			text = appendExact(append(text, ' '), answer(model.Prediction{Label: label}))
		}
		return append(text, '\n')
	}
}

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/kernel"
	"github.com/kernwright/kernwright/model"
	"github.com/kernwright/kernwright/svm"
	"github.com/kernwright/kernwright/tune"
)

func (l lab) load(name string) (setup, error) {
	switch name {
	case "moons":
		return l.moons()
	case "fashion":
		return l.fashionMNIST()
	case "cifar10":
		return l.cifar10()
	case "bodyfat", "pyrim", "triazines":
		return l.regression(name, "l1")
	default:
		return l.regression(name, "gaussian")
	}
}

func (l lab) read(name string) (*data.Dataset, error) {
	if l.data == "" {
		return nil, fmt.Errorf("%w: name the data's folder with -data", fs.ErrNotExist)
	}
	path := filepath.Join(l.data, name+".csv")
	if _, err := os.Stat(path + ".gz"); err == nil {
		path += ".gz"
	}
	return data.ReadFile(path, data.ReadOptions{})
}

func (l lab) regression(name, base string) (e setup, err error) {
	e = setup{title: fmt.Sprintf("%s: RMSE over 5 folds, %s base", name, base), grid: name, comparable: true}
	if e.d, err = l.read(name); err != nil {
		return e, err
	}
	e.settings.SVM = svm.Settings{Task: model.Regress, Epsilon: new(0.001)}
	if e.settings.SVM.Kernel, err = kernel.Parse(base); err != nil {
		return e, err
	}
	text, err := os.ReadFile(filepath.Join(l.data, name+".folds"))
	for word := range strings.FieldsSeq(string(text)) {
		fold, err := strconv.Atoi(word)
		if err != nil {
			return e, fmt.Errorf("%s.folds: %w", name, err)
		}
		e.settings.FoldOf = append(e.settings.FoldOf, fold)
	}
	return e, err
}

func (l lab) fashionMNIST() (setup, error) {
	read := func(part string) (*data.Dataset, error) {
		path := filepath.Join(l.fashion, part)
		return data.ReadFile(path+"-images-idx3-ubyte.gz", data.ReadOptions{Labels: path + "-labels-idx1-ubyte.gz"})
	}
	train, err := read("train")
	test, errTest := read("t10k")
	if err = cmp.Or(err, errTest); err != nil {
		return setup{}, err
	}
	// With a quarter of CIFAR-10's pixels, squared distances are a quarter as large.
	return l.imageSetup(setup{title: "Fashion-MNIST, which is not in the paper, by its recipe for CIFAR-10", shift: 2}, train, test, 1)
}

func (l lab) cifar10() (setup, error) {
	if l.cifar == "" {
		return setup{}, fmt.Errorf("%w: name its folder with -cifar", fs.ErrNotExist)
	}
	var batches []byte
	for i := 1; i <= 5; i++ {
		batch, err := os.ReadFile(filepath.Join(l.cifar, fmt.Sprintf("data_batch_%d.bin", i)))
		if err != nil {
			return setup{}, err
		}
		batches = append(batches, batch...)
	}
	train, err := data.Read(bytes.NewReader(batches), filepath.Join(l.cifar, "data_batch_*.bin"), data.ReadOptions{})
	test, errTest := data.ReadFile(filepath.Join(l.cifar, "test_batch.bin"), data.ReadOptions{})
	if err = cmp.Or(err, errTest); err != nil {
		return setup{}, err
	}
	return l.imageSetup(setup{title: "CIFAR-10", comparable: l.images == 0}, train, test, 3)
}

// imageSetup gives each colour channel mean 0 and variance 1 on the training
// images, and scores on the test images, as the authors' scripts do.
func (l lab) imageSetup(e setup, train, test *data.Dataset, channels int) (setup, error) {
	var err error
	if l.images > 0 && l.images < train.Len() {
		rows := make([]int, l.images)
		for i := range rows {
			rows[i] = i
		}
		if train, err = train.Select(rows); err != nil {
			return e, err
		}
	}
	scalers := make([]data.Scaler, channels)
	if train, err = standardise(train, scalers, true); err != nil {
		return e, err
	}
	test, err = standardise(test, scalers, false)
	e.title += fmt.Sprintf(": test accuracy in %%, from %d training images", train.Len())
	e.d, e.grid, e.settings = train, "cifar10", tune.Settings{SVM: svm.Settings{Task: model.Classify}, Validation: test, Metric: tune.Accuracy}
	return e, err
}

// standardise applies a scaler to each plane of the images, which it first fits if asked to.
func standardise(d *data.Dataset, scalers []data.Scaler, fit bool) (*data.Dataset, error) {
	raw, _, err := data.FitEncoding(d, data.NoScale)
	if err != nil {
		return nil, err
	}
	x, _, err := raw.Apply(d)
	if err != nil {
		return nil, err
	}
	rows, columns := x.Dims()
	values, plane := make([]float64, rows*columns), columns/len(scalers)
	for c := 0; fit && c < len(scalers); c++ {
		pixels := values[:rows*plane]
		for at := range pixels {
			pixels[at] = x.At(at/plane, c*plane+at%plane)
		}
		if scalers[c], err = data.FitScaler(pixels, data.Standard); err != nil {
			return nil, err
		}
	}
	for at := range values {
		values[at] = scalers[at%columns/plane].Apply(x.At(at/columns, at%columns))
	}
	if x, err = data.NewDense(rows, columns, values); err != nil {
		return nil, err
	}
	target, err := d.Target()
	if err != nil {
		return nil, err
	}
	y, err := target.Numbers()
	if err != nil {
		return nil, err
	}
	return data.FromMatrix(x).WithTarget(y)
}

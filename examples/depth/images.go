package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kernwright/kernwright/data"
)

func (o options) fashionMNIST() (experiment, error) {
	const channels = 1
	read := func(part string) (*data.Dataset, error) {
		path := filepath.Join(o.fashion, part)
		return data.ReadFile(path+"-images-idx3-ubyte.gz", data.ReadOptions{Labels: path + "-labels-idx1-ubyte.gz"})
	}
	train, err := read("train")
	if err != nil {
		return experiment{}, err
	}
	test, err := read("t10k")
	if err != nil {
		return experiment{}, err
	}
	const name = "Fashion-MNIST, which is not in the paper, by its recipe for CIFAR-10"
	e, err := o.imageExperiment(name, train, test, channels)
	e.log2Shift = 2 // with a quarter of CIFAR-10's pixels, squared distances are a quarter as large
	return e, err
}

func (o options) cifar10() (experiment, error) {
	const channels, trainingBatches = 3, 5
	if o.cifar == "" {
		return experiment{}, fmt.Errorf("%w: name its folder with -cifar", fs.ErrNotExist)
	}
	var batches []byte
	for i := range trainingBatches {
		batch, err := os.ReadFile(filepath.Join(o.cifar, fmt.Sprintf("data_batch_%d.bin", i+1)))
		if err != nil {
			return experiment{}, err
		}
		batches = append(batches, batch...)
	}
	train, err := data.Read(bytes.NewReader(batches), filepath.Join(o.cifar, "data_batch_*.bin"), data.ReadOptions{})
	if err != nil {
		return experiment{}, err
	}
	test, err := data.ReadFile(filepath.Join(o.cifar, "test_batch.bin"), data.ReadOptions{})
	if err != nil {
		return experiment{}, err
	}
	e, err := o.imageExperiment("CIFAR-10", train, test, channels)
	e.comparable = o.images == 0
	return e, err
}

// imageExperiment gives each colour channel mean 0 and variance 1 on the training
// images, and scores on the test images, as the authors' scripts do.
func (o options) imageExperiment(name string, train, test *data.Dataset, channels int) (experiment, error) {
	train, err := firstRows(train, o.images)
	if err != nil {
		return experiment{}, err
	}
	scalers, err := fitChannels(train, channels)
	if err != nil {
		return experiment{}, err
	}
	train, err = scaleChannels(train, scalers)
	if err != nil {
		return experiment{}, err
	}
	test, err = scaleChannels(test, scalers)
	if err != nil {
		return experiment{}, err
	}
	return experiment{
		title:    fmt.Sprintf("%s: test accuracy in %%, from %d training images", name, train.Len()),
		train:    train,
		settings: accuracyOn(test),
		table:    "cifar10",
	}, nil
}

// firstRows returns at most n rows, or all of them if n is not positive.
func firstRows(d *data.Dataset, n int) (*data.Dataset, error) {
	if n <= 0 || n >= d.Len() {
		return d, nil
	}
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return d.Select(rows)
}

// fitChannels returns a scaler for each channel. An image holds its channels one after another.
func fitChannels(d *data.Dataset, channels int) ([]data.Scaler, error) {
	x, _, err := unscaled(d)
	if err != nil {
		return nil, err
	}
	images, columns := x.Dims()
	pixels := columns / channels
	values := make([]float64, images*pixels)
	scalers := make([]data.Scaler, channels)
	for channel := range scalers {
		for i := range images {
			for j := range pixels {
				values[i*pixels+j] = x.At(i, channel*pixels+j)
			}
		}
		scalers[channel], err = data.FitScaler(values, data.Standard)
		if err != nil {
			return nil, err
		}
	}
	return scalers, nil
}

func scaleChannels(d *data.Dataset, scalers []data.Scaler) (*data.Dataset, error) {
	x, y, err := unscaled(d)
	if err != nil {
		return nil, err
	}
	images, columns := x.Dims()
	pixels := columns / len(scalers)
	values := make([]float64, images*columns)
	for i := range images {
		for j := range columns {
			values[i*columns+j] = scalers[j/pixels].Apply(x.At(i, j))
		}
	}
	scaled, err := data.NewDense(images, columns, values)
	if err != nil {
		return nil, err
	}
	return data.FromMatrix(scaled).WithTarget(y)
}

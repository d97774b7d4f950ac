// Command depth repeats the experiments of Huang, Lu and Zhang, "Hierarchical
// Kernels in Deep Kernel Learning" (JMLR 24, 2023), and prints each table beside
// the published one.
//
//	go run ./examples/depth -data DIR                 every table whose data is there
//	go run ./examples/depth -data DIR servo pyrim     just those
//	go run ./examples/depth -cifar DIR cifar10
//
// docs/depth.md says which files it reads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/tune"
)

// A lab has the folders and limits of a run.
type lab struct {
	data, cifar, fashion string
	pictures, work       string
	images               int
	memory               int64
	out                  io.Writer
}

// A setup is an experiment, ready to run.
type setup struct {
	title    string
	d        *data.Dataset
	settings tune.Settings
	// grid names the published table whose rates it takes, multiplied by 2^shift.
	grid  string
	shift float64
	// comparable says that the data is the paper's.
	comparable bool
}

var experiments = []string{"moons", "servo", "bodyfat", "pyrim", "triazines", "elevators", "fashion", "cifar10", "kin40k"}

func main() {
	l := lab{out: os.Stdout}
	if root := os.Getenv("KERNWRIGHT_DATA"); root != "" {
		l.data = filepath.Join(root, "paper")
	}
	flag.StringVar(&l.data, "data", l.data, "the `folder` with the paper's tables and their folds")
	flag.StringVar(&l.cifar, "cifar", "", "the `folder` with CIFAR-10's binary batches")
	flag.StringVar(&l.fashion, "fashion", "/usr/share/datasets/fashion-mnist", "the `folder` with Fashion-MNIST")
	flag.IntVar(&l.images, "images", 0, "train on only the first so many images (default: all)")
	flag.StringVar(&l.pictures, "o", ".", "the `folder` for the picture of the moons")
	flag.StringVar(&l.work, "work", "", "a `folder` that keeps finished work, so that a run can resume")
	flag.Int64Var(&l.memory, "memory", 0, "a cap on memory beside the data, in `GB` (default: half of what there is)")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: depth [flags] ["+strings.Join(experiments, " ")+"]")
		flag.PrintDefaults()
	}
	flag.Parse()
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := l.runAll(ctx, flag.Args())
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// runAll runs the named experiments, or else all that have their data.
func (l lab) runAll(ctx context.Context, names []string) error {
	for _, name := range names {
		if !slices.Contains(experiments, name) {
			return fmt.Errorf("unknown experiment %q; put flags first, and choose from %s", name, strings.Join(experiments, ", "))
		}
	}
	chosen := len(names) > 0
	if !chosen {
		names = experiments
	}
	for _, name := range names {
		e, err := l.load(name)
		if !chosen && errors.Is(err, fs.ErrNotExist) {
			log.Printf("skipping %s: %v", name, err)
			continue
		}
		if err == nil {
			_, err = l.run(ctx, name, e)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (l lab) run(ctx context.Context, name string, e setup) (tune.Result, error) {
	s, paper := e.settings, published(e.grid)
	s.SVM.Cost, s.SVM.Scale, s.SVM.Memory, s.NoRefit = 1, data.NoScale, l.memory*1e9, true
	s.Log2Rate = &tune.Range{Low: paper[0].log2Rate + e.shift, High: paper[len(paper)-1].log2Rate + e.shift}
	if l.work != "" {
		s.Work = filepath.Join(l.work, name)
	}
	start, last := time.Now(), time.Now()
	s.SVM.Progress = func(done float64) {
		if time.Since(last) > time.Minute {
			last = time.Now()
			log.Printf("%s: %.0f%% done", name, 100*done)
		}
	}
	_, r, err := tune.Search(ctx, e.d, s)
	if err != nil {
		return r, err
	}
	if !e.comparable {
		paper = nil
	}
	if err = printTable(l.out, e.title, r, paper, time.Since(start)); err == nil && name == "moons" {
		err = l.drawMoons(ctx, e.d, r)
	}
	return r, err
}

// Package slurm runs the shards of a command as a Slurm job array, with a job that merges
// them. It needs no accounting: the queue says what is still to come, and a job that
// succeeds leaves a mark in a folder.
package slurm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrorPrefix starts the line on which a command gives its error, so that a status can quote it.
const ErrorPrefix = "kernwright: "

// A Batch is a command in shards. Its commands run in the current folder.
type Batch struct {
	// Folder, which every node must see, keeps the jobs' numbers, marks and logs.
	Folder string
	// Umask has the permissions that the folder does not get, as logs may quote the data.
	Umask  fs.FileMode
	Shards int
	// Shard is a command and its arguments, to which "--shard I/N" is added, with I from 1.
	Shard []string
	// Merge runs once every shard has succeeded.
	Merge []string
	// Options go to sbatch for every job. See [CheckOptions].
	Options []string
}

// Submit submits whatever is not done, queued or running: everything at first, and later
// the shards that failed, with a new merge job to wait for them. A merge whose command has
// changed, as to name other outputs, is submitted anew unless it is running.
func (b Batch) Submit(ctx context.Context) (Status, error) {
	options, err := parseOptions(b.Options)
	if err != nil {
		return Status{}, err
	}
	if b.Shards < 1 || len(b.Shard) == 0 || len(b.Merge) == 0 {
		return Status{}, errors.New("a batch needs one shard or more, and its commands")
	}
	workingFolder, err := os.Getwd()
	if err != nil {
		return Status{}, err
	}
	b.Folder, err = filepath.Abs(b.Folder)
	if err != nil {
		return Status{}, err
	}
	if err := os.MkdirAll(b.Folder, 0o777&^b.Umask); err != nil {
		return Status{}, err
	}
	unlock, err := lock(b.Folder)
	if err != nil {
		return Status{}, err
	}
	defer unlock()
	s := submission{batch: b, options: options, workingFolder: workingFolder}
	before, err := s.load(ctx)
	if err != nil {
		return Status{}, err
	}
	// Once sbatch has a job, its number must be kept, or the next call would double it.
	return s.submit(context.WithoutCancel(ctx), before)
}

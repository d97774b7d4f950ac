package slurm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

const recordName = "jobs.json"

// A record holds the number of the latest job of each shard and of the merge, or "" for none.
type record struct {
	folder string
	// Home is the cluster on which the jobs were submitted. Cluster is the one that has
	// them, if an option of sbatch chose it.
	Home    string   `json:"home,omitempty"`
	Cluster string   `json:"cluster,omitempty"`
	Shards  []string `json:"shards"`
	Merge   string   `json:"merge"`
	// MergeDigest identifies the merge job's command.
	MergeDigest string `json:"merge_digest"`
	// Names has the name of each job that the user named.
	Names map[string]string `json:"names,omitempty"`
}

// The names of the other jobs.
const (
	shardsName = "kernwright"
	mergeName  = "kernwright-merge"
)

func (r record) nameOf(job string) string {
	if job == r.Merge {
		return cmp.Or(r.Names[job], mergeName)
	}
	return cmp.Or(r.Names[job], shardsName)
}

func (r record) path() string { return filepath.Join(r.folder, recordName) }

func readRecord(folder string) (record, error) {
	path := filepath.Join(folder, recordName)
	text, err := os.ReadFile(path)
	if err != nil {
		return record{}, err
	}
	r := record{folder: folder, Names: map[string]string{}}
	if err := json.Unmarshal(text, &r); err != nil || !r.valid() {
		return record{}, fmt.Errorf(
			"%s: the record of the jobs is damaged; delete it once none of them is queued or running", path)
	}
	return r, nil
}

func (r record) valid() bool {
	isNoJob := func(job string) bool { return !isJob(job) }
	return len(r.Shards) > 0 && r.Names != nil && !slices.ContainsFunc(r.jobs(), isNoJob)
}

func (r record) write(ctx context.Context) error {
	encode := func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }
	return atomicfile.Write(ctx, r.path(), encode)
}

// jobs lists the numbers, once each.
func (r record) jobs() []string {
	jobs := slices.Sorted(slices.Values(append([]string{r.Merge}, r.Shards...)))
	return slices.DeleteFunc(slices.Compact(jobs), func(job string) bool { return job == "" })
}

func isJob(text string) bool {
	_, err := strconv.ParseUint(text, 10, 64)
	return err == nil
}

// lock keeps two submissions from both finding the same shards due. It is a file, since
// many shared file systems have no flock.
func lock(folder string) (unlock func(), err error) {
	path := filepath.Join(folder, "submitting.lock")
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) {
		return nil, fmt.Errorf("%s: another submission is under way; if there is none, delete this file", path)
	}
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = os.Remove(path) } // a lock that stays explains itself
	return unlock, f.Close()
}

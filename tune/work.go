package tune

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

// workFormat is the version of a work folder. It must rise with any change to
// the files, or to how rows are split into folds or points into chains.
// A folder keeps its format, and a search that resumes it follows that format's rules.
const workFormat = 2

const manifestName = "search.json"

// A manifest says which search a work folder belongs to.
type manifest struct {
	Format int `json:"format"`
	// Wide is set if axes without a range have the fixed grid of shards.
	Wide bool `json:"wide"`
	// Search has everything that a score depends on.
	Search map[string]string `json:"search"`
}

// A workFolder keeps each finished chain in a file of its own, so that any number
// of processes can add to it without locks. A nil workFolder keeps nothing.
type workFolder struct {
	path     string
	manifest manifest
	umask    fs.FileMode // of the data's file, as the folder has its labels and predictions
}

// openWorkFolder returns the folder of the given search, which it creates if need be.
// A folder that shards have begun stays wide.
func openWorkFolder(ctx context.Context, path string, umask fs.FileMode, want manifest) (*workFolder, error) {
	name := filepath.Join(path, manifestName)
	place := diag.Place{File: path}
	if err := os.MkdirAll(path, 0o777&^umask); err != nil {
		return nil, diag.Errorf("cannot make the work folder: %w", errors.Unwrap(err)).At(place)
	}
	if err := createManifest(ctx, name, umask, want); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return nil, diag.Errorf("cannot use it as a work folder: %w", errors.Unwrap(err)).At(place)
	}

	var had manifest
	err = json.Unmarshal(text, &had) // a later format may have other types
	changes := differences(had.Search, want.Search)
	var refusal *diag.Error
	switch {
	case had.Format > workFormat:
		refusal = diag.Errorf("the folder has format %d, and this version of Kernwright reads format %d",
			had.Format, workFormat).At(place).Advise("upgrade")
	case err != nil || had.Format < 1:
		refusal = diag.Errorf("this is damaged, or does not describe a search").At(diag.Place{File: name})
	case changes != nil:
		refusal = diag.Errorf("the folder holds a search with other data or settings: %s",
			strings.Join(changes, ", ")).At(place)
	case want.Wide && !had.Wide:
		refusal = diag.Errorf("the folder holds a search that adapts its grid, which shards cannot").
			At(place).
			Advise("finish it without them")
	default:
		return &workFolder{path: path, manifest: had, umask: umask}, nil
	}
	return nil, adviseAnotherFolder(refusal)
}

func adviseAnotherFolder(refusal *diag.Error) error {
	return refusal.Advise("name another %v folder", diag.Work).Advise("delete this one to start again")
}

// createManifest writes a manifest, unless there is one. Of searches that start at
// once, only one succeeds: unlike a rename, a link never replaces a file.
func createManifest(ctx context.Context, name string, umask fs.FileMode, m manifest) error {
	if _, err := os.Stat(name); !errors.Is(err, fs.ErrNotExist) {
		return nil // reading it reports any other error
	}
	draft := name + "." + rand.Text() + ".tmp"
	if err := writeJSON(ctx, draft, umask, m, "  "); err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }() // after a rename, there is nothing to remove
	err := os.Link(draft, name)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// The file system has no links. Whoever creates the file fills it.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Rename(draft, name))
}

// differences says how two descriptions of a search differ. A missing entry counts as empty.
func differences(had, want map[string]string) []string {
	both := maps.Clone(want)
	maps.Copy(both, had)
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(both)) {
		switch {
		case had[key] == want[key]:
		case strings.HasPrefix(want[key], digestPrefix) || strings.HasPrefix(had[key], digestPrefix):
			changes = append(changes, "the "+key+" differ")
		default:
			changes = append(changes, fmt.Sprintf("%s was %q and is now %q", key, had[key], want[key]))
		}
	}
	return changes
}

// A chainFile is what a folder holds of a chain.
type chainFile struct {
	chain                // its keys lie beside the others
	Outcomes [][]outcome `json:"outcomes"` // for each point, for each fold
	Checksum string      `json:"checksum"` // of the chain, the outcomes and the search
}

// checksum identifies some values, by their JSON, within the folder's search.
func (w *workFolder) checksum(values ...any) string {
	const checksumBytes = 10
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(append(values, w.manifest.Search)) // they are all finite, and a hash takes any bytes
	return hex.EncodeToString(h.Sum(nil)[:checksumBytes])
}

func (w *workFolder) fileOf(c chain) string {
	return filepath.Join(w.path, "chain-"+w.checksum(c)+".json")
}

// load returns a chain's outcomes, or nil if it has no file or that is of no use.
func (w *workFolder) load(c chain) ([][]outcome, error) {
	if w == nil {
		return nil, nil
	}
	text, err := os.ReadFile(w.fileOf(c))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var file chainFile
	err = json.Unmarshal(text, &file)
	if err != nil || file.Checksum != w.checksum(c, file.Outcomes) || !file.covers(c) {
		return nil, diag.Errorf("%s is damaged", w.fileOf(c))
	}
	return file.Outcomes, nil
}

// covers reports whether the file has an outcome for each of c's fits.
func (file chainFile) covers(c chain) bool {
	wrongFolds := func(outcomes []outcome) bool { return len(outcomes) != len(c.Folds) }
	return len(file.Outcomes) == len(c.Points) && !slices.ContainsFunc(file.Outcomes, wrongFolds)
}

func (w *workFolder) save(ctx context.Context, c chain, outcomes [][]outcome) error {
	if w == nil {
		return nil
	}
	file := chainFile{chain: c, Outcomes: outcomes, Checksum: w.checksum(c, outcomes)}
	return writeJSON(ctx, w.fileOf(c), w.umask, file, "")
}

func writeJSON(ctx context.Context, path string, umask fs.FileMode, value any, indent string) error {
	write := func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", indent)
		return encoder.Encode(value)
	}
	return atomicfile.Options{Umask: umask}.Write(ctx, atomicfile.File{Path: path, Write: write})
}

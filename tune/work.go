package tune

import (
	"context"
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

	"github.com/kernwright/kernwright/internal/format/atomicfile"
)

// workFormat is the version of a work folder. It must rise with any change to
// the files, or to how folds are dealt or chains are cut.
const workFormat = 1

const manifestName = "search.json"

// A manifest says which search a work folder belongs to.
type manifest struct {
	Format int `json:"format"`
	// Wide is set if axes without a range have the fixed grid of shards.
	Wide bool `json:"wide"`
	// Search has everything that a score depends on.
	Search map[string]string `json:"search"`
}

// A folder keeps each finished chain in a file of its own, so that any number of
// processes can add to it without locks. A nil folder keeps nothing.
type folder struct {
	path string
	manifest
}

// openFolder returns the folder of the given search, which it creates if need be.
// A folder that shards have begun stays wide.
func openFolder(ctx context.Context, path string, want manifest) (*folder, error) {
	f, name := &folder{path: path}, filepath.Join(path, manifestName)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return nil, fmt.Errorf("%s: cannot make the work folder: %w", path, errors.Unwrap(err))
		}
		f.manifest = want
		return f, writeJSON(ctx, name, want, "  ")
	}
	const advice = "name another --work folder, or delete this one to start again"
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: cannot use it as a work folder: %w", path, errors.Unwrap(err))
	case json.Unmarshal(text, &f.manifest) != nil && f.Format <= workFormat, f.Format < 1:
		return nil, fmt.Errorf("%s: this is damaged, or does not describe a search; %s", name, advice)
	case f.Format != workFormat:
		return nil, fmt.Errorf("%s: the folder has format %d, and this version of Kernwright reads format %d; upgrade, or %s", path, f.Format, workFormat, advice)
	}
	if changes := differences(f.Search, want.Search); changes != nil {
		return nil, fmt.Errorf("%s: the folder holds a search with other data or settings: %s; %s", path, strings.Join(changes, ", "), advice)
	}
	if want.Wide && !f.Wide {
		return nil, fmt.Errorf("%s: the folder holds a search that adapts its grid, which shards cannot; finish it without them, or %s", path, advice)
	}
	return f, nil
}

func differences(had, want map[string]string) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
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
	chain
	Outcomes [][]outcome `json:"outcomes"` // for each point, for each fold
	Checksum string      `json:"checksum"` // of the search, the chain and the outcomes
}

// sum identifies some values within the folder's search.
func (f *folder) sum(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(append(values, f.Search)) // they are all finite, and a hash takes any bytes
	return hex.EncodeToString(h.Sum(nil)[:10])
}

func (f *folder) name(c chain) string { return filepath.Join(f.path, "chain-"+f.sum(c)+".json") }

// load returns a chain's outcomes, or nil and what is wrong with its file if it has one.
func (f *folder) load(c chain) (outcomes [][]outcome, damage error) {
	if f == nil {
		return nil, nil
	}
	text, err := os.ReadFile(f.name(c))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var file chainFile
	if err == nil && (json.Unmarshal(text, &file) != nil || file.Checksum != f.sum(c, file.Outcomes) || !file.covers(c)) {
		err = fmt.Errorf("%s is damaged", f.name(c))
	}
	if err != nil {
		return nil, err
	}
	return file.Outcomes, nil
}

func (file chainFile) covers(c chain) bool {
	return len(file.Outcomes) == len(c.Points) && !slices.ContainsFunc(file.Outcomes, func(o []outcome) bool { return len(o) != len(c.Folds) })
}

func (f *folder) save(ctx context.Context, c chain, outcomes [][]outcome) error {
	if f == nil {
		return nil
	}
	return writeJSON(ctx, f.name(c), chainFile{c, outcomes, f.sum(c, outcomes)}, "")
}

func writeJSON(ctx context.Context, path string, value any, indent string) error {
	return atomicfile.Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", indent)
		return encoder.Encode(value)
	})
}

package kernwright

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the top down. Each imports only lower layers.
var layers = [][]string{
	{".", "bench/read", "cmd/kernwright", "cmd/svm-predict", "cmd/svm-scale", "cmd/svm-train", "examples/depth", "examples/service", "examples/sine", "internal/testkit"},
	{"internal/cli", "internal/libsvmcli"},
	{"onnx", "internal/report", "internal/slurm"},
	{"tune"},
	{"svm", "quadrature"},
	{"internal/distil", "rkhs"},
	{"internal/fit"},
	{"model", "internal/gramrows"},
	{"internal/gram", "internal/pairs", "internal/smo", "internal/split"},
	{"data", "data/parquet", "data/xlsx", "kernel", "metric"},
	{"internal/atomicfile", "internal/enum", "internal/machine", "internal/npy", "internal/par", "internal/seq", "internal/simd", "internal/svmscale", "internal/tabular"},
}

func TestImportsGoOneWay(t *testing.T) {
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, path) })
	}
	modules := []string{"internal/simd/gen"}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if path = filepath.ToSlash(path); err != nil || !entry.IsDir() {
			return err
		}
		if path != "." && strings.HasPrefix(entry.Name(), ".") || slices.Contains(modules, path) {
			return filepath.SkipDir
		}
		p, _ := build.ImportDir(path, 0) // a folder without Go files has no imports
		if len(p.GoFiles) > 0 && layerOf(path) < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, imported := range p.Imports {
			if own, ok := strings.CutPrefix(imported, "github.com/kernwright/kernwright/"); ok && layerOf(own) <= layerOf(path) || imported == "C" {
				t.Errorf("%s imports %s, which is not below it", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

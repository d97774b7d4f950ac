package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kernwright/kernwright/cmd/internal/report"
	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/svmscale"
	"github.com/kernwright/kernwright/model"
)

// A companion is a file beside a LIBSVM model. The user did not name it, so a file
// that has its name already may be the user's own.
type companion struct {
	outputFile
	needed bool
	// exported says that an earlier export wrote the file that has this name.
	exported bool
}

func rangeCompanion(modelPath string, libsvm *model.LIBSVMExport) companion {
	file := outputFile{Path: modelPath + ".range", Write: libsvm.WriteRange}
	return companion{outputFile: file, needed: libsvm.NeedsRange(), exported: isExportedRange(file.Path)}
}

func labelsCompanion(modelPath string, labels []string) companion {
	write := func(w io.Writer) error { return report.WriteLabelMap(w, labels) }
	file := outputFile{Path: modelPath + ".labels", Write: write}
	return companion{outputFile: file, needed: labels != nil, exported: isLabelMapOf(modelPath, file.Path)}
}

// addCompanion adds a file that the model needs, and returns its path. An earlier export's
// file is replaced or removed, and any other is left alone.
func (e *exported) addCompanion(c companion) (string, error) {
	isUsers := exists(c.Path) && !c.exported
	switch {
	case c.needed && isUsers && !isUpToDate(c.outputFile):
		return "", fmt.Errorf("the export would replace %s, which it did not write; "+
			"move that file, or choose another -o", c.Path)
	case c.needed:
		e.files = append(e.files, c.outputFile)
		return c.Path, nil
	case isUsers:
		e.notes.Add(diag.Warnf("%s does not belong to this model, which needs no such file", c.Path))
	case c.exported:
		e.stale = append(e.stale, c.Path)
		e.notes.Add(diag.Notef("removed %s, which an earlier export wrote and this model does not need", c.Path))
	}
	return "", nil
}

// isUpToDate reports whether a file already holds just what would be written to it.
func isUpToDate(file outputFile) bool {
	old, err := os.ReadFile(file.Path)
	var content strings.Builder
	return err == nil && file.Write(&content) == nil && content.String() == string(old)
}

func isExportedRange(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	ranges, err := svmscale.Read(file)
	return err == nil && ranges.Exported
}

// isLabelMapOf reports whether a file is what export writes beside the model at modelPath:
// a line for each of its classes, which are numbered from 1.
func isLabelMapOf(modelPath, path string) bool {
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	var numbers, labels []string
	for line := range strings.Lines(string(text)) {
		number, label, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		numbers = append(numbers, number)
		labels = append(labels, label)
	}
	write := func(w io.Writer) error { return report.WriteLabelMap(w, labels) }
	if labels == nil || !isUpToDate(outputFile{Path: path, Write: write}) {
		return false
	}
	m, err := model.LoadFile(modelPath)
	return err == nil && slices.Equal(m.Parts().Labels, numbers)
}

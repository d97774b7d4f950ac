package model_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
	"github.com/kernwright/kernwright/model"
)

// onTrainingRows returns a model file whose certificate says that it is from the training rows.
func onTrainingRows(path string) []byte {
	archive := testkit.Must(zip.OpenReader(path))
	defer func() { testkit.Must(0, archive.Close()) }()
	var changed bytes.Buffer
	w := zip.NewWriter(&changed)
	for _, entry := range archive.File {
		content := string(testkit.Must(fs.ReadFile(archive, entry.Name)))
		content = strings.Replace(content, `"training_rows": false`, `"training_rows": true`, 1)
		testkit.Must(io.WriteString(testkit.Must(w.Create(entry.Name)), content))
	}
	testkit.Must(0, w.Close())
	return changed.Bytes()
}

func TestAStoredCertificateOfTrainingRowsIsAnEstimate(t *testing.T) {
	for path, want := range map[string]string{
		"testdata/v1/certified.kw":         "disagreed on 6 of 200 held-out rows, or 3%. This is an estimate",
		"testdata/v1/certified-numbers.kw": "by 0.0217 in root mean square. This is an estimate",
	} {
		parts := reloaded(testkit.Must(model.Load(onTrainingRows(path)))).Parts()
		if parts.Certificate != nil || !strings.Contains(parts.Estimate.String(), want) {
			t.Errorf("%s: the certificate is %v, and the estimate %v", path, parts.Certificate, parts.Estimate)
		}
		if keys := string(testkit.Must(json.Marshal(parts.Estimate))); strings.Contains(keys, "bound") {
			t.Errorf("%s: the estimate has bounds: %s", path, keys)
		}
	}
}

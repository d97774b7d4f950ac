package report

import (
	"bytes"
	"math"
	"strings"
	"testing"
)

func TestLogChartDrawsBeyondFloat64(t *testing.T) {
	c := LogChart{Decades: 4, Curves: []Curve{{"steep", []float64{-1, 0, 1, 2}, []float64{-1000, -1001, -1e9, math.Inf(-1)}}}}
	starts := map[string]string{"svg": "<?xml", "png": "\x89PNG", "pdf": "%PDF"}
	for _, format := range Formats {
		var picture bytes.Buffer
		if err := c.Write(&picture, format); err != nil || !strings.HasPrefix(picture.String(), starts[format]) {
			t.Fatalf("%s starts with %.8q: %v", format, picture.String(), err)
		}
		for label, want := range map[string]bool{"steep": true, "0.1": true, "1e-1000": true, "1e-1004": true, "1e-1005": false} {
			if format == "svg" && strings.Contains(picture.String(), ">"+label+"<") != want {
				t.Errorf("the label %s is there: want %v", label, want)
			}
		}
	}
}

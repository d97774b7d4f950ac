package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/model"
)

func TestPredict(t *testing.T) {
	m, err := model.Load(modelFile)
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]string{
		`{"celsius": 78, "vibration": 5.9, "pump": "gear"}`:    `200 {"label":"worn"`,
		`{"celsius": null, "vibration": "1.5", "pump": "new"}`: `200 {"label":"fine"`,
		`{"celsius": 78, "pump": "gear"}`:                      `400 the row has no column "vibration"`,
		`{"celsius": "hot", "vibration": 1, "pump": "gear"}`:   `400 column "celsius": cannot read "hot"`,
		`{"celsius": [78]}`:                                    `400 a cell is a number`,
	} {
		w := httptest.NewRecorder()
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/predict", strings.NewReader(body))
		handler(m).ServeHTTP(w, request)
		if got := fmt.Sprint(w.Code, " ", w.Body); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}

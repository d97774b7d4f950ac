package svmscale_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/format/svmscale"
	"github.com/kernwright/kernwright/internal/testkit"
)

// saved is what svm-scale 3.37 wrote for -y 0 1 -l 0.
const saved = "y\n0 1\n-2.25 3\nx\n0 1\n1 -0.69999999999999996 0.29999999999999999\n4 0 10000000000\n6 -3 0\n"

func written(t *testing.T, r *svmscale.Range) string {
	t.Helper()
	var text strings.Builder
	if err := r.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestRoundTrip(t *testing.T) {
	for _, text := range []string{saved, "\ufeff" + strings.ReplaceAll(saved, "\n", " \r\n\n"), saved + "2 5 5\n"} {
		r := testkit.Must(svmscale.Read(strings.NewReader(text)))
		if got := written(t, r); got != saved {
			t.Errorf("%q is written as %q", text, got)
		}
		if got := r.Target.From.Map(7, r.Target.To); got != 1.7619047619047619 {
			t.Errorf("the label 7 maps to %v", got)
		}
	}
}

func TestDamage(t *testing.T) {
	for text, want := range map[string]string{
		"":                         `line 1: want the line "x"`,
		"1 1:0.5\n":                `line 1: want the line "x", not "1 1:0.5"`,
		"y\n0 1\nx\n":              "line 3: want two finite numbers",
		"x\n1 1\n":                 "line 2: the lower and upper limits are the same",
		"x\n0 1\n1 0 1\n1 0 2\n":   `line 4: "1" is not a new index`,
		"x\n0 1\n4294967297 0 1\n": "not a new index",
		"x\n0 1\n1 0 nan\n":        "line 3: want two finite numbers",
		"x\n0 1\n1 2 1\n":          "the lower first",
		"x\n0 1\n1 0":              "line 3: want two finite numbers",
		strings.Repeat("x", 5000):  "too long",
	} {
		_, err := svmscale.Read(strings.NewReader(text))
		testkit.WantError(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(saved)
	f.Add("x\n-1 1\n9 0 1\n0 -1e300 1e300\n")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := svmscale.Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if again, err := svmscale.Read(strings.NewReader(written(t, r))); err != nil || !reflect.DeepEqual(r, again) {
			t.Fatalf("%+v comes back as %+v, %v", r, again, err)
		}
	})
}

package decimal_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/format/decimal"
	"github.com/kernwright/kernwright/internal/testkit"
)

// wantAsStrconv checks that a text is a number exactly if strconv takes it for a
// finite decimal one, and then that the bits agree, with either decimal mark.
func wantAsStrconv(t *testing.T, text string) {
	want, err := strconv.ParseFloat(text, 64)
	wantOK := err == nil && strings.Trim(text, "+-.0123456789eE") == ""
	check := func(got float64, ok bool) {
		if ok != wantOK || ok && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%q was read as %v, %v; want %v, %v", text, got, ok, want, wantOK)
		}
	}
	check(decimal.Parse(text, '.'))
	check(decimal.Parse([]byte(strings.NewReplacer(".", ",", ",", ".").Replace(text)), ','))
}

func TestRandomNumbers(t *testing.T) {
	rng := testkit.Rand(1)
	for range 100000 {
		x := rng.NormFloat64() * math.Pow10(rng.IntN(24)-12)
		wantAsStrconv(t, strconv.FormatFloat(x, "fe"[rng.IntN(2)], rng.IntN(21)-1, 64))
	}
}

func FuzzNumber(f *testing.F) {
	for _, seeds := range [][]string{
		{"-0.12345678901234567e-3", "-0", "+.5", "5.", "1e-999"},
		// These are at or near a tie between two floats.
		{"9007199254740993", "9007199254740995.0", "4503599627370496.5", "4503599627370497.501"},
		{"1.0000000000000001110"},
		// strconv refuses these.
		{"", "-", ".", "1e", "1e+", "e5", "1.2.3", "--1", "1.2345678:", "1,5", "1_000", "0x10", "1e999", " 1"},
		// It takes these, but they are not finite and decimal.
		{"Inf", "NaN", "0x1p4"},
	} {
		for _, seed := range seeds {
			f.Add(seed)
		}
	}
	f.Fuzz(wantAsStrconv)
}

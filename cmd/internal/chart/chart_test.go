package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernwright/kernwright/internal/testkit"
)

// markup is text that a column or a class might be called.
const markup = `</text></svg><script>x="&"</script>`

// hostile has the text wherever text goes.
func hostile(text string) Page {
	f := field(40, slices.Repeat([]string{text}, 30), func(x, _ float64) float64 { return math.Floor(14 + 14*x) })
	f.Title, f.XLabel, f.YLabel = text, text, text
	return Page{text, text, []string{text}, text, []Fact{{text, text, text}}, []Section{{
		Heading: text, Sentences: []string{text}, Tables: []Table{{text, []string{text}, [][]string{{text}, {}, {"1", text}}, nil}},
		Figures: []Figure{
			Chart{Title: text, X: Axis{Label: text}, Y: Axis{Label: text}, Series: []Series{{Name: text}}, Mark: &Mark{Name: text}},
			HeatMaps{text, text, text, false, []HeatMap{{text, []Cell{{}}}, {text, nil}}}, f,
		},
	}}}
}

// texts parses figures drawn as SVG, and returns what they say.
func texts(t *testing.T, figures ...Figure) (all []string) {
	t.Helper()
	var picture bytes.Buffer
	testkit.Must(0, WritePicture(&picture, "svg", figures...))
	for decoder := xml.NewDecoder(&picture); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				all = append(all, text)
			}
		case xml.StartElement:
			for _, a := range token.Attr {
				if a.Name.Local != "href" && (strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf")) {
					t.Errorf("a %s has %s=%q", token.Name.Local, a.Name.Local, a.Value)
				}
			}
		}
	}
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !slices.Contains(got, text) {
			t.Errorf("%q is not among %q", text, got)
		}
	}
}

func TestInChromium(t *testing.T) {
	testkit.Chromium(t)
	var paths []string
	for _, page := range []Page{gallery(), hostile(markup), hostile(strings.Repeat("W面", 300)), {Title: "Awkward", Sections: []Section{{Figures: awkwardCharts()}}}} {
		var text bytes.Buffer
		testkit.Must(0, page.Write(&text))
		paths = append(paths, filepath.Join(t.ArtifactDir(), fmt.Sprint(len(paths), ".html")))
		testkit.Must(0, os.WriteFile(paths[len(paths)-1], text.Bytes(), 0o600))
	}
	seen := testkit.Browse(t, paths...)
	if got := seen[0]; len(got.Figures) != 8 || got.Images != 2 || !strings.Contains(got.Text, "64\t0.9%\tchosen") {
		t.Errorf("the gallery shows %d figures, %d images and %q", len(got.Figures), got.Images, got.Text)
	}
	if got := seen[1]; len(got.Figures) != 4 || !strings.HasPrefix(got.Text, markup) || !strings.HasPrefix(got.Figures[3], markup) {
		t.Errorf("markup became %q and %q", got.Text, got.Figures)
	}
}

func TestTextStaysText(t *testing.T) {
	var page strings.Builder
	testkit.Must(0, hostile(markup).Write(&page))
	if text := page.String(); strings.Contains(text, "<script") || strings.Count(text, "</svg>") != 4 {
		t.Errorf("markup got into the page:\n%s", text)
	}
	wantTexts(t, texts(t, hostile(markup).Sections[0].Figures...), markup)
	wantTexts(t, texts(t, hostile("a\x00\nb\xff\uffff").Sections[0].Figures...), "a b\ufffd")
}

func TestNotesBecomeSentences(t *testing.T) {
	for note, want := range map[string]string{"": "", "warning: no fit": "Warning: no fit.", "a.csv has 3 rows": "a.csv has 3 rows.", "--cost wins": "--cost wins.", "It is.": "It is."} {
		if got := sentence(note); got != want {
			t.Errorf("%q became %q, want %q", note, got, want)
		}
	}
}

func TestEveryFormat(t *testing.T) {
	figures := []Figure{errorChart(), field(40, nil, ripple), Chart{Title: "é面\x00"}}
	starts := map[string]string{"svg": "<?xml", "png": "\x89PNG", "pdf": "%PDF"}
	for _, format := range Formats {
		var picture bytes.Buffer
		if err := WritePicture(&picture, format, figures...); err != nil || !strings.HasPrefix(picture.String(), starts[format]) {
			t.Errorf("%s starts with %.8q: %v", format, picture.String(), err)
		}
	}
	testkit.WantError(t, WritePicture(io.Discard, "gif", figures[0]), "gif", "svg, png, pdf")
	testkit.WantError(t, WritePicture(io.Discard, "svg"), "nothing to draw")
	testkit.WantError(t, WritePicture(io.Discard, "svg", Chart{Series: []Series{{Name: "s", X: []float64{1}}}}), `"s"`, "length")
	testkit.WantError(t, Page{Sections: []Section{{Figures: []Figure{Field{X: []float64{0, 1}, Y: []float64{0, 1}}}}}}.Write(io.Discard), "0 values for a grid of 2 by 2")
}

// Each label, read as a number, must lie where its tick does.
func TestTicksSayWhereTheyAre(t *testing.T) {
	rng := testkit.Rand(3)
	for range 5000 {
		lo := math.Pow(10, 12*rng.NormFloat64())
		values, scale := []float64{lo, lo * (1 + math.Pow(10, 24*rng.Float64()-12)), 0, -lo}[:1+rng.IntN(4)], Scale(rng.IntN(2))
		r := newRuler(scale, values)
		for _, v := range values {
			if share := r.share(v); !(0 < share && share < 1) {
				t.Fatalf("%v on scale %d: %v is at %v", values, scale, v, share)
			}
		}
		ticks := r.ticks()
		if len(ticks) < 2 {
			t.Fatalf("%v on scale %d has the ticks %v", values, scale, ticks)
		}
		for _, tick := range ticks {
			testkit.Near(t, fmt.Sprint(values, scale, tick), r.share(testkit.Must(strconv.ParseFloat(tick.label, 64))), tick.at, 0.01)
		}
	}
}

func TestAwkwardRanges(t *testing.T) {
	wantTexts(t, texts(t, awkwardCharts()...), "0.042120", "1e-300")
	wantTexts(t, texts(t, errorChart()), "0", "0.01", "100", "chosen")
}

func TestChartDrawsBeyondFloat64(t *testing.T) {
	steep := Series{Name: "steep", X: []float64{-1, 0, 1, 2}, Y: []float64{-1000, -1001, -1e9, math.Inf(-1)}}
	got := texts(t, Chart{X: Axis{Scale: Exponent}, Y: Axis{Scale: Exponent}, Series: []Series{steep}, Decades: 4})
	if wantTexts(t, got, "steep", "0.1", "1e-1000", "1e-1004"); slices.Contains(got, "1e-1005") {
		t.Errorf("the chart reaches too low: %q", got)
	}
}

func TestFieldPaintsClassesWhereTheyAre(t *testing.T) {
	decide := func(x, y float64) float64 { return y - x*x*x - 0.3 }
	class := func(x, y float64) float64 { return math.Ceil(decide(x, y) / 100) }
	byIndex, byValue := field(0, []string{"a", "b"}, class), field(0, []string{"a", "b"}, decide)
	byValue.Decision = true
	for _, f := range []Field{byIndex, byValue} {
		picture, edge := f.picture(f.classShading()), f.X[len(f.X)-1]
		for row := 0; row < fieldHeight; row += 7 {
			for column := 0; column < fieldWidth; column += 7 {
				x, y := edge*(2*float64(column)/fieldWidth-1), edge*(1-2*float64(row)/fieldHeight)
				if want := mix(palette[int(class(x, y))], paper, 0.8); math.Abs(decide(x, y)) > 0.06 && picture.At(column, row) != want {
					t.Fatalf("%v, %v has the colour %v, want %v", x, y, picture.At(column, row), want)
				}
			}
		}
	}
}

func TestFieldCountsAtomsOutOfView(t *testing.T) {
	f := field(0, nil, ripple)
	f.Atoms = []Point{{}, {X: 5}, {Y: math.NaN()}}
	wantTexts(t, texts(t, f), "1 of 3 atoms")
}

func TestSizeIsBounded(t *testing.T) {
	rng := testkit.Rand(4)
	for _, f := range []Figure{sineChart(50_000), field(50_000, nil, func(_, _ float64) float64 { return rng.Float64() })} {
		var picture bytes.Buffer
		if err := WritePicture(&picture, "svg", f); err != nil || picture.Len() > 600_000 {
			t.Errorf("a %T takes %d bytes: %v", f, picture.Len(), err)
		}
	}
}

func TestThinningKeepsEveryClass(t *testing.T) {
	alternating := slices.Repeat([]int{0, 1, 2, 3}, 1000)
	var counts [4]float64
	for _, class := range thin(alternating, 1000) {
		counts[class]++
	}
	for _, count := range counts {
		testkit.Near(t, "rows of a class", count, 250, 5)
	}
}

func TestHeatMapsShareTheirScale(t *testing.T) {
	for _, lower := range []bool{false, true} {
		h := HeatMaps{LowerIsBetter: lower, Maps: []HeatMap{
			{Cells: []Cell{{Value: 0.5}, {X: 1, Value: 0.9, Failed: true}, {X: 1, Value: 0.7}, {Y: 1, Value: math.NaN()}}},
			{Cells: []Cell{{Value: 0.6}, {Value: 0.8, Best: !lower}, {Value: 0.2, Best: lower}}},
		}}
		best, other := "0.800", "0.200"
		if lower {
			best, other = other, best
		}
		got := texts(t, h)
		if wantTexts(t, got, "best", "failed", "not tried", "0.500", "0.700"); slices.Contains(got, "0.900") || slices.Contains(got, other) {
			t.Errorf("a failed or a hidden cell shows: %q", got)
		}
		for _, p := range testkit.Must(h.panels()) {
			if top := p.bar.ticks[len(p.bar.ticks)-1]; top != (tick{1, best}) {
				t.Errorf("the scale ends in %v, want %s", top, best)
			}
		}

		// The second map is one cell, which has the darkest colour.
		var png bytes.Buffer
		testkit.Must(0, WritePicture(&png, "png", h))
		picture, _, err := image.Decode(&png)
		size := testkit.Must(picture, err).Bounds().Max
		if got := picture.At(size.X*3/4, size.Y/3); fmt.Sprint(got.RGBA()) != fmt.Sprint(bandColour(bands-1).RGBA()) {
			t.Errorf("the best cell is %v", got)
		}
	}
	wantTexts(t, texts(t, HeatMaps{Maps: []HeatMap{{Cells: []Cell{{Failed: true}}}}}), "failed")
}

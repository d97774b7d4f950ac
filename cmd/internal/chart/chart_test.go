package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html/template"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/kernwright/kernwright/internal/testkit"
)

// markup is text that a column or a class might be called.
const markup = `</text></svg><script>x="&"</script>`

var testPage = template.Must(template.New("").Parse(`<!DOCTYPE html>
<meta charset="utf-8"><title>Figures</title><style>svg { width: 100%; max-width: 30rem; height: auto }</style>
<h1>Figures</h1>{{range .}}<span title="{{.Label}}">{{.SVG}}</span>{{end}}`))

func pageOf(figures []Figure) string {
	var page strings.Builder
	testkit.Must(0, testPage.Execute(&page, testkit.Must(Inlines(figures))))
	return page.String()
}

func picture(format string, figures ...Figure) *bytes.Buffer {
	var file bytes.Buffer
	testkit.Must(0, WritePicture(&file, format, figures...))
	return &file
}

// texts parses figures drawn as SVG, and returns what they say.
func texts(t *testing.T, figures ...Figure) []string {
	t.Helper()
	var all []string
	decoder := xml.NewDecoder(picture("svg", figures...))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return all
		}
		switch token := testkit.Must(token, err).(type) {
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

// Browse fails the test if any text is tiny, cut off or over another.
func TestInChromium(t *testing.T) {
	testkit.Chromium(t)
	folder := t.ArtifactDir()
	var paths []string
	for i, figures := range [][]Figure{
		gallery(), labelledWith(markup), labelledWith(strings.Repeat("W面", 300)), awkwardCharts(),
	} {
		path := filepath.Join(folder, fmt.Sprint(i, ".html"))
		testkit.Must(0, os.WriteFile(path, []byte(pageOf(figures)), 0o600))
		paths = append(paths, path)
	}
	seen := testkit.Browse(t, paths...)
	const fields, colourBars = 2, 5
	if got := seen[0]; len(got.Figures) != 8 || got.Images != fields+colourBars {
		t.Errorf("the gallery shows %d figures and %d images", len(got.Figures), got.Images)
	}
	if got := seen[1].Figures; len(got) != 4 || !strings.HasPrefix(got[3], markup) {
		t.Errorf("markup became %q", got)
	}
}

func TestTextStaysText(t *testing.T) {
	page := pageOf(labelledWith(markup))
	if strings.Contains(page, "<script") || strings.Count(page, "</svg>") != 4 {
		t.Errorf("markup got into the page:\n%s", page)
	}
	wantTexts(t, texts(t, labelledWith(markup)...), markup)
	wantTexts(t, texts(t, labelledWith("a\x00\nb\xff\uffff")...), "a b\ufffd")
}

func TestLongLabelsLeaveThePlotItsRoom(t *testing.T) {
	axis := Axis{Label: strings.Repeat("long ", 100)}
	got := texts(t, Chart{X: axis, Y: axis})
	wantTexts(t, got, "0.2", "0.4")
	got = slices.DeleteFunc(got, func(text string) bool { return !strings.HasSuffix(text, "…") })
	if len(got) != 2 || len(got[0]) < 50 || len(got[1]) < 50 {
		t.Errorf("the labels became %q", got)
	}
}

func TestALongLegendCountsWhatItLeavesOut(t *testing.T) {
	const classes = 1000
	shown := 0
	got := texts(t, field(0, slices.Repeat([]string{"class"}, classes), ripple))
	for _, text := range got {
		if text == "class" {
			shown++
		}
	}
	wantTexts(t, got, "class", fmt.Sprint(classes-shown, " more"))
}

func TestEveryFormat(t *testing.T) {
	figures := []Figure{errorChart(), field(40, nil, ripple), Chart{Title: "é面\x00"}}
	starts := map[string]string{"svg": "<?xml", "png": "\x89PNG", "pdf": "%PDF"}
	for _, format := range Formats {
		if got := picture(format, figures...).String(); !strings.HasPrefix(got, starts[format]) {
			t.Errorf("%s starts with %.8q", format, got)
		}
	}
}

func TestWhatCannotBeDrawn(t *testing.T) {
	testkit.WantError(t, WritePicture(io.Discard, "gif", errorChart()), "gif", "svg, png, pdf")
	testkit.WantError(t, WritePicture(io.Discard, "svg"), "nothing to draw")
	uneven := Chart{Series: []Series{{Name: "s", X: []float64{1}}}}
	testkit.WantError(t, WritePicture(io.Discard, "svg", uneven), `"s"`, "length")
	_, err := Inlines([]Figure{Field{X: []float64{0, 1}, Y: []float64{0, 1}}})
	testkit.WantError(t, err, "0 values for a grid of 2 by 2")
}

// Each label, read as a number, must lie where its tick does.
func TestTicksSayWhereTheyAre(t *testing.T) {
	rng := testkit.Rand(3)
	for range 5000 {
		lo := math.Pow(10, 12*rng.NormFloat64())
		hi := lo * (1 + math.Pow(10, 24*rng.Float64()-12))
		values := []float64{lo, hi, 0, -lo}[:1+rng.IntN(4)]
		scale := Scale(rng.IntN(2))
		r := rangeOf(scale, values)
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
			read := testkit.Must(strconv.ParseFloat(tick.Label, 64))
			testkit.Near(t, fmt.Sprint(values, scale, tick), r.share(read), tick.Value, 0.01)
		}
	}
}

func TestAwkwardRanges(t *testing.T) {
	wantTexts(t, texts(t, awkwardCharts()...), "0.042120", "1e-300")
	wantTexts(t, texts(t, errorChart()), "0", "0.01", "100", "chosen")
}

func TestChartDrawsBeyondFloat64(t *testing.T) {
	steep := Series{Name: "steep", X: []float64{-1, 0, 1, 2}, Y: []float64{-1000, -1001, -1e9, math.Inf(-1)}}
	axis := Axis{Scale: Exponent}
	got := texts(t, Chart{X: axis, Y: axis, Series: []Series{steep}, Decades: 4})
	wantTexts(t, got, "steep", "0.1", "1e-1000", "1e-1004")
	if slices.Contains(got, "1e-1005") {
		t.Errorf("the chart reaches too low: %q", got)
	}
}

func TestFieldPaintsClassesWhereTheyAre(t *testing.T) {
	decide := func(x, y float64) float64 { return y - x*x*x - 0.3 }
	class := func(x, y float64) float64 { return math.Ceil(decide(x, y) / 100) }
	byIndex := field(0, []string{"a", "b"}, class)
	byValue := field(0, []string{"a", "b"}, decide)
	byValue.Decision = true
	for _, f := range []Field{byIndex, byValue} {
		raster := f.raster(classColouring(2))
		edge := f.X[len(f.X)-1]
		for row := 0; row < rasterHeight; row += 7 {
			for column := 0; column < rasterWidth; column += 7 {
				x, y := edge*(2*float64(column)/rasterWidth-1), edge*(1-2*float64(row)/rasterHeight)
				got, want := raster.At(column, row), pale(nthColour(int(class(x, y))))
				if math.Abs(decide(x, y)) > 0.06 && got != want {
					t.Fatalf("%v, %v has the colour %v, want %v", x, y, got, want)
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
	noise := func(_, _ float64) float64 { return rng.Float64() }
	for _, f := range []Figure{sineChart(50_000), field(50_000, nil, noise)} {
		if size := picture("svg", f).Len(); size > 600_000 {
			t.Errorf("a %T takes %d bytes", f, size)
		}
	}
}

func TestASampleKeepsEveryClass(t *testing.T) {
	alternating := slices.Repeat([]int{0, 1, 2, 3}, 1000)
	var counts [4]float64
	for _, class := range sample(alternating, 1000) {
		counts[class]++
	}
	for _, count := range counts {
		testkit.Near(t, "rows of a class", count, 250, 5)
	}
}

func TestHeatMapsShareTheirScale(t *testing.T) {
	for _, c := range []struct {
		lower        bool
		best, hidden string
	}{
		{lower: false, best: "0.800", hidden: "0.200"},
		{lower: true, best: "0.200", hidden: "0.800"},
	} {
		first := []Cell{{Value: 0.5}, {X: 1, Value: 0.9, Failed: true}, {X: 1, Value: 0.7}, {Y: 1, Value: math.NaN()}}
		second := []Cell{{Value: 0.6}, {Value: 0.8, Best: !c.lower}, {Value: 0.2, Best: c.lower}}
		h := HeatMaps{LowerIsBetter: c.lower, Maps: []HeatMap{{Cells: first}, {Cells: second}}}
		got := texts(t, h)
		wantTexts(t, got, "best", "failed", "not tried", "0.500", "0.700")
		if slices.Contains(got, "0.900") || slices.Contains(got, c.hidden) {
			t.Errorf("a failed or a hidden cell shows: %q", got)
		}
		for _, p := range testkit.Must(h.panels()) {
			ticks := p.bar.Y.Tick.Marker.Ticks(0, 1)
			if top := ticks[len(ticks)-1]; top != (plot.Tick{Value: 1, Label: c.best}) {
				t.Errorf("the scale ends in %v, want %s", top, c.best)
			}
		}

		// The second map is one cell, which has the darkest colour.
		drawn := testkit.Must(png.Decode(picture("png", h)))
		size := drawn.Bounds().Max
		if got := drawn.At(size.X*3/4, size.Y/3); fmt.Sprint(got.RGBA()) != fmt.Sprint(rgb(0x182a68).RGBA()) {
			t.Errorf("the best cell is %v", got)
		}
	}
	wantTexts(t, texts(t, HeatMaps{Maps: []HeatMap{{Cells: []Cell{{Failed: true}}}}}), "failed")
}

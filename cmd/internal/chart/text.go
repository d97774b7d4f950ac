package chart

import (
	"image/color"
	"sort"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

var (
	titleStyle  = textStyle(13, ink, text.XLeft, text.YTop)
	labelStyle  = textStyle(11, ink, text.XCenter, text.YBottom)
	tickStyle   = textStyle(10, faintInk, text.XCenter, text.YTop)
	legendStyle = textStyle(10, ink, text.XLeft, -0.1) // lowered to the middle of its symbol
	cellStyle   = textStyle(9, ink, text.XCenter, text.YCenter)

	sans = typesetter{Plain: text.Plain{Fonts: font.DefaultCache}}
)

func textStyle(size vg.Length, colour color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	face := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Font: face, Color: colour, XAlign: x, YAlign: y, Handler: sans}
}

// A typesetter leaves room for East Asian characters. The font lacks them, and a
// browser draws each a whole em wide.
type typesetter struct{ text.Plain }

const firstWideRune = '\u2E80'

func (t typesetter) Box(line string, f font.Font) (width, height, depth vg.Length) {
	width, height, depth = t.Plain.Box(line, f)
	for _, r := range line {
		if r >= firstWideRune {
			narrow, _, _ := t.Plain.Box(string(r), f)
			width += f.Size - narrow
		}
	}
	return width, height, depth
}

func (t typesetter) Draw(c vg.Canvas, line string, style text.Style, at vg.Point) {
	narrow, _, _ := t.Plain.Box(line, style.Font) // by which Plain aligns
	if narrow > 0 {
		style.XAlign *= text.XAlignment(style.Width(line) / narrow)
	}
	t.Plain.Draw(c, line, style, at)
}

// shorten returns a text on one line, without what XML cannot hold, and with an ellipsis
// for what does not fit the room.
func shorten(s string, style text.Style, room vg.Length) string {
	const maxRunes = 200 // more than any figure has room for
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	runes := []rune(strings.Join(words, " "))
	runes = runes[:min(len(runes), maxRunes)]
	if style.Width(string(runes)) <= room {
		return string(runes)
	}
	fitting := sort.Search(len(runes), func(i int) bool { return style.Width(string(runes[:i+1])+"…") > room })
	return string(runes[:fitting]) + "…"
}

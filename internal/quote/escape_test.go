package quote

import "testing"

func TestOnlyWhatATerminalActsOnIsEscaped(t *testing.T) {
	for text, want := range map[string]string{
		`C:\data "é" 猫`:    `C:\data "é" 猫`,
		"\u200fשלום\u00a0": "\u200fשלום\u00a0",
		"a\tb\r\n":         `a\tb\r\n`,
		"\x1b[31m\"\x7f":   `\x1b[31m"\x7f`,
		"\u009b\x9b\u202e": `\u009b\x9b\u202e`,
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q became %s", text, got)
		}
		if quoted := IfNeeded(text) != text; quoted != (want != text) {
			t.Errorf("%q became %s", text, IfNeeded(text))
		}
	}
}

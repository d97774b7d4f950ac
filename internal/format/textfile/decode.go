// Package textfile turns bytes into UTF-8 text, and cuts that into lines, or into
// chunks that threads can parse apart. A line ends in LF, CR or CR LF.
package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kernwright/kernwright/diag"
)

// readSize is the bytes that one system call reads. A transform.Reader asks for far fewer.
const readSize = 64 << 10

// Decode returns r as UTF-8. A byte-order mark tells its encoding, or else the
// name does. With neither, the bytes pass as they are, for [Validate] to judge.
func Decode(r io.Reader, encoding string) (io.Reader, error) {
	decoder, err := decoderFor(encoding)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(bufio.NewReaderSize(r, readSize), unicode.BOMOverride(decoder)), nil
}

// MayBe reports whether a text that starts with head may be in the named encoding
// of an earlier file. It is not if it shows itself to be UTF-8.
func MayBe(encoding string, head []byte) bool {
	if encoding == "" {
		return false
	}
	lines := head[:cmp.Or(WholeLines(head), len(head))]
	if Validate(lines, 1) != nil {
		return true
	}
	isASCII := utf8.RuneCount(lines) == len(lines)
	decoder, err := decoderFor(encoding)
	if !isASCII || err != nil {
		return false
	}
	decoded, _, err := transform.Bytes(decoder, lines)
	return err == nil && bytes.Equal(decoded, lines) // as it is not in UTF-16
}

// CheckEncoding says whether [Decode] knows an encoding's name.
func CheckEncoding(name string) error {
	_, err := decoderFor(name)
	return err
}

func decoderFor(name string) (transform.Transformer, error) {
	switch name {
	case "":
		return transform.Nop, nil
	case UTF8OrWindows1252:
		return fallback{}, nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, diag.Errorf("%v: unknown character set", diag.Encoding.To(name)).
			Advise("give a name such as windows-1252, shift_jis or utf-16le")
	}
	// UTF-8's own decoder would turn every bad byte into U+FFFD, and so merge categories.
	if encoding == unicode.UTF8 {
		return transform.Nop, nil
	}
	return encoding.NewDecoder(), nil
}

// Validate names the first line that is not UTF-8, in whole lines that start with
// the given one. It does the work of encoding.UTF8Validator many times as fast,
// and on the thread that parses the text.
func Validate(text []byte, firstLine int) error {
	// Zero bytes are valid, so UTF-16 of plain letters would pass as UTF-8.
	if firstLine == 1 && hasZeroInFirstLine(text) {
		return notUTF8(1, "utf-16le")
	}
	if utf8.Valid(text) {
		return nil
	}
	number := firstLine
	for line := range Lines(text) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return notUTF8(number, "windows-1252")
}

func hasZeroInFirstLine(text []byte) bool {
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end]
	}
	return bytes.IndexByte(text, 0) >= 0
}

func notUTF8(line int, example string) error {
	return diag.Errorf("this is not UTF-8 text").At(diag.Place{Line: line}).
		Advise("name its character set, as in %v", diag.Encoding.To(example)).
		Advise("save the data as UTF-8 text, Parquet, xlsx or .npy")
}

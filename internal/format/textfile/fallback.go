package textfile

import (
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// UTF8OrWindows1252 names the way in which the first release read all text.
const UTF8OrWindows1252 = "utf-8 or windows-1252"

// fallback passes UTF-8 on, and takes any other byte for Windows-1252.
type fallback struct{ transform.NopResetter }

func (fallback) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for {
		w, r, err := encoding.UTF8Validator.Transform(dst[written:], src[read:], atEOF)
		written += w
		read += r
		if !errors.Is(err, encoding.ErrInvalidUTF8) {
			return written, read, err
		}
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		written += utf8.EncodeRune(dst[written:], charmap.Windows1252.DecodeByte(src[read]))
		read++
	}
}

// Package unpack undoes gzip, bzip2, xz and zstd, within a limit on how far a file may expand.
package unpack

import (
	"bytes"
	"compress/bzip2"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

const (
	alwaysAllowed = 256 << 20
	largestRatio  = 400
)

// Limit returns the most bytes that a compressed file of the given size may expand to.
func Limit(size int64) int64 {
	return max(alwaysAllowed, largestRatio*size)
}

// A Method decompresses a stream.
type Method func(io.Reader) (io.Reader, error)

// MethodOf returns the method for a file that starts with head, or nil if it is not compressed.
func MethodOf(head []byte) Method {
	has := func(offset int, magic string) bool {
		return len(head) > offset && bytes.HasPrefix(head[offset:], []byte(magic))
	}
	switch {
	case has(0, "\x1f\x8b\x08"):
		return openGzip
	// Text may start with BZh too. After the level comes the mark of a block, or of the end.
	case has(0, "BZh") && (has(4, "\x31\x41\x59") || has(4, "\x17\x72\x45")):
		return openBzip2
	case has(0, "\xfd7zXZ\x00"):
		return openXZ
	// The second is a skippable frame, with which parallel compressors start.
	case has(0, "\x28\xb5\x2f\xfd"), has(1, "\x2a\x4d\x18") && head[0]>>4 == 5:
		return openZstd
	}
	return nil
}

func openGzip(r io.Reader) (io.Reader, error)  { return gzip.NewReader(r) }
func openBzip2(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
func openXZ(r io.Reader) (io.Reader, error)    { return xz.NewReader(r) }

// openZstd asks for one thread, with which the decoder starts no goroutine and needs no closing.
func openZstd(r io.Reader) (io.Reader, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
}

// Open returns the contents of r. Reading them fails once they pass the [Limit]. If
// file has the same bytes as r, it fails as soon as they look as though they might:
// it then unpacks the file to nowhere first, so that the caller holds none of it.
func (m Method) Open(r io.Reader, file *io.SectionReader) (io.Reader, error) {
	packed := &counter{source: r}
	unpacked, err := m(packed)
	if err != nil {
		return nil, err
	}
	return &limiter{method: m, file: file, packed: packed, unpacked: &counter{source: unpacked}}, nil
}

type counter struct {
	source io.Reader
	bytes  int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.bytes += int64(n)
	return n, err
}

type limiter struct {
	method           Method
	file             *io.SectionReader // nil if there is none, or it has been tried
	packed, unpacked *counter
}

// tryFile unpacks the whole file, and keeps nothing of it.
func (l *limiter) tryFile() error {
	whole, err := l.method.Open(io.NewSectionReader(l.file, 0, l.file.Size()), nil)
	if err != nil {
		return err
	}
	l.file = nil
	_, err = io.Copy(io.Discard, whole)
	return err
}

func (l *limiter) Read(p []byte) (int, error) {
	const suspectRatio = largestRatio / 4
	if l.file != nil && l.unpacked.bytes > suspectRatio*l.packed.bytes {
		if err := l.tryFile(); err != nil {
			return 0, err
		}
	}
	if l.unpacked.bytes > Limit(l.packed.bytes) {
		return 0, fmt.Errorf("%d compressed bytes expand to over %d, which is past the limit; "+
			"if that is right, decompress the file first", l.packed.bytes, l.unpacked.bytes)
	}
	return l.unpacked.Read(p)
}

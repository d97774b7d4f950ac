package read

import (
	"bytes"
	"io"
	"io/fs"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/format/unpack"
	"github.com/kernwright/kernwright/internal/machine"
)

// headSize bounds the sample from which a format and its dialect are guessed.
const headSize = 1 << 20

// An input is a stream whose start can be looked at before it is read.
type input struct {
	stream io.Reader // from the first byte
	head   []byte
	whole  bool              // head is all there is
	file   *io.SectionReader // the same bytes, if they can be read in any order
}

// openInput looks at the start of a source, and undoes any one layer of compression.
func openInput(source io.Reader) (input, error) {
	in := input{stream: source, file: asFile(source)}
	likelySize := 0
	if in.file != nil {
		likelySize = int(min(in.file.Size(), headSize))
	}
	in, err := in.withHead(headSize, likelySize)
	if err != nil {
		return input{}, err
	}
	method := unpack.MethodOf(in.head)
	if method == nil {
		return in, nil
	}
	unpacked, err := method.Open(in.stream, in.file)
	if err != nil {
		return input{}, err
	}
	return input{stream: unpacked}.withHead(headSize, len(in.head))
}

// withHead returns the input, which must not have been read, with a head of the
// given size. It first allocates for the likely size.
func (in input) withHead(size, likelySize int) (input, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(in.stream, int64(size))); err != nil {
		return input{}, err
	}
	head := buffer.Bytes()
	if len(head) < size {
		file := io.NewSectionReader(bytes.NewReader(head), 0, int64(len(head)))
		return input{stream: bytes.NewReader(head), head: head, whole: true, file: file}, nil
	}
	return input{stream: io.MultiReader(bytes.NewReader(head), in.stream), head: head, file: in.file}, nil
}

func (in input) startsWith(magic string) bool { return bytes.HasPrefix(in.head, []byte(magic)) }

// randomAccess returns the input as a file, for formats whose index is at the end.
func (in input) randomAccess() (*io.SectionReader, error) {
	if in.file != nil {
		return in.file, nil
	}
	const shareOfMemory = 4
	limit := machine.Memory() / shareOfMemory
	all, err := io.ReadAll(io.LimitReader(in.stream, limit))
	if err != nil {
		return nil, err
	}
	if int64(len(all)) == limit {
		return nil, diag.Errorf("too large to read through a pipe or a compressor").Advise("give the file itself")
	}
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), nil
}

// regularFile is what an *os.File has.
type regularFile interface {
	io.ReaderAt
	io.Seeker
	Stat() (fs.FileInfo, error)
}

// asFile returns what is left of a source, or nil if that is not a regular file.
func asFile(source io.Reader) *io.SectionReader {
	f, ok := source.(regularFile)
	if !ok {
		return nil
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	at, err := f.Seek(0, io.SeekCurrent)
	if err != nil || at > info.Size() {
		return nil
	}
	return io.NewSectionReader(f, at, info.Size()-at)
}

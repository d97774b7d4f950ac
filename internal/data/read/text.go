package read

import (
	"bytes"
	"runtime"
	"unicode/utf8"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/data/sniff"
	"github.com/kernwright/kernwright/internal/engine/par"
	"github.com/kernwright/kernwright/internal/format/textfile"
	"github.com/kernwright/kernwright/internal/pattern"
)

// An ARFF file declares its relation below any comments, within arffHead bytes.
var arffStart = pattern.Lazy{Expr: `^(\s*%[^\r\n]*[\r\n])*\s*(?i:@relation)\s`}

const arffHead = 1 << 16

// readText reads a delimited table, or LIBSVM's rows.
func (r *reader) readText(raw input) error {
	r.shared.Dialect.Encoding = r.options.Encoding
	if r.options.Encoding == "" && textfile.MayBe(r.options.Dialect.Encoding, raw.head) {
		r.shared.Dialect.Encoding = r.options.Dialect.Encoding
	}
	in, err := decodeText(raw, r.shared.Dialect.Encoding)
	if err != nil {
		return err
	}
	if arffStart.Match(string(in.head[:min(len(in.head), arffHead)])) {
		return diag.Errorf("this is Weka's ARFF format, which cannot be read").
			Advise("save it as CSV").
			Advise("keep only the lines below @data")
	}
	if r.options.LIBSVM || r.options.Delimiter == 0 && !r.isLabelFile && isLIBSVM(in.head) {
		return r.readLIBSVM(in)
	}
	return r.readDelimited(in)
}

// decodeText returns the input as UTF-8, with enough lines in its head to guess from.
func decodeText(raw input, encoding string) (input, error) {
	in, err := asUTF8(raw, encoding)
	for err == nil && needsLongerHead(in) {
		const growth = 4
		in, err = in.withHead(growth*len(in.head), growth*len(in.head))
	}
	if err != nil {
		return input{}, err
	}
	lines := in.head
	if !in.whole {
		lines = lines[:textfile.WholeLines(lines)]
	} else if len(bytes.TrimSpace(lines)) == 0 {
		return input{}, diag.Errorf("the file is empty")
	}
	return in, textfile.Validate(lines, 1)
}

func asUTF8(raw input, encoding string) (input, error) {
	// No byte-order mark starts in ASCII, so decoding would only copy, for a twentieth of the reading time.
	if encoding == "" && len(raw.head) > 0 && raw.head[0] < utf8.RuneSelf {
		return raw, nil
	}
	decoded, err := textfile.Decode(raw.stream, encoding)
	if err != nil {
		return input{}, err
	}
	return input{stream: decoded}.withHead(headSize, len(raw.head))
}

// needsLongerHead is false once the head shows that a line is past the limit.
func needsLongerHead(in input) bool {
	if in.whole || len(in.head) > textfile.MaxLine {
		return false
	}
	lines := textfile.CountLines(in.head)
	return lines < sniff.FewestRecords && (lines > 0 || len(in.head) < textfile.MaxLine)
}

// mostParsers is about as many threads as the one that reads can keep busy.
const mostParsers = 32

// A parsed is what came of a chunk.
type parsed struct {
	part part
	err  error
}

// parseChunks parses text on several threads, and emits its parts in order.
func (r *reader) parseChunks(chunker *textfile.Chunker, parse func(*textfile.Chunk) (part, error)) error {
	threads := r.options.Threads
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	threads = min(threads, mostParsers)
	var (
		spare   par.FreeList[textfile.Chunk]
		running = make(chan struct{}, threads)
		pending []chan parsed
	)
	// emitUntil waits for the oldest chunks, until only so many are pending.
	emitUntil := func(left int) error {
		for ; len(pending) > left; pending = pending[1:] {
			oldest := <-pending[0]
			if oldest.err != nil {
				return oldest.err
			}
			if err := r.emit(oldest.part); err != nil {
				return err
			}
		}
		return nil
	}
	for {
		chunk := spare.Get()
		if !chunker.Next(chunk) {
			break
		}
		done := make(chan parsed, 1)
		pending = append(pending, done)
		go func() {
			running <- struct{}{}
			result := parseValid(chunk, parse)
			<-running
			spare.Put(chunk)
			done <- result
		}()
		if err := emitUntil(2 * threads); err != nil {
			return err
		}
	}
	if err := emitUntil(0); err != nil {
		return err
	}
	return diag.Locate(explainEOF(chunker.Err()), diag.Place{Line: chunker.Line()})
}

func parseValid(chunk *textfile.Chunk, parse func(*textfile.Chunk) (part, error)) parsed {
	if err := textfile.Validate(chunk.Text, chunk.FirstLine); err != nil {
		return parsed{err: err}
	}
	p, err := parse(chunk)
	return parsed{part: p, err: err}
}

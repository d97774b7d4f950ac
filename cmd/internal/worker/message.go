package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A message is a number of parts, the length of each in bytes, and then the parts. The numbers
// are 64 bits wide, in the machine's own byte order, as are those in arrays. The first part is
// JSON, and each of the others is the data of an [array] in it.

// Limits that tell a message from any other bytes.
const (
	mostParts   = 1 << 24
	longestPart = 1 << 44
)

var errNoMessage = errors.New("the input is not a message from the Python package")

// readMessage reads a message's JSON into v, and returns its other parts.
// The error is [io.EOF] only if the input ends before the message.
func readMessage(r io.Reader, v any) (arrays [][]byte, err error) {
	var count uint64
	if err := binary.Read(r, binary.NativeEndian, &count); err != nil {
		return nil, err
	}
	if count == 0 || count > mostParts {
		return nil, errNoMessage
	}
	lengths := make([]uint64, count)
	if err := binary.Read(r, binary.NativeEndian, lengths); err != nil {
		return nil, errNoMessage
	}
	parts := make([][]byte, count)
	for i, length := range lengths {
		if length > longestPart {
			return nil, errNoMessage
		}
		parts[i] = alignedBytes(int(length))
		preferHugePages(parts[i])
		if _, err := io.ReadFull(r, parts[i]); err != nil {
			return nil, errNoMessage
		}
	}
	if err := json.Unmarshal(parts[0], v); err != nil {
		return nil, fmt.Errorf("%w: %w", errNoMessage, err)
	}
	return parts[1:], nil
}

// writeMessage writes what the pointer v points to, with its arrays.
func writeMessage(w *bufio.Writer, v any) error {
	var arrays [][]byte
	for _, a := range arraysIn(v) {
		arrays = append(arrays, a.detach(len(arrays)))
	}
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	parts := append([][]byte{text}, arrays...)
	head := binary.NativeEndian.AppendUint64(nil, uint64(len(parts)))
	for _, part := range parts {
		head = binary.NativeEndian.AppendUint64(head, uint64(len(part)))
	}
	for _, part := range append([][]byte{head}, parts...) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return w.Flush()
}

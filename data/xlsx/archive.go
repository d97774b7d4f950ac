package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

// An archive holds a workbook's parts, by [partKey].
type archive map[string]*zip.File

// partKey is the same for all spellings of a part's name, in which case does not count.
func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func openArchive(source *io.SectionReader) (archive, error) {
	zipped, err := zip.NewReader(source, source.Size())
	if err != nil {
		return nil, err
	}
	parts := archive{}
	for _, f := range zipped.File {
		parts[partKey(f.Name)] = f
	}
	return parts, nil
}

func damaged(part string, cause error) error {
	return fmt.Errorf("the workbook is damaged: %s: %w", strings.TrimPrefix(part, "/"), cause)
}

// decode unmarshals a part, and verifies its checksum.
func (a archive) decode(part string, into any) error {
	file := a[partKey(part)]
	if file == nil {
		return damaged(part, errors.New("the part is missing"))
	}
	text, err := file.Open()
	if err != nil {
		return damaged(part, err)
	}
	defer text.Close()

	decoder := xml.NewDecoder(text)
	decoder.CharsetReader = inUTF8
	syntaxErr := decoder.Decode(into)
	_, checksumErr := io.Copy(io.Discard, text) // package zip compares it only at the end
	if err := cmp.Or(checksumErr, syntaxErr); err != nil {
		return damaged(part, err)
	}
	return nil
}

func inUTF8(charset string, text io.Reader) (io.Reader, error) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(text), nil
}

// related returns the names of the parts to which one refers: by the identifier of
// the relationship, and by the last word of its type.
func (a archive) related(part string) (map[string]string, error) {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder, name := path.Split(part)
	if err := a.decode(path.Join(folder, "_rels", name+".rels"), &list); err != nil {
		return nil, err
	}
	parts := map[string]string{}
	for _, r := range list.Relationship {
		target := r.Target
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		parts[r.ID] = target
		parts[path.Base(r.Type)] = target
	}
	return parts, nil
}

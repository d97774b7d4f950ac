//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// Files have no groups here.

func hasOurGroup(fs.FileInfo) bool { return true }

func takeGroup(*os.File, fs.FileInfo) bool { return true }

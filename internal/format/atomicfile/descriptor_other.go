//go:build !unix

package atomicfile

import "os"

// openDescriptor returns nil, since no path names a descriptor here.
func openDescriptor(string) (*os.File, error) { return nil, nil }

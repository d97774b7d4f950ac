package libsvmcli

import (
	"os"
	"runtime/debug"
)

// expectModelOf has garbage collected often if a model is large, unless GOGC says otherwise.
// By default it would double the memory. A small model is not worth the collections.
func expectModelOf(bytes int64) {
	const large, gcPercent = 8 << 20, 10
	if bytes >= large && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}

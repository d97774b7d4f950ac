package diag

// More settings for reading.
const (
	NotMissing Setting = "NotMissing"
	Dialect    Setting = "Dialect"
)

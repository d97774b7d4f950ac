package worker

// calls lists the handlers, by the names that Python calls them.
var calls = map[string]handler{
	"model.load": handle(loadModel, nil),
}

// Command service answers HTTP requests with a model embedded in its binary.
//
//	go run ./examples/service
//	curl -d '{"celsius": 78, "vibration": 5.9, "pump": "gear"}' localhost:8080/predict
//
// The rows in machines.csv are made up. -model serves another classifier in its place.
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

//go:generate go run ../../cmd/kernwright train machines.csv --kernel gaussian,depth=2 -o machines.kw
//go:embed machines.kw
var modelFile []byte

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve on")
	path := flag.String("model", "", "a model file to serve, in place of the embedded one")
	flag.Parse()
	m, err := load(*path)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening on %v", listener.Addr())
	server := &http.Server{Handler: handler(m), ReadTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}

func load(path string) (*model.Model, error) {
	if path == "" {
		return model.Load(modelFile)
	}
	return model.LoadFile(path)
}

const maxRequestBytes = 1 << 20

type answer struct {
	Label    string  `json:"label"`
	Decision float64 `json:"decision"`
}

func handler(m *model.Model) http.Handler {
	// The model is shared. A predictor serves one request at a time.
	predictors := sync.Pool{New: func() any { return m.NewPredictor() }}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /predict", func(w http.ResponseWriter, r *http.Request) {
		var row map[string]data.Value
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&row); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		predictor := predictors.Get().(*model.Predictor)
		defer predictors.Put(predictor)
		p, err := predictor.PredictNamed(row)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		if err := json.NewEncoder(w).Encode(answer{Label: p.Label, Decision: p.Value}); err != nil {
			log.Print(err)
		}
	})
	return mux
}

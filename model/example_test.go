package model_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernwright/kernwright/data"
	"github.com/kernwright/kernwright/model"
)

func ExampleModel_Evaluate() {
	m, err := model.LoadFile("../examples/service/machines.kw")
	if err != nil {
		log.Fatal(err)
	}
	rows, err := data.NewTable([]string{"state", "pump", "vibration", "celsius"}, [][]data.Value{
		{data.Text("fine"), data.Text("gear"), data.Number(1.2), data.Number(55)},
		{data.Text("worn"), data.Text("screw"), data.Number(6.5), {}},
	}, data.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := m.Evaluate(context.Background(), rows, model.PredictOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scores.Classification.Accuracy, scores.Classification.Confusion)
	// Output: 1 [[1 0] [0 1]]
}

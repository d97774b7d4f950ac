package cli

import (
	"fmt"
	"go/ast"
	goparser "go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/kernwright/kernwright/diag"
	"github.com/kernwright/kernwright/internal/testkit"
)

// declaredSettings returns the constants of type Setting in package diag's source.
func declaredSettings() (settings []diag.Setting) {
	file := testkit.Must(goparser.ParseFile(token.NewFileSet(), "../../../diag/setting.go", nil, 0))
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok && fmt.Sprint(spec.Type) == "Setting" {
			value := testkit.Must(strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value))
			settings = append(settings, diag.Setting(value))
		}
	}
	return settings
}

func someCommandHas(command *cobra.Command, flag string) bool {
	return command.Flag(flag) != nil ||
		slices.ContainsFunc(command.Commands(), func(sub *cobra.Command) bool { return someCommandHas(sub, flag) })
}

func TestEverySettingIsSpelledAsAFlagThatExists(t *testing.T) {
	root := new(app).root()
	words := []diag.Setting{diag.Rate, diag.Offset, diag.Degree, diag.Depth}
	onlyInGo := []diag.Setting{diag.Classes, diag.Dialect, diag.TrialSizes}
	settings := declaredSettings()
	for _, setting := range settings {
		spelled := asFlag(diag.Choice{Setting: setting})
		flag, isFlag := strings.CutPrefix(strings.Fields(spelled)[0], "--")
		switch {
		case slices.Contains(words, setting), slices.Contains(onlyInGo, setting):
			if spelled != string(setting) {
				t.Errorf("%s is spelled %s", setting, spelled)
			}
		case !isFlag || !someCommandHas(root, flag):
			t.Errorf("%s is spelled %s, which is no command's flag", setting, spelled)
		}
	}
	for setting := range flagOf {
		if !slices.Contains(settings, setting) {
			t.Errorf("%s has a flag, but was not found in package diag", setting)
		}
	}
}

func TestValuesAreSpelledAsTheyAreTyped(t *testing.T) {
	for choice, want := range map[diag.Choice]string{
		diag.Ignore.To("area"):  "--ignore area",
		diag.Ignore.To("false"): "--ignore false",
		diag.Ignore.To("sq m"):  `--ignore "sq m"`,
		diag.Header.To("true"):  "--header",
		diag.Header.To("false"): "--header=false",
	} {
		if got := asFlag(choice); got != want {
			t.Errorf("%v is spelled %s, want %s", choice, got, want)
		}
	}
}

func TestOnlyRemediesThatACommandOffersAreShown(t *testing.T) {
	err := diag.Errorf("%v is of no use", diag.Categorical).
		Advise("raise %v", diag.Tolerance).
		Advise("lower the %v", diag.Rate)
	for name, want := range map[string]string{
		"train": "a.csv: --categorical is of no use; raise --tol, or lower the rate",
		"eval":  "a.csv: --categorical is of no use; lower the rate",
	} {
		command, _, _ := new(app).root().Find([]string{name})
		if got := spellError(command, fmt.Errorf("a.csv: %w", err)); got != want {
			t.Errorf("%s says %q, want %q", name, got, want)
		}
	}
}

func TestACommandThatTakesAModelMayAdviseTrainingAgain(t *testing.T) {
	export, _, _ := new(app).root().Find([]string{"export"})
	err := diag.Errorf("no range file holds this scaling").Advise("train with %v", diag.Scale.To("none"))
	if got := spellError(export, err); !strings.HasSuffix(got, "; train with --scale none") {
		t.Errorf("export says %q", got)
	}
}

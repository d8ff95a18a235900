package manual

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// TestImportsFollowTheArchitecture reads the rows from the page's drawing.
func TestImportsFollowTheArchitecture(t *testing.T) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, drawing, _ := strings.Cut(string(page), "```text\n")
	drawing, _, _ = strings.Cut(drawing, "\n```")
	rows := map[string]int{}
	for row, line := range strings.Split(drawing, "\n") {
		_, names, _ := strings.Cut(line, "  ") // after the row's title
		for name := range strings.FieldsSeq(names) {
			switch bare, public := strings.CutSuffix(name, "*"); {
			case bare == "tenmix":
				rows[module] = row
			case public:
				rows[module+"/"+bare] = row
			default:
				rows[module+"/internal/"+bare] = row
			}
		}
	}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "-deps", module+"/internal/cli") {
		paths := slices.DeleteFunc(strings.Fields(line), func(path string) bool { return !strings.HasPrefix(path, module) })
		for i, path := range paths {
			if row, drawn := rows[path]; !drawn {
				t.Errorf("%s is not drawn", path)
			} else if i > 0 && row <= rows[paths[0]] {
				t.Errorf("%s imports %s, which is not below it", paths[0], path)
			}
		}
	}
}

func TestResultsNeedNoReaderOfTables(t *testing.T) {
	for _, path := range goList(t, "-deps", module+"/report") {
		if strings.Contains(path, "parquet") || strings.Contains(path, "excel") {
			t.Errorf("result and report link %s", path)
		}
	}
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

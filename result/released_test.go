package result

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A folder that a release wrote must open whole: written again, every table is the same.
func TestReleasedFoldersOpenWhole(t *testing.T) {
	tables, _ := filepath.Glob("testdata/format*/*/*.csv")
	if len(tables) == 0 {
		t.Fatal("there are no released folders")
	}
	for _, table := range tables {
		r, err := Read(filepath.Dir(table))
		if err != nil {
			t.Fatal(err)
		}
		again := filepath.Join(t.TempDir(), "again")
		description, err := ReadDescription(filepath.Dir(table), r.Fit)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Write(t.Context(), again, r, DescriptionFiles(r.Fit, description)...); err != nil {
			t.Fatal(err)
		}
		want, _ := os.ReadFile(table)
		if got, err := os.ReadFile(filepath.Join(again, filepath.Base(table))); err != nil || string(got) != string(want) {
			t.Errorf("%s came back as:\n%s\n(%v)", table, got, err)
		}
	}
}

func TestAReleasedFolderSaysWhatItLacks(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format1/mixed")); err != nil {
		t.Fatal(err)
	}
	predict := func() error {
		r, err := Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		var labels []string
		for _, mode := range r.Fit.DataModes() {
			labels = append(labels, mode.Labels[0])
		}
		_, err = r.Fit.Predict(labels...)
		return err
	}
	if err := predict(); err != nil {
		t.Error(err)
	}
	path := filepath.Join(dir, indexName)
	text, _ := os.ReadFile(path)
	if err := os.WriteFile(path, bytes.Replace(text, []byte(`"call": [`), []byte(`"call": ["--standardize=mode1",`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := predict(); err == nil || !strings.Contains(err.Error(), "format 1") {
		t.Errorf("standardized values give %v", err)
	}
}

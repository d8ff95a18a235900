package journal

import (
	"os"
	"path/filepath"
	"testing"
)

func mustOpen(t *testing.T, path string, identity byte) *File {
	t.Helper()
	j, err := Open(path, func() Digest { return Digest{identity} })
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestAKillSpoilsOnlyTheLastRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j")
	j := mustOpen(t, path, 1)
	must(t, j.Put(Digest{1}, []byte("one")))
	firstEnds := int(j.size)
	must(t, j.Put(Digest{2}, []byte("two")), j.Close(false))
	whole, err := os.ReadFile(path)
	must(t, err)
	for cut := 0; cut < len(whole); cut += 7 {
		must(t, os.WriteFile(path, whole[:cut], 0o600))
		j := mustOpen(t, path, 1)
		must(t, j.Put(Digest{3}, []byte("three")), j.Close(false))
		j = mustOpen(t, path, 1)
		if (string(j.Get(Digest{1})) == "one") != (cut >= firstEnds) || j.Get(Digest{2}) != nil || string(j.Get(Digest{3})) != "three" {
			t.Errorf("cut at %d, the records are %q, %q and %q", cut, j.Get(Digest{1}), j.Get(Digest{2}), j.Get(Digest{3}))
		}
		must(t, j.Close(false))
	}
}

func TestOthersFilesAreLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j")
	j := mustOpen(t, path, 1)
	must(t, j.Put(Digest{1}, []byte("one")), j.Close(false))

	other := mustOpen(t, path, 2)
	if !other.Foreign || other.Get(Digest{1}) != nil {
		t.Error("another fit's journal is used")
	}
	must(t, other.Close(true))
	if j = mustOpen(t, path, 1); j.Len() != 1 {
		t.Error("another fit has removed the journal")
	}
	must(t, j.Close(true))
	if _, err := os.Stat(path); err == nil {
		t.Error("a finished fit has left its journal")
	}

	must(t, os.WriteFile(path, []byte("notes"), 0o600))
	if _, err := Open(path, j.identity); err == nil {
		t.Error("a user's file is taken for a journal")
	}
}

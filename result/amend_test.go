package result

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/tenmix/tenmix/internal/geo"
)

func TestAmendingAddsPlacesOfTheNodesAlone(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sample("a", "b")
	write(t, dir, r)
	r.Places = map[string]geo.Place{"=1+1": {Latitude: 1.5, Longitude: -2}, "007": {}, "stranger": {}}
	if err := Amend(t.Context(), dir, PlacesFile(r)); err != nil {
		t.Fatal(err)
	}
	checkHolds(t, dir, r)
	delete(r.Places, "stranger")
	if got, _ := Read(dir); !maps.Equal(got.Places, r.Places) {
		t.Errorf("read %v, want %v", got.Places, r.Places)
	}
}

func TestAFailedAmendmentChangesNothing(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sample("a", "b")
	write(t, dir, r, File{"more", func(context.Context, io.Writer) error { return nil }})
	before, _ := os.ReadDir(dir)
	full := errors.New("the disk is full")
	err := Amend(t.Context(), dir, File{coreName, func(context.Context, io.Writer) error { return nil }}, File{"more", func(context.Context, io.Writer) error { return full }})
	if after, _ := os.ReadDir(dir); !errors.Is(err, full) || len(after) != len(before) {
		t.Errorf("got the error %v and the files %v", err, after)
	}
	checkHolds(t, dir, r)
}

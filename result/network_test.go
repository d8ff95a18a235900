package result

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
)

func sampleNetwork() *Result {
	r := sample("node")
	r.Fit.Model, r.Fit.Network = tenmix.CommunitiesModel, &tenmix.NetworkFit{
		Layers:    []string{"work", " @home, late"},
		Degrees:   mat.NewDense(4, 2, []float64{1, 1, 0.5, 0, 1.5, 2, math.NaN(), math.NaN()}),
		Bins:      []tenmix.Bin{{Community: 0, Nodes: 1}, {Community: 1, Nodes: 2}},
		Adjacency: mat.NewDense(2, 2, []float64{0, 0.5, 0.5, 1.0 / 3}),
	}
	return r
}

func TestNetworksComeBackAsWritten(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sampleNetwork()
	write(t, dir, r)
	got, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	spell := func(n *tenmix.NetworkFit) string { return fmt.Sprint(n.Layers, n.Degrees, n.Bins, n.Adjacency) }
	if got, want := spell(got.Fit.Network), spell(r.Fit.Network); got != want {
		t.Errorf("read %s, want %s", got, want)
	}
	text, _ := os.ReadFile(filepath.Join(dir, degreesName))
	if want := "node,layer,value\n'=1+1,work,1\n'=1+1,\"' @home, late\",1\n-3,work,0.5\n"; !strings.HasPrefix(string(text), want) {
		t.Errorf("degrees:\n%s\nwant them to start:\n%s", text, want)
	}
}

func TestAnEditedNetworkIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		degreesName:   "node,layer,value\na,x,1\nb,x,1\nc,x,1\nd,x,1\n",
		adjacencyName: "bin,community,nodes,1\n1,3,1,0\n",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		write(t, dir, sampleNetwork())
		put(t, filepath.Join(dir, name), text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

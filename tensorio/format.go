package tensorio

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/graph"
	"github.com/tenmix/tenmix/internal/npy"
	"github.com/tenmix/tenmix/internal/table"
)

// readSource reads one file, in the format that its first bytes or its
// extension give.
func (r *reader) readSource(ctx context.Context, src source) (*listing, error) {
	if src.parts != nil {
		return r.readPartitions(ctx, src)
	}
	in, err := r.open(src)
	if err != nil {
		return nil, err
	}
	defer in.close()
	if _, err := in.Peek(1); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, withoutPath(err)
	}
	_, extension := splitExtension(src.name)
	start := in.start()
	switch root := xmlRoot(start); {
	case root == "graphml":
		return r.readGraph(ctx, in, graph.ReadGraphML)
	case root == "gexf":
		return r.readGraph(ctx, in, graph.ReadGEXF)
	case gmlStart.Match(start):
		return r.readGraph(ctx, in, graph.ReadGML)
	}
	if err := cmp.Or(foreignByContent(src.name, start), foreignByName(src.name)); err != nil {
		return nil, err
	}
	switch {
	case extension == ".graphml" || extension == ".graphmlz":
		return r.readGraph(ctx, in, graph.ReadGraphML)
	case extension == ".gexf":
		return r.readGraph(ctx, in, graph.ReadGEXF)
	case extension == ".gml":
		return r.readGraph(ctx, in, graph.ReadGML)
	case in.startsWith(npy.Magic) || extension == ".npy":
		return r.readArray(ctx, in)
	case in.startsWith(parquetMagic) && extension != ".csv" || extension == ".parquet":
		return r.readParquet(ctx, in)
	case in.startsWith("PK\x03\x04") || extension == ".npz" || extension == ".xlsx":
		return r.readArchive(ctx, in)
	case in.startsWith(matrixMarket) || extension == ".mtx":
		return r.readMatrixMarket(ctx, in)
	case in.startsWith("sptensor") || extension == ".tns":
		return r.readTNS(ctx, in)
	case extension == ".edges":
		return r.readEdges(ctx, in)
	case extension == ".mpx":
		return r.readMultinet(ctx, in)
	}
	text, err := r.openText(in, delimited.Dialect{Separator: r.Separator})
	if err != nil {
		return nil, err
	}
	return r.readTable(ctx, text)
}

var (
	xmlStart = regexp.MustCompile(`^\s*(?:(?s:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)\s*)*<(?:\w+:)?(\w+)`)
	gmlStart = regexp.MustCompile(`^\s*(?:(?:#.*|(?i:creator|version|comment)\s+(?:"[^"]*"|\S+))\s+)*graph\s*\[`)
)

// xmlRoot returns the name of the first element, if a text starts as XML does.
func xmlRoot(start []byte) string {
	if found := xmlStart.FindSubmatch(start); found != nil {
		return string(found[1])
	}
	return ""
}

func (r *reader) readParquet(ctx context.Context, in *input) (*listing, error) {
	file, err := r.randomAccess(in)
	if err != nil {
		return nil, err
	}
	return r.readParquetParts(ctx, table.Part{File: file})
}

func (r *reader) readParquetParts(ctx context.Context, parts ...table.Part) (*listing, error) {
	t, err := table.OpenParquet(r.Matrix, parts...)
	if err != nil {
		return nil, err
	}
	if len(r.Where) == 0 {
		const leastOrder = 2
		if err := r.checkRoom(max(leastOrder, len(r.Modes)), r.ownPart(float64(t.Len()))); err != nil {
			return nil, err
		}
	}
	return r.readTable(ctx, t)
}

// readTable reads a table of any format, as a matrix or by its columns.
func (r *reader) readTable(ctx context.Context, t table.Table) (*listing, error) {
	if r.Matrix {
		return r.readMatrix(ctx, t)
	}
	g, err := r.findGrid(t, r.judgeHeader)
	if err != nil {
		return nil, err
	}
	p, err := r.planColumns(g, r.Modes, r.Values)
	if err != nil {
		return nil, err
	}
	return r.collectOwn(ctx, t, p)
}

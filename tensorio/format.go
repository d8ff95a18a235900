package tensorio

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/table"
)

// readSource reads one file, in the format that its first bytes or its
// extension give.
func (r *reader) readSource(ctx context.Context, src source) (*listing, error) {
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
	if advice, foreign := exports[extension]; foreign {
		return nil, fmt.Errorf("tenmix does not read this format; %s", advice(src.name))
	}
	switch {
	case in.startsWith("\x93NUMPY") || extension == ".npy":
		return r.readArray(ctx, in)
	case in.startsWith("PAR1") && extension != ".csv" || extension == ".parquet":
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

func (r *reader) readParquet(ctx context.Context, in *input) (*listing, error) {
	file, err := r.randomAccess(in)
	if err != nil {
		return nil, err
	}
	t, err := table.OpenParquet(file)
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
	p, err := r.planColumns(g)
	if err != nil {
		return nil, err
	}
	return r.collectOwn(ctx, t, p)
}

// exports holds, by extension, how to get a file's data into a form that tenmix reads.
var exports = map[string]func(path string) string{
	".rds":   func(path string) string { return fromR(fmt.Sprintf("x <- readRDS(%q)", path)) },
	".rdata": fromRData,
	".rda":   fromRData,
	".mat": func(path string) string {
		return fmt.Sprintf("export its array X in MATLAB with\n  load('%s'); s = cell(1, ndims(X)); [s{:}] = ind2sub(size(X), (1:numel(X))'); "+
			"writematrix([s{:}, double(X(:))], 'data.tns', 'FileType', 'text', 'Delimiter', ' ')", path)
	},
	".xls": fromOffice, ".ods": fromOffice,
	".bz2": fromArchive, ".xz": fromArchive, ".7z": fromArchive, ".tar": fromArchive, ".tgz": fromArchive,
	".h5": fromProgram, ".nc": fromProgram, ".feather": fromProgram, ".pkl": fromProgram, ".dta": fromProgram, ".sav": fromProgram,
}

func fromOffice(string) string  { return "save it as .xlsx or as CSV" }
func fromArchive(string) string { return "unpack it first" }
func fromProgram(string) string { return "export it as CSV, Parquet or .npy" }

func fromRData(path string) string { return fromR(fmt.Sprintf("x <- get(load(%q)[1])", path)) }

func fromR(load string) string {
	return "export it in R with\n  " + load + `; write.csv(if (is.array(x)) as.data.frame.table(x) else x, "data.csv", row.names = FALSE)`
}

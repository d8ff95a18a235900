package tensorio

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A foreign format is one that tenmix knows, by its extensions or its first bytes, but does not read.
type foreign struct {
	name, extensions string
	start            string // a pattern, in which each byte is one character
	advice           string // PATH stands for the file
}

const (
	fromOffice  = "save it as .xlsx or as CSV"
	fromArchive = "unpack it first"
	fromProgram = "export it as CSV, Parquet or .npy"
	fromGraph   = "export it as GraphML, GML or GEXF, or its edges as CSV"
	notData     = "give a table, an array or a network"
	fromR       = `; write.csv(if (is.array(x)) as.data.frame.table(x) else x, "data.csv", row.names = FALSE)`
)

var (
	foreignJSON = foreign{"JSON", ".json .jsonl .ndjson .geojson .cyjs", "", "export its records as CSV, as with pandas.read_json(\"PATH\").to_csv(\"data.csv\", index=False), or a network as GraphML"}

	foreigners = []foreign{
		foreignJSON,
		{"R's own format", ".rds", `[XB]\n\x00\x00\x00[\x02\x03]`, "export it in R with\n  x <- readRDS(\"PATH\")" + fromR},
		{"R's own format", ".rdata .rda", `RD[XAB][23]\n`, "export it in R with\n  x <- get(load(\"PATH\")[1])" + fromR},
		{"MATLAB's own format", ".mat", `MATLAB \d\.\d MAT-file`, "export its array X in MATLAB with\n  load('PATH'); s = cell(1, ndims(X)); [s{:}] = ind2sub(size(X), (1:numel(X))'); " +
			"writematrix([s{:}, double(X(:))], 'data.tns', 'FileType', 'text', 'Delimiter', ' ')"},
		{"an old or encrypted Excel workbook", ".xls", `\xd0\xcf\x11\xe0`, fromOffice},
		{"a binary Excel workbook", ".xlsb", "", fromOffice},
		{"an OpenDocument file", ".ods", `PK\x03\x04.{26}mimetypeapplication/vnd\.oasis`, fromOffice},
		{"a Numbers workbook", ".numbers", "", fromOffice},
		{"a bzip2 file", ".bz2", `BZh\d1AY&SY`, fromArchive},
		{"an xz file", ".xz", `\xfd7zXZ\x00`, fromArchive},
		{"an LZ4 file", ".lz4", `\x04\x22\x4d\x18`, fromArchive},
		{"a 7-Zip archive", ".7z", `7z\xbc\xaf`, fromArchive},
		{"a RAR archive", ".rar", `Rar!\x1a\x07`, fromArchive},
		{"a tar archive", ".tar .tgz", `.{256}\x00ustar`, fromArchive},
		{"HDF5", ".h5 .hdf5 .h5ad", `\x89HDF`, fromProgram},
		{"NetCDF", ".nc", `CDF[\x01\x02\x05]`, fromProgram},
		{"Arrow or Feather", ".feather .arrow .arrows", `ARROW1\x00|FEA1\x00|\xff\xff\xff\xff`, fromProgram},
		{"Avro", ".avro", `Obj\x01`, fromProgram},
		{"ORC", ".orc", `ORC[\x00-\x08\x0e-\x1f]`, fromProgram},
		{"a Python pickle", ".pkl .pickle .gpickle .joblib", `\x80[\x02-\x05]`, fromProgram},
		{"a PyTorch file", ".pt .pth .safetensors", "", fromProgram},
		{"an SQLite database", ".sqlite .sqlite3", `SQLite format 3\x00`, fromProgram},
		{"a DuckDB database", ".duckdb", `.{8}DUCK.\x00`, fromProgram},
		{"Stata's own format", ".dta", `<stata_dta>`, fromProgram},
		{"SPSS's own format", ".sav .zsav", `\$FL[23]@`, fromProgram},
		{"SAS's own format", ".sas7bdat .xpt", `HEADER RECORD\*{7}`, fromProgram},
		{"Weka's ARFF", ".arff", `(?i)(\s*%[^\n]*\n)*\s*@relation\s`, fromProgram},
		{"NIfTI", ".nii", `.{344}n\+1\x00`, fromProgram},
		{"YAML", ".yaml .yml", "", fromProgram},
		{"a Pajek network", ".paj", `(?i)(\s*%[^\n]*\n)*\s*\*(vertices\s+\d|network\s)`, fromGraph},
		{"a Graphviz graph", ".dot .gv", `(?i)\s*(strict\s+)?(di)?graph(\s+("[^"]*"|\w+))?\s*\{`, fromGraph},
		{"UCINET's DL format", ".dl", `(?i)\s*dl[\s,]+n[rc]?\s*=`, fromGraph},
		{"a GDF graph", ".gdf", `nodedef>`, fromGraph},
		{"a LEDA graph", ".leda", `LEDA\.GRAPH`, fromGraph},
		{"graph-tool's own format", ".gt", `\xe2\x9b\xbe gt`, fromGraph},
		{"a Gephi or Cytoscape project", ".gephi .cys", "", fromGraph},
		{"a PDF document", ".pdf", `%PDF-\d`, notData},
		{"an office document", ".docx .pptx", "", notData},
		{"an image", ".png .jpg .jpeg .tif .tiff", `\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*`, notData},
		{"a web page", ".html .htm", `(?i)\s*<(!doctype html|html[\s>]|table[\s>])`, "if a download gave it, fetch the data file itself"},
		{"XML, but not GraphML or GEXF", ".xml .xgmml", `\s*<(\?xml\s|!DOCTYPE\s|!--|[\w:]+\s+xmlns|\w+>\s*<\w)`, "export it as CSV, or a network as GraphML"},
	}
)

// foreignByName returns the error for a file whose extension is a foreign format's, or nil.
func foreignByName(path string) error {
	_, extension := splitExtension(path)
	for _, f := range foreigners {
		if slices.Contains(strings.Fields(f.extensions), extension) {
			return f.refuse(path)
		}
	}
	return nil
}

// foreignByContent is foreignByName for the first bytes.
func foreignByContent(path string, start []byte) error {
	if isJSON(start) {
		return foreignJSON.refuse(path)
	}
	characters := make([]rune, min(len(start), 512))
	for i := range characters {
		characters[i] = rune(start[i])
	}
	text := string(characters)
	for i, pattern := range foreignStarts() {
		if pattern != nil && pattern.MatchString(text) {
			return foreigners[i].refuse(path)
		}
	}
	return nil
}

var foreignStarts = sync.OnceValue(func() []*regexp.Regexp {
	patterns := make([]*regexp.Regexp, len(foreigners))
	for i, f := range foreigners {
		if f.start != "" {
			patterns[i] = regexp.MustCompile(`^(?s:` + f.start + `)`)
		}
	}
	return patterns
})

func (f foreign) refuse(path string) error {
	return fmt.Errorf("this is %s, which tenmix does not read; %s", f.name, strings.ReplaceAll(f.advice, "PATH", filepath.ToSlash(path)))
}

// isJSON reports whether a text starts with an object or a list, and is JSON as far as it goes.
func isJSON(start []byte) bool {
	if bytes.IndexAny(bytes.TrimSpace(start), "{[") != 0 {
		return false
	}
	for decoder := json.NewDecoder(bytes.NewReader(start)); ; {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		}
	}
}

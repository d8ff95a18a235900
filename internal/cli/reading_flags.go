package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

func (r *reading) register(flags *pflag.FlagSet) {
	o := &r.options
	r.registerLayout(flags)
	flags.Func("transform", "shorten heavy tails: `log1p|log|sqrt|binary`, or COLUMN=log1p for one value column; may be repeated", r.addTransform)
	flags.StringVar(&o.Center, "center", "", "take the mean out of each slice of this `mode`")
	flags.StringVar(&o.Standardize, "standardize", "", "scale each slice of this `mode` to a root mean square of 1")
}

func (r *reading) registerLayout(flags *pflag.FlagSet) {
	o := &r.options
	flags.StringSliceVar(&o.Modes, "modes", nil, "the `columns` that are modes; A+B joins two; for an array, names for its axes")
	flags.StringSliceVar(&o.Values, "value", nil, "the value `column`, or count; several, or first:last, form the mode variable")
	flags.StringSliceVar(&o.Nodes, "nodes", nil, "two `modes` that are the same things")
	flags.BoolVar(&r.undirected, "undirected", false, "each pair of nodes holds both ways")
	flags.BoolVar(&r.directed, "directed", false, "each pair of nodes holds only as listed")
	flags.BoolVar(&o.Matrix, "matrix", false, "each file is a matrix, with the modes row and column")
	flags.Func("bin", "group a mode, as `MODE=WIDTH`: a number, hour, day, week, month, quarter or year", r.addBin)
	flags.Func("where", "keep the rows that meet a `condition`: COLUMN=A,B or with !=, <, <=, >, >=; may be repeated", r.addCondition)
	flags.Func("min", "drop labels with too few non-zero cells, as `MODE=N`", r.addMinimum)
	flags.StringVar((*string)(&o.Absent), "absent", "", "what a combination with no row is: `zero|missing`")
	flags.StringVar((*string)(&o.Repeats), "repeats", "", "what several rows for one cell give: `sum|mean|last|max`")
	flags.StringVar((*string)(&o.Diagonal), "diagonal", "", "the cells that pair a node with itself: `keep|zero|missing`")
	r.registerText(flags)
	flags.IntVar(&o.Skip, "skip", 0, "`lines` to skip above the table")
	flags.Func("header", "whether the first row names the columns: `yes|no`", r.setHeader)
	flags.Func("decimal", "the decimal `mark`: . or ,", r.setDecimal)
	flags.StringVar(&o.DateFormat, "date-format", "", "the `form` of dates: as for strptime (%d/%m/%Y), unix or excel")
	flags.StringSliceVar(&o.NA, "na", nil, "more `values` that mean missing")
	flags.StringVar(&o.Sheet, "sheet", "", "the `name` of a workbook's sheet, or of a member of an .npz or .zip")
}

func (r *reading) registerText(flags *pflag.FlagSet) {
	flags.StringVar(&r.options.Encoding, "encoding", "", "the `name` of the text's encoding, such as windows-1252 (default: UTF-8)")
	flags.Func("separator", "the `mark` between fields: one character, tab or space", r.setSeparator)
}

// cutSetting splits MODE=SETTING at the last sign, as a name may hold one.
func cutSetting(arg string) (mode, setting string, err error) {
	at := strings.LastIndexByte(arg, '=')
	if at < 1 {
		return "", "", errors.New("give a mode, an equals sign and a setting")
	}
	return strings.TrimSpace(arg[:at]), strings.TrimSpace(arg[at+1:]), nil
}

func (r *reading) addBin(arg string) error {
	mode, width, err := cutSetting(arg)
	r.options.Bins = append(r.options.Bins, tensorio.Bin{Mode: mode, Width: strings.ToLower(width)})
	return err
}

func (r *reading) addTransform(arg string) error {
	if !strings.Contains(arg, "=") {
		r.options.Transform = tensor.Transform(arg)
		return nil
	}
	column, name, err := cutSetting(arg)
	r.options.Transforms = append(r.options.Transforms, tensorio.ColumnTransform{Column: column, Transform: tensor.Transform(name)})
	return err
}

func (r *reading) addMinimum(args string) error {
	for arg := range strings.SplitSeq(args, ",") {
		mode, setting, err := cutSetting(arg)
		if err != nil {
			return err
		}
		cells, err := strconv.Atoi(setting)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", setting)
		}
		r.options.Min = append(r.options.Min, tensorio.Minimum{Mode: mode, Cells: cells})
	}
	return nil
}

var condition = regexp.MustCompile(`^\s*(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.*)$`)

func (r *reading) addCondition(arg string) (err error) {
	parts := condition.FindStringSubmatch(arg)
	if parts == nil {
		return errors.New("give a column, one of = != < <= > >=, and values; quote the whole for the shell")
	}
	values := []string{""}
	if parts[3] != "" {
		list := csv.NewReader(strings.NewReader(parts[3]))
		list.TrimLeadingSpace, list.LazyQuotes = true, true
		values, err = list.Read()
	}
	op := tensorio.Op(strings.Replace(parts[2], "==", "=", 1))
	r.options.Where = append(r.options.Where, tensorio.Condition{Column: parts[1], Op: op, Values: values})
	return err
}

// spelledOut returns what a word stands for, or else the word.
func spelledOut(word string, meanings map[string]string) string {
	if meaning, ok := meanings[strings.ToLower(word)]; ok {
		return meaning
	}
	return word
}

func (r *reading) setSeparator(arg string) error {
	mark := spelledOut(arg, map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "comma": ",", "semicolon": ";"})
	if len(mark) != 1 {
		return errors.New("give one ASCII character, tab or space")
	}
	r.options.Separator = mark[0]
	return nil
}

func (r *reading) setHeader(arg string) error {
	r.options.Header = tensorio.Header(spelledOut(arg, map[string]string{"true": "yes", "false": "no", "none": "no"}))
	return nil
}

func (r *reading) setDecimal(arg string) error {
	r.options.Decimal = tensorio.Decimal(spelledOut(arg, map[string]string{"point": ".", "comma": ","}))
	return nil
}

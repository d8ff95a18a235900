package cli

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix"
)

// readGroups reads a table whose first two columns are label and group. A
// header needs no telling apart: it names the mode, and as a label it is no node's.
func readGroups(path string) (tenmix.ModeFit, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return tenmix.ModeFit{}, err
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff"))
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord = groupsSeparator(text), -1
	rows.TrimLeadingSpace = rows.Comma != '\t'

	var mode tenmix.ModeFit
	numbers, groupOf := map[string]int{"": -1, "NA": -1}, map[string]string{}
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return mode, nil
		} else if err != nil {
			return mode, fmt.Errorf("%s: %w", path, err)
		}
		label, group := strings.TrimSpace(row[0]), strings.TrimSpace(append(row, "")[1])
		if err := checkGroup(label, group, groupOf); err != nil {
			line, _ := rows.FieldPos(0)
			return mode, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		groupOf[label] = group
		if _, seen := numbers[group]; !seen {
			numbers[group] = mode.Rank
			mode.Rank, mode.Pure = mode.Rank+1, append(mode.Pure, group)
		}
		mode.Labels, mode.Communities = append(mode.Labels, label), append(mode.Communities, numbers[group])
		mode.Name = mode.Labels[0]
	}
}

func groupsSeparator(text string) rune {
	first, _, _ := strings.Cut(text, "\n")
	for _, separator := range "\t,;" {
		if strings.ContainsRune(first, separator) {
			return separator
		}
	}
	return ' '
}

func checkGroup(label, group string, groupOf map[string]string) error {
	if earlier, seen := groupOf[label]; seen && earlier != group {
		return fmt.Errorf("%q is in both group %q and group %q", label, earlier, group)
	}
	if v, err := strconv.ParseFloat(group, 64); err == nil && math.Abs(v-math.Round(v)) > 0 {
		return fmt.Errorf("%s is not a group; to score against memberships, give their result folder", group)
	}
	return nil
}

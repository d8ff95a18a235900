package cli

import (
	"fmt"
	"strconv"
	"strings"
)

// ranksFlag is a list of ranks, in which "auto" is 0.
type ranksFlag []int

func (r *ranksFlag) Type() string { return "list" }

func (r *ranksFlag) String() string {
	words := make([]string, len(*r))
	for k, rank := range *r {
		words[k] = "auto"
		if rank > 0 {
			words[k] = strconv.Itoa(rank)
		}
	}
	return strings.Join(words, ",")
}

func (r *ranksFlag) Set(text string) error {
	*r = nil
	for word := range strings.SplitSeq(text, ",") {
		word = strings.TrimSpace(word)
		rank, err := strconv.Atoi(word)
		if word != "auto" && (err != nil || rank < 1) {
			return fmt.Errorf("%q is neither a whole number from 1 up, nor auto", word)
		}
		*r = append(*r, rank)
	}
	return nil
}

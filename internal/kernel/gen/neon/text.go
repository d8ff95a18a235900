package main

import (
	"fmt"
	"strings"
)

var assembly, declarations strings.Builder

// emit writes an instruction. As in all Go assembly, the result comes last.
func emit(mnemonic string, operands ...any) {
	words := make([]string, len(operands))
	for i, operand := range operands {
		words[i] = fmt.Sprint(operand)
	}
	fmt.Fprintf(&assembly, "\t%s\n", strings.TrimSpace(mnemonic+" "+strings.Join(words, ", ")))
}

// An immediate is a constant operand.
type immediate int

func (n immediate) String() string { return fmt.Sprintf("$%d", int(n)) }

// A label is a place to jump to.
type label string

var labels int // in the current function

func newLabel(name string) label {
	labels++
	return label(fmt.Sprint(name, labels))
}

func (l label) here() { fmt.Fprintf(&assembly, "\n%s:\n", l) }

// frame addresses the arguments of the current function, by name.
var frame map[string]string

// function emits a function whose arguments are all 8 bytes long.
func function(name, parameters string, body func()) {
	frame, labels = map[string]string{}, 0
	for i, parameter := range strings.Split(parameters, ",") {
		name := strings.Fields(parameter)[0]
		frame[name] = fmt.Sprintf("%s+%d(FP)", name, 8*i)
	}
	fmt.Fprintf(&declarations, "\n//go:noescape\nfunc %s(%s)\n", name, parameters)
	fmt.Fprintf(&assembly, "\n// func %s(%s)\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, parameters, 8*len(frame))
	scope(body)
	emit("RET")
}

// arg loads an integer or pointer argument into a new register.
func arg(name string) register { return clone(frame[name]) }

// Package manual holds the tests that follow README.md, docs/*.md and the
// command's help as a user would, with tenmix installed from this clone.
//
// A page's fenced blocks run in order, in a folder of sample inputs that is also
// a Go module beside the clone:
//
//   - sh, r, python and go blocks must succeed. A text block straight after one
//     is what it must print.
//   - In a console block, the lines that start with "$ " must print the others.
//   - In what is printed, "..." stands for any lines, or for the rest of one.
//   - A go block with no package clause is the body of main.
//   - The word untested after the language, which readers do not see, keeps a
//     block from running. Tests and benchmarks need no such mark: "go test" and
//     "go run ./bench" are passed over.
package manual

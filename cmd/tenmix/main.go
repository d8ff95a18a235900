// Tenmix finds communities in multiway data. Run "tenmix help" for its commands.
package main

import "github.com/tenmix/tenmix/internal/cli"

func main() { cli.Main() }

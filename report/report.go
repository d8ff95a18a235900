// Package report draws a result as one HTML file that needs no network.
//
// The page's words are written here, and its charts are drawn in the browser
// from the data that it holds. The folder web has the charts' source, which
// go generate bundles into dist together with the library and the outlines.
package report

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/result"
)

//go:generate npm --prefix web ci
//go:generate npm --prefix web run --silent build

// Name is the report's name in a result folder.
const Name = "report.html"

var (
	//go:embed page.html style.css
	sources embed.FS
	//go:embed dist
	dist embed.FS
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page.html").Funcs(template.FuncMap{
		"count": count, "number": number, "percent": percent, "figure": newFigure, "fields": strings.Fields, "hasPrefix": strings.HasPrefix,
	}).ParseFS(sources, "*"))
})

// Write writes the report of r. The same result always gives the same bytes.
func Write(w io.Writer, r *result.Result) (err error) {
	defer parallel.Recover(&err)
	p, err := newPage(r)
	if err != nil {
		return err
	}
	if err := templates().Execute(w, p); err != nil {
		return err
	}
	// The rest is large, and needs no escaping: JSON has none of <, > and &, and
	// the bundler checks its own files.
	out := &scripts{w: w}
	out.add(`type="application/json" id="data"`, func() error { return json.NewEncoder(w).Encode(p) })
	for _, name := range p.outlines() {
		out.copy(`type="application/json" id="outline-`+name+`"`, name+".json")
	}
	out.copy(`type="text/plain" id="licences"`, "LICENSES.txt")
	out.copy(`id="library"`, "library.js")
	out.copy(`id="charts"`, "charts.js")
	out.print("</body>\n</html>\n")
	return out.err
}

// scripts writes script elements, until the first error.
type scripts struct {
	w   io.Writer
	err error
}

func (s *scripts) print(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}

func (s *scripts) add(attributes string, content func() error) {
	if s.print(fmt.Sprintf("<script %s>\n", attributes)); s.err == nil {
		s.err = content()
	}
	s.print("</script>\n")
}

func (s *scripts) copy(attributes, name string) {
	s.add(attributes, func() error {
		file, err := dist.Open("dist/" + name)
		if err != nil {
			return err
		}
		_, err = io.Copy(s.w, file)
		return errors.Join(err, file.Close())
	})
}

package report

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	protocol "github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tenmix/tenmix/result"
)

var stopBrowser = func() {}

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

// browser starts the one Chromium that the tests share. It returns nil if there is none.
var browser = sync.OnceValues(func() (context.Context, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		ctx, _ := chromedp.NewContext(context.Background(), chromedp.WithAllocatorOptions(
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0)))
		stopBrowser = func() { _ = chromedp.Cancel(ctx) }
		return ctx, chromedp.Do(ctx, chromedp.Navigate("about:blank"))
	}
	return nil, nil
})

// A tab shows a report. Its test fails if the page logs anything or asks for anything.
type tab struct {
	testing.TB
	ctx context.Context
}

func open(t testing.TB, r *result.Result) tab {
	t.Helper()
	return openFile(t, save(t, r))
}

func render(r *result.Result) []byte {
	var page bytes.Buffer
	err := Write(&page, r)
	return must(page.Bytes(), err)
}

func save(t testing.TB, r *result.Result) (address string) {
	path := filepath.Join(t.TempDir(), Name)
	if err := os.WriteFile(path, render(r), 0o666); err != nil {
		t.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func openFile(t testing.TB, address string) tab {
	t.Helper()
	parent, err := browser()
	if err != nil {
		t.Fatal(err)
	} else if parent == nil {
		t.Skip("Chromium is not installed")
	}
	ctx, closeTab := chromedp.NewContext(parent)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1200, 900))

	var watchers sync.WaitGroup
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, protocol.RequestWillBeSent)
	watchers.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("in the console: %v", message)
			}
		}
	})
	watchers.Go(func() {
		for event, err := range requests {
			if err == nil && event.Request.URL != address && !strings.HasPrefix(event.Request.URL, "data:") {
				t.Errorf("the page asked for %s", event.Request.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		cancel()
		watchers.Wait()
	})

	p.do(chromedp.Navigate(address))
	p.await(`document.body.ariaBusy === "false"`)
	eval[bool](p, string(must(os.ReadFile("testdata/probes.js")))+"; true")
	return p
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

func eval[T any](p tab, script string, args ...string) T {
	p.Helper()
	if args != nil {
		quoted := make([]string, len(args))
		for i, arg := range args {
			quoted[i] = string(must(json.Marshal(arg)))
		}
		script = fmt.Sprintf("%s(%s)", script, strings.Join(quoted, ", "))
	}
	v, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		p.Fatalf("%.200s: %v", script, err)
	}
	return v
}

func (p tab) await(condition string) {
	p.Helper()
	eval[bool](p, `new Promise((done) => { const check = () => (`+condition+`) ? done(true) : setTimeout(check, 10); check(); })`)
}

func (p tab) texts(selector string) []string { return eval[[]string](p, "texts", selector) }

func (p tab) click(selector string) {
	p.Helper()
	at := eval[[2]float64](p, "reveal", selector)
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// point moves the mouse to a place on the screen, and returns the lines of the tooltip.
func (p tab) point(at [2]float64) []string {
	p.Helper()
	p.do(chromedp.MouseEvent("mouseMoved", at[0], at[1]))
	p.await(`!document.getElementById("tooltip").hidden`)
	return p.texts("#tooltip > *")
}

// A dot is a node's circle in a chart. U and V are its position in the units of the axes.
type dot struct {
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
	U    float64 `json:"u"`
	V    float64 `json:"v"`
	Fill string  `json:"fill"`
	// OnLand is set in maps.
	OnLand bool `json:"onLand"`
}

// dots returns, by label, the dots of a figure's panel. Keys count as panels.
func (p tab) dots(figure string, panel int) map[string]dot {
	p.Helper()
	return eval[map[string]dot](p, "dots", fmt.Sprintf("#%s .panels > svg:nth-child(%d)", figure, panel+1))
}

// checkFigures fails unless the page has the given figures, all are drawn, and none spills over its edge.
func (p tab) checkFigures(want string) {
	p.Helper()
	if got := eval[[]string](p, `[...document.querySelectorAll("figure")].map((figure) => figure.id)`); want != "" && !slices.Equal(got, strings.Fields(want)) {
		p.Errorf("the figures are %v, want %s", got, want)
	}
	for _, fault := range eval[[]string](p, "faults()") {
		p.Error(fault)
	}
}

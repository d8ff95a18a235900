package main

import (
	"bytes"
	"image/color"
	"math"
	"path/filepath"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A figure is a grid of panels with the same axes, and one legend.
type figure struct {
	name    string
	x, y    axis
	columns int
	panels  []panel
}

type axis struct {
	label string
	log   bool
	ticks []float64 // nil to have them chosen
}

type panel struct {
	title  string
	curves []curve
}

type curve struct {
	name  string // in the legend, unless empty
	x, y  []float64
	color color.Color
	look  look
}

type look int

const (
	measured look = iota // a line
	quoted               // a ring at each published value
	expected             // a dashed line from theory
)

// Okabe and Ito's colours, which the colour-blind can tell apart.
var (
	blue    = color.RGBA{0x00, 0x72, 0xb2, 0xff}
	red     = color.RGBA{0xd5, 0x5e, 0x00, 0xff}
	green   = color.RGBA{0x00, 0x9e, 0x73, 0xff}
	purple  = color.RGBA{0xcc, 0x79, 0xa7, 0xff}
	yellow  = color.RGBA{0xe6, 0x9f, 0x00, 0xff}
	grey    = color.Gray{0x50}
	palette = []color.Color{blue, red, green, purple, yellow}
)

const (
	figureWidth  vg.Length = 660
	panelHeight  vg.Length = 200
	legendHeight vg.Length = 24
)

// draw saves a figure as figures/NAME.svg.
func (l *lab) draw(f figure) error {
	plots := f.plots()
	rows := len(plots) / f.columns
	svg := vgsvg.New(figureWidth, vg.Length(rows)*panelHeight+legendHeight)
	page := draw.New(svg)
	page.SetColor(color.White)
	page.Fill(page.Path())
	tiles := draw.Tiles{Rows: rows, Cols: f.columns, PadX: 12, PadY: 10, PadLeft: 20, PadRight: 8, PadTop: legendHeight, PadBottom: 4}
	for i, p := range plots {
		p.Draw(tiles.At(page, i%f.columns, i/f.columns))
	}
	style := plots[0].X.Label.TextStyle
	f.drawLegend(page, style)
	style.Rotation, style.YAlign = math.Pi/2, text.YTop
	page.FillText(style, vg.Point{X: 4, Y: page.Center().Y}, f.y.label)

	var file bytes.Buffer
	if _, err := svg.WriteTo(&file); err != nil {
		return err
	}
	// Arial has the same widths, for readers who lack the font that set the text.
	content := bytes.ReplaceAll(file.Bytes(), []byte("Liberation Sans"), []byte("Liberation Sans,Arial,sans-serif"))
	return l.save(filepath.Join("figures", f.name+".svg"), content)
}

func (f figure) plots() (plots []*plot.Plot) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, panel := range f.panels {
		p := plot.New()
		p.Title.Text, p.Title.Padding = panel.title, 4
		p.X.Label.Text = f.x.label
		f.x.apply(&p.X)
		f.y.apply(&p.Y)
		for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
			style.Font.Variant, style.Font.Size = "Sans", 10
		}
		for _, c := range panel.curves {
			p.Add(c.plotter(f.y.log))
		}
		low, high = min(low, p.Y.Min), max(high, p.Y.Max)
		plots = append(plots, p)
	}
	for _, p := range plots {
		p.Y.Min, p.Y.Max = low, high
	}
	return plots
}

func (a axis) apply(to *plot.Axis) {
	if a.log {
		to.Scale = plot.LogScale{}
	}
	if a.ticks != nil {
		to.Tick.Marker = plot.ConstantTicks(each(a.ticks, func(v float64) plot.Tick { return plot.Tick{Value: v, Label: plain(v)} }))
	}
}

// A mark can be drawn in a panel and in the legend.
type mark interface {
	plot.Plotter
	plot.Thumbnailer
}

// plotter leaves out the points that the axis cannot show.
func (c curve) plotter(log bool) mark {
	var points plotter.XYs
	for i, y := range c.y {
		if y > 0 || !log && !math.IsNaN(y) {
			points = append(points, plotter.XY{X: c.x[i], Y: y})
		}
	}
	switch c.look {
	case quoted:
		return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c.color, Radius: 2.2, Shape: draw.RingGlyph{}}}
	case expected:
		return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c.color, Width: 0.8, Dashes: []vg.Length{4, 3}}}
	default:
		return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c.color, Width: 1.4}}
	}
}

// drawLegend names the first panel's curves in a row along the top.
func (f figure) drawLegend(page draw.Canvas, style text.Style) {
	style.XAlign, style.YAlign = text.XLeft, text.YCenter
	at := vg.Point{X: 44, Y: page.Max.Y - legendHeight/2}
	for _, c := range f.panels[0].curves {
		if c.name == "" {
			continue
		}
		c.plotter(false).Thumbnail(&draw.Canvas{Canvas: page, Rectangle: vg.Rectangle{Min: at.Sub(vg.Point{Y: 4}), Max: at.Add(vg.Point{X: 18, Y: 4})}})
		page.FillText(style, at.Add(vg.Point{X: 22}), c.name)
		at.X += 38 + style.Width(c.name)
	}
}

// plain writes a number in full, with no exponent.
func plain(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

package store

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/radix"
)

// blockCells are worked on a mode at a time, within the first level of the cache.
const blockCells = 1024

// Sort puts the cells in row-major order, so that repeats of a cell lie side
// by side, in the order in which they were listed. Indices beyond the modes of
// the shape move with their cells.
func (c *Cells) Sort(ctx context.Context, shape []int) error {
	if len(c.Values) == 0 {
		return nil
	}
	p := newPacking(c, shape)
	switch {
	case p.bits > 64:
		c.sortByModes(ctx, shape)
	case !p.sorted(ctx):
		p.records = radix.Make(len(c.Values))
		p.sort(ctx, 0, len(c.Values), p.bits)
	}
	return ctx.Err()
}

// A packing lays a cell's indices side by side in one key, which sorts as they do.
type packing struct {
	*Cells
	widths  []int // in bits, by mode
	bits    int   // in all
	carried int   // the lowest bits, which are not sorted by
	records []radix.Record
}

func newPacking(c *Cells, shape []int) *packing {
	p := &packing{Cells: c, widths: make([]int, len(c.Index))}
	for k, index := range c.Index {
		if k < len(shape) {
			p.widths[k] = bits.Len(uint(shape[k] - 1))
		} else {
			p.widths[k] = bits.Len32(uint32(slices.Max(index)))
			p.carried += p.widths[k]
		}
		p.bits += p.widths[k]
	}
	return p
}

// eachBlock passes the keys of some cells to visit, for as long as it asks for more.
func (p *packing) eachBlock(from, to int, visit func(first int, keys []uint64) (more bool)) {
	buffer := make([]uint64, blockCells)
	for more := true; more && from < to; from += blockCells {
		keys := buffer[:min(blockCells, to-from)]
		clear(keys)
		for k, index := range p.Index {
			width := uint(p.widths[k]) & 63
			for c, i := range index[from:][:len(keys)] {
				keys[c] = keys[c]<<width | uint64(i)
			}
		}
		more = visit(from, keys)
	}
}

func (p *packing) unpack(records []radix.Record, first int) {
	for block := range slices.Chunk(records, blockCells) {
		low := p.bits
		for k, index := range p.Index {
			low -= p.widths[k]
			index, shift, mask := index[first:][:len(block)], uint(low)&63, uint64(1<<p.widths[k]-1)
			for c := range block {
				index[c] = int32(block[c].Key >> shift & mask)
			}
		}
		values := p.Values[first:][:len(block)]
		for c := range block {
			values[c] = math.Float64frombits(block[c].Load)
		}
		first += len(block)
	}
}

// sorted may deny that cells are in order if repeats differ in what they carry.
func (p *packing) sorted(ctx context.Context) bool {
	var disorder atomic.Bool
	parallel.Shares(ctx, len(p.Values), shares(ctx, len(p.Values)), func(_, from, to int) {
		var last uint64
		p.eachBlock(max(0, from-1), to, func(_ int, keys []uint64) bool {
			if keys[0] < last || !slices.IsSorted(keys) {
				disorder.Store(true)
			}
			last = keys[len(keys)-1]
			return !disorder.Load()
		})
	})
	return !disorder.Load()
}

// sort sorts cells whose keys differ only below the given bit. It deals them by
// their leading bits into buckets that fit the cache, and sorts each of those
// there, so that most cells cross the memory bus just twice. The caller checks ctx.
func (p *packing) sort(ctx context.Context, from, to, high int) {
	const usualBucket, largestBucket = 1 << 13, 1 << 17
	digit := min(high-p.carried, radix.MaxDigit, bits.Len(uint((to-from)/usualBucket)))
	low := high - digit
	starts := p.deal(ctx, from, to, low, digit)
	_ = parallel.With(ctx, len(starts)-1, func(spare *[]radix.Record, b int) {
		first, end := from+int(starts[b]), from+int(starts[b+1])
		switch bucket := p.records[first:end]; {
		case low == p.carried:
			p.unpack(bucket, first)
		case len(bucket) > largestBucket:
			p.unpack(bucket, first)
			p.sort(ctx, first, end, low)
		default:
			*spare = slices.Grow(*spare, len(bucket))
			p.unpack(radix.Sort(bucket, *spare, p.carried), first)
		}
	})
}

// deal packs cells into records, in the order of one digit of their keys. It
// returns where the records of each value of the digit start among them, and then their end.
func (p *packing) deal(ctx context.Context, from, to, low, digit int) []int32 {
	shift, mask := uint(low)&63, uint64(1<<digit-1)
	next := make([][]int32, shares(ctx, to-from))
	parallel.Shares(ctx, to-from, len(next), func(part, first, end int) {
		counts := make([]int32, mask+1)
		p.eachBlock(from+first, from+end, func(_ int, keys []uint64) bool {
			for _, key := range keys {
				counts[key>>shift&mask]++
			}
			return true
		})
		next[part] = counts
	})
	starts := allot(next)
	records := p.records[from:to]
	parallel.Shares(ctx, to-from, len(next), func(part, first, end int) {
		p.eachBlock(from+first, from+end, func(first int, keys []uint64) bool {
			next, values := next[part], p.Values[first:][:len(keys)]
			for c, key := range keys {
				d := key >> shift & mask
				records[next[d]] = radix.Record{Key: key, Load: math.Float64bits(values[c])}
				next[d]++
			}
			return true
		})
	})
	return starts
}

// sortByModes serves shapes whose indices outgrow a key. The caller checks ctx.
func (c *Cells) sortByModes(ctx context.Context, shape []int) {
	if c.inOrder(len(shape)) {
		return
	}
	n := len(c.Values)
	to, spareIndex, spareValues := memory.Make[int32](n), memory.Make[int32](n), memory.Make[float64](n)
	for k := len(shape) - 1; k >= 0 && ctx.Err() == nil; k-- {
		places(ctx, to, c.Index[k], shape[k])
		for m, index := range c.Index {
			scatter(ctx, spareIndex, index, to)
			c.Index[m], spareIndex = spareIndex, index
		}
		scatter(ctx, spareValues, c.Values, to)
		c.Values, spareValues = spareValues, c.Values
	}
}

// inOrder reports whether the cells are sorted by their first few modes.
func (c *Cells) inOrder(modes int) bool {
	for cell := 1; cell < len(c.Values); cell++ {
		for _, index := range c.Index[:modes] {
			if step := index[cell] - index[cell-1]; step < 0 {
				return false
			} else if step > 0 {
				break
			}
		}
	}
	return true
}

// places is a counting sort: it sets to[c] to the place of cell c when the
// cells are stably sorted by key, and returns where each of the p keys starts.
func places(ctx context.Context, to, keys []int32, p int) []int32 {
	// Each part counts its own keys, which pays only if it has more cells than there are keys.
	parts := shares(ctx, len(keys)/max(1, p>>13))
	next := make([][]int32, parts)
	parallel.Shares(ctx, len(keys), parts, func(part, from, end int) {
		counts := make([]int32, p)
		for c, key := range keys[from:end] {
			to[from+c] = counts[key]
			counts[key]++
		}
		next[part] = counts
	})
	starts := allot(next)
	parallel.Shares(ctx, len(keys), parts, func(part, from, end int) {
		for c, key := range keys[from:end] {
			to[from+c] += next[part][key]
		}
	})
	return starts
}

// startsOf returns where each of p keys starts among sorted ones, and then the end.
func startsOf(ctx context.Context, keys []int32, p int) []int32 {
	starts := make([]int32, p+1)
	parallel.Shares(ctx, p+1, shares(ctx, len(keys)), func(_, from, end int) {
		cell, _ := slices.BinarySearch(keys, int32(from))
		for key := from; key < end; key++ {
			for cell < len(keys) && int(keys[cell]) < key {
				cell++
			}
			starts[key] = int32(cell)
		}
	})
	return starts
}

// allot turns each part's count of each key into the place of the first of
// those cells. It returns where each key starts, and then the end.
func allot(counts [][]int32) []int32 {
	starts := make([]int32, len(counts[0])+1)
	for key := range counts[0] {
		place := starts[key]
		for _, part := range counts {
			part[key], place = place, place+part[key]
		}
		starts[key+1] = place
	}
	return starts
}

// shares returns the number of threads that n cells are worth.
func shares(ctx context.Context, n int) int { return min(parallel.Threads(ctx), 1+n>>15) }

// scatter moves src[c] to dst[to[c]]. The caller checks ctx.
func scatter[T int32 | float64](ctx context.Context, dst, src []T, to []int32) {
	parts := shares(ctx, len(src))
	_ = parallel.For(ctx, parts, func(part int) {
		from, end := parallel.Share(len(src), parts, part)
		for c, place := range to[from:end] {
			dst[place] = src[from+c]
		}
	})
}

// Package selection chooses numbers of communities, by the loss on cells that a fit has not seen.
package selection

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/store"
)

// A Curve is what each further community of one mode gains, as a direction of the fit.
type Curve struct {
	// Borne holds how far the held-out cells extend along each direction, and Errors the standard
	// error of that. Its square is the most that the direction can take off their squared error.
	Borne, Errors []float64
	// Strengths holds that square for all the cells, which hardly depends on which are held out.
	Strengths []float64

	centred  bool // the first direction is a contrast among the nodes, and not their common level
	ofCounts bool
}

const (
	// confirmation is how many standard errors the held-out cells must bear a direction out by. For counts it is a
	// test at 1%. Measurements need a margin, as their tails are not damped to a known law.
	confirmation, confirmationOfCounts = 3, 2.33
	// A gain ends sharply where the strength falls by sharpEnd into the noise, or by sharpDrop above it.
	sharpEnd, sharpDrop = 2, 6.25
	// A gain that has fallen to faded of that at its marked level has trailed off, and did not end.
	faded = 1.0 / 64
	// markedShare is the part of the mean strength so far that a community must add.
	markedShare = 0.5
	// saturation is the Pearson's statistic, for each event, past which the likelihood no longer grows in proportion.
	saturation = 4
)

// Gain returns the fall in the held-out loss from a direction, less what chance would give.
func (c *Curve) Gain(j int) float64 { return c.Borne[j]*math.Abs(c.Borne[j]) - c.Errors[j]*c.Errors[j] }

// Bears reports whether the held-out cells bear a direction out.
func (c *Curve) Bears(j int) bool { return c.Borne[j] > confirmation*c.Errors[j] }

// Confirmed counts the communities up to the first that the held-out cells do not bear out.
func (c *Curve) Confirmed() int {
	if c.ofCounts {
		return c.borneBy(confirmationOfCounts)
	}
	return c.borneBy(confirmation)
}

func (c *Curve) borneBy(errors float64) int {
	n := 1
	for n < len(c.Borne) && c.Borne[n] > errors*c.Errors[n] {
		n++
	}
	return n
}

// marked returns the level, up to most, at which the gain of the contrasts so far is highest beside their
// number to the power markedShare. As the gain is bounded, no window is needed for that.
func (c *Curve) marked(most int) int {
	level, best, total, contrasts := 1, 0.0, 0.0, 0.0
	for j, strength := range c.Strengths[:most] {
		if j == 0 && (c.ofCounts || !c.centred) {
			continue
		}
		total, contrasts = total+strength, contrasts+1
		gain := total
		if c.ofCounts { // K groups that never meet have a Pearson's statistic of K - 1, and gain log K in likelihood
			gain = math.Log1p(total / c.Strengths[0] / saturation)
		}
		if height := gain / math.Pow(contrasts, markedShare); height > best {
			level, best = j+1, height
		}
	}
	return level
}

// drop is the strength of the r-th community over that of the next.
func (c *Curve) drop(r int) float64 { return c.Strengths[r-1] / c.Strengths[r] }

// endsSharply reports whether the n-th community, which is the last to be borne out, stands well clear of the next.
// Among rare events even noise is borne out a little, so there the strength must fall too.
func (c *Curve) endsSharply(n int) bool {
	last, next := c.Borne[n-1]/c.Errors[n-1], max(0, c.Borne[n]/c.Errors[n])
	if c.ofCounts {
		return last > 2*confirmation && c.drop(n) > sharpEnd
	}
	// One direction past it is too few to show a floor.
	return last-next > confirmation && (n+1 < len(c.Borne) || c.drop(n) > sharpEnd) && c.Strengths[n-1] > faded*c.Strengths[c.marked(n)-1]
}

// Level returns where the gain ends, if it ends sharply. Otherwise it returns the
// most marked level, or a later one if the strength drops sharply there.
func (c *Curve) Level() (rank int, ends bool) {
	if n := c.borneBy(confirmation); 1 < n && n < len(c.Borne) && c.endsSharply(n) {
		return n, true
	}
	n := c.Confirmed()
	if n == 1 {
		return n, true
	}
	rank, sharpest := c.marked(n), sharpDrop
	for r := rank; r <= n && r < len(c.Borne); r++ {
		if c.drop(r) > sharpest {
			rank, sharpest = r, c.drop(r)
		}
	}
	return rank, rank == n && n < len(c.Borne)
}

// reach is how many communities the curve must show for its level to stand: some past
// the end of the gain, or if that is further, twice those of the level.
func (c *Curve) reach() int {
	const spare = 2
	if n := c.Confirmed(); n < len(c.Borne) {
		return n + spare
	}
	level, _ := c.Level()
	if !c.ofCounts { // the first directions of measurements can dwarf the rest, and say little of where those end
		level = max(level, firstTrial+1)
	}
	return max(len(c.Borne), 2*level+spare)
}

// mean returns the curve of several folds. Any two have a quarter of their
// noise in common, since each is tested on a quarter of what the other was fitted to.
func mean(folds []Curve) Curve {
	n, k := len(folds[0].Borne), float64(len(folds))
	c := Curve{Borne: make([]float64, n), Errors: make([]float64, n), Strengths: make([]float64, n)}
	for _, fold := range folds {
		floats.AddScaled(c.Borne, 1/k, fold.Borne)
		floats.AddScaled(c.Errors, math.Sqrt((1+(k-1)/(store.Folds-1))/k)/k, fold.Errors)
		floats.AddScaled(c.Strengths, 1/k, fold.Strengths)
	}
	return c
}

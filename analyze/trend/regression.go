package trend

import (
	"math"
	"slices"
)

// The ways in which a history departs from one straight line.
const (
	outlier = iota // one point is off the line
	step           // the level jumps, as after a cleanup or an upgrade
	bend           // the slope changes, as when a leak starts
	changeTypes
)

// A change is a departure from the line at one point.
type change struct{ typ, at int }

// changeRules say what each type of change must show to be believed.
var changeRules = [changeTypes]struct {
	pointsAfter int     // so that the last point alone is only ever an outlier
	penalty     float64 // on top of BIC's, since the best of many places is picked
}{outlier: {0, 2}, step: {1, 6}, bend: {3, 6}}

// A dataset is what a regression is fitted to. Its noise is AR(1): each point
// carries over a share of the error of the one before it.
type dataset struct {
	days, values   []float64              // the last day is 0
	carry, scale   []float64              // what makes the errors independent, and of one size
	logDet         float64                // of the errors' covariance
	floor          float64                // the least variance, so that rounding is not taken for change
	norms, scratch [][changeTypes]float64 // for each point
}

func newDataset(days, values []float64, dailyCarry float64) *dataset {
	d := &dataset{days: days, values: values, carry: []float64{0}, scale: []float64{1}, floor: 1 + math.Pow(1e-5*slices.Max(values), 2)}
	d.norms, d.scratch = make([][changeTypes]float64, len(days)), make([][changeTypes]float64, len(days))
	for i := 1; i < len(days); i++ {
		carry := math.Pow(dailyCarry, days[i]-days[i-1])
		d.carry, d.scale = append(d.carry, carry), append(d.scale, 1/math.Sqrt(1-carry*carry))
		d.logDet += math.Log(1 - carry*carry)
	}
	// The squared length of each whitened column. Before its change, a step's is a level, and a bend's a level and a slope.
	var ones, slopes, both float64 // sums of squares and products of a whitened level and slope, up to the change
	for at, day := range days {
		carry, scale := d.carry[at], d.scale[at]
		one, slope, edge, bendEdge, next := (1-carry)*scale, day*scale, carry*scale, 0.0, 0.0
		if at > 0 {
			slope, bendEdge = slope-days[at-1]*edge, (day-days[at-1])*edge
		}
		if at+1 < len(days) {
			next = d.carry[at+1] * d.scale[at+1]
		}
		d.norms[at] = [changeTypes]float64{outlier: scale*scale + next*next, step: ones + edge*edge, bend: day*day*ones - 2*day*both + slopes + bendEdge*bendEdge}
		ones, slopes, both = ones+one*one, slopes+slope*slope, both+one*slope
	}
	return d
}

// column returns a change's effect on each point. Steps and bends act on the
// points before them, so the first two coefficients are today's level and slope.
func (d *dataset) column(c change) []float64 {
	column := make([]float64, len(d.days))
	if c.typ == outlier {
		column[c.at] = 1
		return column
	}
	for i := range c.at {
		if column[i] = -1; c.typ == bend {
			column[i] = d.days[c.at] - d.days[i]
		}
	}
	return column
}

// whiten takes out of each point, in place, what it carries over.
func (d *dataset) whiten(v []float64) []float64 {
	for i := len(v) - 1; i > 0; i-- {
		v[i] = (v[i] - d.carry[i]*v[i-1]) * d.scale[i]
	}
	return v
}

// products returns those of v with the whitened column of every change, in linear time. They are valid until the next call.
func (d *dataset) products(v []float64) [][changeTypes]float64 {
	var outlierOf, stepOf, bendOf float64
	for i := range v {
		if i > 0 {
			stepOf -= outlierOf
			bendOf -= stepOf * (d.days[i] - d.days[i-1])
		}
		if outlierOf = v[i] * d.scale[i]; i+1 < len(v) {
			outlierOf -= v[i+1] * d.scale[i+1] * d.carry[i+1]
		}
		d.scratch[i] = [changeTypes]float64{outlier: outlierOf, step: stepOf, bend: bendOf}
	}
	return d.scratch
}

// A regression is a least-squares fit, built a column at a time by Gram-Schmidt.
type regression struct {
	*dataset
	basis    [][]float64 // orthonormal
	weights  [][]float64 // of the columns in each vector of the basis
	residual []float64
	spare    [][changeTypes]float64 // the squared length of each change's column outside the basis
	changes  []change               // the last columns
	penalty  float64
}

// newRegression fits a level, a slope and the given columns.
func newRegression(d *dataset, columns [][]float64) regression {
	n := len(d.days)
	r := regression{dataset: d, residual: d.whiten(slices.Clone(d.values)), spare: slices.Clone(d.norms)}
	for _, column := range append([][]float64{slices.Repeat([]float64{1}, n), d.days}, columns...) {
		r.addColumn(slices.Clone(column))
	}
	r.penalty = 2.5 * float64(len(columns))
	return r
}

func (r *regression) addColumn(column []float64) {
	vector, weights := r.whiten(column), make([]float64, len(r.basis)+1)
	whole := math.Sqrt(dot(vector, vector))
	weights[len(r.basis)] = 1
	for i, earlier := range r.basis {
		overlap := dot(vector, earlier)
		addScaled(vector, earlier, -overlap)
		addScaled(weights, r.weights[i], -overlap)
	}
	shrink := 0.0 // for a column that adds nothing
	if length := math.Sqrt(dot(vector, vector)); length > 1e-6*whole {
		shrink = 1 / length
	}
	addScaled(vector, vector, shrink-1)
	addScaled(weights, weights, shrink-1)
	r.basis, r.weights = append(r.basis, vector), append(r.weights, weights)
	addScaled(r.residual, vector, -dot(r.residual, vector))
	for at, products := range r.products(vector) {
		for typ, product := range products {
			r.spare[at][typ] -= product * product
		}
	}
}

func (r regression) with(changes ...change) regression {
	r.basis, r.weights, r.changes = slices.Clip(r.basis), slices.Clip(r.weights), slices.Clip(r.changes)
	r.residual, r.spare = slices.Clone(r.residual), slices.Clone(r.spare)
	for _, c := range changes {
		r.addColumn(r.column(c))
		r.changes, r.penalty = append(r.changes, c), r.penalty+r.penaltyOf(c.typ)
	}
	return r
}

func (r *regression) penaltyOf(typ int) float64 {
	return 2*math.Log(float64(len(r.days))) + changeRules[typ].penalty
}

// score is an information criterion: lower is better.
func (r *regression) score() float64 {
	return r.scoreOf(dot(r.residual, r.residual), r.penalty, len(r.basis))
}

// scoreOf raises the penalty as the points to spare run out, since a few can be fitted by chance.
func (r *regression) scoreOf(squares, penalty float64, columns int) float64 {
	n := float64(len(r.days))
	return n*math.Log(max(squares, 0)/n+r.floor) + r.logDet + penalty*n/(n-float64(columns))
}

// withBestChange adds the change that scores best. It reports false if too few points are to spare.
func (r regression) withBestChange() (regression, bool) {
	n, squares := len(r.days), dot(r.residual, r.residual)
	if n-len(r.basis) < 3 {
		return r, false
	}
	var gains [changeTypes]float64
	var places [changeTypes]int
	for at, products := range r.products(r.residual) {
		for typ, product := range products {
			spare := r.spare[at][typ]
			if gain := product * product / spare; spare > 1e-9*r.norms[at][typ] && at+changeRules[typ].pointsAfter < n && gain > gains[typ] {
				gains[typ], places[typ] = gain, at
			}
		}
	}
	best, lowest := change{}, math.Inf(1)
	for typ, gain := range gains {
		if score := r.scoreOf(squares-gain, r.penalty+r.penaltyOf(typ), len(r.basis)+1); gain > 0 && score < lowest {
			best, lowest = change{typ, places[typ]}, score
		}
	}
	if math.IsInf(lowest, 1) {
		return r, false
	}
	return r.with(best), true
}

// withChanges finds the changes by stepwise selection.
func (r regression) withChanges() regression {
	// Large changes hide each other, so the search goes on a while without gain.
	const mostChanges, patience = 20, 4
	best := r
	for next, more := r.withBestChange(); more && len(next.changes) <= min(mostChanges, len(best.changes)+patience); next, more = next.withBestChange() {
		if next.score() < best.score() {
			best = next
		}
	}
	// An early pick was made without the later ones: drop or move each in turn.
	for range 2 * len(best.changes) {
		if len(best.changes) == 0 {
			break
		}
		without := r.with(best.changes[1:]...)
		if best, _ = without.withBestChange(); without.score() <= best.score() {
			best = without
		}
	}
	return best
}

// coefficients returns that of each column, and the standard error of the slope.
func (r *regression) coefficients() (coefficients []float64, slopeError float64) {
	coefficients = make([]float64, len(r.basis))
	values, spread := r.whiten(slices.Clone(r.values)), 0.0
	for i, vector := range r.basis {
		if addScaled(coefficients, r.weights[i], dot(vector, values)); i > 0 {
			spread += r.weights[i][1] * r.weights[i][1]
		}
	}
	return coefficients, math.Sqrt(spread * dot(r.residual, r.residual) / float64(len(r.days)-len(r.basis)))
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func addScaled(to, from []float64, factor float64) {
	for i, x := range from {
		to[i] += factor * x
	}
}

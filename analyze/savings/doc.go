// Package savings says how to get memory back, and how much each step gives.
//
// A [Planner] keeps a sample of whole keys while dumps are summarized. It is
// chosen by name and favours large keys; a small dump is kept whole. Each key
// is then weighted so that the sample adds up to the exact totals of every
// family and size class.
//
// A measure, one to a file, proposes steps. A step is a change to some sampled
// keys, and its price is their size before less their size after, by the memory
// model, with the key tables. Making several changes to the same keys gives the
// running total, which so counts no byte twice.
package savings

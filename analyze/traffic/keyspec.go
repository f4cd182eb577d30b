package traffic

import "math"

// A keySpec locates some of a command's keys, as the key specifications of
// COMMAND do. The search starts at argument begin or, given a keyword, just
// after its first occurrence from there.
type keySpec struct {
	read    bool
	begin   int
	keyword string
	step    int

	// The keys run to last, which counts from the start of the search, or back
	// from the end if negative. With a share of n, they take the first 1/n of what is left.
	last, share int

	// Or else an argument counts them. Both places count from the start of the search.
	counted        bool
	countAt, first int
}

func (s *keySpec) lastNeeded() int {
	if s.keyword != "" || s.counted || s.last < 0 {
		return math.MaxInt
	}
	return s.begin + s.last
}

// span returns the places of the first and last key in a command of argc
// arguments. If the arguments do not fit the spec, the span is empty.
func (s *keySpec) span(args *arguments, argc int) (first, last int) {
	first = s.begin
	if s.keyword != "" {
		for first < args.count && !args.is(first, s.keyword) {
			first++
		}
		first++
	}
	switch {
	case s.counted:
		keys := args.number(first + s.countAt)
		first += s.first
		last = first + (keys-1)*s.step
	case s.last >= 0:
		last = first + s.last
	case s.share > 1:
		last = first + (argc-first)/s.share + s.last
	default:
		last = argc + s.last
	}
	if last >= argc {
		return 0, -1
	}
	return first, last
}

// mayBeKey reports whether the argument that comes next could prove to be a key.
func (c *command) mayBeKey(args *arguments) bool {
	next := args.count
	for i := range c.specs {
		spec := &c.specs[i]
		if spec.keyword != "" { // such commands carry no values
			return true
		}
		if first, last := spec.span(args, math.MaxInt); first <= next && next <= last && (next-first)%spec.step == 0 {
			return true
		}
	}
	return c.custom != nil
}

// A keyUse is an argument that names a key.
type keyUse struct {
	at   int32
	read bool
}

func appendSpan(uses []keyUse, first, last, step int, read bool) []keyUse {
	for at := first; at <= last; at += step {
		uses = append(uses, keyUse{int32(at), read})
	}
	return uses
}

func (c *command) appendKeys(uses []keyUse, args *arguments) []keyUse {
	if c.custom != nil && args.count > 1 {
		return c.custom(uses, args)
	}
	for i := range c.specs {
		spec := &c.specs[i]
		first, last := spec.span(args, args.count)
		uses = appendSpan(uses, first, last, spec.step, spec.read)
	}
	return uses
}

// A customFinder appends the keys of a command whose options have to be parsed to find them.
type customFinder func(uses []keyUse, args *arguments) []keyUse

var customFinders = map[string]customFinder{
	"SORT":    sortKeys,
	"SORT_RO": func(uses []keyUse, _ *arguments) []keyUse { return append(uses, keyUse{1, true}) },
	"MIGRATE": migrateKeys,
	"STRALGO": stralgoKeys,
}

// sortKeys reads SORT key [BY pattern] [LIMIT offset count] [GET pattern]... [STORE key].
func sortKeys(uses []keyUse, args *arguments) []keyUse {
	uses = append(uses, keyUse{1, true})
	store := 0
	for i := 2; i < args.count-1; i++ {
		switch {
		case args.is(i, "LIMIT"):
			i += 2
		case args.is(i, "BY"), args.is(i, "GET"):
			i++
		case args.is(i, "STORE"):
			i++
			store = i
		}
	}
	if store > 0 {
		uses = append(uses, keyUse{at: int32(store)})
	}
	return uses
}

// migrateKeys reads MIGRATE host port key|"" db timeout [AUTH password] [AUTH2 user password] [KEYS key...].
func migrateKeys(uses []keyUse, args *arguments) []keyUse {
	const single, options = 3, 6
	if args.count < options {
		return uses
	}
	for i := options; i < args.count && len(args.at(single)) == 0; i++ {
		switch {
		case args.is(i, "AUTH"):
			i++
		case args.is(i, "AUTH2"):
			i += 2
		case args.is(i, "KEYS"):
			return appendSpan(uses, i+1, args.count-1, 1, false)
		}
	}
	return append(uses, keyUse{at: single})
}

// stralgoKeys reads STRALGO LCS ... KEYS a b | STRINGS a b, of Redis 6.
func stralgoKeys(uses []keyUse, args *arguments) []keyUse {
	for i := 2; i < args.count-2 && !args.is(i, "STRINGS"); i++ {
		if args.is(i, "KEYS") {
			return appendSpan(uses, i+1, i+2, 1, true)
		}
	}
	return uses
}

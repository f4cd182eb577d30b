package pattern

// NewNamer returns a Namer that has learned nothing.
func NewNamer(options Options) *Namer { return FromNames(nil, options) }

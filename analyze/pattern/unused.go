package pattern

// MostStencils sizes arrays of a batch that nothing reads any more.
const MostStencils = 1

// NewNamer returns a Namer that has learned nothing.
func NewNamer(options Options) *Namer { return FromNames(nil, options) }

package analyze

import "bytes"

// ExactPrefixes is how many distinct prefixes of each depth are counted
// exactly, up to the default depth. Deeper settings share the same memory.
const ExactPrefixes = 32768

type prefixCollector struct {
	separator []byte
	levels    []nameCounter
}

func newPrefixCollector(settings *Settings) *prefixCollector {
	c := &prefixCollector{separator: []byte(settings.Separator)}
	for range settings.Depth {
		c.levels = append(c.levels, newNameCounter(ExactPrefixes*3/max(settings.Depth, 3)))
	}
	return c
}

func (c *prefixCollector) add(keys []Key) {
	for i := range keys {
		k, end := &keys[i], 0
		for depth := range c.levels {
			at := bytes.Index(k.Name[end:], c.separator)
			if at < 0 {
				break
			}
			end += at + len(c.separator)
			c.levels[depth].count(k.Name[:end], k)
		}
	}
}

func (c *prefixCollector) finish(s *Summary) {
	s.Prefixes = make([]Ranked, len(c.levels))
	for depth := range c.levels {
		s.Prefixes[depth] = c.levels[depth].ranked()
	}
}

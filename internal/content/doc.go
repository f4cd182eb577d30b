// Package content tells what keys hold: the format of their values, and the
// framework that wrote them.
//
// [Observe] reduces the start of one value to an [Observation], which holds
// none of its bytes. A [Sample] keeps a few of those for a family, and a
// [Describer] says what they agree on.
package content

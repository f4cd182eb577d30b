package parser

type expandedNodes struct{}
type Batch = batch

package parser

// Batch is for analyze/savings, until it takes records.Elements.
type Batch = batch
